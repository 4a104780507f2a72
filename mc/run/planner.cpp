#include "planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "../model/declarations.hpp"

namespace mc::detail {
namespace {

/// Runs prepare(), after declaring the outputs that the sampler returns.
SamplerBytes prepare(const Instance& instance, const std::vector<OutputInfo>& named, Declarations& declarations) {
  const KernelTable& kernels = *instance.kernels;
  if (!named.empty() && named.size() != kernels.outputs) {
    throw InputError(fmt::format("the model names {} outputs but returns {}", named.size(), kernels.outputs));
  }
  declarations.returned = kernels.outputs;
  for (u32 i = 0; i < kernels.outputs; ++i) {
    declarations.add(named.empty() ? OutputInfo{kernels.outputs == 1 ? "value" : fmt::format("value{}", i), ""}
                                   : named[i]);
  }
  SamplerBytes sampler(divide_up<std::size_t>(kernels.sampler_bytes, sizeof(std::max_align_t)));
  Setup setup(declarations);
  instance.prepare(setup, sampler.data());
  return sampler;
}

}  // namespace

BoundModel bind_model(Instance instance, const Setting* given) {
  Fields fields(given, "parameters");
  Description description(fields);
  instance.describe(description);
  return {std::move(instance), fields.finish(), fields.summary, std::move(fields.outputs)};
}

Planner::Planner(const Options& options, Sweep sweep) {
  plan.options = options;
  plan.sweep = std::move(sweep);
}

void Planner::add(const BoundModel& model) {
  const KernelTable& kernels = *model.instance.kernels;
  const bool quasi = plan.quasi();
  bool has_arrays = false;
  Declarations declared{[&](const void* data, std::size_t /*bytes*/) {
                          has_arrays = true;
                          return data;
                        },
                        quasi};
  SamplerBytes sampler = prepare(model.instance, model.outputs, declared);

  if (plan.points.empty()) {
    job.kernels = &kernels;
    job.gpu_needs_scratch = false;
    plan.kind = kernels.kind;
    plan.single = kernels.single;
    plan.parameters = model.parameters;
    plan.outputs = declared.outputs;
    plan.returned = kernels.outputs;
    plan.values = declared.values;
    plan.tally_bins = declared.tally_bins;
    plan.state_bytes = kernels.state_bytes;
    draws_per_sample_ = declared.draws_per_sample;
    if (plan.options.control) plan.controls = declared.controls;
    check_combination(plan, kernels, declared.controls.size());
  } else if (declared.outputs != plan.outputs || &kernels != job.kernels) {
    throw InputError("sweep",
                     "every point must have the same outputs, with the same axes; run these points separately");
  }
  plan.scratch_cells = std::max(plan.scratch_cells, declared.scratch_cells);
  job.gpu_needs_scratch = job.gpu_needs_scratch || declared.gpu_needs_scratch;
  if (!plan.options.control) declared.control_means.clear();
  if (!std::ranges::all_of(declared.control_means, [](double mean) { return std::isfinite(mean); })) {
    throw InputError("run.control", "a control's known mean is not finite at these parameters");
  }

  Point point;
  point.stream_offset = plan.sweep.common ? 0 : point_spacing * plan.points.size();
  if (has_arrays) {
    point.sampler = [instance = model.instance, named = model.outputs, quasi](const Placer& place) {
      Declarations again{place, quasi};
      return prepare(instance, named, again);
    };
  } else {
    point.sampler = [sampler = std::move(sampler)](const Placer& /*place*/) { return sampler; };
  }
  job.points.push_back(std::move(point));
  plan.points.push_back({std::move(declared.control_means)});
}

void Planner::inherit(const Plan& earlier) {
  inherited_ = true;
  plan.words = earlier.words;
  plan.points = earlier.points;
  plan.options.samples_per_stream = earlier.options.samples_per_stream;
}

void Planner::outline_job() {
  Job outline = plan.outline();
  outline.kernels = job.kernels;
  outline.gpu_needs_scratch = job.gpu_needs_scratch;
  outline.points = std::move(job.points);
  job = std::move(outline);
}

void Planner::choose_stream_length(Executor& executor) {
  const double words_a_draw = plan.single ? 1 : 2;
  if (job.kernels->owns_generator && draws_per_sample_ <= 0) draws_per_sample_ = 8;
  if (draws_per_sample_ > 0) {
    plan.words = draws_per_sample_ * words_a_draw;
  } else {
    outline_job();
    executor.load(job);
    plan.words = std::max(1.0, pilot_words(job, executor));
  }
  if (plan.options.samples_per_stream > 0) return;

  // Long enough that starting and summing a stream costs about 1%, and no longer, so that small runs fill a GPU.
  // A state that takes a jump to reach is dearer, and longer streams lessen XORWOW's bias on walks.
  const bool xorwow_walk = job.streams.generator == Generator::xorwow && plan.kind == Kind::walk;
  const double scale = job.streams.generator == Generator::philox ? 1 : xorwow_walk ? 16 : 4;
  double length = std::min(4096 * words_a_draw * scale / plan.words, 1024 * scale);
  length = std::min(length, 16384.0 * scale / std::max(plan.values, 1U));
  if (plan.quasi()) length = std::min(length / scale, 32.0);
  plan.options.samples_per_stream =
      plan.chain() ? 1 : std::bit_floor(static_cast<u64>(std::max<double>(length, job.kernels->group)));
}

void Planner::round_samples() {
  Options& options = plan.options;
  const u64 asked = options.samples;
  if (plan.chain()) {
    options.samples = divide_up(asked, options.chains) * options.chains;
  } else if (plan.quasi()) {
    const u64 points = std::max(std::bit_ceil(divide_up<u64>(asked, options.replicates)), options.samples_per_stream);
    options.samples = points * options.replicates;
    if (options.samples != asked) {
      plan.warnings.push_back(fmt::format("samples was rounded up from {} to {}: {} replicates of 2^{} Sobol points",
                                          asked, options.samples, options.replicates, std::countr_zero(points)));
    }
  }
}

void Planner::finish(Executor& executor) {
  job.streams.generator = plan.options.generator;
  if (!inherited_) choose_stream_length(executor);
  round_samples();
  outline_job();
  check_sizes(plan, job);
  if (job.histograms || job.rules.layout.probes) {
    if (!inherited_) executor.load(job);
    for (std::size_t i = 0; i < plan.points.size(); ++i) {
      PlanPoint& found = plan.points[i];
      if (!inherited_) pilot_point(job, i, executor, found);
      job.points[i].slopes = found.slopes;
      for (std::size_t core = 0; core < found.histogram_cores.size(); core += 2) {
        for (const double edge : histogram_edges(found.histogram_cores[core], found.histogram_cores[core + 1])) {
          job.points[i].histogram_edges.push_back(edge);
        }
      }
    }
  }
  executor.load(job);
}

}  // namespace mc::detail
