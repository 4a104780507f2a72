// The three things that a GPU does with a job, each as a sequence of launches.
#pragma once

#include "launcher.hpp"

namespace mc::detail {

/// Adds up streams of independent samples.
class StreamRunner {
 public:
  explicit StreamRunner(Launcher& launcher) : launcher_(launcher) {}

  /// Adds `work` to a partial for each point of the group.
  void run(Launch launch, const PointGroup& group, const Work& work, std::span<Partial> partials,
           const std::atomic<bool>& cancel);

 private:
  bool sum_ahead(Launch launch, const Work& work);
  [[nodiscard]] Launch summed_ahead(const Work& work) const;
  void repair(Launch launch, const PointGroup& group, const Work& piece, std::span<Partial> partials,
              const std::atomic<bool>& cancel);

  Launcher& launcher_;
  /// A launch that summed streams before they were asked for. Its records last for that generation of the launcher.
  Launch ahead_;
  u64 ahead_generation_ = 0;
};

/// Takes one point's chains through some steps.
class ChainRunner {
 public:
  explicit ChainRunner(Launcher& launcher) : launcher_(launcher) {}

  /// The chains are taken from `partial`, and put back.
  void run(Launch launch, u32 point, const Work& work, Partial& partial, const std::atomic<bool>& cancel);

 private:
  Launcher& launcher_;
  /// The chains' cells, as [cell][slot] and as [chain][cell].
  DeviceBuffer by_slot_, by_chain_;
};

/// Brings raw samples back to the host, as Executor::inspect describes.
class Inspector {
 public:
  explicit Inspector(Launcher& launcher) : launcher_(launcher) {}

  RawSamples run(u32 point, const Streams& streams, const Work& work, std::span<u64> chains,
                 const std::atomic<bool>& cancel);

 private:
  template <class Real>
  void fetch(const Launch& launch, RawSamples& raw);

  Launcher& launcher_;
  DeviceBuffer notes_, probed_, by_slot_, by_chain_;
  PinnedBuffer host_notes_, host_values_;
};

}  // namespace mc::detail
