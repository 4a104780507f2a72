#include "bump_pilot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "../dependence/derivatives.hpp"
#include "../pilot/pilot.hpp"

namespace mc::detail {
namespace {

/// One output value along a wide bump, in the samples that are finite all along it. Slopes are for each step.
class Profiles {
 public:
  Profiles(const std::map<int, const std::vector<double>*>& legs, u32 value, u32 values, bool single)
      : rounding_(single ? 0x1p-18 : 0x1p-44) {
    for (const auto& [offset, samples] : legs) offsets_.push_back(offset);
    for (std::size_t at = value; at < legs.at(0)->size(); at += values) {
      std::vector<double> row;
      for (const auto& [offset, samples] : legs) row.push_back((*samples)[at]);
      if (std::ranges::all_of(row, [](double x) { return std::isfinite(x); })) rows_.push_back(std::move(row));
    }
    for (const std::vector<double>& row : rows_) {
      for (std::size_t i = 0; i + 1 < row.size(); ++i)
        usual_slope_ += std::abs(slope(row, i)) / static_cast<double>(rows_.size() * (row.size() - 1));
    }
  }

  /// Whether the parabola through the mean at 0 and these two offsets is surely unlike that at four times them.
  [[nodiscard]] bool bends(int a, int b) const {
    double excess = 0, size = usual_slope_;
    for (const int order : {1, 2}) {
      const std::vector<double> near = derivatives({0, a, b}, order), far = derivatives({0, 4 * a, 4 * b}, order);
      const auto count = static_cast<double>(near.size());
      double sum = 0, squares = 0;
      for (std::size_t i = 0; i < near.size(); ++i) {
        sum += near[i] - far[i];
        squares += std::pow(near[i] - far[i], 2);
      }
      const double error = std::sqrt(std::max(0.0, squares - sum * sum / count)) / count;
      excess += std::max(0.0, std::abs(sum) / count - 3 * error);
      if (order == 2) size += std::abs(std::accumulate(near.begin(), near.end(), 0.0)) / count;
    }
    return excess > 0.15 * size + rounding_ * largest();
  }

