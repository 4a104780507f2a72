#include "point_pilot.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "../stats/batches.hpp"
#include "../stats/regression.hpp"
#include "pilot.hpp"
#include "supports.hpp"

namespace mc::detail {
namespace {

using namespace pilot_sizes;

/// A core for these sorted values. Its edge and width are round in binary, so that back ends whose samples differ by
/// rounding agree on them.
HistogramCore linear_core(const std::vector<double>& values) {
  const auto at = [&](double p) {
    return values[static_cast<std::size_t>(p * static_cast<double>(values.size() - 1))];
  };
  const bool whole = std::ranges::all_of(values, [](double x) { return x == std::floor(x) && std::abs(x) < 0x1p50; });
  if (whole && values.back() - values.front() <= 0.75 * histogram_core) {
    return {std::floor((values.front() + values.back()) / 2) - 0.5 * histogram_core - 0.5, 1};
  }
  // The pilot's range, with a margin; but heavy tails are left to the growing bins.
  const double spread = at(0.75) > at(0.25) ? 8 * (at(0.75) - at(0.25)) : infinity;
  const double low = std::max(values.front(), at(0.5) - spread), high = std::min(values.back(), at(0.5) + spread);
  const double least = std::max(std::max(std::abs(low), std::abs(high)) * 0x1p-50, 1e-280);
  const double width =
      portable::exp2(std::ceil(portable::log2(std::clamp(1.25 * (high - low) / histogram_core, least, 1e280))));
  return {(std::round((low / 2 + high / 2) / (32 * width)) * 32 - 0.5 * histogram_core) * width, width};
}

/// Positive values that would crowd into the first few bins get equal bins of their logarithm.
HistogramCore choose_core(std::vector<double> values) {
  if (values.empty()) values.push_back(0);
  std::ranges::sort(values);
  const HistogramCore linear = linear_core(values);
  if (linear.unit_bins() || values.front() <= 0 || values[values.size() / 2] > 64 * linear.width) return linear;
  for (double& value : values) value = portable::log2(value);
  HistogramCore core = linear_core(values);
  core.logarithmic = true;
  return core;
}

/// The least-squares slopes of each output on the controls, [output][control], from values as [column][sample].
std::vector<double> fit_slopes(const Layout& layout, std::vector<std::vector<double>> columns) {
  for (auto& column : columns) {
    const double mean = mean_of(column);
    for (double& x : column) x -= mean;
  }
  const auto product = [&](u32 a, u32 b) {
    return std::inner_product(columns[a].begin(), columns[a].end(), columns[b].begin(), 0.0);
  };
  const Regression regression(layout.column(Role::control), layout.controls, product);
  std::vector<double> slopes;
  for (u32 output = 0; output < layout.outputs; ++output) {
    for (const double slope : regression.slopes(output)) slopes.push_back(slope);
  }
  return slopes;
}

/// [column][sample], of the finite samples. Histograms count single evaluations, and controls fit pairs' means.
struct PilotColumns {
  PilotColumns(const Layout& layout, std::span<const double> values)
      : singles(layout.evaluated()), pair_means(layout.evaluated()) {
    for (auto row = values.begin(); row != values.end(); row += layout.sampled()) {
      if (!std::all_of(row, row + layout.sampled(), [](double x) { return std::isfinite(x); })) continue;
      for (u32 column = 0; column < layout.evaluated(); ++column) {
        singles[column].push_back(row[column]);
        pair_means[column].push_back(layout.antithetic ? (row[column] + row[layout.mirror_of(column)]) / 2
                                                       : row[column]);
      }
    }
  }

