// Doubts of a tally's bins. A tally keeps no single scores, so these see only batches.
#pragma once

#include "doubts.hpp"

namespace mc::detail {

/// Whether a few batches carry a bin's scatter, beyond what hits of a light-tailed weight would give with this chance.
bool heavy_bin(const Batches& batches, const Series& series, double chance);
/// The chance of a false alarm that the bins of one tally share.
inline constexpr double heavy_by_chance = 0.01;

/// The code of a doubt of a sum of bins, or null.
const char* judge_weight(const PointSums& sums, const Series& weight);
/// The doubts of any output value that are about the chains themselves, and so bear on their tallies too.
std::vector<std::string> mixing_codes(const PointSums& sums);

struct TallyDoubts {
  /// Each bin's own code, which is one of `codes` or null; and those that every bin has.
  std::vector<const char*> of_bins;
  std::vector<std::string> of_all;
  /// A sentence for each code, which counts its bins.
  Doubts sentences;
};

/// Its arguments must outlive it.
class TallyExaminer {
 public:
  TallyExaminer(const PointSums& sums, const OutputInfo& info) : sums_(sums), info_(info) {}

  /// Judges the next bin.
  void see(const Estimate& bin, const Series& series);
  /// Once it has seen them all.
  TallyDoubts finish(const Output& tally);

 private:
  /// Of the next bin; null if it is sound.
  const char* code_of(const Estimate& bin, const Series& series);
  [[nodiscard]] bool heavy_in_pilot(const Series& series) const;
  void spread_heavy_tails();
  void find_hidden_jumps(const Output& tally);

  const PointSums& sums_;
  const OutputInfo& info_;
  std::vector<const char*> codes_;
  /// The bins that would be heavy if each were the only one.
  std::vector<std::size_t> suspects_;
};

}  // namespace mc::detail
