#include "second_looks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "../doubts/tallies.hpp"
#include "../stats/means.hpp"
#include "pilot.hpp"

namespace mc::detail {
namespace {

constexpr u32 look_replicates = 16, look_points = 128, look_stream = 8;

/// What a sample adds to the column that an output is judged by.
double judged_value(const Job& job, std::size_t point, const double* row, u32 output) {
  const Layout& layout = job.rules.layout;
  const auto paired = [&](u32 column) {
    return layout.antithetic ? (row[column] + row[layout.mirror_of(column)]) / 2 : row[column];
  };
  double value = paired(output);
  for (u32 i = 0; i < layout.controls; ++i)
    value -= job.points[point].slopes[output * layout.controls + i] * paired(layout.column(Role::control, i));
  return value;
}

double standard_deviation(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = mean_of(values);
  double squares = 0;
  for (const double x : values) squares += (x - mean) * (x - mean);
  return std::sqrt(squares / (count - 1));
}

// At a jump of height h, the sum over 2^k points has an sd of h sqrt(f (1 - f)), where f is how far the jump lies into
// its stratum. That changes with k, and the largest over several k is near h / 2.
double leap_by_sums(const std::vector<double>& values) {
  std::vector<double> sums(look_replicates);
  double largest_sd = 0;
  for (std::size_t done = 1; done <= values.size(); ++done) {
    sums[(done - 1) / look_stream % look_replicates] += values[done - 1];
    if (done >= std::size_t{look_replicates} * look_stream && std::has_single_bit(done))
      largest_sd = std::max(largest_sd, standard_deviation(sums));
  }
  return 2 * largest_sd;
}

/// A sample's number, and its first coordinate.
struct AlongFirst {
  std::size_t sample;
  double coordinate;
};

std::vector<AlongFirst> by_first_coordinate(const Streams& streams) {
  std::vector<AlongFirst> order;
  for (u32 sample = 0; sample < look_replicates * look_points; ++sample) {
    const u32 stream = sample / look_stream, point = streams.first_point(stream) + sample % look_stream;
    order.push_back({sample, Sobol::coordinate(Sobol::table(), streams.direct_state(stream), 0, point) * 0x1p-32});
  }
  std::ranges::sort(order, {}, &AlongFirst::coordinate);
  return order;
}

/// A function of the first draw alone shows its jumps, as steps between neighbours that are far steeper than the slope
/// on either side. Returns the highest, which may be 0; or nothing if there are so many that other draws must be at
/// work.
std::optional<double> highest_jump(const std::vector<double>& values, const std::vector<AlongFirst>& order) {
  constexpr std::size_t side = 8;
  const auto rise = [&](std::size_t a, std::size_t b) {
    return std::abs(values[order[b].sample] - values[order[a].sample]);
  };
  const auto slope = [&](std::size_t a, std::size_t b) {
    return rise(a, b) / (order[b].coordinate - order[a].coordinate);
  };
  double highest = 0;
  std::size_t jumps = 0, steps = 0;
  for (std::size_t i = 0; i + 1 < order.size(); ++i) {
    const double around =
        std::fmax(slope(i - std::min(i, side), i), slope(i + 1, std::min(i + 1 + side, order.size() - 1)));
    steps += rise(i, i + 1) > 0 ? 1 : 0;
    if (!(slope(i, i + 1) > 4 * around)) continue;
    ++jumps;
    highest = std::max(highest, rise(i, i + 1));
  }
  return jumps <= std::max<std::size_t>(steps / 20, 8) ? std::optional(highest) : std::nullopt;
}

SobolLook look_at_value(const std::vector<double>& values, const std::vector<AlongFirst>& order) {
  if (!std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) return {};
  const auto [low, high] = std::ranges::minmax(values);
  if (const std::optional<double> jump = highest_jump(values, order)) return {.leap = *jump, .range = high - low};
  const double leap = leap_by_sums(values);
  return {.leap = leap > 0 ? leap : high - low, .range = high - low};
}

}  // namespace

std::vector<SobolLook> look_at_sobol(const Job& job, std::size_t point, Executor& executor) {
  Streams streams = pilot_streams(job, look_stream);
  streams.generator = Generator::sobol;
  streams.batches = look_replicates;
  const Work work{.streams = look_replicates * look_points / look_stream, .last_samples = look_stream};
  const RawSamples raw = executor.inspect(point, streams, work, {}, never);
  // The streams are the same for every run.
  static const std::vector<AlongFirst> order = by_first_coordinate(streams);
  const Layout& layout = job.rules.layout;
  std::vector<SobolLook> looks;
  std::vector<double> values(order.size());
  for (u32 output = 0; output < layout.outputs; ++output) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = judged_value(job, point, raw.row(i).data(), output);
    looks.push_back(look_at_value(values, order));
  }
  return looks;
}

void look_at_tallies(const Job& job, Executor& executor, Plan& plan) {
  for (PlanPoint& point : plan.points) point.heavy_bins.clear();
  const u32 batches = job.streams.batches;
  // It costs at most what the run does, and a quarter of what 64 of its streams do.
  const u64 length = std::min<u64>({plan.options.samples_per_stream / 4, 256, plan.options.samples / batches});
  const bool may_end_with_few = plan.streams() < batches || plan.has_goal();
  if (plan.tally_bins == 0 || plan.chain() || plan.quasi() || !may_end_with_few || length < 2 ||
      point_bytes(job) * static_cast<double>(job.points.size()) > 0x1p28)
    return;

  Job brief = job;
  brief.streams = pilot_streams(job, low_half(length));
  // A false alarm then belongs to one seed, and not to the model for ever.
  brief.streams.seed ^= plan.options.seed;
  const Work work{.streams = batches, .last_samples = low_half(length)};
  std::vector<Partial> partials = fresh_partials(brief, job.points.size(), work);
  executor.load(brief);
  executor.run(work, partials, never);

  for (std::size_t point = 0; point < partials.size(); ++point) {
    const Batches attempts(partials[point].attempts);
    for (const OutputInfo& tally : plan.outputs) {
      const u32 bins = tally.kind == Output::Kind::tally ? low_half(tally.size()) : 0;
      for (u32 bin = tally.first; bin < tally.first + bins; ++bin) {
        if (heavy_bin(attempts, tally_series(partials[point], attempts, job, bin), heavy_by_chance / bins))
          plan.points[point].heavy_bins.push_back(bin);
      }
    }
  }
}

}  // namespace mc::detail
