#include "prober.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../../kernels/sampler/weighted.hpp"
#include "../../rng/base/error.hpp"

namespace mc::detail {

Batch Batch::rows(const Rows& chosen) const {
  return {points(chosen, Eigen::indexing::all), values(chosen), scores(chosen)};
}

void Batch::add_hits(const Batch& other) {
  const Rows chosen = rows_where(other.size(), [&](Index i) { return other.values[i] > 0; });
  const auto more = static_cast<Index>(chosen.size());
  points.conservativeResize(size() + more, other.points.cols());
  points.bottomRows(more) = other.points(chosen, Eigen::indexing::all);
  for (Numbers Batch::*member : {&Batch::values, &Batch::scores, &Batch::weights}) {
    (this->*member).conservativeResize(size());
    (this->*member).tail(more) = (other.*member)(chosen);
  }
  drawn += other.drawn;
}

// The pilot has a Philox key of its own. Its stream 0 makes the points, and stream k serves whatever else evaluation k
// draws.
Prober::Prober(const TrainingTask& task, u64 budget)
    : task_(task),
      budget_(budget),
      streams_{.seed = mix(task.seed ^ 0x747261696e)},  // "train" in ASCII
      buffer_(best_isa(), Generator::philox, 1),
      ratios_(task.values) {
  const State state = streams_.state(0);
  const u32 no_point = 0;
  buffer_.open(&state, &no_point);
}

Index Prober::part_of_budget(double share) const {
  constexpr double most_points = 250'000, most_numbers = 0x1p24;
  const auto numbers_a_point = static_cast<double>(dimensions() + task_.job.rules.layout.sampled());
  return static_cast<Index>(
      std::min({share * static_cast<double>(budget_), most_points, most_numbers / numbers_a_point}));
}

bool Prober::affords(Index evaluations, double share) const {
  return static_cast<double>(spent_ + evaluations) <= share * static_cast<double>(budget_);
}

void Prober::fill_with_normals(double* numbers, Index count) {
  for (Index done = 0; done < count;) {
    buffer_.fetch(buffer_.end, true);
    for (const auto& row : buffer_.normals) {
      const Index taken = std::min<Index>(DrawBuffer<double>::entries, count - done);
      std::copy_n(row, taken, numbers + done);
      done += taken;
    }
  }
}

Matrix Prober::normals(Index count) {
  Matrix points(count, dimensions());
  fill_with_normals(points.data(), points.size());
  return points;
}

/// Half the sum of two squared normals is a standard exponential.
Numbers Prober::exponentials(Index count) {
  Matrix pairs(count, 2);
  fill_with_normals(pairs.data(), pairs.size());
  return pairs.rowwise().squaredNorm() / 2;
}

RawSamples Prober::inspect(const double* points, u64 count, Probe::Shows shows) {
  Work work{.first_stream = spent_ + 1, .streams = count, .last_samples = 1};
  work.probe = {shows, points, work.first_stream, count};
  work.probe_dimensions = task_.dimensions;
  RawSamples raw = task_.executor.inspect(0, streams_, work, {}, task_.cancel);
  if (task_.cancel) throw PilotStopped{};
  spent_ += count;
  return raw;
}

double Prober::highest_uniform_at(const Vector& point) {
  return inspect(point.data(), 1, Probe::Shows::draws).values[1];
}

Batch Prober::evaluate(Matrix points) {
  const bool first = spent_ == 0;
  const Index count = points.rows();
  const RawSamples raw = inspect(points.data(), count, Probe::Shows::values);
  Batch batch{std::move(points), Numbers(count), Numbers(count)};
  for (Index i = 0; i < batch.size(); ++i) {
    const double* row = raw.row(i).data();
    const double value = std::abs(row[task_.output]) * row[WeightedColumns{task_.values}.weight()];
    const double score = task_.score ? row[*task_.score] : 0;
    const bool finite = std::isfinite(value) && std::isfinite(score);
    batch.values[i] = finite ? value : 0;
    batch.scores[i] = finite ? score : infinity;
    met_nonfinite_ = met_nonfinite_ || !finite;
    if (finite) compare_outputs(row);
  }
  if (first && task_.score) compare_with_score(raw, batch.scores);
  return batch;
}

Batch Prober::sample(const Mixture& mixture, Index count) {
  Matrix points = normals(count);
  draw_from(mixture, points);
  Batch batch = evaluate(std::move(points));
  batch.weights = weights_under(mixture, batch.points);
  batch.drawn = static_cast<double>(count);
  // Rounding may leave a few hits with a score above 0.
  const Index stray = (batch.values > 0 && batch.scores > 0).count();
  if (stray > 2 + batch.hits() / 100) {
    throw InputError("importance.score",
                     fmt::format("must be 0 or less wherever the output is not 0, but it was above 0 in {} of {} such "
                                 "samples{}",
                                 stray, batch.hits(), task_.where));
  }
  return batch;
}

void Prober::compare_outputs(const double* row) {
  const double trained = row[task_.output];
  for (u32 value = 0; value < task_.values; ++value) {
    if (row[value] == 0 && trained == 0) continue;
    Ratios& ratios = ratios_[value];
    const double ratio = std::abs(row[value] / trained);
    ratios.greatest = std::max(ratios.greatest, ratio);
    ratios.sum += ratio;
    ratios.count += 1;
    ratios.always_equal = ratios.always_equal && row[value] == trained;
  }
}

/// Finds the outputs that are a rising or a falling function of the score, over the first batch.
void Prober::compare_with_score(const RawSamples& raw, const Numbers& scores) {
  Rows order = rows_where(scores.size(), [&](Index i) { return scores[i] < infinity; });
  std::ranges::stable_sort(order, {}, [&](Index i) { return scores[i]; });
  for (u32 value = 0; value < task_.values; ++value) {
    const auto at = [&](std::size_t place) { return raw.row(order[place])[value]; };
    double rises = 0, falls = 0, steps = 0;
    for (std::size_t place = 1; place < order.size(); ++place) {
      steps += scores[order[place]] > scores[order[place - 1]] ? 1 : 0;
      rises += at(place) > at(place - 1) ? 1 : 0;
      falls += at(place) < at(place - 1) ? 1 : 0;
    }
    // Rounding may join some neighbours, or swap them.
    if (rises > 0.9 * steps && falls <= 0.01 * steps) rising_.push_back(value);
    if (falls > 0.9 * steps && rises <= 0.01 * steps) falling_.push_back(value);
  }
}

void Prober::judge_outputs(Training& training) const {
  for (u32 value = 0; value < task_.values; ++value) {
    const Ratios& ratios = ratios_[value];
    const bool bounded = ratios.greatest < infinity && ratios.greatest <= 100 * ratios.sum / ratios.count;
    // Another output that always equalled the trained one is likely to differ somewhere that the pilot never went.
    if (value == task_.output || (bounded && !ratios.always_equal)) training.served.push_back(value);
  }
  training.rising = rising_;
  training.falling = falling_;
}

}  // namespace mc::detail
