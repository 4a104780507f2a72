#include "runners.hpp"

namespace mc::detail {

void StreamRunner::run(Launch launch, const PointGroup& group, const Work& work, std::span<Partial> partials,
                       const std::atomic<bool>& cancel) {
  const KernelChoice& choice = launcher_.choice();
  const u32 length = launch.streams.samples_per_stream;
  // The summing kernel takes the streams whose length is a multiple of its unrolling. The others are recorded.
  u64 summed = 0;
  if (launcher_.sums()) {
    summed = work.last_samples % choice.unrolled == 0 ? work.streams : work.streams - 1;
    if (choice.summing->variant.features != 0) launcher_.add_analyses(launch, group);
  }
  if (sum_ahead(launch, work) && launcher_.reduce(summed_ahead(work), partials)) return;

  for (const Work& piece : launcher_.pieces(launch, work.part(0, summed, length), group.points, Purpose::sum)) {
    launcher_.prepare(launch, piece, group.points, Purpose::sum);
    launcher_.sum(launch, group.points);
    if (!launcher_.reduce(launch, partials)) repair(launch, group, piece, partials, cancel);
    if (cancel) return;
  }

  if (summed == work.streams) return;
  const Work rest = work.part(summed, work.streams, length);
  for (const Work& piece : launcher_.pieces(launch, rest, group.points, Purpose::record)) {
    launcher_.prepare(launch, piece, group.points, Purpose::record);
    launcher_.record(launch, group);
    launcher_.reduce(launch, partials);  // a recorded stream is never unfit
    if (cancel) return;
  }
}

/// A Sobol run is checked after many small slices, so the first of those sums the streams that follow too. Only their
/// records can wait to be asked for, so this is for jobs that score nothing else. Returns whether the records of `work`
/// are there now.
bool StreamRunner::sum_ahead(Launch launch, const Work& work) {
  const u32 batches = launch.streams.batches, length = launch.streams.samples_per_stream;
  const bool scores = launch.counters != nullptr || launch.histograms.counts != nullptr;
  const bool whole_rows = work.streams > 0 && work.first_stream % batches == 0 && work.streams % batches == 0 &&
                          work.last_samples == length;
  const bool one_point = launcher_.job().points.size() == 1;
  if (launch.streams.generator != Generator::sobol || !launcher_.sums() || scores || !one_point || !whole_rows)
    return false;

  const Slots& held = ahead_.slots;
  if (ahead_generation_ == launcher_.generation() && held.first_stream <= work.first_stream &&
      work.first_stream + work.streams <= held.first_stream + held.streams)
    return true;
  const u64 streams =
      streams_to_sum_ahead(work, batches, std::min(launcher_.width(), launcher_.capacity(launch, 1, Purpose::sum)));
  if (streams == 0) return false;
  launcher_.prepare(launch, {.first_stream = work.first_stream, .streams = streams, .last_samples = length}, 1,
                    Purpose::sum);
  launcher_.sum(launch, 1);
  ahead_ = launch;
  ahead_generation_ = launcher_.generation();
  return true;
}

/// The rows of that launch which hold `work`.
Launch StreamRunner::summed_ahead(const Work& work) const {
  Launch rows = ahead_;
  rows.records += (work.first_stream - rows.slots.first_stream) / rows.slots.batches;
  rows.slots.first_stream = work.first_stream;
  rows.slots.streams = low_half(work.streams);
  return rows;
}

/// Some streams of a summed piece are unfit. Those are recorded and the others summed again, in parts whose values fit
/// in memory. Which kernel a stream's sums come from so depends on that stream alone.
void StreamRunner::repair(Launch launch, const PointGroup& group, const Work& piece, std::span<Partial> partials,
                          const std::atomic<bool>& cancel) {
  // Every stream has scored, and has counted its values.
  launch.tallies = nullptr;
  launch.counters = nullptr;
  launch.shared_bins = {};
  const DeviceHistograms histograms = launch.histograms;
  for (const Work& part : launcher_.pieces(launch, piece, group.points, Purpose::record)) {
    launcher_.prepare(launch, part, group.points, Purpose::record);
    launch.repair = false;
    launch.histograms = {};
    launcher_.sum(launch, group.points);
    launch.repair = true;
    if (histograms.counts != nullptr) {
      // Values that are not finite were counted too, so these streams' counts are taken back, and made anew.
      launch.histograms = histograms;
      launch.histograms.sign = -1;
      launcher_.sum(launch, group.points);
    }
    launch.histograms = histograms;
    launcher_.record(launch, group);
    launcher_.reduce(launch, partials);
    if (cancel) return;
  }
}

}  // namespace mc::detail
