#include "quantiles.hpp"

#include <algorithm>
#include <cmath>

namespace mc::detail {
namespace {

/// The stretch that holds a rank, and how far into it that is.
struct Place {
  std::vector<Stretch> stretches;
  std::size_t index;
  double inside;
};

Place place_of(const Distribution& distribution, double rank) {
  const u32 bin = distribution.bin_of(rank);
  Place place{distribution.stretches(bin), 0, rank - distribution.before(bin)};
  for (; place.index + 1 < place.stretches.size() && place.inside > place.stretches[place.index].count; ++place.index)
    place.inside -= place.stretches[place.index].count;
  return place;
}

/// The value at a rank is at least this: its bin's edge, or an atom that it is surely not below.
double lower_limit(const Distribution& distribution, double rank) {
  const u32 bin = distribution.bin_of(rank);
  double limit = distribution.lower_edge(bin);
  if (distribution.counted_exactly()) return limit;
  for (const Atom& atom : distribution.atoms(bin)) {
    if (rank - distribution.before(bin) > distribution.most_values(atom.below)) limit = std::max(limit, atom.value);
  }
  return limit;
}

double upper_limit(const Distribution& distribution, double rank) {
  const u32 bin = distribution.bin_of(rank);
  double limit = distribution.upper_edge(bin);
  if (distribution.counted_exactly()) return limit;
  for (const Atom& atom : distribution.atoms(bin)) {
    if (distribution.before(bin + 1) - rank > distribution.most_values(atom.above)) limit = std::min(limit, atom.value);
  }
  return limit;
}

/// The standard error of the share of the values in the first so many bins, from the scatter between batches.
double share_error(const Distribution& distribution, u32 bins) {
  return distribution.sums.attempts.error(distribution.series(0, std::vector<double>(bins, 1)));
}

}  // namespace

double value_at(const Distribution& distribution, double rank) {
  const Place place = place_of(distribution, rank);
  return distribution.on_lattice(place.stretches[place.index].at(place.inside), distribution.bin_of(rank));
}

bool on_sure_atom(const Distribution& distribution, double rank) {
  return distribution.holds_one_value(distribution.bin_of(rank)) ||
         lower_limit(distribution, rank) == upper_limit(distribution, rank);
}

bool on_likely_atom(const Distribution& distribution, double rank) {
  if (on_sure_atom(distribution, rank)) return true;
  const auto [stretches, index, inside] = place_of(distribution, rank);
  if (distribution.pilot_samples() == 0 || !stretches[index].atom() ||
      std::ranges::count_if(stretches, &Stretch::atom) > 1)
    return false;
  // What is spread beside the atom may be twice what it was taken for.
  const double below = index > 0 ? stretches[index - 1].count : 0;
  const double above = index + 1 < stretches.size() ? stretches[index + 1].count : 0;
  return inside >= below && stretches[index].count - inside >= above;
}

Quantile quantile_of(const Distribution& distribution, double p) {
  const double values = distribution.total();
  if (values == 0) return {p, not_a_number, not_a_number, not_a_number};

  // The share of samples below the true quantile is binomial, or for chains as wide as the batches show. So the
  // interval runs between the ranks (p - reach) n and (p + reach) n + 1, rounded outward to edges or atoms.
  const PointSums& sums = distribution.sums;
  double reach = 1.96 * std::sqrt(p * (1 - p) / sums.batches.total());
  if (distribution.by_batch()) {
    const u32 bin = distribution.bin_of(p * values);
    const double across = std::max(share_error(distribution, bin + 1), share_error(distribution, bin));
    reach = std::max(student_bound(sums.attempts.degrees()) * across, reach);
  }
  const double first = std::floor((p - reach) * values), last = std::ceil((p + reach) * values) + 1;
  return {p, value_at(distribution, p * values), first >= 1 ? lower_limit(distribution, first) : not_a_number,
          last <= values ? upper_limit(distribution, last) : not_a_number};
}

}  // namespace mc::detail
