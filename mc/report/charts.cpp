#include "charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../format/text_output.hpp"
#include "../stats/batches.hpp"

namespace mc::detail {
namespace {

using enum Chart::Style;
constexpr std::size_t most_curves = 12, most_ticks = 12, most_quantiles = 7, most_cells_a_side = 100, most_slices = 6;

/// The mean, and the ends of its 95% interval.
std::vector<double> with_interval(const Estimate::Value& value) {
  const double reach = rounded_normal_bound * value.error;
  return {value.mean, value.mean - reach, value.mean + reach};
}

std::string plain(const Setting& value) { return value.type == Setting::Type::text ? value.text : value.brief(); }

/// As ", at a = 1": the first values of a grid's keys from this one on.
std::string other_keys(const Sweep& sweep, std::size_t first) {
  std::string text;
  for (std::size_t key = first; sweep.grid && key < sweep.keys.size(); ++key)
    text += fmt::format(", at {} = {}", sweep.keys[key], plain(sweep.values[key][0]));
  return text;
}

/// One value's curves, where at(point) gives y, low and high.
template <class At>
Chart sweep_chart(const Sweep& sweep, const std::string& name, const At& at) {
  const std::vector<Setting>& xs = sweep.values[0];
  const bool numbers = (sweep.grid || sweep.keys.size() == 1) && std::ranges::all_of(xs, &Setting::is_number);
  const std::size_t seconds = sweep.grid && sweep.keys.size() > 1 ? sweep.values[1].size() : 1;
  const std::size_t rest = sweep.size() / xs.size() / seconds;
  Chart chart{error_bars, name, sweep.grid || sweep.keys.size() == 1 ? sweep.keys[0] : "point", name};
  chart.title += other_keys(sweep, 2);
  const std::size_t step = divide_up(seconds, most_curves);
  if (step > 1) chart.title += fmt::format(", for one value of {} in {}", sweep.keys[1], step);

  for (std::size_t second = 0; second < seconds; second += step) {
    Curve curve{seconds > 1 ? fmt::format("{} = {}", sweep.keys[1], plain(sweep.values[1][second])) : "", {}};
    for (std::size_t i = 0; i < xs.size(); ++i) {
      curve.rows.push_back(at((i * seconds + second) * rest));
      curve.rows.back().insert(curve.rows.back().begin(), numbers ? xs[i].number() : static_cast<double>(i));
    }
    std::ranges::stable_sort(curve.rows, {}, [](const auto& row) { return row[0]; });
    chart.curves.push_back(curve);
  }
  const auto& rows = chart.curves[0].rows;
  // The axis is logarithmic if the values span two decades, and most of them crowd at the low end.
  chart.log_x =
      numbers && rows[0][0] > 0 && rows.back()[0] >= 100 * rows[0][0] && rows[rows.size() / 2][0] < rows.back()[0] / 4;
  if (!numbers && chart.x_label != "point" && xs.size() <= most_ticks) {
    for (const Setting& x : xs) chart.ticks.push_back(fmt::format("{:.30}", plain(x)));
  }
  return chart;
}

/// Their places in the list, by rising probability. Of many, it gives some from end to end.
std::vector<std::size_t> rising(const std::vector<Quantile>& quantiles) {
  std::vector<std::size_t> order(quantiles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return quantiles[i].p; });
  std::vector<std::size_t> chosen = end_to_end(order.size(), most_quantiles);
  for (std::size_t& place : chosen) place = order[place];
  return chosen;
}

/// The quantiles of an output's last element against the first key, at the first value of any other.
Chart sweep_fan(const Sweep& sweep, const Report& report, std::size_t output, const std::string& name) {
  const auto quantiles = [&](std::size_t point) {
    return report.points[point].outputs[output].elements[shown_element(report.points[0].outputs[output])].quantiles;
  };
  Chart chart;
  std::vector<Curve> curves;
  for (const std::size_t i : rising(quantiles(0))) {
    chart = sweep_chart(sweep, name, [&](std::size_t point) {
      const Quantile q = quantiles(point).at(i);
      return std::vector{q.value, q.low, q.high};
    });
    curves.push_back({fmt::format("{}", quantiles(0)[i].p), chart.curves.front().rows});
  }
  chart.style = fan;
  chart.title = "quantiles of " + name + other_keys(sweep, 1);
  chart.curves = curves;
  return chart;
}

Chart array_fan(const Output& output) {
  Chart chart{fan, "quantiles of " + output.name, output.axes[0].name, output.name};
  for (const std::size_t which : rising(output.elements.front().quantiles)) {
    Curve curve{fmt::format("{}", output.elements.front().quantiles[which].p), {}};
    for (std::size_t i = 0; i < output.elements.size(); ++i) {
      const Quantile& q = output.elements[i].quantiles.at(which);
      curve.rows.push_back({output.axes[0].values[i], q.value, q.low, q.high});
    }
    chart.curves.push_back(curve);
  }
  return chart;
}

std::string tally_title(const Output& tally) {
  const double outside = total_of(tally.outside);
  return tally.name + (std::abs(outside) > 0 ? fmt::format(" ({:.3g} a sample fell outside)", outside) : "");
}

Chart along_axis(const Output& output) {
  const bool tally = binned(output);
  const std::vector<double>& xs = output.axes[0].values;
  Curve curve;
  for (std::size_t i = 0; i < output.elements.size(); ++i) {
    const Estimate& e = output.elements[i];
    curve.rows.push_back({tally ? (xs[i] + xs[i + 1]) / 2 : xs[i], e.mean, e.low, e.high});
    if (tally) curve.rows.back().insert(curve.rows.back().end(), {xs[i], xs[i + 1]});
  }
  return {.style = tally && xs.size() <= 200 ? boxes : band,
          .title = tally ? tally_title(output) : output.name,
          .x_label = output.axes[0].name,
          .y_label = output.kind == Output::Kind::tally && output.bin_sizes.empty() ? "weight a sample" : output.name,
          .curves = {curve}};
}

/// Of the first two axes, at one bin of any third. Past a hundred bins a side, a cell shows the mean of several.
Chart heat_chart(const Output& tally, std::size_t slice) {
  const std::vector<double>& xs = tally.axes[0].values;
  const std::vector<double>& ys = tally.axes[1].values;
  const std::size_t rows = xs.size() - 1, columns = ys.size() - 1, slices = tally.elements.size() / rows / columns;
  const std::size_t across = divide_up(rows, most_cells_a_side), up = divide_up(columns, most_cells_a_side);
  Curve curve;
  for (std::size_t x = 0; x < rows; x += across) {
    for (std::size_t y = 0; y < columns; y += up) {
      const std::size_t width = std::min(across, rows - x), height = std::min(up, columns - y);
      double sum = 0;
      for (std::size_t i = 0; i < width * height; ++i)
        sum += tally.elements[((x + i / height) * columns + y + i % height) * slices + slice].mean;
      curve.rows.push_back({xs[x], xs[x + width], ys[y], ys[y + height], sum / static_cast<double>(width * height)});
    }
  }
  const Axis& last = tally.axes.back();
  const std::string at = tally.axes.size() < 3 ? ""
                                               : fmt::format(", at {} from {:g} to {:g}", last.name, last.values[slice],
                                                             last.values[slice + 1]);
  return {heat_map, tally_title(tally) + at, tally.axes[0].name, tally.axes[1].name, {curve}};
}

/// With three axes, some slices across the third, from end to end.
void add_heat_charts(const Output& tally, std::vector<Chart>& charts) {
  const std::size_t slices = tally.axes.size() < 3 ? 1 : tally.axes[2].values.size() - 1;
  for (const std::size_t slice : end_to_end(slices, most_slices)) charts.push_back(heat_chart(tally, slice));
}

/// An array whose coordinates are 0, 1, ..., with each in the middle of a bin.
Output as_bins(Output array) {
  for (Axis& axis : array.axes)
    axis = Axis::bins(axis.name, -0.5, static_cast<double>(axis.values.size()) - 0.5, axis.values.size());
  return array;
}

/// Of the first few chains, each by at most 500 of its samples.
Chart trace_chart(const std::string& name, const std::vector<double>& samples, std::size_t chains) {
  constexpr std::size_t most_chains = 8, most_samples = 500;
  const std::size_t length = samples.size() / chains, step = divide_up(length, most_samples);
  Chart chart{lines, "the trace of " + name, "measurement", name};
  for (std::size_t chain = 0; chain < std::min(chains, most_chains); ++chain) {
    Curve& curve = chart.curves.emplace_back();
    for (std::size_t i = 0; i < length; i += step)
      curve.rows.push_back({static_cast<double>(i), samples[chain * length + i], not_a_number, not_a_number});
  }
  return chart;
}

Chart histogram_chart(const std::string& name, const Histogram& histogram) {
  Curve curve;
  const std::vector<double> heights = heights_of(histogram);
  for (std::size_t i = 0; i < heights.size(); ++i) {
    curve.rows.push_back({(histogram.edges[i] + histogram.edges[i + 1]) / 2, heights[i], not_a_number, not_a_number,
                          histogram.edges[i], histogram.edges[i + 1]});
  }
  const u64 outside = histogram.below + histogram.above;
  const std::string left_out = outside > 0 ? fmt::format(" ({} samples lie outside)", with_commas(outside)) : "";
  return {.style = boxes,
          .title = "the spread of " + name + left_out,
          .x_label = name,
          .y_label = "samples",
          .curves = {curve},
          .log_x = is_logarithmic(histogram)};
}

}  // namespace

