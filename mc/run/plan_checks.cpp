#include "plan_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "../../kernels/work/flaws.hpp"
#include "../derived/derived_formula.hpp"
#include "../plan/enum_names.hpp"
#include "../settings/names.hpp"
#include "../stats/blocking.hpp"

namespace mc::detail {
namespace {

constexpr u32 most_covariance_values = 64, most_weighted_histograms = 200, most_indices = 5000;
constexpr double most_state_bytes = 0x1p33;

void refuse_if(bool wrong, const std::string& key, const std::string& reason) {
  if (wrong) throw InputError(key, reason);
}

const OutputInfo& named_output(const Plan& plan, const std::string& name, const std::string& key) {
  std::vector<std::string> names;
  for (const OutputInfo& output : plan.outputs) {
    if (output.name == name) return output;
    names.push_back(output.name);
  }
  throw InputError(key, unknown_name("output", name, names));
}

/// Of the options that name outputs.
void check_names(const Plan& plan) {
  const Options& options = plan.options;
  for (const std::string& name : options.watch) named_output(plan, name, "run.watch");
  refuse_if(!options.watch.empty() && !plan.has_goal(), "run.watch", "needs a goal: set rel_error or abs_error");

  for (const std::string& name : options.spread_of) {
    refuse_if(named_output(plan, name, "output.spread_of").kind != Output::Kind::value, "output.spread_of",
              name + " has no value in a single sample; for a tally, derive an output with quantile()");
  }
  refuse_if(!options.spread_of.empty() && !keeps_histograms(options), "output.spread_of",
            "needs quantiles, expected_shortfall, shortest_interval or histogram");

  if (ranked_output(options).empty()) return;
  const std::string key = options.minimize.empty() ? "output.maximize" : "output.minimize";
  refuse_if(!options.minimize.empty() && !options.maximize.empty(), key, "give this or maximize, not both");
  refuse_if(tempers(options), key, "cannot be used with [tempering], which gives every output a value on each rung");
  refuse_if(!named_output(plan, ranked_output(options), key).axes.empty(), key,
            "must name a scalar output, and not an array or a tally, since the points are ranked by one number");
  refuse_if(plan.sweep.keys.empty(), key, "needs a [sweep]");
}

/// The values of few chains are cut into blocks, which their tallies cannot be.
void check_derived(const Plan& plan) {
  if (!plan.chain() || plan.options.chains >= enough_batches) return;
  const std::vector<OutputInfo> outputs = on_rung(plan.outputs, 0);
  for (const OutputInfo& output : outputs) {
    if (output.kind != Output::Kind::derived) continue;
    const DerivedFormula formula = parse_derived(outputs, plan.parameters, output);
    refuse_if(
        formula.uses_tallies() && formula.uses_values(), "run.chains",
        fmt::format("must be at least {}, since {} combines tallies with other outputs", enough_batches, output.name));
  }
}

void check_weights(const Plan& plan) {
  const Options& options = plan.options;
  for (const auto& [key, name] : {std::pair<std::string, std::string>{"importance.output", options.importance.output},
                                  {"importance.score", options.importance.score}}) {
    if (name.empty()) continue;
    const OutputInfo& output = named_output(plan, name, key);
    refuse_if(output.kind != Output::Kind::value || !output.axes.empty(), key,
              "must name an output that is one number in each sample, and not an array, a tally or a derived value");
  }
  refuse_if(steers_draws(options) && options.importance.score == options.importance.output, "importance.score",
            "must be another output: one that falls towards the event, and is 0 or less there");
  if (!plan.weighted) return;
  const char* whose = steers_draws(options) ? "those of [importance]" : "this model's own";
  refuse_if(options.covariance, "output.covariance",
            fmt::format("is not kept for samples with weights, such as {}, since a product of two values would have "
                        "the weight twice; give the product as an output, and derive the covariance",
                        whose));
  refuse_if(options.on_nonfinite == OnNonfinite::skip, "run.on_nonfinite",
            fmt::format("skipping samples with weights, such as {}, would bias the others; make the model give a "
                        "number everywhere",
                        whose));
  refuse_if(plan.spread_values().size() > most_weighted_histograms, "output.spread_of",
            fmt::format("with weights, at most {} output values can have quantiles or histograms; name those that do",
                        most_weighted_histograms));
}

void check_dependence(const Plan& plan) {
  const Options& options = plan.options;
  for (const std::string& name : options.derivatives.outputs) named_output(plan, name, "derivatives.outputs");
  refuse_if(extrapolates(options) && plan.chain(), "extrapolate",
            "the chains of different levels cannot be coupled, nor warmed up alike; use a [sweep]");
  if (!finds_indices(options)) return;
  for (const std::string& name : options.sensitivity.outputs) {
    refuse_if(named_output(plan, name, "sensitivity.outputs").kind != Output::Kind::value, "sensitivity.outputs",
              name + " has no value in a single sample, and so no variance to split");
  }
  const std::size_t indices = plan.indexed_values().size() * plan.groups.size();
  refuse_if(indices > most_indices, "sensitivity.outputs",
            fmt::format("these values and inputs make {} pairs, and the limit is {}", indices, most_indices));
  refuse_if(plan.quasi() && options.replicates != Options().replicates, "run.replicates",
            "is not used with [sensitivity]; set sensitivity.replicates");
  refuse_if(options.covariance, "output.covariance",
            "is not kept beside sensitivity indices, whose terms are further outputs that it would pair too; run it "
            "separately");
  refuse_if(options.on_nonfinite == OnNonfinite::skip, "run.on_nonfinite",
            "leaving samples out would tie the inputs to each other, which sensitivity indices cannot allow");
}

void check_seeding(Plan& plan) {
  const Options& options = plan.options;
  const std::string instead = R"(Use seeding = "subsequence", or see `mcsim rng test`)";
  if (options.seeding == Seeding::seed && options.generator == Generator::xorwow) {
    plan.warnings.push_back({codes::unsound_seeding,
                             "XORWOW seeded by seed + k has biased, correlated first draws (they give pi = 3.162), "
                             "which the error bar does "
                             "not cover. " +
                                 instead});
  } else if (options.generator == Generator::mrg32k3a && options.seeding == Seeding::seed) {
    plan.warnings.push_back(
        {codes::unsound_seeding,
         "MRG32k3a seeded by seed + k has neighbouring streams that stay correlated, so the error bar can be wrong "
         "either way. " +
             instead});
  } else if (options.generator == Generator::mrg32k3a) {
    const State state = Mrg32k3a::start(options.seed);
    refuse_if((state.word[0] | state.word[1]) == 0 || (state.word[3] | state.word[4]) == 0, "rng.seed",
              "cuRAND's MRG32k3a starts from zeros at this seed and is not random; use another");
  }
}

}  // namespace

void check_methods(const Options& options) {
  if (tempers(options)) {
    refuse_if(differentiates(options), "tempering",
              "cannot be used with [derivatives], which moves a single model and not a ladder of them; use a [sweep]");
    for (const auto& [given, table] : {std::pair{extrapolates(options), "[extrapolate]"},
                                       {finds_indices(options), "[sensitivity]"},
                                       {steers_draws(options), "[importance]"}})
      refuse_if(given, "tempering",
                fmt::format("cannot be used with {0}, since it needs a chain and {0} takes none", table));
    refuse_if(options.control, "run.control",
              "cannot be used with [tempering], since a control has one known mean and each rung would need its own");
  }
  refuse_if(differentiates(options) && extrapolates(options), "extrapolate",
            "cannot be used with [derivatives], since each moves the model in its own way; run them separately");
  refuse_if(finds_indices(options) && has_legs(options), "sensitivity",
            "cannot be used with [derivatives] or [extrapolate], which would multiply its cost; run them separately");
  refuse_if(finds_indices(options) && steers_draws(options), "sensitivity",
            "cannot be used with [importance], whose proposal ties the inputs to each other");
  refuse_if(extrapolates(options) && steers_draws(options), "extrapolate",
            "cannot be used with [importance], since one proposal cannot serve paths of different lengths");
}

void check_combination(Plan& plan, const KernelTable& kernels, std::size_t declared_controls) {
  Options& options = plan.options;
  if (plan.outputs.empty()) throw InputError("the model has no outputs");
  if (kernels.regrouped) {
    throw InputError(
        "the model was compiled with a flag that regroups arithmetic, such as -funsafe-math-optimizations, and mc::exp "
        "gives wrong values under it; add -fno-fast-math after that flag");
  }
  if (plan.portable()) refuse_host_flaw(kernels);
  if (declared_controls != kernels.controls && (declared_controls > 0 || options.control)) {
    throw InputError(fmt::format("the model names {} controls but returns {}", declared_controls, kernels.controls));
  }
  refuse_if(options.control && declared_controls == 0, "run.control",
            "this model declares no output with a known mean");
  if (kernels.owns_generator) {
    refuse_if(options.generator != Options().generator && options.generator != kernels.generator, "rng.generator",
              fmt::format("this model is written for cuRAND's {} state", name_of(kernels.generator)));
    refuse_if(options.antithetic, "run.antithetic", "draws that a model takes from cuRAND itself cannot be mirrored");
    options.generator = kernels.generator;
  }
  if (plan.chain()) {
    refuse_if(plan.quasi(), "rng.generator",
              "a Markov chain has no fixed number of dimensions, so Sobol points would bias it");
    refuse_if(options.antithetic, "run.antithetic",
              "a chain's steps depend on each other, so they cannot be mirrored in pairs");
    refuse_if(options.on_nonfinite == OnNonfinite::skip, "run.on_nonfinite",
              "a chain that has gone non-finite does not recover, so it cannot be skipped");
    refuse_if(options.keep_chains > 1 && options.keep_samples == 0, "output.keep_chains",
              "needs keep_samples, which is how many to keep of each chain");
    refuse_if(static_cast<double>(options.samples) * static_cast<double>(options.thin) > 1e18, "run.thin",
              "would make over 1e18 steps in all; lower it, or run.samples");
    refuse_if(plan.dimensions > 0 && differentiates(options), "derivatives",
              "are not for a posterior, whose chains part ways when a parameter moves; use a [sweep]");
  }
  if (plan.quasi()) {
    refuse_if(options.seeding == Seeding::seed, "rng.seeding",
              "Sobol points have replicates, not seeded streams; leave this out");
    refuse_if(std::popcount(options.samples_per_stream) > 1, "rng.samples_per_stream",
              "must be a power of two with Sobol points");
  }
  refuse_if(options.covariance && plan.values > most_covariance_values, "output.covariance",
            fmt::format("is for at most {} output values, and this model has {}", most_covariance_values, plan.values));
  check_derived(plan);
  refuse_if(options.differences && plan.sweep.keys.empty(), "output.differences", "needs a [sweep]");
  check_names(plan);
  check_weights(plan);
  check_dependence(plan);
  check_seeding(plan);
}

void check_gpu_generator(const Options& options, const KernelTable& kernels) {
  if (!steers_draws(options) && !finds_indices(options)) return;
  if (options.generator != Generator::xorwow && options.generator != Generator::mrg32k3a) return;
  // A model that was compiled for this very job has one, and one that was compiled beforehand has wrapped_variants().
  const auto has_engine = [&](const DeviceKernel& kernel) {
    return kernel.address != nullptr && kernel.variant.engine == engine_for(options.generator, false);
  };
  refuse_if(std::ranges::none_of(kernels.device, has_engine), "rng.generator",
            fmt::format(R"("{}" cannot be used with {} on the GPU, since a built-in or embedded model has those )"
                        R"(kernels for Philox and Sobol points only; use "philox" or "sobol", or run.backend = "cpu")",
                        name_of(options.generator), steers_draws(options) ? "[importance]" : "[sensitivity]"));
}

void check_sizes(const Plan& plan, const Job& job) {
  const Options& options = plan.options;
  const auto points = static_cast<double>(plan.sweep.size());
  refuse_if(plan.quasi() && options.samples / plan.replicates() > Sobol::most_points, "run.samples",
            "a Sobol sequence ends at 2^32 points; raise replicates or lower samples");
  refuse_if(!plan.options.common && plan.streams() > point_spacing, "rng.common",
            "points that do not share streams may have 2^36 of them each");
  const double last_stream =
      static_cast<double>(plan.streams()) + (plan.options.common ? 0 : (points - 1) * point_spacing);
  refuse_if(options.generator == Generator::mrg32k3a && last_stream > Mrg32k3a::subsequences, "rng.generator",
            "MRG32k3a has only 2^51 subsequences, and this run needs more; use philox");
  // The GPU's fast Philox counts a stream's blocks in 32 bits.
  refuse_if(!plan.chain() && plan.words * static_cast<double>(options.samples_per_stream) > 0x1p32,
            "rng.samples_per_stream", "a stream may use 2^32 random words at most; lower this");
  check_memory(plan, job);
}

void check_memory(const Plan& plan, const Job& job) {
  const auto points = static_cast<double>(plan.sweep.size());
  refuse_if(static_cast<double>(plan.options.keep_samples * plan.kept_chains()) * plan.values * points > 1e8,
            "output.keep_samples", "would store more than 1e8 values over all outputs, chains and points");
  const double bytes = point_bytes(job) * points * static_cast<double>(plan.legs.size());
  if (bytes > most_state_bytes) {
    throw InputError(
        fmt::format("the run's sums and chains would take {:.0f} GiB, and the limit is {:.0f} GiB; use fewer points, "
                    "bins or chains",
                    bytes / 0x1p30, most_state_bytes / 0x1p30));
  }
}

}  // namespace mc::detail
