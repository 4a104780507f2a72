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

Series Extrapolator::last_move(std::size_t element) {
  Series move = extrapolated(element, finest());
  move.add(extrapolated(element, finest() - 1), -1);
  return move;
}

// If the changes go on falling by r, those to come add up to the last over r - 1, and R has only the last over
// 2^order - 1 of that. No r is taken to be below 1.3, which is that of order 0.38.
double Extrapolator::left_by_slow_changes(std::size_t element, double errors) {
  constexpr double slowest_ratio = 1.3;
  const Series earlier = change(element, finest() - 1), last = change(element, finest());
  const double from = earlier.mean * std::copysign(1.0, last.mean) - errors * widened_error(sums_, batches(), earlier);
  const double to = std::abs(last.mean) + errors * widened_error(sums_, batches(), last);
  if (!(to > 0)) return 0;
  const double ratio = std::max(from / to, slowest_ratio);
  return std::max(0.0, std::abs(last.mean) * (1 / (ratio - 1) - 1 / (growth() - 1)));
}

// If R goes on moving at the stated order, its further moves add up to the last over 2^order - 1. A move that is small
// by chance shows nothing, so the bias is never taken to be less than the move's own error. Nor is the order taken on
// trust where noise could hide a lower one.
double Extrapolator::bias(std::size_t element) {
  const Series move = last_move(element);
  const double noise = widened_error(sums_, batches(), move);
  const double beyond_chance = std::sqrt(std::max(0.0, move.mean * move.mean - noise * noise));
  return std::max(portable::hypot(moves_to_come() * beyond_chance, std::sqrt(moves_to_come()) * noise),
                  left_by_slow_changes(element, 1));
}

double Extrapolator::least_bias(std::size_t element, double errors) {
  const Series move = last_move(element);
  return std::max(moves_to_come() * (std::abs(move.mean) - errors * widened_error(sums_, batches(), move)),
                  left_by_slow_changes(element, -errors));
}

Series Extrapolator::reported(std::size_t element) {
  if (!extrapolates(sums_.plan.options)) return series_.at(element, 0);
  Series series = extrapolated(element, finest());
  series.unseen = portable::hypot(series.unseen, bias(element));
  return series;
}

Biased Extrapolator::limit(std::size_t element) {
  const Series series = extrapolated(element, finest());
  const double left = bias(element);
  const bool is_value = info_.kind == Output::Kind::value;
  const double leap = is_value ? value_leap(sums_, low_half(info_.first + element)) : 0;
  const double error = widened_error(sums_, batches(), series, leap);
  return {{series.mean, portable::hypot(error, left)},
          left,
          least_bias(element, 3),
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
    all.push_back({legs.steps(sums_.point, level), value_of(series_.at(element, legs.leg_of_level(level))),
                   level > 0 ? value_of(change(element, level)) : Estimate::Value()});
  }
  return all;
}

}  // namespace mc::detail
