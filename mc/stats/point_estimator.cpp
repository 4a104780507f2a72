#include "point_estimator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "chains.hpp"
#include "derived.hpp"
#include "distribution.hpp"

namespace mc::detail {
namespace {

/// With fewer effective hits than this, 95% intervals cover as little as 70%.
constexpr double least_hits = 50;

/// The point's partial with its tail or its chains added, if it has either.
std::optional<Partial> combine(const Run& run, const Job& outline, std::size_t point) {
  if (run.tails.empty() && !run.plan.chain()) return {};
  Partial all(shape_of(outline));
  all.merge(run.partials[point]);
  if (!run.tails.empty()) all.merge(run.tails[point]);
  if (run.plan.chain()) fold_chains(run, outline, point, all);
  return all;
}

double tally_total(const u32* limb, std::size_t stride) {
  const bool negative = limb[(TallyBins::limbs - 1) * stride] >> 31 != 0;
  double size = negative ? 1 : 0, unit = 1;
  for (u32 i = 0; i < TallyBins::limbs; ++i, unit *= 0x1p32)
    size += unit * (negative ? ~limb[i * stride] : limb[i * stride]);
  return (negative ? -size : size) * TallyBin::unit;
}

bool most_tie(const Series& series) {
  std::vector<double> sorted = series.deviations;
  std::ranges::sort(sorted);
  return 2 * static_cast<std::size_t>(std::ranges::count(sorted, sorted[sorted.size() / 2])) > sorted.size();
}

}  // namespace

PointEstimator::PointEstimator(const Run& run, const Job& outline, std::size_t point)
    : run_(run),
      plan_(run.plan),
      outline_(outline),
      layout_(outline.rules.layout),
      point_(point),
      combined_(combine(run, outline, point)),
      partial_(combined_ ? *combined_ : run.partials[point]),
      batches_(partial_.counts),
      attempts_(partial_.attempts),
      sums_(partial_, outline.pairs, batches_.total()),
      regression_(layout_.outputs, layout_.controls, [this](u32 a, u32 b) { return scatter(a, b); }) {
  for (u32 i = 0; i < layout_.controls; ++i) {
    control_errors_.push_back(sums_.mean(layout_.outputs + i) - plan_.points[point].control_means[i]);
  }
}

double PointEstimator::scatter(u32 a, u32 b) const {
  return independent() ? sums_.product(a, b) : batches_.product(sums_.series(a), sums_.series(b));
}

double PointEstimator::plain_covariance(u32 a, u32 b) const {
  if (batches_.total() < 2) return not_a_number;
  const double of_means = sums_.product(a, b) / (batches_.total() - 1);
  if (!layout_.antithetic) return of_means;
  a += layout_.evaluated();
  b += layout_.evaluated();
  return of_means + sums_.product(a, b) / batches_.total() + sums_.mean(a) * sums_.mean(b);
}

double PointEstimator::bound(double degrees) {
  if (degrees != std::exchange(last_degrees_, degrees)) last_bound_ = student_bound(degrees);
  return last_bound_;
}

Estimate PointEstimator::value(u32 column, const std::string& name) {
  const double count = batches_.total();
  const double degrees = (independent() ? count - 1 : batches_.degrees()) - regression_.rank();
  const std::vector<double> slopes = regression_.slopes(column);
  double mean = sums_.mean(column);
  for (u32 i = 0; i < layout_.controls; ++i) mean -= slopes[i] * control_errors_[i];
  const double error =
      degrees < 1
          ? not_a_number
          : std::sqrt(regression_.residual(column) / degrees * (1 / count + regression_.leverage(control_errors_)));
  Estimate estimate;
  set_interval(estimate, mean, error, bound(degrees));
  if (count == 0) return estimate;

  estimate.variance = plain_covariance(column, column);
  examine(estimate, column, name);
  const double worth = estimate.variance / (estimate.error * estimate.error);
  if (plan_.chain()) {
    estimate.effective_samples = worth;
    estimate.autocorrelation_time = count / worth;
  } else if (layout_.antithetic || layout_.controls > 0 || plan_.quasi()) {
    estimate.variance_reduction = worth / (count * (layout_.antithetic ? 2 : 1));
  }
  return estimate;
}

void PointEstimator::examine(Estimate& estimate, u32 column, const std::string& name) {
  const auto doubt = [&](std::string reason, bool blocks_goal) {
    doubts_.push_back({name, std::move(reason), blocks_goal});
  };
  if (batches_.total() < 2) return doubt("one sample gives no error bar", true);
  if (sums_.constant(column)) {
    return doubt(
        "every sample gave the same value, so the error is 0; an event too rare to have happened yet would not show",
        true);
  }
  const double spread = partial_.high[column] - partial_.low[column];
  if (std::isnan(sums_.product(column, column)) || spread < 1e-140) {
    set_interval(estimate, estimate.mean, not_a_number, 0);
    estimate.variance = not_a_number;
    return doubt("the values' squares are beyond double precision, so there is no error bar; rescale the output", true);
  }
  if (std::isnan(estimate.error)) return doubt(one_stream, true);

  const bool explained = layout_.probes && regression_.residual(column) <= 1e-12 * scatter(column, column);
  const double share = explained ? 0 : sums_.largest_share(layout_.probes ? layout_.first_probe() + column : column);
  // A share of exactly (1 - p) / hits is that of a rare event with this many hits.
  if (share * least_hits > 1) {
    doubt(fmt::format("one sample carries over {:.0f}% of the {}variance (few hits, or heavy tails), so the error bar "
                      "may be too small; use more samples",
                      100 / least_hits, layout_.probes ? "residual " : ""),
          true);
  }
  if (plan_.quasi() && most_tie(sums_.series(column)))
    doubt("most Sobol replicates gave the same mean, so the error bar is unreliable", true);
  if (plan_.chain() && run_.steps == plan_.options.warmup + 1) {
    doubt("each chain was measured only once, so a warm-up that is too short would not show; raise samples", false);
  } else if (plan_.chain() && still_warming(run_, outline_, point_, column)) {
    doubt("early and late means differ, so the chains were still warming up and the result is biased; raise warmup",
          false);
  }

  const double ulp = std::nextafter(std::abs(estimate.mean), infinity) - std::abs(estimate.mean);
  if (estimate.error < ulp) {
    set_interval(estimate, estimate.mean, ulp, last_bound_);
    doubt("the error is below the rounding of the mean, and was raised to that", false);
  } else if (plan_.single && estimate.error < 1e-6 * std::abs(estimate.mean)) {
    doubt(R"(the error is near the rounding of single precision, which it does not include; use precision = "double")",
          false);
  }
}

void PointEstimator::examine_controls(const std::string& name) {
  for (u32 i = 0; i < layout_.controls; ++i) {
    const u32 column = layout_.outputs + i;
    const double error = std::sqrt(sums_.product(column, column)) / batches_.total();
    if (plan_.chain() || batches_.total() < 1000 || !(std::abs(control_errors_[i]) > 6 * error) ||
        sums_.constant(column))
      continue;
    doubts_.push_back(
        {name,
         fmt::format("the control {} is over 6 errors from its stated mean; if that mean is wrong, so is the result",
                     plan_.controls[i])});
  }
}

void PointEstimator::add_distribution(Estimate& estimate, u32 column, const std::string& name) {
  if (!run_.kept.empty()) {
    const std::vector<double>& kept = run_.kept[point_];
    for (std::size_t i = column; i < kept.size(); i += layout_.outputs) estimate.samples.push_back(kept[i]);
  }
  if (!outline_.histograms) return;
  const Distribution distribution(plan_, point_, partial_, column);
  if (plan_.options.histogram) estimate.histogram = distribution.histogram();
  for (const double p : plan_.options.quantiles) {
    estimate.quantiles.push_back(distribution.quantile(p, batches_));
    if (distribution.too_coarse(p, std::sqrt(estimate.variance))) {
      doubts_.push_back(
          {name,
           fmt::format("the histogram's bins are too wide to place the {} quantile; trust only its interval", p)});
    }
    if (std::min(p, 1 - p) * batches_.total() >= 10) continue;
    doubts_.push_back(
        {name, fmt::format("fewer than 10 samples lie beyond the {} quantile, so its interval is unreliable", p)});
  }
}

Series PointEstimator::column_series(u32 column) const {
  Series series = sums_.series(column);
  const std::vector<double> slopes = regression_.slopes(column);
  for (u32 i = 0; i < layout_.controls; ++i) {
    const Series control = sums_.series(layout_.outputs + i);
    series.mean -= slopes[i] * control_errors_[i];
    for (std::size_t batch = 0; batch < batches_.size(); ++batch)
      series.deviations[batch] -= slopes[i] * control.deviations[batch];
  }
  return series;
}

Series PointEstimator::tally_series(u32 bin) const {
  const std::size_t bins = plan_.tally_bins;
  const double evaluations = layout_.antithetic ? 2 : 1;
  Series series{0, std::vector<double>(attempts_.size())};
  long double total = 0;
  for (std::size_t batch = 0; batch < attempts_.size(); ++batch) {
    series.deviations[batch] =
        tally_total(&partial_.tallies[batch * TallyBins::limbs * bins + bin], bins) / evaluations;
    total += series.deviations[batch];
  }
  series.mean = static_cast<double>(total / attempts_.total());
  for (std::size_t batch = 0; batch < attempts_.size(); ++batch) {
    if (attempts_.count(batch) > 0)
      series.deviations[batch] = series.deviations[batch] / attempts_.count(batch) - series.mean;
  }
  return series;
}

Series PointEstimator::series(const OutputInfo& info, std::size_t element) const {
  if (info.kind == Output::Kind::value) return column_series(low_half(info.first + element));
  if (info.kind == Output::Kind::tally) return tally_series(low_half(info.first + element));
  std::vector<Series> own(plan_.outputs.size());
  std::vector<const Series*> inputs(own.size());
  const ParsedFormula formula = parse_derived(plan_, point_, info);
  for (const Instruction& instruction : formula.program) {
    const u32 i = instruction.variable;
    if (instruction.operation == Operation::variable) inputs[i] = &(own[i] = column_series(plan_.outputs[i].first));
  }
  return jackknife(formula, inputs, batches_);
}

Estimate PointEstimator::from_batches(const Series& series, const Batches& batches) {
  Estimate estimate;
  set_interval(estimate, series.mean, batches.error(series), bound(batches.degrees()));
  return estimate;
}

Output PointEstimator::output(const OutputInfo& info, bool distributions) {
  Output output{info.name, info.help, info.kind, info.axes, {}, {}};
  const bool tally = info.kind == Output::Kind::tally;
  for (std::size_t i = 0; i < info.size(); ++i) {
    if (info.kind != Output::Kind::value) {
      output.elements.push_back(from_batches(series(info, i), tally ? attempts_ : batches_));
      continue;
    }
    const std::string name = info.axes.empty() ? info.name : fmt::format("{}[{}]", info.name, i);
    output.elements.push_back(value(low_half(info.first + i), name));
    if (distributions) add_distribution(output.elements.back(), low_half(info.first + i), name);
  }
  if (info.kind == Output::Kind::value) examine_controls(info.name);
  if (info.kind == Output::Kind::derived && batches_.total() > 0 && !std::isfinite(output.elements[0].error)) {
    doubts_.push_back(
        {info.name, batches_.degrees() < 1 ? one_stream : "its formula is not finite at these means", true});
  }
  if (!tally) return output;

  for (std::size_t i = 0; i < 3 * info.axes.size(); ++i)
    output.outside.push_back(from_batches(series(info, info.size() + i), attempts_));
  const auto thin = std::ranges::count_if(output.elements, [](const Estimate& bin) {
    return bin.mean != 0 && !(least_hits * bin.error * bin.error <= bin.mean * bin.mean);
  });
  if (thin > 0 && attempts_.total() > 0) {
    doubts_.push_back(
        {info.name,
         fmt::format("{} of {} bins have few hits (errors over 14%), so their error bars may be too small", thin,
                     info.size()),
         true});
  }
  return output;
}

std::vector<double> PointEstimator::covariance() const {
  std::vector<double> matrix;
  for (u32 a = 0; a < layout_.outputs; ++a) {
    for (u32 b = 0; b < layout_.outputs; ++b) matrix.push_back(plain_covariance(a, b));
  }
  return matrix;
}

}  // namespace mc::detail