  std::vector<std::vector<double>> singles, pair_means;
};

}  // namespace

void schedule_point_pilot(Plan& plan) {
  const bool histograms = plan.counts_values();
  const PlanPoint& first = plan.points.front();
  // A plan from a file has its cores and slopes, but may be from before there were supports.
  const bool lacking = (histograms && first.supports.empty()) || (!plan.controls.empty() && first.slopes.empty());
  if (plan.pilot.points_left > 0 || plan.values == 0 || !lacking) return;
  plan.pilot.points_left = plan.points.size();
  for (PlanPoint& point : plan.points) {
    point.slopes.resize(plan.controls.size() * plan.summed_values());
    point.histogram_cores.resize(histograms ? plan.values : 0);
  }
}

void adopt_findings(const std::vector<PlanPoint>& points, Job& job) {
  std::map<std::tuple<double, double, bool>, std::shared_ptr<const std::vector<double>>> known;
  for (std::size_t point = 0; point < points.size(); ++point) {
    job.points[point].slopes = points[point].slopes;
    job.points[point].histogram_edges.clear();
    for (std::size_t value = 0; value < points[point].histogram_cores.size(); ++value) {
      const HistogramCore& core = points[point].histogram_cores[value];
      if (!std::ranges::binary_search(job.histograms, value)) {
        job.points[point].histogram_edges.emplace_back();
        continue;
      }
      auto& edges = known[{core.low, core.width, core.logarithmic}];
      if (edges == nullptr) edges = std::make_shared<const std::vector<double>>(core.edges());
      job.points[point].histogram_edges.push_back(edges);
    }
  }
}

PointPilot::PointPilot(const Plan& plan, const Job& job, std::vector<PlanPoint>& points, PilotProgress& progress,
                       Executor& executor, bool only_supports)
    : plan_(plan),
      job_(job),
      points_(points),
      progress_(progress),
      executor_(executor),
      only_supports_(only_supports) {}

u64 PointPilot::least_units() const { return plan_.chain() ? 1 : executor_.width(); }

u64 PointPilot::step(u64 most_units, const std::atomic<bool>& cancel) {
  const u64 from = progress_.units, end = from < usual_units(plan_) ? usual_units(plan_) : longer_streams;
  const u64 units = std::min(most_units, end - from);
  draw(from + units, cancel);
  if (progress_.units == end && conclude(points_[point()])) progress_ = {.points_left = progress_.points_left - 1};
  return units;
}

void PointPilot::draw(u64 to, const std::atomic<bool>& cancel) {
  const u64 from = progress_.units, columns = job_.rules.layout.sampled();
  const Work work = plan_.chain() ? Work::of_chains(0, pilot_chains, from, to)
                                  : Work{.first_stream = from, .streams = to - from, .last_samples = stream_length};
  std::vector<u64> chains = progress_.chains;
  if (plan_.chain()) chains.resize(pilot_chains * job_.chain_cells().size);
  const RawSamples raw = executor_.inspect(point(), pilot_streams(job_, stream_length), work, chains, cancel);
  if (cancel) return;

  std::vector<double>& values = progress_.values;
  if (plan_.chain()) {
    // Each chain's new measurements follow its earlier ones.
    values.resize(u64{pilot_chains} * pilot_measurements * columns);
    const u64 each = raw.values.size() / pilot_chains, earlier = job_.rules.pace.measured_by(from);
    for (u64 chain = 0; chain < pilot_chains; ++chain)
      std::copy_n(raw.values.data() + chain * each, each, &values[(chain * pilot_measurements + earlier) * columns]);
  } else {
    values.insert(values.end(), raw.values.begin(), raw.values.end());
  }
  progress_.chains = std::move(chains);
  progress_.units = to;
}

/// Returns false, having changed nothing, if it needs the longer look.
bool PointPilot::conclude(PlanPoint& found) const {
  const Layout& layout = job_.rules.layout;
  const std::size_t usual_values = std::size_t{usual_streams} * stream_length * layout.sampled();
  const PilotColumns columns(layout, std::span(progress_.values).first(usual_values));
  std::optional<PilotColumns> longer;
  if (progress_.values.size() > usual_values) longer.emplace(layout, progress_.values);

  // Supports are stored, so a large run keeps fewer atoms of each. Only a small and cheap one looks for rare ones.
  const std::size_t in_all = plan_.points.size() * std::max<std::size_t>(job_.histograms.size(), 1);
  const SupportRules rules{.most_atoms = std::clamp<std::size_t>(200'000 / in_all, 16, 4096),
                           .chain = layout.chain,
                           .single = job_.kernels->single};
  const bool may_look_longer = !layout.chain && plan_.words <= 64 && in_all <= 256;
  std::vector<HistogramCore> cores = found.histogram_cores;
  std::vector<Support> supports;
  for (std::size_t output = 0; output < cores.size(); ++output) {
    if (!std::ranges::binary_search(job_.histograms, output)) {
      supports.emplace_back();
      continue;
    }
    if (!only_supports_) cores[output] = choose_core(columns.singles[output]);
    FoundSupport seen = find_support(columns.singles[output], cores[output], rules);
    if (seen.may_have_more && may_look_longer) {
      if (!longer) return false;
      seen = find_support(longer->singles[output], cores[output], rules);
    }
    supports.push_back(std::move(seen.support));
  }
  found.histogram_cores = std::move(cores);
  found.supports = std::move(supports);
  if (layout.controls > 0 && !only_supports_) found.slopes = fit_slopes(layout, columns.pair_means);
  return true;
}

}  // namespace mc::detail
