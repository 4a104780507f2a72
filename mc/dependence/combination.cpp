#include "combination.hpp"

#include "../stats/replicates.hpp"

namespace mc::detail {

ElementSeries& LegSeries::of_leg(std::size_t leg) {
  return legs_.try_emplace(leg, sums_.leg(leg), info_).first->second;
}

Series LegSeries::change(std::size_t element, const Terms& terms) {
  const Series base = at(element, 0);
  Series sum{0, std::vector<double>(base.deviations.size())};
  for (const auto& [leg, weight] : terms) {
    if (leg == 0) continue;
    Series difference = at(element, leg);
    difference.add(base, -1);
    sum.add(difference, weight);
  }
  return sum;
}

double widened_error(const PointSums& sums, const Batches& batches, const Series& series, double leap) {
  double error = batches.error(series);
  if (sums.plan.quasi()) error = covering_error(sums, series, error, leap);
  return portable::hypot(widened_by_student(error, batches.degrees(), normal_bound), series.unseen);
}

}  // namespace mc::detail
