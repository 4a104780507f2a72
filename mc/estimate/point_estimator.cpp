#include "point_estimator.hpp"

#include <algorithm>
#include <cmath>

#include "../dependence/dependence.hpp"
#include "../dependence/limit.hpp"
#include "../doubts/derived.hpp"
#include "../spread/quantiles.hpp"
#include "../spread/weighted_distribution.hpp"
#include "../stats/halves.hpp"

namespace mc::detail {
namespace {

void add_code(const std::string& code, Estimate& estimate) {
  if (std::ranges::count(estimate.doubts, code) == 0) estimate.doubts.push_back(code);
}

void add_codes(const Doubts& doubts, std::span<Estimate> estimates) {
  for (const Warning& doubt : doubts) {
    for (Estimate& estimate : estimates) add_code(doubt.code, estimate);
  }
}

/// An output is named once for each doubt, however many of its elements have it. `all` has those so far.
void note_once(const Doubts& doubts, Estimate& element, Doubts& all) {
  for (const Warning& doubt : doubts) {
    add_code(doubt.code, element);
    if (std::ranges::count(all, doubt.text, &Warning::text) == 0) all.push_back(doubt);
  }
}

Output without_elements(const OutputInfo& info) {
  return {.name = info.name,
          .help = info.help,
          .kind = info.kind,
          .axes = info.axes,
          .elements = {},
          .outside = {},
          .bin_sizes = {},
          .tempered = info.tempered};
}

/// A tempered output, from of_rung(its info on each rung).
template <class OfRung>
Output rung_by_rung(const OutputInfo& info, const OfRung& of_rung) {
  Output all = without_elements(info);
  for (u32 rung = 0; rung < info.rungs(); ++rung) {
    Output own = of_rung(info.on_rung(rung));
    std::ranges::move(own.elements, std::back_inserter(all.elements));
    std::ranges::move(own.outside, std::back_inserter(all.outside));
    std::ranges::copy(own.bin_sizes, std::back_inserter(all.bin_sizes));
  }
  return all;
}

/// With no sizes the bins stay weights.
void divide_bins(std::vector<double> sizes, Output& tally) {
  for (std::size_t bin = 0; bin < sizes.size(); ++bin) {
    Estimate& e = tally.elements[bin];
    for (double* number : {&e.mean, &e.error, &e.low, &e.high}) *number /= sizes[bin];
  }
  tally.bin_sizes = std::move(sizes);
}

}  // namespace

void PointEstimator::tell(const std::string& name, const Doubts& doubts) {
  for (const Warning& doubt : doubts) {
    if (!doubt.text.empty()) sentences_.push_back({name, doubt});
  }
}

void PointEstimator::raise(const std::string& name, const Doubts& doubts, Estimate& estimate) {
  tell(name, doubts);
  add_codes(doubts, {&estimate, 1});
}

Output PointEstimator::means(const OutputInfo& info) const {
  if (info.tempered) return rung_by_rung(info, [&](const OutputInfo& own) { return means(own); });
  Output output = without_elements(info);
  switch (info.kind) {
    case Output::Kind::value:
      for (u32 i = 0; i < info.size(); ++i) output.elements.push_back(estimate_value(sums_, info.first + i));
      break;
    case Output::Kind::tally:
      estimate_tally(sums_, info, output, {});
      divide_bins(sums_.plan.bin_sizes(sums_.point, info), output);
      break;
    case Output::Kind::derived: {
      DerivedOutput derived(sums_, info);
      for (std::size_t i = 0; i < info.size(); ++i) {
        derived.move_to(i);
        output.elements.push_back(derived.estimate());
      }
      break;
    }
  }
  add_dependence(sums_, info, output);
  return output;
}

Output PointEstimator::output(const OutputInfo& info) {
  if (info.tempered && info.kind != Output::Kind::value)
    return rung_by_rung(info, [&](const OutputInfo& own) { return output(own); });
  Output output = without_elements(info);
  switch (info.kind) {
    case Output::Kind::value:
      fill_values(info, output);
      break;
    case Output::Kind::tally:
      fill_tally(info, output);
      break;
    case Output::Kind::derived:
      fill_derived(info, output);
      break;
  }
  const std::vector<Doubts> further = add_dependence(sums_, info, output);
  Doubts told;
  for (std::size_t i = 0; sums_.batches.total() > 0 && i < further.size(); ++i)
    note_once(further[i], output.elements[i], told);
  tell(info.name, told);
  // Their sentences are said once for the run or the point, not for each output.
  add_codes(examine_generator(sums_.run), output.elements);
  add_codes(examine_events(sums_, info.kind), output.elements);
  return output;
}

void PointEstimator::fill_values(const OutputInfo& info, Output& output) {
  for (u32 i = 0; i < info.size(); ++i) {
    const u32 column = info.first + i;
    const std::string name = info.indexed_name(i);
    Estimate& element = output.elements.emplace_back(estimate_value(sums_, column));
    if (sums_.batches.total() > 0) {
      raise(name, examine_value(sums_, column, element), element);
      add_efficiency(sums_, column, element);
      if (sums_.chains) element.r_hat = Halves(*sums_.chains, column).r_hat();
    }
    add_samples(column, element);
    if (!sums_.plan.keeps_spread(info)) continue;
    if (sums_.plan.weighted) {
      add_weighted_distribution(column, name, element);
    } else {
      add_distribution(column, name, element);
    }
  }
  const Doubts of_controls = examine_controls_and_pairs(sums_);
  tell(info.name, of_controls);
  add_codes(of_controls, output.elements);
}

void PointEstimator::fill_tally(const OutputInfo& info, Output& output) {
  TallyExaminer examiner(sums_, info);
  estimate_tally(sums_, info, output, [&](const Estimate& bin, const Series& series) { examiner.see(bin, series); });
  const TallyDoubts doubts = examiner.finish(output);
  divide_bins(sums_.plan.bin_sizes(sums_.point, info), output);
  tell(output.name, doubts.sentences);
  for (std::size_t bin = 0; bin < output.elements.size(); ++bin) {
    if (doubts.of_bins[bin] != nullptr) add_code(doubts.of_bins[bin], output.elements[bin]);
    for (const std::string& code : doubts.of_all) add_code(code, output.elements[bin]);
  }
}

void PointEstimator::fill_derived(const OutputInfo& info, Output& output) {
  DerivedOutput derived(sums_, info);
  const DerivedExaminer examiner(sums_, derived);
  Doubts all;
  for (std::size_t i = 0; i < info.size(); ++i) {
    derived.move_to(i);
    Estimate& element = output.elements.emplace_back(derived.estimate());
    note_once(examiner.examine(i, element), element, all);
  }
  tell(info.name, all);
}

void PointEstimator::add_samples(u32 column, Estimate& estimate) const {
  if (sums_.run.kept.empty()) return;
  const std::vector<double>& kept = sums_.run.kept[sums_.point];
  for (std::size_t i = column; i < kept.size(); i += sums_.plan.kept_values()) estimate.samples.push_back(kept[i]);
}

void PointEstimator::add_distribution(u32 column, const std::string& name, Estimate& estimate) {
  const Options& options = sums_.plan.options;
  const Distribution distribution(sums_, column);
  if (options.histogram) estimate.histogram = distribution.histogram();
  for (const double p : options.quantiles) {
    estimate.quantiles.push_back(quantile_of(distribution, p));
    raise(name, examine_quantile(distribution, p, estimate), estimate);
  }
  for (const double p : options.expected_shortfall) {
    const UpperTail tail = upper_tail(distribution, p);
    estimate.expected_shortfall.push_back(tail.shortfall);
    raise(name, examine_shortfall(distribution, tail, estimate), estimate);
  }
  if (options.shortest_interval > 0) {
    const Shortest shortest = shortest_interval(distribution, options.shortest_interval);
    estimate.shortest_interval = shortest.interval;
    raise(name, examine_shortest(distribution, shortest), estimate);
  }
}

void PointEstimator::add_weighted_distribution(u32 column, const std::string& name, Estimate& estimate) {
  const Options& options = sums_.plan.options;
  const WeightedDistribution distribution(sums_, column);
  if (options.histogram) estimate.histogram = distribution.histogram();
  for (const double p : options.quantiles) {
    const auto [quantile, tail] = distribution.quantile(p);
    estimate.quantiles.push_back(quantile);
    raise(name, examine_weighted_quantile(sums_, column, quantile, tail), estimate);
  }
  for (const double p : options.expected_shortfall) {
    const auto [shortfall, excess] = distribution.shortfall(p);
    estimate.expected_shortfall.push_back(shortfall);
    raise(name, examine_weighted_shortfall(sums_, column, shortfall, excess), estimate);
  }
  if (options.shortest_interval > 0) {
    estimate.shortest_interval = distribution.shortest_interval(options.shortest_interval);
    raise(name, examine_weighted_shortest(sums_, estimate.shortest_interval), estimate);
  }
}

void PointEstimator::add_differences(const OutputInfo& info, const PointSums& first, Output& output) {
  Extrapolator of_first(first, info), own(sums_, info);
  const Batches& batches = own.batches();
  bool told = false;
  for (std::size_t element = 0; element < output.elements.size(); ++element) {
    const Series base = of_first.reported(element);
    Series difference = own.reported(element);
    difference.add(base, -1);
    Estimate& estimate = output.elements[element];
    estimate.difference.mean = difference.mean;
    estimate.difference.error = sums_.point == 0 ? batches.error(difference) : batches.full_error(difference);
    if (sums_.point == 0 || binned(info)) continue;
    const Doubts doubts = examine_difference(batches, difference, std::abs(base.mean) + batches.error(base));
    // An output that ignores the swept parameter would keep a goal from ever being met, so it only gets the sentence.
    const bool identical = estimate.difference.mean == 0 && estimate.difference.error == 0;
    if (!identical || !sums_.plan.has_goal()) add_codes(doubts, {&estimate, 1});
    // An output is named once, however many of its elements are doubted.
    if (!told) tell(info.name, doubts);
    told = told || !doubts.empty();
  }
}

std::vector<double> PointEstimator::covariance() const {
  std::vector<double> matrix;
  for (u32 a = 0; a < sums_.plan.values; ++a) {
    for (u32 b = 0; b < sums_.plan.values; ++b) matrix.push_back(plain_covariance(sums_, a, b));
  }
  return matrix;
}

}  // namespace mc::detail
