#include "limit.hpp"

#include "../doubts/doubts.hpp"
#include "../stats/replicates.hpp"

namespace mc::detail {

Series Extrapolator::change(std::size_t element, u32 level) {
  const Legs& legs = sums_.plan.legs;
  return series_.change(element, {{legs.leg_of_level(level), 1}, {legs.leg_of_level(level - 1), -1}});
}

Series Extrapolator::extrapolated(std::size_t element, u32 level) {
  Series series = series_.at(element, sums_.plan.legs.leg_of_level(level));
  series.add(change(element, level), 1 / (growth() - 1));
  return series;
}

Series Extrapolator::reported(std::size_t element) {
  if (!extrapolates(sums_.plan.options)) return series_.at(element, 0);
  Series series = extrapolated(element, finest());
  series.unseen = std::hypot(series.unseen, series.mean - extrapolated(element, finest() - 1).mean);
  return series;
}

Biased Extrapolator::limit(std::size_t element) {
  const Series series = extrapolated(element, finest());
  Series moved = extrapolated(element, finest() - 1);
  moved.add(series, -1);
  const double bias = std::abs(moved.mean);
  const bool is_value = info_.kind == Output::Kind::value;
  const double leap = is_value ? value_leap(sums_, low_half(info_.first + element)) : 0;
  const double error = widened_error(sums_, batches(), series, leap);
  return {{series.mean, std::hypot(error, bias)},
          bias,
          bias - 3 * widened_error(sums_, batches(), moved),
          examine_order(sums_, batches(), change(element, finest() - 1), change(element, finest()),
                        std::abs(series.mean), static_cast<double>(info_.size()))};
}

std::vector<Estimate::Level> Extrapolator::levels(std::size_t element) {
  const auto value_of = [&](const Series& series) {
    return Estimate::Value{series.mean, widened_error(sums_, batches(), series)};
  };
  const Legs& legs = sums_.plan.legs;
  std::vector<Estimate::Level> all;
  for (u32 level = 0; level <= finest(); ++level) {
    all.push_back({static_cast<double>(legs.steps(sums_.point, level)),
                   value_of(series_.at(element, legs.leg_of_level(level))),
                   level > 0 ? value_of(change(element, level)) : Estimate::Value()});
  }
  return all;
}

}  // namespace mc::detail
