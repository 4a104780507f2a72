#include "tails.hpp"

#include <algorithm>
#include <cmath>

#include "quantiles.hpp"

namespace mc::detail {
namespace {

/// How far the mean of a bin's values lies above its middle, if their density runs straight from one neighbour's to the
/// other's.
double lean_of(const Distribution& distribution, u32 bin) {
  const double slope = (distribution.density(bin + 1) - distribution.density(bin - 1)) / distribution.density(bin);
  return std::isfinite(slope) ? distribution.width(bin) * std::clamp(slope, -4.0, 4.0) / 24 : 0;
}

/// Adds the part of one bin that is above q. Returns the variance of what the bin's width leaves unknown of its excess.
double add_excess(const Distribution& distribution, u32 bin, double q, UpperTail& tail) {
  const std::vector<Stretch> stretches = distribution.stretches(bin);
  const bool even = stretches.size() == 1, smooth = even && !distribution.rough(bin);
  double unknown = 0;
  for (const Stretch& stretch : stretches) {
    if (stretch.high <= q) continue;
    const double low = std::max(stretch.low, q), width = stretch.high - low;
    const double count = stretch.atom() ? stretch.count : stretch.count * width / (stretch.high - stretch.low);
    const bool whole = low == stretch.low && !stretch.atom();
    const double excess = (low + stretch.high) / 2 - q + (smooth && whole ? lean_of(distribution, bin) : 0);
    tail.count += count;
    tail.sum += count * excess;
    tail.squares += count * (excess * excess + width * width / 12);
    // In a rough bin the values may all lie at one place, anywhere in it. In a smooth one only q's own part leans
    // unseen.
    const double doubtful = smooth ? (whole ? 0 : count * width / 12) : count * width / std::sqrt(12.0);
    unknown += doubtful * doubtful;
  }
  return unknown;
}

struct MeanExcess {
  double mean, error;
};

/// Widened, so that 1.96 errors make a 95% interval with few batches too.
double batch_error(const Batches& batches, const Series& series) {
  return widened_by_student(batches.error(series), batches.degrees(), rounded_normal_bound);
}

/// With no value below q, as for claims that are mostly 0, the excess is the value itself less q. The sums have that
/// exactly.
MeanExcess excess_by_sums(const Distribution& distribution, double q, UpperTail& tail) {
  const PointSums& sums = distribution.sums;
  const u32 column = distribution.column;
  const double samples = sums.batches.total(), mean = sums.columns.mean(column) - q,
               scatter = sums.columns.product(column, column);
  tail.sum = samples * mean;
  tail.squares = scatter + tail.sum * mean;
  tail.farthest = sums.partial.high[column] - q;
  // Excesses may hide in q's own bin, but there are at least so many.
  const double in_later_bins = distribution.total() - distribution.before(distribution.bin_of(1) + 1);
  tail.count = std::fmax(in_later_bins, tail.sum * tail.sum / tail.squares);
  if (sums.independent()) return {mean, std::sqrt(scatter / (samples - 1) / samples)};
  return {mean, batch_error(sums.batches, sums.columns.series(column))};
}

/// If q is an atom, values just above it may have been taken for it. Returns the most that their excess may add up to.
double excess_beside_atom(const Distribution& distribution, u32 bin, double q) {
  const std::span<const Atom> atoms = distribution.atoms(bin);
  const auto atom = std::ranges::find(atoms, q, &Atom::value);
  if (atom == atoms.end() || distribution.holds_one_value(bin)) return 0;
  return std::min(distribution.most_values(atom->above), distribution.count(bin)) * (distribution.upper_edge(bin) - q) /
         2;
}

MeanExcess excess_by_bins(const Distribution& distribution, double p, double q, UpperTail& tail) {
  const double values = distribution.total();
  const u32 first = distribution.bin_of(p * values), last = distribution.bin_of(values);
  double unknown = portable::pow(excess_beside_atom(distribution, first, q) / 2, 2);
  std::vector<double> excess_by_bin;
  for (u32 bin = first; bin <= last; ++bin) {
    const double count = distribution.count(bin), sum_before = tail.sum;
    if (count > 0) unknown += add_excess(distribution, bin, q, tail);
    excess_by_bin.push_back(count > 0 ? (tail.sum - sum_before) / count : 0);
  }
  const PointSums& sums = distribution.sums;
  // With antithetic pairs the greatest value is not known, but some pair's mean would show one above a cap.
  const bool capped = tail.count == 0 && sums.partial.high[distribution.column] <= q;
  tail.farthest = capped ? 0 : distribution.upper_edge(last) - q;

  // The two halves of an antithetic pair count as one sample, which can only overstate the error.
  const double mean = tail.sum / values, variance = std::max(tail.squares / values - mean * mean, 0.0);
  double error = std::sqrt(variance / (sums.batches.total() - 1));
  if (distribution.by_batch())
    error = std::max(batch_error(sums.attempts, distribution.series(first, excess_by_bin)), error);
  return {mean, portable::hypot(error, std::sqrt(unknown) / values)};
}

/// A stretch, with its bin and the values below it.
struct Ranked {
  Stretch stretch;
  u32 bin;
  double before;
};

std::vector<Ranked> all_stretches(const Distribution& distribution) {
  std::vector<Ranked> all;
  for (u32 bin = 0; bin < histogram_size; ++bin) {
    if (distribution.count(bin) == 0) continue;
    double before = distribution.before(bin);
    for (const Stretch& stretch : distribution.stretches(bin)) {
      all.push_back({stretch, bin, before});
      before += stretch.count;
    }
  }
  return all;
}

}  // namespace

UpperTail upper_tail(const Distribution& distribution, double p) {
  if (distribution.total() == 0) return {.shortfall = {p, not_a_number, not_a_number}};
  const double q = value_at(distribution, p * distribution.total());
  const bool least = q == distribution.sums.partial.low[distribution.column] &&
                     distribution.before(distribution.bin_of(p * distribution.total())) == 0;
  UpperTail tail;
  const MeanExcess excess = least ? excess_by_sums(distribution, q, tail) : excess_by_bins(distribution, p, q, tail);
  tail.shortfall = {p, q + excess.mean / (1 - p), excess.error / (1 - p)};
  return tail;
}

// Between the ends of stretches, both ends of an interval move straight with its first rank. So the shortest has one
// end at the end of a stretch.
Shortest shortest_interval(const Distribution& distribution, double p) {
  Shortest best{.interval = {p, not_a_number, not_a_number}};
  const std::vector<Ranked> all = all_stretches(distribution);
  const double values = distribution.total(), held = p * values;
  const auto value_in = [&](const Ranked& in, double rank) {
    return distribution.on_lattice(in.stretch.at(rank - in.before), in.bin);
  };
  const auto consider = [&](double first, double last) {
    if (first < 0 || last > values) return;
    // Where two stretches meet, the interval starts in the later and ends in the earlier.
    const Ranked& low = *std::prev(std::ranges::upper_bound(all, first, {}, &Ranked::before));
    const Ranked& high = *std::prev(std::ranges::lower_bound(all, last, {}, &Ranked::before));
    const Estimate::Interval interval{p, value_in(low, first), value_in(high, last)};
    if (!(best.interval.high - best.interval.low <= interval.high - interval.low)) best = {interval, first};
  };
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double begin = all[i].before, end = i + 1 < all.size() ? all[i + 1].before : values;
    consider(begin, begin + held);
    consider(end - held, end);
  }
  return best;
}

}  // namespace mc::detail