std::vector<std::size_t> end_to_end(std::size_t count, std::size_t most) {
  std::vector<std::size_t> places(std::min(count, most));
  for (std::size_t i = 1; i < places.size(); ++i) places[i] = i * (count - 1) / (places.size() - 1);
  return places;
}

std::vector<double> row_at(double x, const Estimate::Value& value) {
  std::vector<double> row = with_interval(value);
  row.insert(row.begin(), x);
  return row;
}

std::vector<Chart> sweep_charts(const Plan& plan, const Report& report) {
  const Sweep& sweep = plan.sweep;
  std::vector<Chart> charts;
  const std::vector<Output>& outputs = report.points[0].outputs;
  for (std::size_t i = 0; i < outputs.size() && !sweep.keys.empty(); ++i) {
    if (binned(outputs[i])) continue;
    const std::size_t shown = shown_element(outputs[i]);
    const std::string name = element_name(outputs[i], shown);
    charts.push_back(sweep_chart(sweep, name, [&](std::size_t point) {
      const Estimate& e = report.points[point].outputs[i].elements[shown];
      return std::vector{e.mean, e.low, e.high};
    }));
    if (!outputs[i].elements.back().quantiles.empty()) charts.push_back(sweep_fan(sweep, report, i, name));
    for (const auto& each : outputs[i].elements.back().derivatives) {
      charts.push_back(sweep_chart(sweep, name + " by " + each.first, [&](std::size_t point) {
        return with_interval(report.points[point].outputs[i].elements.back().derivatives.at(each.first));
      }));
    }
    if (!plan.options.differences) continue;
    charts.push_back(sweep_chart(sweep, name + " less the first", [&](std::size_t point) {
      return with_interval(report.points[point].outputs[i].elements[shown].difference);
    }));
  }
  return charts;
}

