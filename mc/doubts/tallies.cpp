#include "tallies.hpp"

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
bool thin_bin(const Batches& batches, const Series& series, double error) {
  if (least_hits * error * error <= series.mean * series.mean) return false;
  double above = 0, below = 0;
  const double rounding = 1e-12 * std::abs(series.mean);
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    if (batches.count(batch) == 0) continue;
    above += series.mean + series.deviations[batch] > rounding ? 1 : 0;
    below += series.mean + series.deviations[batch] < -rounding ? 1 : 0;
  }
  return above == 0 || below == 0 || above + below < 0.9 * (batches.degrees() + 1);
}

}  // namespace

std::vector<std::string> mixing_codes(const PointSums& sums) {
  std::vector<std::string> found;
  for (u32 column = 0; sums.chains && column < sums.layout.outputs; ++column) {
    for (const Warning& doubt : examine_mixing(sums, column)) {
      if (std::ranges::count(found, doubt.code) == 0) found.push_back(doubt.code);
    }
  }
  return found;
}

const char* judge_weight(const PointSums& sums, const Series& weight) {
  const Batches& batches = sums.attempts;
  const double error = batches.error(weight);
  if (weight.mean == 0 && !(error > 0)) return codes::no_hits;
  if (thin_bin(batches, weight, error)) return codes::few_hits;
  return !sums.plan.quasi() && heavy_bin(batches, weight, heavy_by_chance) ? codes::heavy_tails : nullptr;
}

// Hits of exponential weights give the batches a skewness of about twice their sd over their mean, which does little
// harm.
bool heavy_bin(const Batches& batches, const Series& series, double chance) {
  const double variation = batches.error(series) * std::sqrt(batches.degrees() + 1) / std::abs(series.mean);
  return batches.skewed(series, std::min(2 * variation, 2.3), chance);
}

void TallyExaminer::see(const Estimate& bin, const Series& series) { codes_.push_back(code_of(bin, series)); }

const char* TallyExaminer::code_of(const Estimate& bin, const Series& series) {
  const Batches& batches = sums_.attempts;
  if (batches.total() == 0) return nullptr;
  if (bin.mean == 0 && !(bin.error > 0)) return codes::no_hits;
  if (batches.degrees() < 1) return codes::one_stream;
  const double most_lost = static_cast<double>(sums_.partial.counters.tiny_weights) * TallyBins::lightest;
  if (is_steered(sums_) && most_lost / batches.total() > bin.error / 100) return codes::tiny_weights;
  if (thin_bin(batches, series, bin.error)) return codes::few_hits;
  if (sums_.plan.quasi()) return nullptr;
  if (heavy_in_pilot(series)) return codes::heavy_tails;
  if (!heavy_bin(batches, series, heavy_by_chance)) return nullptr;
  suspects_.push_back(codes_.size());
  return heavy_bin(batches, series, heavy_by_chance / static_cast<double>(info_.size())) ? codes::heavy_tails : nullptr;
}

/// Once the run has as many batches as the pilot had, and longer ones, it must lean the same way.
bool TallyExaminer::heavy_in_pilot(const Series& series) const {
  const Batches& batches = sums_.attempts;
  return std::ranges::binary_search(sums_.plan.points[sums_.point].heavy_bins, info_.first + codes_.size()) &&
         (batches.degrees() + 1 < static_cast<double>(batches.size()) || heavy_bin(batches, series, 0.3));
}

/// The bins of a tally tend to share their weights, and one that has yet to meet a heavy weight looks the best of all.
/// So once some bin is heavy, the suspects are too; and if that makes a quarter heavy, they all are.
void TallyExaminer::spread_heavy_tails() {
  if (std::ranges::count(codes_, codes::heavy_tails) == 0) return;
  for (const std::size_t bin : suspects_) codes_[bin] = codes::heavy_tails;
  const auto heavy = std::ranges::count(codes_, codes::heavy_tails);
  if (heavy >= 2 && 3 * heavy >= std::ranges::count(codes_, nullptr))
    std::ranges::replace(codes_, nullptr, codes::heavy_tails);
}

/// A bin's leap is known only once all the bins are.
void TallyExaminer::find_hidden_jumps(const Output& tally) {
  const double leap = tally_leap(tally), bins = static_cast<double>(codes_.size());
  for (std::size_t bin = 0; bin < codes_.size(); ++bin) {
    if (codes_[bin] == nullptr &&
        hidden_jump(sums_, tally_series(sums_.partial, sums_.attempts, sums_.job, low_half(info_.first + bin)),
                    tally.elements[bin].error, leap, bins))
      codes_[bin] = codes::sobol_jump;
  }
}

TallyDoubts TallyExaminer::finish(const Output& tally) {
  spread_heavy_tails();
  if (sums_.plan.quasi()) find_hidden_jumps(tally);
  const std::size_t bins = codes_.size();
  TallyDoubts doubts{std::move(codes_), mixing_codes(sums_), {}};
  const auto bins_with = [&](const char* code) { return std::ranges::count(doubts.of_bins, code); };
  if (bins_with(codes::one_stream) > 0) doubts.sentences.push_back(one_stream());
  for (const auto& [code, what] : {std::pair{codes::few_hits, "have few hits (errors over 14%)"},
                                   {codes::heavy_tails, "have most of their scatter in a few batches (heavy tails)"},
                                   {codes::tiny_weights, "are near 5e-32, below which weights are lost"},
                                   {codes::sobol_jump, "have Sobol replicates that may hide a jump"}}) {
    if (bins_with(code) == 0) continue;
    doubts.sentences.push_back(
        {code, fmt::format("{} of {} bins {}, so their error bars may be too small", bins_with(code), bins, what)});
  }
  note(doubts.sentences, bins_served_by_chance(sums_, tally));
  return doubts;
}

}  // namespace mc::detail
