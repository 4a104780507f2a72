#include "run_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <chrono>
#include <optional>

#include "../estimate/estimate.hpp"
#include "../estimate/goal.hpp"
#include "slice_sizer.hpp"

namespace mc::detail {
namespace {

/// Finds samples that may not count, in partials that it is shown point by point.
class BadSamples {
 public:
  void look_at(std::size_t first_point, std::span<const Partial> partials) {
    for (std::size_t i = 0; i < partials.size(); ++i) {
      if (partials[i].first_nonfinite < nonfinite_.first) fault_ = partials[i].counters.fault;
      nonfinite_ = std::min(nonfinite_, {partials[i].first_nonfinite, first_point + i});
      if (!faulty_ && partials[i].counters.fault > 0) faulty_ = {partials[i].counters.fault, first_point + i};
      if (!bad_weights_ && partials[i].counters.bad_weights > 0) bad_weights_ = first_point + i;
    }
  }

  void refuse(const Plan& plan) const {
    if (plan.options.on_nonfinite == OnNonfinite::stop && nonfinite_.first < infinity) {
      const auto sample = static_cast<u64>(nonfinite_.first);
      const std::size_t point = nonfinite_.second;
      throw NonfiniteSample(fmt::format("sample {}{} gave NaN or infinity", sample, plan.at(point)), sample, point,
                            fault_);
    }
    if (plan.faults_stop && faulty_) {
      const auto [fault, point] = *faulty_;
      throw RaisedFault("a sample failed" + plan.at(point) + plan.because_of(fault), fault, point);
    }
    if (!bad_weights_) return;
    throw Error(fmt::format("a tally{} was scored with a weight that is NaN or beyond 9e18; rescale the weights",
                            plan.at(*bad_weights_)));
  }

 private:
  /// The first such sample and its point; and the first point with such weights.
  std::pair<double, std::size_t> nonfinite_{infinity, 0};
  std::optional<std::size_t> bad_weights_;
  u32 fault_ = 0;
  /// A fault, and the first point that had one.
  std::optional<std::pair<u32, std::size_t>> faulty_;
};

/// Moves what a slice of chains keeps by batch so many batches on.
void shift_batches(Partial& slice, u32 shift) {
  const std::size_t batches = slice.attempts.size();
  const auto move = [&](auto& numbers) {
    std::rotate(numbers.begin(), numbers.end() - static_cast<std::ptrdiff_t>(numbers.size() / batches * shift),
                numbers.end());
  };
  move(slice.attempts);
  move(slice.tallies);
  move(slice.histograms);
}

/// The measured units at the check after one at `count`.
u64 grown(const Plan& plan, u64 count) {
  // A goal is checked at every fifth more. Sobol replicates must be whole powers of two.
  if (plan.has_goal()) return plan.quasi() ? 2 * count : count + divide_up<u64>(count, 5);
  // Below about a GPU's worth of streams a slice takes as long whatever its size, so a history is sparser there.
  return count < 1 << 18 ? 4 * count : 2 * count;
}

class RunLoop {
 public:
  RunLoop(Run& run, const Schedule& schedule, const Job& job, Executor& executor, const Supervision& supervision)
      : run_(run), plan_(run.plan), schedule_(schedule), job_(job), executor_(executor), supervision_(supervision) {}

  StopReason advance(double deadline, const std::function<bool()>& is_futile) {
    const double started = seconds_now(), earlier_seconds = run_.seconds;
    const u64 at_start = done();
    SliceSizer sizer(schedule_, job_, plan_.words, executor_);
    // The words that a step takes say little of its time if it has a team's items, or a posterior's data.
    if (deadline < infinity || job_.kernels->team || plan_.dimensions > 0) sizer.start_small();
    for (bool proceed = true;;) {
      const u64 from = done();
      const bool at_check = from > 0 && next_check(from - 1) == from;
      if (at_check && supervision_.for_file) add_to_history();
      if (at_check && may_stop()) return StopReason::precision;
      if (from >= schedule_.units()) {
        run_.goal_missed = plan_.has_goal() && !goal_obstacle(run_).text.empty();
        return StopReason::samples;
      }
      if (at_check && plan_.has_goal() && is_futile()) return StopReason::interrupted;
      if (from > at_start && seconds_now() >= deadline) return StopReason::time_limit;
      if (!proceed) return StopReason::interrupted;
      if (from > 0 && supervision_.between_slices) supervision_.between_slices();

      const double before = seconds_now();
      const u64 to = slice_end(from, sizer.size());
      if (!take_slice(from, to)) return StopReason::interrupted;
      const double after = seconds_now();
      run_.seconds = earlier_seconds + (after - started);
      if (to - from == sizer.size()) sizer.learn(after - before, in_executor_, deadline - after);
      if (supervision_.progress) proceed = supervision_.progress(progress());
    }
  }

 private:
  [[nodiscard]] u64 done() const { return schedule_.done(run_); }

  /// The first count of units past `after` at which a goal is tested and the history gains an entry. The counts depend
  /// on nothing but the plan, so a goal stops a run at the same place however it was sliced.
  [[nodiscard]] u64 next_check(u64 after) const {
    const bool for_history = supervision_.for_file && plan_.sweep.size() == 1;
    if (!plan_.has_goal() && !for_history) return ~u64{0};
    u64 measured = schedule_.first_check();
    while (schedule_.pace().steps_for(measured) <= after) measured = grown(plan_, measured);
    return schedule_.pace().steps_for(measured);
  }

