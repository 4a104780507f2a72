#include "pilot.hpp"

#include <algorithm>
#include <set>

namespace mc::detail {
namespace {

/// A few samples of so many streams, or two steps of so many chains.
RawSamples inspect_briefly(const Job& job, std::size_t point, u32 streams, Executor& executor) {
  const bool chain = job.rules.layout.chain;
  const u32 length = chain ? 2 : job.kernels->group;
  const Work work = chain ? Work::of_chains(0, streams, 0, length) : Work{.streams = streams, .last_samples = length};
  return executor.inspect(point, pilot_streams(job, length), work, {}, never);
}

}  // namespace

Streams pilot_streams(const Job& job, u32 length) {
  return {.generator = job.kernels->owns_generator ? job.kernels->generator : Generator::philox,
          .seed = 0x70696c6f74,  // "pilot" in ASCII
          .samples_per_stream = length};
}

Job trial_job(const Plan& plan, const KernelTable* kernels, Point point) {
  Job job = plan.bare_job();
  job.kernels = kernels;
  job.contiguous_scratch = true;
  job.rules.layout.antithetic = false;
  job.points.push_back(std::move(point));
  return job;
}

Job brief_job(const Job& job, std::size_t most_points, u32 length) {
  Job brief = job;
  brief.streams = pilot_streams(job, length);
  brief.streams.batches = 1;
  brief.rules.pace = {};
  brief.histograms.clear();
  const std::size_t count = std::min(job.points.size(), most_points);
  brief.points.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t chosen = i * (job.points.size() - 1) / std::max<std::size_t>(count - 1, 1);
    brief.points[i] = {.sampler = job.points[chosen].sampler,
                       .slopes = std::vector<double>(std::size_t{job.rules.layout.outputs} * job.rules.layout.controls),
                       .histogram_edges = {},
                       .struct_runs = job.points[chosen].struct_runs};
  }
  return brief;
}

double pilot_words(const Job& job, Executor& executor) {
  // Walks differ in length. Samples come in groups that share blocks.
  const u32 streams = job.kernels->kind == Kind::walk ? 32 : 1;
  const u32 length = job.rules.layout.chain ? 2 : job.kernels->group;
  return 4.0 * static_cast<double>(inspect_briefly(job, 0, streams, executor).blocks_used) / (streams * length);
}

u32 pilot_truths(const Job& job, std::size_t point, Executor& executor) {
  // A chain shows its values only once it is measured.
  const u64 steps = job.rules.pace.steps_for(1);
  const Work work = job.rules.layout.chain ? Work::of_chains(0, 1, 0, steps) : Work{.streams = 8, .last_samples = 1};
  return executor.inspect(point, pilot_streams(job, 1), work, {}, never).truths;
}

bool points_differ_in_words(const Job& job, std::size_t points, Executor& executor) {
  constexpr u32 streams = 16;
  const u64 first = inspect_briefly(job, 0, streams, executor).blocks_used;
  const std::size_t tried = std::min<std::size_t>(points - 1, 16);
  for (std::size_t i = 1; i <= tried; ++i) {
    if (inspect_briefly(job, i * (points - 1) / tried, streams, executor).blocks_used != first) return true;
  }
  return false;
}

bool legs_differ_in_words(const Job& job, std::size_t points, Executor& executor) {
  // A narrow bump changes what a rejection sampler does in few samples, so this takes up to 32,768 of each leg.
  constexpr u32 length = 64;
  const auto streams =
      static_cast<u32>(std::clamp(2.5e5 / length / std::max(1.0, pilot_words(job, executor)), 1.0, 512.0));
  const auto blocks_of = [&](std::size_t point) {
    return executor.inspect(point, pilot_streams(job, length), {.streams = streams, .last_samples = length}, {}, never)
        .blocks_used;
  };
  for (const std::size_t point : std::set{std::size_t{0}, points - 1}) {
    const u64 first = blocks_of(point);
    for (std::size_t leg = point + points; leg < job.points.size(); leg += points) {
      if (blocks_of(leg) != first) return true;
    }
  }
  return false;
}

}  // namespace mc::detail
