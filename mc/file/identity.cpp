#include "identity.hpp"

#include <algorithm>

#include "../config/config.hpp"
#include "../pilot/fingerprint.hpp"
#include "../system/digest.hpp"

namespace mc::detail {
namespace {

/// The keys that do not change what a stream adds to this plan's sums. Every other key is taken to, so one that is
/// forgotten here can only keep runs apart, and never merges unlike ones.
std::vector<std::string> harmless_keys(const Plan& plan) {
  std::vector<std::string> keys{// When to stop.
                                "run.samples", "run.rel_error", "run.abs_error", "run.watch", "run.time_limit",
                                // Where to run.
                                "run.backend", "run.threads", "run.devices", "run.block_size", "run.blocks",
                                // What to show and write.
                                "run.checkpoint_every", "output.file", "output.quantiles", "output.keep_samples",
                                "output.keep_chains", "output.differences", "output.expected_shortfall",
                                "output.shortest_interval", "output.minimize", "output.maximize", "extrapolate.order",
                                // Which streams there are. Resuming and merging each have their own rule for it.
                                "rng.seed"};
  if (!plan.quasi()) keys.emplace_back("run.replicates");
  if (plan.kind != Kind::walk) keys.emplace_back("run.max_steps");
  if (!plan.chain()) keys.insert(keys.end(), {"run.chains", "run.warmup", "run.thin"});
  return keys;
}

/// The config of all that decides a plan's sums.
Setting identity(const Plan& plan) {
  Setting root = resolved_config(plan, true);
  const std::vector<std::string> harmless = harmless_keys(plan);
  for (Setting& table : root.items) {
    std::erase_if(table.items,
                  [&](const Setting& item) { return std::ranges::count(harmless, table.key + "." + item.key) > 0; });
  }
  root.set_path("output.histogram",
                Setting::of(keeps_histograms(plan.options) ? "kept, as quantiles need too" : "not kept"));
  if (!plan.source.empty()) root.set("model", Setting::of("a model file"));  // it may have moved
  return root;
}

/// A range's values have 15 digits, and releases may differ in the last.
bool same_but_for_rounding(const Sweep& was, const Sweep& is) {
  const auto same_value = [](const Setting& a, const Setting& b) {
    const bool reals = a.type == Setting::Type::real && b.type == Setting::Type::real;
    return (reals && std::abs(a.real - b.real) <= 2e-14 * std::abs(a.real)) || a.to_string() == b.to_string();
  };
  const auto same_values = [&](const auto& a, const auto& b) { return std::ranges::equal(a, b, same_value); };
  return was.keys == is.keys && was.grid == is.grid && std::ranges::equal(was.values, is.values, same_values);
}

/// Release 1.0 stored the built-in models that a model file included along with its text, unless they lay under /usr.
std::string without_built_ins(std::string source) {
  struct Released {
    std::string_view name;
    std::size_t bytes;
    std::string_view text_digest;
  };
  constexpr Released built_ins[] = {
      {"asian.hpp", 2124, "3dd5ef0a4608453aca94a092367443a4"},
      {"barrier.hpp", 1973, "62a4239d338001db1b550f8fcd2fe92c"},
      {"european.hpp", 1186, "db31b17440685dc0c994797d1ef44620"},
      {"heston.hpp", 3808, "36a9f61d44249ea56af2a036a2b580c2"},
      {"ising.hpp", 3290, "e4f078d73716edf6f9307b281f8ae5cc"},
      {"models.hpp", 211, "73c69c84b05ef38c4089df4aeca4d12d"},
      {"option.hpp", 2205, "4f98f9071a2523dfd319b49cd9264b8a"},
      {"photon.hpp", 6669, "ec5594858d79733590f17d05b2ec27cd"},
      {"pi.hpp", 500, "1d8538291cdb1e295369daa819b16f3c"},
      {"reaction_equation.hpp", 1795, "e565de3594a589cb3558496a9d2b44c3"},
      {"reactions.hpp", 5961, "df20f713fda6746ca8bcff30c71a1874"},
  };
  for (const auto& [name, bytes, text_digest] : built_ins) {
    const std::string heading = "// " + std::string(name) + "\n";
    const std::size_t at = source.find(heading);
    if (at != std::string::npos && digest(source.substr(at + heading.size(), bytes)) == text_digest)
      source.erase(at, heading.size() + bytes);
  }
  return source;
}

/// Older files that a g++ outside /usr compiled for also hold its limits.h and syslimits.h, one after the other.
std::string without_compilers_limits(std::string source) {
  constexpr std::string_view last_line = "#undef _GCC_NEXT_LIMITS_H\n";
  const std::size_t first = source.find("// limits.h\n/* Copyright");
  const std::size_t last = source.find(last_line, source.find("// syslimits.h\n", first));
  if (last != std::string::npos) source.erase(first, last + last_line.size() - first);
  return source;
}

std::string users_source(const Plan& plan) { return without_compilers_limits(without_built_ins(plan.source)); }

}  // namespace

std::string plan_difference(const Plan& was, const Plan& is) {
  const Setting before = identity(was), after = identity(is);
  // The model and the generator come first, since they decide which other keys apply.
  std::vector<std::string> tables{"model", "rng"};
  for (const Setting* root : {&before, &after}) {
    for (const Setting& table : root->items) {
      if (std::ranges::count(tables, table.key) == 0) tables.push_back(table.key);
    }
  }
  for (const std::string& key : tables) {
    if (key == "sweep" && !is.portable() && same_but_for_rounding(was.sweep, is.sweep)) continue;
    const auto part = [&](const Setting& root) { return root.find(key) != nullptr ? *root.find(key) : Setting{}; };
    if (std::string found = first_difference(part(before), part(after), key); !found.empty()) return found;
  }
  if (users_source(was) != users_source(is)) return "the model's source has changed";
  const auto outputs = [](const Plan& plan) {
    return std::tie(plan.kind, plan.outputs, plan.controls, plan.weighted, plan.dimensions);
  };
  // Only a chain's state is stored.
  const bool same_state = !is.chain() || (was.state_bytes == is.state_bytes && was.scratch_cells == is.scratch_cells);
  if (outputs(was) != outputs(is) || !same_state) return "the model's outputs or state have changed";
  if (was.hidden_bytes != is.hidden_bytes || was.prepared_digest == is.prepared_digest) return "";
  return "the values that the model works out on the host differ; portable arithmetic covers only the mc:: functions "
         "in prepare(), and nothing that Python computes";
}

std::string fingerprint_difference(const std::vector<double>& was, const std::string& backend, const Run& is) {
  const Plan& plan = is.plan;
  if (was.empty() || plan.fingerprint.empty() || (!plan.portable() && backend != is.backend)) return "";
  if (same_fingerprint(was, plan.fingerprint, plan.single)) return "";
  return std::string("the model gives other values for the same draws, so its code or its data have changed") +
         (plan.portable() ? ", or its sampler is not portable: it must call mc:: functions in place of the "
                            "platform's, and take its draws in separate statements"
                          : "");
}

}  // namespace mc::detail
