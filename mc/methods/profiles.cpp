#include "profiles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../dependence/derivatives.hpp"

namespace mc::detail {

Profiles::Profiles(const std::map<int, const std::vector<double>*>& legs, u32 value, u32 values, bool single)
    : single_(single), rounding_(single ? 0x1p-18 : 0x1p-44) {
  for (const auto& [offset, samples] : legs) offsets_.push_back(offset);
  for (std::size_t at = value; at < legs.at(0)->size(); at += values) {
    std::vector<double> row;
    row.reserve(legs.size());
    for (const auto& [offset, samples] : legs) row.push_back((*samples)[at]);
    if (std::ranges::all_of(row, [](double x) { return std::isfinite(x); })) rows_.push_back(std::move(row));
  }
  const auto count = static_cast<double>(rows_.size());
  for (const std::vector<double>& row : rows_) {
    largest_ = std::max(largest_, std::abs(row.front()));
    usual_size_ += std::abs(row.front()) / count;
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      usual_slope_ += std::abs(slope(row, i)) / count / static_cast<double>(row.size() - 1);
  }
}

std::vector<double> Profiles::derivatives(const std::vector<int>& offsets, int order) const {
  const std::vector<double> weights = difference_weights(offsets, order);
  std::vector<double> all(rows_.size());
  for (std::size_t term = 0; term < offsets.size(); ++term) {
    const std::size_t place = std::ranges::find(offsets_, offsets[term]) - offsets_.begin();
    for (std::size_t i = 0; i < rows_.size(); ++i) all[i] += weights[term] * rows_[i][place];
  }
  return all;
}

bool Profiles::bends(int a, int b) const {
  const auto count = static_cast<double>(rows_.size());
  double excess = 0, size = usual_slope_;
  for (const int order : {1, 2}) {
    const std::vector<double> near = derivatives({0, a, b}, order), far = derivatives({0, 4 * a, 4 * b}, order);
    double sum = 0, squares = 0;
    for (std::size_t i = 0; i < near.size(); ++i) {
      sum += near[i] - far[i];
      squares += portable::pow(near[i] - far[i], 2);
    }
    const double error = std::sqrt(std::max(0.0, squares - sum * sum / count)) / count;
    excess += std::max(0.0, std::abs(sum) / count - 3 * error);
    if (order == 2) size += std::abs(std::accumulate(near.begin(), near.end(), 0.0)) / count;
  }
  return excess > 0.15 * size + rounding_ * largest_;
}

// Between a kink's two slopes a sample has only slopes that lie between them. A jump gives one that is beyond both its
// neighbours. If few samples moved, or none did and the value is a discrete one, a jump could have been missed.
bool Profiles::may_jump() const {
  std::size_t moved = 0;
  std::vector<double> seen;
  for (const std::vector<double>& row : rows_) {
    const auto [low, high] = std::ranges::minmax(row);
    moved += high > low ? 1 : 0;
    seen.push_back(low);
    for (std::size_t i = 1; i + 2 < row.size(); ++i) {
      const auto [least, most] = std::minmax({slope(row, i - 1), slope(row, i + 1)});
      const double beyond = std::max(slope(row, i) - most, least - slope(row, i));
      const double allowed = 0.1 * std::max({std::abs(least), std::abs(most), usual_slope_});
      if (beyond > allowed + rounding_ * std::max(std::abs(low), std::abs(high))) return true;
    }
  }
  std::ranges::sort(seen);
  const std::size_t distinct = std::ranges::unique(seen).begin() - seen.begin();
  return (moved > 0 ? moved : distinct) < 64;
}

bool Profiles::moves() const { return usual_slope_ > (single_ ? 1e-4 : 1e-8) * usual_size_; }

// In a smooth tail, the gap after the r-th greatest value is seldom as wide as the span of the next 32. An exponential
// tail has one of three such spans in under one pilot in 1,000.
bool has_outlying_cluster(std::vector<double> values) {
  constexpr std::size_t neighbours = 32;
  const std::size_t ranks = values.size() / 64;
  if (ranks == 0) return false;
  for (int end = 0; end < 2; ++end) {
    const auto last = values.begin() + static_cast<std::ptrdiff_t>(ranks + neighbours + 1);
    std::ranges::nth_element(values, last);
    std::sort(values.begin(), last);
    for (std::size_t rank = 1; rank <= ranks; ++rank) {
      if (values[rank] - values[rank - 1] > 3 * (values[rank + neighbours] - values[rank])) return true;
    }
    for (double& value : values) value = -value;
  }
  return false;
}

}  // namespace mc::detail
