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
  std::vector<PackedPartial> short_streams;
  /// [point][sample][Plan::kept_values()]: the first raw samples.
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

/// Whether any stream or step has been taken.
inline bool has_begun(const Run& run) { return run.steps > 0 || samples_of(run) > 0; }

/// What can change a result's bits.
struct BuildInfo {
  /// The back end, version and compiler, in words.
  std::string program;
  /// See mathematics_digest(). Empty if it was not recorded.
  std::string mathematics;

  /// In words, this build as far as it differs from `other`; empty if it does not.
  [[nodiscard]] std::string unlike(const BuildInfo& other) const;
};
BuildInfo build_of(const Run& run);

/// Tells C libraries apart by the last bits of exp, log, pow and so on. Those also vary with the processor, since the
/// library picks its code by that.
std::string mathematics_digest();
/// The fact that holds it.
inline constexpr const char* mathematics_fact = "C mathematics";
/// The fact that says how the run could use its hardware better, if it has one.
inline constexpr const char* advice_fact = "advice";

}  // namespace mc::detail