  /// A slice ends at a check, and with a segment. For a file, a short last stream has a slice to itself.
  [[nodiscard]] u64 slice_end(u64 from, u64 size) const {
    const bool before_short = supervision_.for_file && from < schedule_.full_units();
    return std::min({from + size, next_check(from), schedule_.segment_of(from).end,
                     before_short ? schedule_.full_units() : schedule_.units()});
  }

  /// Returns false, with the run as it was, if the slice was interrupted.
  bool take_slice(u64 from, u64 to) {
    Work piece = schedule_.work(from, to);
    const bool apart = supervision_.for_file && to > schedule_.full_units();
    assert(!apart || to == from + 1);
    const u32 shift = schedule_.segment_of(from).shift;
    // A slice is added in place unless an interrupt could then spoil earlier ones.
    const bool in_place = (supervision_.interrupt == nullptr || from == 0) && !apart && shift == 0;
    // The points go in groups. Until the last is done, what the others gave is kept packed.
    const std::size_t points = run_.partials.size(), at_once = points_at_once(job_);
    std::vector<PackedPartial> packed;
    std::vector<Partial> latest;
    BadSamples bad;
    in_executor_ = 0;
    for (std::size_t first = 0; first < points; first += at_once) {
      for (const Partial& partial : latest) packed.emplace_back(partial);
      latest.clear();
      const auto group = std::span(run_.partials).subspan(first, std::min(at_once, points - first));
      if (!in_place) latest = split_off(job_, group, schedule_.whole(), piece);
      const std::span<Partial> target = in_place ? group : latest;
      piece.first_point = first;
      const double before = seconds_now();
      if (!executor_.run(piece, target, supervision_.cancel())) {
        if (in_place) schedule_.reset(run_, job_);
        return false;
      }
      in_executor_ += seconds_now() - before;
      bad.look_at(first, target);
      for (std::size_t i = 0; shift > 0 && i < latest.size(); ++i) shift_batches(latest[i], shift);
    }
    bad.refuse(plan_);

    if (apart) {
      for (const Partial& partial : latest) packed.emplace_back(partial);
      run_.short_streams = std::move(packed);
    } else {
      const auto add = [&](std::size_t first, std::span<const Partial> done) {
        rejoin(job_, std::span(run_.partials).subspan(first), schedule_.whole(), piece, done);
      };
      for (std::size_t point = 0; point < packed.size(); ++point) {
        const Partial done = packed[point].unpack(shape_of(job_));
        add(point, {&done, 1});
      }
      add(packed.size(), latest);
    }
    schedule_.mark_done(run_, to);
    return true;
  }

  /// A resumed run may pass a check a second time.
  void add_to_history() {
    const HistoryEntry latest = history_entry(run_);
    std::erase_if(run_.history, [&](const HistoryEntry& earlier) { return earlier.samples >= latest.samples; });
    run_.history.push_back(latest);
  }

  /// Asked again and again, a rule that doubts by chance would sooner or later be silent, and an unsure error would be
  /// small. So either makes the run wait for four times the samples. By then the error has halved, and meets the goal
  /// with or without luck.
  bool may_stop() {
    if (!plan_.has_goal() || samples_of(run_) / 4 < run_.waiting_since) return false;
    const Obstacle obstacle = goal_obstacle(run_);
    if (obstacle.text.empty() && (!obstacle.by_chance || run_.waiting_since > 0)) return true;
    if (obstacle.by_chance) run_.waiting_since = samples_of(run_);
    return false;
  }

  [[nodiscard]] Progress progress() const {
    const Estimate first = first_estimate(run_);
    return {.samples = samples_of(run_),
            .fraction = static_cast<double>(done()) / static_cast<double>(schedule_.units()),
            .seconds = run_.seconds,
            .mean = first.mean,
            .error = first.error};
  }

  Run& run_;
  const Plan& plan_;
  const Schedule& schedule_;
  const Job& job_;
  Executor& executor_;
  const Supervision& supervision_;
  /// Of the last slice, in seconds.
  double in_executor_ = 0;
};

}  // namespace

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void pace_pilot(PointPilot& pilot, bool watched, const std::atomic<bool>& cancel,
                const std::function<bool()>& proceed) {
  constexpr double step_seconds = 0.1, most_growth = 16;
  u64 size = watched ? pilot.least_units() : ~u64{0};
  for (bool more = true; more && !cancel;) {
    const double before = seconds_now();
    const u64 units = pilot.step(size, cancel);
    const double factor = std::min(step_seconds / (seconds_now() - before), most_growth);
    if (watched) size = std::max(pilot.least_units(), static_cast<u64>(factor * static_cast<double>(units)));
    more = proceed();
  }
}

void take_slices(Run& run, const Schedule& schedule, const Job& job, Executor& executor, const Supervision& supervision,
                 double deadline, const std::function<bool()>& is_futile) {
  // This is what a checkpoint on the way says.
  run.stop_reason = StopReason::interrupted;
  run.goal_missed = false;
  run.stop_reason = RunLoop(run, schedule, job, executor, supervision).advance(deadline, is_futile);
}

}  // namespace mc::detail
