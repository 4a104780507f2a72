#include "bump_pilot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "../pilot/pilot.hpp"
#include "../settings/fields.hpp"
#include "profiles.hpp"

namespace mc::detail {
namespace {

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

BumpPilot::BumpPilot(const Plan& plan, std::size_t point, const LegPreparer& preparer, Executor& executor)
    : plan_(plan),
      point_(point),
      preparer_(preparer),
      executor_(executor),
      values_(differentiated_values(plan)),
      // Which samples are skipped changes by jumps.
      suspect_(plan.values, plan.chain() || plan.options.on_nonfinite == OnNonfinite::skip) {
  // A chain would need its warm-up.
  if (plan.chain()) return;
  const double cost =
      std::max<double>(plan.words, 8.0 * plan.values) * std::sqrt(static_cast<double>(plan.sweep.size()));
  const auto affordable = [&](double words, double least, double most) {
    return std::bit_floor(static_cast<u32>(std::clamp(words / cost, least, most)));
  };
  samples_ = affordable(0x1p19, 256, 4096);
  unmoved_ = draw({}, samples_, 1);
  look_at_tails(affordable(0x1p22, 1024, 65536));
}

/// A rare jump may cross none of the samples that are bumped. Many more that are not can still show where it lands.
void BumpPilot::look_at_tails(u32 samples) {
  constexpr u32 length = 32;
  const Samples all = draw({}, samples / length, length);
  ranges_.resize(plan_.values);
  for (const u32 value : values_) {
    std::vector<double> finite;
    for (std::size_t at = value; at < all.size(); at += plan_.values) {
      if (std::isfinite(all[at])) finite.push_back(all[at]);
    }
    if (!finite.empty()) ranges_[value] = std::ranges::max(finite) - std::ranges::min(finite);
    if (has_outlying_cluster(std::move(finite))) suspect_[value] = true;
  }
}

BumpPilot::Samples BumpPilot::draw(const std::optional<Move>& move, u32 streams, u32 length) {
  const Job job = preparer_.trial_job(preparer_.prepare(point_, move, {}));
  if (streams == 0) return {};
  executor_.load(job);
  const RawSamples raw =
      executor_.inspect(0, pilot_streams(job, length), {.streams = streams, .last_samples = length}, {}, never);
  evaluations_ += u64{streams} * length;
  Samples values;
  for (std::size_t sample = 0; sample < raw.rows(); ++sample)
    std::ranges::copy(raw.row(sample).first(plan_.values), std::back_inserter(values));
  return values;
}

std::map<int, const BumpPilot::Samples*> BumpPilot::try_bump(const std::string& key, const Bump& bump) {
  // A whole number might take every wide step.
  const double nearest = bump.moved(Width::narrow, plan_.single, bump.offsets(Width::narrow).front());
  std::ignore = preparer_.prepare(point_, Move{key, Setting::of(nearest)}, {});

  std::map<int, const Samples*> legs{{0, &unmoved_}};
  for (const int offset : bump.offsets(Width::wide)) {
    const double value = bump.moved(Width::wide, plan_.single, offset);
    if (!moved_.contains(value)) moved_[value] = draw(Move{key, Setting::of(value)}, samples_, 1);
    legs[offset] = &moved_[value];
    if (plan_.options.on_nonfinite == OnNonfinite::stop && loses_values(unmoved_, moved_[value]))
      throw InputError(fmt::format("at {} a sample gives NaN or infinity", value));
  }
  return legs;
}

BumpPilot::Found BumpPilot::judge(Bump bump, const std::map<int, const Samples*>& legs) const {
  const std::vector<int> offsets = bump.offsets(Width::wide);
  bool moves = false;
  for (const u32 value : values_) {
    const Profiles profiles(legs, value, plan_.values, plan_.single);
    if (profiles.bends(offsets[0], offsets[1])) bump.bending.push_back(value);
    if (suspect_[value] || profiles.may_jump()) bump.jumping.push_back(value);
    moves = moves || profiles.moves();
  }
  return {std::move(bump), moves};
}

std::optional<BumpPilot::Found> BumpPilot::search(const std::string& key, double value, double scale,
                                                  Refusal& refusal) {
  // The chance of a rare event changes steeply, and these plain samples would not show that.
  const u32 least = steers_draws(plan_.options) ? 2 : 0, most = Bump::most_halvings(plan_.single);
  for (const int side : {0, 1, -1}) {
    // Near the end of a range, one side is better than a much narrower bump.
    const u32 most_to_fit = side == 0 ? least + 3 : most;
    for (Bump bump{value, scale, least, side}; bump.halvings <= most; ++bump.halvings) {
      try {
        Found found = judge(bump, try_bump(key, bump));
        if (found.bump.bending.empty() || bump.halvings == most) return found;
      } catch (const InputError& error) {
        if (refusal.text.empty())
          refusal = {.text = error.what(), .needs_whole_number = dynamic_cast<const FractionError*>(&error) != nullptr};
        if (bump.halvings >= most_to_fit) break;
      }
    }
  }
  return {};
}

Bump BumpPilot::choose(const std::string& key) {
  const bool first = std::ranges::count(plan_.options.derivatives.parameters, key) > 0;
  const std::string asker = first ? "derivatives.parameters" : "derivatives.second";
  const double value = preparer_.value(point_, key, asker);
  const std::vector<double> scales = Bump::scales_for(value);
  moved_.clear();
  Refusal refusal;
  const std::optional<Found> found = search(key, value, scales.front(), refusal);
  if (!found && refusal.needs_whole_number)
    throw InputError(asker, key + " is a whole number, which has no derivative; use a [sweep] with differences");
  if (!found) {
    throw InputError(asker, fmt::format("{} cannot be moved a little either way from {}{}: {}", key, value,
                                        plan_.sweep.at(point_), refusal.text));
  }
  // A small value that moves nothing may be a 0 that was rounded. Plain samples cannot tell that of a rare event.
  if (found->moves || scales.size() == 1 || plan_.chain() || steers_draws(plan_.options)) return found->bump;
  const std::optional<Found> wider = search(key, value, scales.back(), refusal);
  return wider && wider->moves && wider->bump.bending.empty() ? wider->bump : found->bump;
}

}  // namespace mc::detail
