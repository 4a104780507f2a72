#include "option_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <random>

#include "../settings/names.hpp"
#include "enum_names.hpp"

namespace mc::detail {
namespace {

/// NaN if the text is no duration.
double parse_duration(const std::string& text) {
  const std::pair<std::string_view, double> units[] = {{"ms", 1e-3}, {"min", 60}, {"s", 1},
                                                       {"m", 60},    {"h", 3600}, {"d", 86400}};
  const bool clock = text.find(':') != std::string::npos;
  std::string_view rest = text;
  const auto skip_spaces = [&] { rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size())); };
  double seconds = rest.empty() ? not_a_number : 0;
  for (skip_spaces(); !rest.empty(); skip_spaces()) {
    double number = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    if (error != std::errc() || number < 0) return not_a_number;
    rest.remove_prefix(end - rest.data());
    skip_spaces();
    const auto* unit = std::ranges::find_if(units, [&](const auto& known) { return rest.starts_with(known.first); });
    if (clock) {
      seconds = 60 * seconds + number;
      if (rest.starts_with(':') && rest.size() > 1) rest.remove_prefix(1);
    } else if (unit != std::end(units)) {
      seconds += number * unit->second;
      rest.remove_prefix(unit->first.size());
    } else {
      return rest.empty() && seconds == 0 ? number : not_a_number;
    }
  }
  return seconds;
}

u64 read_seed(const Setting& setting, const std::string& key) {
  if (setting.type == Setting::Type::text) {
    if (lower_case(setting.text) == "random") {
      std::random_device entropy;
      return join(entropy(), entropy());
    }
    const bool hex = setting.text.starts_with("0x");
    const char* end = setting.text.data() + setting.text.size();
    u64 seed = 0;
    const auto parsed = std::from_chars(setting.text.data() + (hex ? 2 : 0), end, seed, hex ? 16 : 10);
    if (parsed.ec == std::errc() && parsed.ptr == end) return seed;
  } else if ((setting.type == Setting::Type::integer && setting.integer >= 0) ||
             (setting.type == Setting::Type::real && setting.real <= 0x1p53)) {
    return read_whole(setting, key, non_negative);
  }
  throw InputError(
      key, "must be a whole number from 0 to 2^64-1 (in quotes past 2^63-1), or \"random\", not " + setting.brief());
}

}  // namespace

void describe_duration(const std::string& name, double& seconds, const std::string& help, Fields& fields) {
  const Setting* given = fields.take(name);
  if (given != nullptr && given->type == Setting::Type::text) {
    seconds = parse_duration(lower_case(given->text));
    if (!std::isfinite(seconds)) {
      throw InputError(fields.path_of(name),
                       R"(must be a time such as "90s", "10m" or "1h30m", not )" + given->brief());
    }
  } else {
    seconds = read_real(given != nullptr ? *given : Setting::of(seconds), fields.path_of(name), non_negative);
  }
  fields.record(name, Setting::of(seconds), help);
}

void describe_run(Options& options, Fields& fields) {
  Description d(fields);
  d.parameter("samples", options.samples, "with a precision goal, the most to spend", between(1, most_samples));
  d.choice("backend", options.backend, "where to run", names_of<Backend>());
  d.choice("arithmetic", options.arithmetic, "portable gives the same bits on any GPU or CPU", names_of<Arithmetic>());
  d.parameter("rel_error", options.rel_error, "stop at this standard error over the mean", non_negative);
  d.parameter("abs_error", options.abs_error, "stop at this standard error", non_negative);
  describe_list("watch", options.watch, "the outputs that must meet the goal", fields, read_text);
  describe_duration("time_limit", options.time_limit, "for one invocation", fields);
  d.parameter("antithetic", options.antithetic, "each sample is a mirrored pair");
  d.parameter("control", options.control, "use the model's control variates");
  d.parameter("replicates", options.replicates, "of a Sobol sequence", between(32, 1024));
  d.parameter("chains", options.chains, "independent Markov chains", between(1, 1e7));
  d.parameter("warmup", options.warmup, "steps a chain before it is measured", between(0, 1e12));
  d.parameter("thin", options.thin, "steps a chain from one measurement to the next", between(1, 1e9));
  d.parameter("max_steps", options.max_steps, "the longest walk", between(1, 4e9));
  d.choice("on_nonfinite", options.on_nonfinite, "what a NaN or infinite sample does", {"stop", "skip"});
  d.parameter("threads", options.threads, "on the CPU; 0 for all", between(0, 4096));
  describe_list("devices", options.devices, "CUDA devices", fields,
                [](const Setting& item, const std::string& key) { return read_whole(item, key, between(0, 1023)); });
  d.parameter("block_size", options.block_size, "threads a block; 0 for automatic", between(0, 1024));
  if (options.block_size % 32 != 0) throw InputError(fields.path_of("block_size"), "must be a multiple of 32");
  d.parameter("blocks", options.blocks, "in the grid; 0 for automatic", between(0, 1 << 20));
}

void describe_rng(Options& options, Fields& fields) {
  Description d(fields);
  d.choice("generator", options.generator, "the random numbers", names_of<Generator>());
  d.choice("seeding", options.seeding, "how streams are set apart", {"subsequence", "seed"});
  if (const Setting* seed = fields.take("seed")) options.seed = read_seed(*seed, fields.path_of("seed"));
  fields.record("seed", Setting::of(options.seed), "0 to 2^64-1, or \"random\"");
  d.parameter("samples_per_stream", options.samples_per_stream, "0 for automatic", between(0, 1 << 26));
  d.parameter("common", options.common, "sweep points share their streams");
}

void describe_output(Options& options, Fields& fields) {
  Description d(fields);
  const auto read_share = [](const Setting& item, const std::string& key) {
    return read_real(item, key, {.low = 0, .high = 1, .excludes_low = true, .excludes_high = true});
  };
  describe_list("quantiles", options.quantiles, "of every output", fields, read_share);
  describe_list("expected_shortfall", options.expected_shortfall, "the mean above each of these quantiles", fields,
                read_share);
  d.parameter("shortest_interval", options.shortest_interval, "the share of the values that it holds; 0 for none",
              {.low = 0, .high = 1, .excludes_high = true});
  d.parameter("histogram", options.histogram, "of every output");
  d.parameter("covariance", options.covariance, "between the outputs");
  d.parameter("keep_samples", options.keep_samples, "raw samples to store", between(0, 1e7));
  d.parameter("keep_chains", options.keep_chains, "the chains that keep_samples is for", between(1, 1e7));
  d.parameter("differences", options.differences, "each sweep point less the first");
  describe_list("spread_of", options.spread_of, "the outputs that get quantiles and histograms", fields, read_text);
  d.parameter("minimize", options.minimize, "find the sweep point at which this output is least");
  d.parameter("maximize", options.maximize, "or greatest");
}

void validate(Options options) {
  // Every run of a session pays for this.
  Fields run = Fields::for_checking("run"), rng = Fields::for_checking("rng"), output = Fields::for_checking("output");
  describe_run(options, run);
  describe_rng(options, rng);
  describe_output(options, output);
  for (const MethodTable& table : method_tables()) {
    Fields fields = Fields::for_checking(table.name);
    table.describe(options, fields);
  }
}

}  // namespace mc::detail
