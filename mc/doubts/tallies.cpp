// Doubts of a tally's bins. A tally keeps no single scores, so these see only batches.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../stats/means.hpp"
#include "../stats/replicates.hpp"
#include "rules.hpp"

namespace mc::detail {
namespace {

/// A bin with h equal hits has (mean / error)^2 = h. Weights of both signs cancel in the mean, so if most batches have
/// some score, and of both signs, that says nothing.
bool thin_bin(const Batches& batches, const Series& series, const Estimate& bin) {
  if (least_hits * bin.error * bin.error <= bin.mean * bin.mean) return false;
  double above = 0, below = 0;
  const double rounding = 1e-12 * std::abs(series.mean);
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    if (batches.count(batch) == 0) continue;
    above += series.mean + series.deviations[batch] > rounding ? 1 : 0;
    below += series.mean + series.deviations[batch] < -rounding ? 1 : 0;
  }
  return above == 0 || below == 0 || above + below < 0.9 * (batches.degrees() + 1);
}

class BinExaminer {
 public:
  BinExaminer(const PointSums& sums, const OutputInfo& info, const Output& tally)
      : sums_(sums), info_(info), bins_(static_cast<double>(tally.elements.size())), leap_(tally_leap(tally)) {}

  /// Null for a sound bin.
  [[nodiscard]] const char* code_of(std::size_t index, const Estimate& bin) const {
    if (bin.mean == 0 && !(bin.error > 0)) return codes::no_hits;
    if (sums_.attempts.degrees() < 1) return codes::one_stream;
    const Series series = element_series(sums_, info_, index);
    if (thin_bin(sums_.attempts, series, bin)) return codes::few_hits;
    if (sums_.plan.quasi()) {
      const bool hidden = hidden_jump(sums_, series, bin.error, leap_, bins_).has_value();
      return hidden ? codes::sobol_jump : nullptr;
    }
    return heavy_bin(sums_.attempts, series, heavy_by_chance / bins_) || heavy_in_pilot(index, series)
               ? codes::heavy_tails
               : nullptr;
  }

 private:
  /// Once the run has as many batches as the pilot had, and longer ones, it must lean the same way.
  [[nodiscard]] bool heavy_in_pilot(std::size_t index, const Series& series) const {
    const Batches& batches = sums_.attempts;
    return std::ranges::binary_search(sums_.plan.points[sums_.point].heavy_bins, info_.first + index) &&
           (batches.degrees() + 1 < static_cast<double>(batches.size()) || heavy_bin(batches, series, 0.3));
  }

  const PointSums& sums_;
  const OutputInfo& info_;
  double bins_, leap_;
};

/// The bins of a tally tend to share their weights, and one that has yet to meet a heavy weight looks the best of all.
/// So once some bin is heavy, the others are judged as if each were alone; and if that finds a quarter heavy, they all
/// are.
void spread_heavy_tails(const PointSums& sums, const OutputInfo& info, std::vector<const char*>& of_bins) {
  if (std::ranges::count(of_bins, codes::heavy_tails) == 0) return;
  for (std::size_t bin = 0; bin < of_bins.size(); ++bin) {
    if (of_bins[bin] == nullptr && heavy_bin(sums.attempts, element_series(sums, info, bin), heavy_by_chance))
      of_bins[bin] = codes::heavy_tails;
  }
  const auto heavy = std::ranges::count(of_bins, codes::heavy_tails);
  if (heavy >= 2 && 3 * heavy >= std::ranges::count(of_bins, nullptr))
    std::ranges::replace(of_bins, nullptr, codes::heavy_tails);
}

/// Those of any output value about the chains themselves.
std::vector<std::string> mixing_codes(const PointSums& sums) {
  std::vector<std::string> found;
  for (u32 column = 0; sums.chains && column < sums.layout.outputs; ++column) {
    for (const Warning& doubt : examine_mixing(sums, column)) {
      if (std::ranges::count(found, doubt.code) == 0) found.push_back(doubt.code);
    }
  }
  return found;
}

}  // namespace

// Hits of exponential weights give the batches a skewness of about twice their sd over their mean, which does little
// harm.
bool heavy_bin(const Batches& batches, const Series& series, double chance) {
  const double variation = batches.error(series) * std::sqrt(batches.degrees() + 1) / std::abs(series.mean);
  return batches.skewed(series, std::min(2 * variation, 2.3), chance);
}

TallyDoubts examine_tally(const PointSums& sums, const OutputInfo& info, const Output& tally) {
  const std::size_t bins = tally.elements.size();
  TallyDoubts doubts{std::vector<const char*>(bins), {}, {}};
  if (sums.attempts.total() == 0) return doubts;
  const BinExaminer examiner(sums, info, tally);
  for (std::size_t bin = 0; bin < bins; ++bin) doubts.of_bins[bin] = examiner.code_of(bin, tally.elements[bin]);
  spread_heavy_tails(sums, info, doubts.of_bins);

  const auto bins_with = [&](const char* code) { return std::ranges::count(doubts.of_bins, code); };
  if (bins_with(codes::one_stream) > 0) doubts.sentences.push_back(one_stream());
  for (const auto& [code, what] : {std::pair{codes::few_hits, "have few hits (errors over 14%)"},
                                   {codes::heavy_tails, "have most of their scatter in a few batches (heavy tails)"},
                                   {codes::sobol_jump, "have Sobol replicates that may hide a jump"}}) {
    if (bins_with(code) == 0) continue;
    doubts.sentences.push_back(
        {code, fmt::format("{} of {} bins {}, so their error bars may be too small", bins_with(code), bins, what)});
  }
  doubts.of_all = mixing_codes(sums);
  return doubts;
}

}  // namespace mc::detail
