#include "tally_measures.hpp"

#include <algorithm>
#include <numeric>

#include "../stats/means.hpp"

namespace mc::detail {
namespace {

Series bin_weight(const PointSums& sums, const OutputInfo& tally, std::size_t bin) {
  return tally_series(sums.partial, sums.attempts, sums.job, low_half(tally.first + bin));
}

Series zero_series(const PointSums& sums) { return {0, std::vector<double>(sums.attempts.size())}; }

/// Where in the bins the running total of weight first reaches a level.
struct Crossing {
  std::size_t bin = 0;
  /// How far into that bin, from 0 to 1, if its weight were spread evenly; and the value there, or NaN if no bin has
  /// it.
  double share = 0, value = not_a_number;
};

/// before[i] is the weight below edge i.
Crossing find_crossing(const std::vector<double>& before, const std::vector<double>& edges, double level) {
  const std::size_t edge = std::ranges::find_if(before, [&](double sum) { return sum >= level; }) - before.begin();
  if (edge == 0 || edge == before.size()) return {};
  const std::size_t bin = edge - 1;
  const double share = (level - before[bin]) / (before[edge] - before[bin]);
  return {bin, share, edges[bin] + share * (edges[edge] - edges[bin])};
}

}  // namespace

Series tally_sum(const PointSums& sums, const OutputInfo& tally) {
  Series sum = zero_series(sums);
  for (std::size_t bin = 0; bin < tally.size(); ++bin) sum.add(bin_weight(sums, tally, bin), 1);
  return sum;
}

// The quantile q is where G = (weight below q) - p (all the weight) is 0. A batch with more G would put it lower, by
// that over the density of the weight. As Woodruff does, the density is taken over the reach of G's own interval.
// The weight may lie anywhere within q's bin, so the distance to the further edge is an error that batches do not show.
TallyQuantile tally_quantile(const PointSums& sums, const OutputInfo& tally, double p) {
  const std::vector<double>& edges = tally.axes.front().values;
  const std::size_t bins = tally.size();
  const Series under = bin_weight(sums, tally, bins);
  Series all = under;
  std::vector<double> before{all.mean};
  for (std::size_t bin = 0; bin < bins; ++bin) {
    all.add(bin_weight(sums, tally, bin), 1);
    before.push_back(all.mean);
  }
  all.add(bin_weight(sums, tally, bins + 1), 1);

  const double level = p * all.mean;
  const Crossing at = find_crossing(before, edges, level);
  Series excess = under;
  for (std::size_t bin = 0; bin <= at.bin; ++bin) excess.add(bin_weight(sums, tally, bin), bin < at.bin ? 1 : at.share);
  excess.add(all, -p);

  const double reach = 2 * sums.attempts.error(excess);
  const double up = find_crossing(before, edges, level + reach).value - at.value;
  const double down = at.value - find_crossing(before, edges, level - reach).value;
  const double further = std::isnan(up + down) ? not_a_number : std::max(up, down);
  Series value = zero_series(sums);
  value.add(excess, reach > 0 ? -further / reach : 0);
  value.mean = at.value;
  value.unseen = std::max(at.share, 1 - at.share) * (edges[at.bin + 1] - edges[at.bin]);
  return {value, {std::min(p, 1 - p) * all.mean, excess.deviations}};
}

}  // namespace mc::detail
