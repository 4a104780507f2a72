// How a run moves along. Its progress is a count of units, and the kind of model decides what a unit is.
#pragma once

#include <memory>

#include "../plan/run.hpp"

namespace mc::detail {

/// Where one sample lies in a run.
struct SamplePlace {
  /// Its stream or chain, and the samples or steps of that which come before it.
  u64 stream = 0, before = 0;
  /// The work that draws those, and the work that draws it too.
  Work up_to, through;
};

/// Consecutive units whose tallies and histograms go to batches `shift` on from those of their streams.
struct Segment {
  u64 end = ~u64{0};
  u32 shift = 0;
};

/// The units of one shard of a plan, which must outlive this. It holds no progress of its own: that is in the Run.
class Schedule {
 public:
  virtual ~Schedule() = default;

  /// The streams or chains that the shard has.
  [[nodiscard]] virtual Work whole() const = 0;
  [[nodiscard]] virtual u64 units() const = 0;
  /// The units before a short last one, or all of them.
  [[nodiscard]] virtual u64 full_units() const = 0;
  [[nodiscard]] virtual u64 samples_a_unit() const = 0;
  /// What units [from, to) ask of an executor.
  [[nodiscard]] virtual Work work(u64 from, u64 to) const = 0;

  /// The segment that a unit belongs to.
  [[nodiscard]] virtual Segment segment_of(u64 unit) const = 0;

  /// Gives the run no progress, and empty sums for this job.
  virtual void reset(Run& run, const Job& job) const = 0;
  /// Makes ready a run that was begun under an earlier plan, which may have been shorter.
  virtual void reopen(Run& run) const = 0;
  [[nodiscard]] virtual u64 done(const Run& run) const = 0;
  virtual void mark_done(Run& run, u64 units) const = 0;

  /// Which units are measured; and how many of those come before the first check of a goal.
  [[nodiscard]] virtual Pace pace() const = 0;
  [[nodiscard]] virtual u64 first_check() const = 0;

  /// The fewest units that are worth a slice, if `streams` streams would be.
  [[nodiscard]] virtual u64 least_slice(u64 streams) const = 0;
  /// The share of the hardware that such a slice keeps busy, when `width` threads fill it.
  [[nodiscard]] virtual double busy_share(u64 width) const = 0;

  /// How many samples keep_samples can have, and the work that draws the first `count`; for chains, of each.
  [[nodiscard]] virtual u64 most_kept() const = 0;
  [[nodiscard]] virtual Work first_samples(u64 count) const = 0;
  [[nodiscard]] virtual SamplePlace place_of(u64 sample) const = 0;
};

std::unique_ptr<Schedule> schedule_for(const Plan& plan, const Shard& shard);

}  // namespace mc::detail
