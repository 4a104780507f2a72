#include "supports.hpp"

#include <algorithm>
#include <numeric>

namespace mc::detail {
namespace {

/// A value that the pilot met.
struct Sighting {
  Atom atom;
  /// How often it came afresh: for a chain, not counting where it stayed.
  u32 visits = 0;

  /// Whether it is common, and most of its bin.
  [[nodiscard]] bool stands_out() const { return visits >= 8 && atom.count > atom.below + atom.above; }
};

std::vector<Sighting> sightings_of(const std::vector<double>& values, bool chain) {
  std::vector<std::pair<double, bool>> sorted;
  sorted.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    sorted.emplace_back(values[i] + 0.0, !chain || i == 0 || values[i] != values[i - 1]);
  std::ranges::sort(sorted);
  std::vector<Sighting> sightings;
  for (const auto& [value, afresh] : sorted) {
    if (sightings.empty() || sightings.back().atom.value != value) sightings.push_back({{.value = value}});
    ++sightings.back().atom.count;
    sightings.back().visits += afresh ? 1 : 0;
  }
  return sightings;
}

/// Sets each one's `below` and `above`.
void count_bin_mates(std::vector<Sighting>& sightings, const std::vector<double>& edges) {
  for (auto first = sightings.begin(); first != sightings.end();) {
    const auto edge = std::ranges::upper_bound(edges, first->atom.value);
    const auto end = std::find_if(first, sightings.end(),
                                  [&](const Sighting& s) { return edge != edges.end() && s.atom.value >= *edge; });
    u32 in_bin = 0;
    for (auto each = first; each != end; ++each) {
      each->atom.below = in_bin;
      in_bin += each->atom.count;
    }
    for (; first != end; ++first) first->atom.above = in_bin - first->atom.below - first->atom.count;
  }
}

double common_step(const std::vector<Sighting>& sightings) {
  i64 step = 0;
  for (const Sighting& sighting : sightings) {
    const double value = sighting.atom.value;
    if (value != std::floor(value) || std::abs(value) >= 0x1p50) return 0;
    step = std::gcd(step, static_cast<i64>(value));
  }
  return static_cast<double>(step);
}

}  // namespace

FoundSupport find_support(const std::vector<double>& values, const HistogramCore& core, const SupportRules& rules) {
  std::vector<Sighting> sightings = sightings_of(values, rules.chain);
  FoundSupport found{{.samples = low_half(values.size()), .step = common_step(sightings)}};
  const auto repeats = [&](const Sighting& s) { return s.visits >= (rules.single ? 3U : 2U); };
  const auto repeated = static_cast<std::size_t>(std::ranges::count_if(sightings, repeats));
  const std::size_t lone = sightings.size() - repeated;
  // Beside many repeated values, or as one of very few, a value that came only once is likely to be an atom too.
  const bool many_repeat = repeated >= 8 && 20 * repeated >= lone, discrete = many_repeat || lone <= 8;

  const auto visits = [](const Sighting& s) { return s.visits; };
  count_bin_mates(sightings, core.edges());
  if (core.unit_bins()) {
    // Its bins tell whole numbers apart. But if the run meets others, the commonest is still an atom.
    if (!sightings.empty()) sightings = {std::ranges::max(sightings, {}, visits)};
  } else if (found.support.step > 0 || (discrete && sightings.size() > rules.most_atoms)) {
    std::erase_if(sightings, [](const Sighting& s) { return !s.stands_out(); });
  } else if (discrete) {
    found.may_have_more = many_repeat && lone > 0;
  } else {
    std::erase_if(sightings, [&](const Sighting& s) { return !repeats(s); });
  }
  if (sightings.size() > rules.most_atoms) {
    std::ranges::stable_sort(sightings, std::greater(), visits);
    sightings.resize(rules.most_atoms);
  }
  for (const Sighting& sighting : sightings) found.support.atoms.push_back(sighting.atom);
  std::ranges::sort(found.support.atoms, {}, &Atom::value);
  return found;
}

}  // namespace mc::detail