  /// Between a kink's two slopes a sample has only slopes that lie between them. A jump gives one that is beyond both
  /// its neighbours. If few samples moved, or none did and the value is a discrete one, a jump could have been missed.
  [[nodiscard]] bool may_jump() const {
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

 private:
  [[nodiscard]] double slope(const std::vector<double>& row, std::size_t i) const {
    return (row[i + 1] - row[i]) / (offsets_[i + 1] - offsets_[i]);
  }

  /// Of each sample.
  [[nodiscard]] std::vector<double> derivatives(const std::vector<int>& offsets, int order) const {
    const std::vector<double> weights = difference_weights(offsets, order);
    std::vector<double> all(rows_.size());
    for (std::size_t term = 0; term < offsets.size(); ++term) {
      const std::size_t place = std::ranges::find(offsets_, offsets[term]) - offsets_.begin();
      for (std::size_t i = 0; i < rows_.size(); ++i) all[i] += weights[term] * rows_[i][place];
    }
    return all;
  }

  [[nodiscard]] double largest() const {
    double size = 0;
    for (const std::vector<double>& row : rows_) size = std::max(size, std::abs(row.front()));
    return size;
  }

  double rounding_, usual_slope_ = 0;
  std::vector<int> offsets_;
  /// [sample][offset].
  std::vector<std::vector<double>> rows_;
};

/// The values that some derivative comes from. A derived output may use any.
std::vector<u32> differentiated_values(const Plan& plan) {
  const bool all = std::ranges::any_of(plan.outputs, [&](const OutputInfo& info) {
    return info.kind == Output::Kind::derived && is_differentiated(plan.options, info.name);
  });
  std::vector<u32> values;
  for (const OutputInfo& info : plan.outputs) {
    if (info.kind != Output::Kind::value || !(all || is_differentiated(plan.options, info.name))) continue;
    for (u32 i = 0; i < info.size(); ++i) values.push_back(info.first + i);
  }
  return values;
}

/// Whether a value that is finite in one is not in the other.
bool loses_values(const std::vector<double>& before, const std::vector<double>& after) {
  return !std::ranges::equal(before, after, [](double a, double b) { return !std::isfinite(a) || std::isfinite(b); });
}

}  // namespace

BumpPilot::BumpPilot(const Plan& plan, std::size_t point, const Workshop& workshop, Executor& executor)
    : plan_(plan), point_(point), workshop_(workshop), executor_(executor) {
  // A chain would need its warm-up, and all its values are taken to jump.
  if (plan.chain()) return;
  const double cost = std::max<double>(plan.words, 8.0 * plan.values) * static_cast<double>(plan.sweep.size());
  samples_ = std::bit_floor(static_cast<u32>(std::clamp(0x1p22 / cost, 256.0, 4096.0)));
  unmoved_ = draw({});
}

BumpPilot::Samples BumpPilot::draw(const std::optional<Move>& move) {
  const Job job = workshop_.trial_job(workshop_.prepare(point_, move, {}));
  if (samples_ == 0) return {};
  executor_.load(job);
  const RawSamples raw =
      executor_.inspect(0, pilot_streams(job, 1), {.streams = samples_, .last_samples = 1}, {}, never);
  evaluations_ += samples_;
  Samples values;
  for (auto row = raw.values.begin(); row != raw.values.end(); row += job.rules.layout.sampled())
    values.insert(values.end(), row, row + plan_.values);
  return values;
}

std::map<int, const BumpPilot::Samples*> BumpPilot::try_bump(const std::string& key, const Bump& bump) {
  // A whole number might take every wide step.
  const double nearest = bump.moved(Width::narrow, plan_.single, bump.offsets(Width::narrow).front());
  std::ignore = workshop_.prepare(point_, Move{key, Setting::of(nearest)}, {});

  std::map<int, const Samples*> legs{{0, &unmoved_}};
  for (const int offset : bump.offsets(Width::wide)) {
    const double value = bump.moved(Width::wide, plan_.single, offset);
    if (!moved_.contains(value)) moved_[value] = draw(Move{key, Setting::of(value)});
    legs[offset] = &moved_[value];
    if (plan_.options.on_nonfinite == OnNonfinite::stop && loses_values(unmoved_, moved_[value]))
      throw InputError(fmt::format("at {} a sample gives NaN or infinity", value));
  }
  return legs;
}

Bump BumpPilot::choose(const std::string& key) {
  const bool first = std::ranges::count(plan_.options.derivatives.parameters, key) > 0;
  const std::string asker = first ? "derivatives.parameters" : "derivatives.second";
  const double value = workshop_.value(point_, key, asker);
  const std::vector<u32> values = differentiated_values(plan_);
  // Which samples are skipped changes by jumps.
  const bool all_jump = plan_.chain() || plan_.options.on_nonfinite == OnNonfinite::skip;
  // The chance of a rare event changes steeply, and these plain samples would not show that.
  const u32 least_halvings = steers_draws(plan_.options) ? 2 : 0;
  moved_.clear();
  std::string refusal;
  for (const int side : {0, 1, -1}) {
    // Near the end of a range, one side is better than a much narrower bump.
    const u32 most_to_fit = side == 0 ? least_halvings + 3 : Bump::most_halvings;
    for (Bump bump{value, least_halvings, side}; bump.halvings <= Bump::most_halvings; ++bump.halvings) {
      std::map<int, const Samples*> legs;
      try {
        legs = try_bump(key, bump);
      } catch (const InputError& error) {
        if (refusal.empty()) refusal = error.what();
        if (bump.halvings >= most_to_fit) break;
        continue;
      }
      const std::vector<int> offsets = bump.offsets(Width::wide);
      bool bends = false;
      bump.jumping.clear();
      for (const u32 each : values) {
        const Profiles profiles(legs, each, plan_.values, plan_.single);
        bends = bends || profiles.bends(offsets[0], offsets[1]);
        if (all_jump || profiles.may_jump()) bump.jumping.push_back(each);
      }
      if (!bends || bump.halvings == Bump::most_halvings) return bump;
    }
  }
  throw InputError(asker, fmt::format("{} cannot be moved a little either way from {}{}: {}", key, value,
                                      plan_.sweep.at(point_), refusal));
}

}  // namespace mc::detail
