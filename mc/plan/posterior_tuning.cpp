#include "posterior_tuning.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

namespace mc::detail {
namespace {

/// Without a start it is y = 0: between two bounds, 1 from a single one, or else at 0.
FreeCoordinate freed(const Coordinate& given, std::size_t number) {
  const auto [low, high, start] = given;
  const bool below = low > -infinity, above = high < infinity;
  if (!(low < high) || (below && above && high - low == infinity)) {
    throw InputError(fmt::format("coordinate {} of the posterior cannot be bounded from {} to {}", number, low, high));
  }
  if (std::isnan(start)) return {low, high, 0, 1};
  if (!(start > low && start < high)) {
    throw InputError(fmt::format("coordinate {} of the posterior starts at {}, and must lie strictly between {} and {}",
                                 number, start, low, high));
  }
  if (!below && !above) return {low, high, start, start != 0 ? std::abs(start) : 1};
  const double from_low = below ? mc::log(start - low) : 0, from_high = above ? mc::log(high - start) : 0;
  return {low, high, below ? from_low - from_high : from_high, 1};
}

PosteriorRules rules_of(const SamplerBytes& sampler) {
  PosteriorRules rules{};
  std::memcpy(&rules, sampler.data(), sizeof rules);
  return rules;
}

}  // namespace

PosteriorTuning PosteriorTuning::untuned(u32 dimensions) {
  PosteriorTuning tuning{.mean = std::vector<double>(dimensions), .walk_size = 1};
  tuning.starts = tuning.mean;
  for (u32 row = 0; row < dimensions; ++row) {
    tuning.factor.resize(tuning.factor.size() + row);
    tuning.factor.push_back(1);
  }
  return tuning;
}

bool PosteriorTuning::fits(u32 dimensions) const {
  if (mean.empty()) return true;
  return mean.size() == dimensions && 2 * factor.size() == mean.size() * (dimensions + 1) && !starts.empty() &&
         starts.size() % dimensions == 0;
}

void PosteriorTuning::set_rules(const Placer& place, SamplerBytes& sampler) const {
  const PosteriorRules rules{.coordinates = rules_of(sampler).coordinates,
                             .mean = place_all(place, mean),
                             .factor = place_all(place, factor),
                             .starts = place_all(place, starts),
                             .dimensions = static_cast<int>(mean.size()),
                             .start_count = low_half(starts.size() / mean.size()),
                             .walk_size = walk_size,
                             .independent_share = independent_share};
  std::memcpy(static_cast<void*>(sampler.data()), &rules, sizeof rules);
}

void set_untuned_rules(const std::vector<Coordinate>& coordinates, Declarations& declarations, SamplerBytes& sampler) {
  std::vector<FreeCoordinate> all;
  all.reserve(coordinates.size());
  for (const Coordinate& coordinate : coordinates) all.push_back(freed(coordinate, all.size()));
  declarations.dimensions = low_half(all.size());
  PosteriorRules rules{};
  rules.coordinates = declarations.place_all(all);
  std::memcpy(static_cast<void*>(sampler.data()), &rules, sizeof rules);
  const Placer place = [&](const void* data, std::size_t bytes) { return declarations.place(data, bytes); };
  PosteriorTuning::untuned(declarations.dimensions).set_rules(place, sampler);
}

}  // namespace mc::detail