std::vector<Chart> point_charts(const Plan& plan, const Result& result) {
  std::vector<Chart> charts;
  for (const Output& output : result.outputs) {
    if (output.axes.size() == 1) charts.push_back(along_axis(output));
    if (output.axes.size() > 1) add_heat_charts(binned(output) ? output : as_bins(output), charts);
    if (output.axes.size() == 1 && !output.elements.front().quantiles.empty()) charts.push_back(array_fan(output));
    const std::size_t shown = shown_element(output);
    const Estimate& element = output.elements[shown];
    const Histogram histogram = without_empty_end(element.histogram);
    if (!histogram.counts.empty()) charts.push_back(histogram_chart(element_name(output, shown), histogram));
    if (plan.chain() && !element.samples.empty())
      charts.push_back(trace_chart(element_name(output, shown), element.samples, plan.kept_chains()));
  }
  return charts;
}

std::vector<Chart> convergence_charts(const Run& run, const Result& result) {
  std::vector<Chart> charts;
  const auto followed = followed_outputs(run.plan);
  for (std::size_t i = 0; i < followed.size(); ++i) {
    Curve curve;
    const auto add = [&](u64 samples, double mean, double error) {
      curve.rows.push_back(row_at(static_cast<double>(samples), {mean, error}));
    };
    for (const HistoryEntry& entry : run.history) {
      if (entry.samples > 0 && entry.samples < result.samples) add(entry.samples, entry.means[i], entry.errors[i]);
    }
    const std::string& name = followed[i]->name;
    add(result.samples, result[name].mean, result[name].error);
    if (curve.rows.size() < 2) continue;
    charts.push_back(
        {.style = band, .title = name, .x_label = "samples", .y_label = name, .curves = {curve}, .log_x = true});
  }
  return charts;
}

}  // namespace mc::detail
