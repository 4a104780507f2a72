#include "resume.hpp"

#include <fmt/format.h>

#include "../file/identity.hpp"
#include "../file/result_file.hpp"
#include "../system/remedy.hpp"

namespace mc::detail {
namespace {

/// Whether it has the streams that one run would have by now: all from the first on, or all the chains. A shard is
/// never the result of a merge.
bool is_one_run(const Run& run) {
  if (run.spans.size() > 1) return false;
  if (run.shard.count > 1) return true;
  const Span& span = run.spans.front();
  return span.first == 0 && (!run.plan.chain() || span.end == run.plan.options.chains);
}

}  // namespace

Resumption::Resumption(std::filesystem::path file, Planner& planner, const Shard& shard, bool random_seed)
    : file_(std::move(file)),
      run_(read_result(file_)),
      build_(build_of(run_)),
      backend_(run_.backend),
      fingerprint_(run_.plan.fingerprint) {
  const Options& was = run_.plan.options;
  Options& is = planner.plan.options;
  if (random_seed) is.seed = was.seed;
  if (is.samples_per_stream == 0) is.samples_per_stream = was.samples_per_stream;
  const std::string difference = plan_difference(run_.plan, planner.plan);
  refuse_if(!difference.empty(), difference);
  refuse_if(is.seed != was.seed, fmt::format("rng.seed was {} and is now {}", was.seed, is.seed));
  refuse_if(run_.draw_layout != draw_layout_version, "it was made by a version that uses random words differently");
  refuse_if(run_.shard != shard, fmt::format("it holds shard {}/{}", run_.shard.index, run_.shard.count));
  refuse_if(!is_one_run(run_), "it was merged from parts that do not make one run");

  planner.inherit(run_.plan);
  // Samples that are done are never dropped.
  if (shard.count == 1) is.samples = std::max(is.samples, samples_of(run_));
  planner.round_samples();
  refuse_if(shard.count > 1 && is.samples != was.samples,
            "a shard cannot be extended, since its share of the streams would change; merge the shards, and resume the "
            "merged file");

  const auto shown = [](const Options& options) {
    return std::tie(options.samples, options.quantiles, options.histogram, options.keep_samples, options.differences,
                    options.expected_shortfall, options.shortest_interval, options.minimize, options.maximize,
                    options.extrapolate.order, options.keep_chains);
  };
  const bool gains_supports =
      run_.plan.counts_values() && run_.plan.values > 0 && run_.plan.points.front().supports.empty();
  changes_file_ = shown(is) != shown(was) || gains_supports;
  if (is.keep_chains != was.keep_chains) run_.kept.clear();
  const auto goal = [](const Options& options) {
    return std::tie(options.rel_error, options.abs_error, options.watch);
  };
  if (goal(is) != goal(was)) run_.waiting_since = 0;
  // What a merge lacked at its end is about to be filled in.
  std::erase_if(run_.warnings, [](const Warning& warning) { return warning.code == codes::gaps; });
}

void Resumption::check_model(const Run& now) const {
  const std::string change = fingerprint_difference(fingerprint_, backend_, now);
  refuse_if(!change.empty(), change);
}

void Resumption::refuse_if(bool wrong, const std::string& why) const {
  if (wrong) throw RemediableError(fmt::format("cannot resume {}: {}", file_.string(), why), Remedy::start_afresh);
}

}  // namespace mc::detail
