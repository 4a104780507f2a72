// How many units to hand an executor at a time. It decides only the speed, and how soon a run answers a signal.
#pragma once

#include "schedule.hpp"

namespace mc::detail {

class SliceSizer {
 public:
  /// The job must be loaded in the executor. `words` is what one sample takes.
  SliceSizer(const Schedule& schedule, const Job& job, double words, Executor& executor);

  /// The units in the next slice. The first is a cautious guess.
  [[nodiscard]] u64 size() const { return size_; }
  /// How long a slice should take at least, in seconds.
  [[nodiscard]] double shortest() const { return shortest_; }

  /// The guess goes by a sample's draws, and a model may do far more than draw. This makes none.
  void start_small() { size_ = filling_; }

  /// Learns from a slice of size() units that `took` so many seconds, of which `in_executor` were the executor's. The
  /// next should take no more than is `left`.
  void learn(double took, double in_executor, double left);

 private:
  double shortest_;
  /// What the points cost a slice, whatever its size.
  double fixed_seconds_;
  /// The units that only just fill the hardware, of which every size but the first is a multiple; and a guess at those
  /// that outweigh the points' costs.
  u64 filling_, least_;
  u64 size_;
};

}  // namespace mc::detail
