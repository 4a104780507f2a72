#include "derived.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "../derived/tally_measures.hpp"
#include "../stats/means.hpp"
#include "rules.hpp"

namespace mc::detail {
namespace {

// The error of a formula is that of its tangent. So its inputs are moved the way in which they most likely go when it
// is two errors off, each by 2 cov(input, formula) / error. The formula should then move by two errors, give or take a
// half.
bool bends(const DerivedOutput& derived) {
  const Batches& batches = derived.batches;
  const Series series = derived.series();
  const double error = batches.error(series);
  if (!(error > 1e-12 * std::abs(series.mean))) return false;
  return std::ranges::any_of(std::array{-2.0, 2.0}, [&](double errors) {
    const double moved = derived.moved([&](std::size_t i) {
      return errors * batches.product(derived.inputs[i], series) / (batches.degrees() * batches.total() * error);
    });
    return !(std::abs(moved - series.mean - errors * error) <= error / 2);
  });
}

}  // namespace

DerivedExaminer::DerivedExaminer(const PointSums& sums, const DerivedOutput& derived) : sums_(sums), derived_(derived) {
  if (derived.batches.total() == 0) return;
  for (const DerivedFormula::Input& input : derived.formula.inputs) add_input(input);
  if (derived.formula.uses_values() || !derived.formula.uses_tallies()) {
    for (const Warning& doubt : examine_controls_and_pairs(sums)) shared_.push_back({doubt.code, ""});
  }
  if (!derived.formula.uses_tallies()) return;
  for (const std::string& code : mixing_codes(sums)) shared_.push_back({code, ""});
  for (const Warning& doubt : examine_events(sums, Output::Kind::tally)) shared_.push_back({doubt.code, ""});
}

void DerivedExaminer::add_input(const DerivedFormula::Input& input) {
  const OutputInfo& output = derived_.outputs[input.output];
  switch (input.kind) {
    case DerivedFormula::Input::Kind::value:
      if (sums_.batches.total() == 0) return;
      for (const Warning& doubt : examine_value(sums_, output.first, estimate_value(sums_, output.first)))
        shared_.push_back({doubt.code, ""});
      return;
    case DerivedFormula::Input::Kind::bin: {
      TallyExaminer examiner(sums_, output);
      Output tally;
      estimate_tally(sums_, output, tally,
                     [&](const Estimate& bin, const Series& series) { examiner.see(bin, series); });
      of_bins_.push_back(examiner.finish(tally).of_bins);
      return;
    }
    case DerivedFormula::Input::Kind::sum:
      if (const char* code = judge_weight(sums_, tally_sum(sums_, output)))
        shared_.push_back(
            {code,
             fmt::format("few scores or batches carry the sum of {}, so the error bar may be too small", output.name)});
      return;
    case DerivedFormula::Input::Kind::quantile:
      add_quantile(output, input.p);
      return;
  }
}

void DerivedExaminer::add_quantile(const OutputInfo& tally, double p) {
  if (derived_.batches.degrees() < 1) return;
  const TallyQuantile quantile = tally_quantile(sums_, tally, p);
  if (!std::isfinite(quantile.value.mean + derived_.batches.full_error(quantile.value))) {
    shared_.push_back({codes::coarse_quantile,
                       fmt::format("the {} quantile of {} may lie outside its bins; widen them, or use more samples", p,
                                   tally.name)});
  } else if (judge_weight(sums_, quantile.tail) != nullptr) {
    shared_.push_back(
        {codes::thin_quantile,
         fmt::format("few scores lie beyond the {} quantile of {}, so the error bar may be too small", p, tally.name)});
  }
}

Doubts DerivedExaminer::examine(std::size_t element, const Estimate& estimate) const {
  Doubts doubts;
  if (derived_.batches.total() == 0) return doubts;
  if (derived_.batches.degrees() < 1) {
    doubts.push_back(one_stream());
  } else if (!std::isfinite(estimate.error)) {
    doubts.push_back({codes::not_finite, "its formula is not finite at these means"});
  } else if (bends(derived_)) {
    doubts.push_back(
        {codes::bent_formula,
         "its formula bends within the errors of its inputs, as a ratio does near a pole, so the error bar is "
         "unreliable; use more samples"});
  }
  doubts.insert(doubts.end(), shared_.begin(), shared_.end());
  for (const std::vector<const char*>& codes : of_bins_) {
    if (codes[element] != nullptr) doubts.push_back({codes[element], ""});
  }
  return doubts;
}

}  // namespace mc::detail
