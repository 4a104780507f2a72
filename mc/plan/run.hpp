// All that is known of a run, finished or not. A result file stores exactly this.
#pragma once

#include "plan.hpp"

namespace mc::detail {

const char* program_version();

/// Streams or chains [first, end) of one seed.
struct Span {
  u64 seed = 0, first = 0, end = 0;
  /// Samples in the last stream, if it is short; otherwise 0.
  u64 short_last = 0;
};

/// The first point's scalar outputs, at one sample count.
struct HistoryEntry {
  u64 samples = 0;
  std::vector<double> means, errors;
};

struct Shard {
  u64 index = 0, count = 1;
  bool operator==(const Shard&) const = default;
};

/// A file that the config read numbers from.
struct DataFile {
  std::string name, text;
};

/// Whenever anyone but the run loop can see it, the sums are exactly those of the spans.
struct Run {
  Plan plan;
  Shard shard;
  /// What the sums cover, in the order in which chains are stored. Only a merged run has more than one.
  std::vector<Span> spans;
  /// The steps that every chain has taken, with its warm-up.
  u64 steps = 0;

  /// [point].
  std::vector<Partial> partials;
  /// [point], or empty: a short last stream, kept apart so that a longer run can do it again in full.
  std::vector<Partial> tails;
  /// [point][sample][value]: the first raw samples.
  std::vector<std::vector<double>> kept;

  std::vector<HistoryEntry> history;
  StopReason stop_reason = StopReason::interrupted;
  bool goal_missed = false;
  /// The samples at the last check of the goal whose outcome chance may have decided; or 0.
  u64 waiting_since = 0;
  double seconds = 0;
  /// About the run as a whole, beyond the plan's.
  std::vector<Warning> warnings;

  /// What took the latest samples. The first of the facts is the device.
  std::string backend;
  Facts facts;
  std::string version = program_version();
  int draw_layout = draw_layout_version;
  std::vector<DataFile> data_files;
};

inline bool finished(const Run& run) {
  return run.stop_reason == StopReason::samples || run.stop_reason == StopReason::precision;
}

/// The samples run so far for each point.
u64 samples_of(const Run& run);

/// The back end, version and compiler, any of which can change a result's bits.
std::string build_of(const Run& run);

}  // namespace mc::detail
