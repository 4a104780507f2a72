// What an executor is asked to do.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "kernel_table.hpp"

namespace mc::detail {

/// Copies bytes to the memory of a back end and returns their address there. They stay until the next job is loaded.
using Placer = std::function<const void*(const void* data, std::size_t bytes)>;

/// The address of the items' copy; null if there are none.
template <class T>
const T* place_all(const Placer& place, const std::vector<T>& items) {
  return items.empty() ? nullptr : static_cast<const T*>(place(items.data(), items.size() * sizeof(T)));
}

/// The same with their number.
template <class T>
Array<T> place_array(const Placer& place, const std::vector<T>& items) {
  return Array<T>(place_all(place, items), items.size());
}

/// A sampler's bytes, in units that keep it aligned.
using SamplerBytes = std::vector<std::max_align_t>;

/// One sweep point.
struct Point {
  /// Makes the sampler, with its arrays placed for one back end.
  std::function<SamplerBytes(const Placer&)> sampler;
  /// Added to the numbers of its streams.
  u64 stream_offset = 0;
  /// From the pilot: [output][control], and [output][edge]. Equal edges are shared, since they outweigh a point's sums.
  std::vector<double> slopes;
  std::vector<std::shared_ptr<const std::vector<double>>> histogram_edges;
  /// Where its scratch holds structs, in rising order.
  std::vector<StructRun> struct_runs{};
};

struct Job {
  const KernelTable* kernels = nullptr;
  Streams streams;
  Rules rules;
  std::vector<ColumnPair> pairs;
  u32 state_bytes = 0, scratch_cells = 0, tally_bins = 0;
  /// False if the scratch is only for the CPU.
  bool gpu_needs_scratch = true;
  /// Whether the GPU keeps each thread's scratch in one piece. It must, if the sampler's hints say so.
  bool contiguous_scratch = false;
  /// Whether even a small launch fills its warps, so that each thread's scratch lies among that of busy neighbours.
  bool full_warps = false;
  /// Each tally's bins, in rising order.
  std::vector<BinRange> tallies;
  /// Whether its paths are coupled between points.
  bool couples_paths = false;
  /// Whether its sampler may call s.fail().
  bool has_faults = false;
  /// The output values that have a histogram, in rising order.
  std::vector<u32> histograms;
  /// The chains in the whole run.
  u64 chains = 0;
  /// For a team: the most threads that it can use on the GPU, and why.
  u32 team_threads = Team::largest;
  const char* team_reason = "";
  std::vector<Point> points;

  [[nodiscard]] Streams streams_of(std::size_t point) const {
    Streams own = streams;
    own.offset = points[point].stream_offset;
    return own;
  }

  [[nodiscard]] ChainCells chain_cells() const {
    const u32 scratch = ChainCells::state + divide_up<u32>(state_bytes, sizeof(u64));
    return {scratch, scratch + scratch_cells, scratch + scratch_cells + rules.layout.chain_fields()};
  }
};

/// A range of streams, for some points. For chains, a range of their steps as well, counted from the warm-up's first.
struct Work {
  u64 first_stream = 0, streams = 0;
  /// Samples in the last stream.
  u32 last_samples = 0;
  u64 first_step = 0, end_step = 0;
  /// Whole streams of the run that follow these, and are likely to be asked for next.
  u64 streams_to_come = 0;
  /// The points start here, and are as many as the partials that go with the work.
  std::size_t first_point = 0;
  /// Only for an inspection. Its points are in host memory, with so many numbers each.
  Probe probe{};
  u32 probe_dimensions = 0;

  /// Steps [first_step, end_step) of so many chains.
  static Work of_chains(u64 first_chain, u64 chains, u64 first_step, u64 end_step) {
    return {.first_stream = first_chain,
            .streams = chains,
            .last_samples = 0,
            .first_step = first_step,
            .end_step = end_step};
  }

  /// Streams [begin, end) of these.
  [[nodiscard]] Work part(u64 begin, u64 end, u32 samples_per_stream) const {
    Work piece = *this;
    piece.first_stream += begin;
    piece.streams = end - begin;
    piece.last_samples = end == streams ? last_samples : samples_per_stream;
    piece.streams_to_come = 0;
    return piece;
  }

  /// How many of a chain's steps are measured.
  [[nodiscard]] u64 measurements(const Pace& pace) const {
    return pace.measured_by(end_step) - pace.measured_by(first_step);
  }
};

inline std::vector<ColumnPair> column_pairs(const Layout& layout) {
  std::vector<ColumnPair> pairs(list_pairs(layout, nullptr));
  list_pairs(layout, pairs.data());
  return pairs;
}

}  // namespace mc::detail
