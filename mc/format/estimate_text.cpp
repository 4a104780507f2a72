// The parts of an estimate as text or for drawing, which the summary, the tables and the web page share.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "text_output.hpp"

namespace mc::detail {

std::string mean_interval_text(const Estimate& e) {
  // A run without a hit has an interval, but no error.
  return interval_text(e.low, e.high, e.error == 0 ? error_of_interval(e.low, e.high) : e.error);
}

std::string shortest_text(const Estimate& e) {
  const auto [p, low, high] = e.shortest_interval;
  return interval_text(low, high, (high - low) / 100);
}

std::string doubted_bins_text(const Output& tally) {
  std::vector<std::string> parts;
  for (const std::string& code : doubts_of(tally)) {
    const auto bins = std::ranges::count_if(
        tally.elements, [&](const Estimate& bin) { return std::ranges::count(bin.doubts, code) > 0; });
    parts.push_back(fmt::format("{} in {} of {} bins", code, bins, tally.elements.size()));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

bool is_logarithmic(const Histogram& histogram) {
  const std::vector<double>& edges = histogram.edges;
  return edges.size() > 2 && edges.front() > 0 && edges.back() - edges[edges.size() - 2] > 1.5 * (edges[1] - edges[0]);
}

std::vector<double> heights_of(const Histogram& histogram) {
  if (!histogram.weights.empty()) return histogram.weights;
  return {histogram.counts.begin(), histogram.counts.end()};
}

Histogram without_empty_end(Histogram histogram) {
  while (histogram.counts.size() > 2 && heights_of(histogram).back() == 0) {
    if (!histogram.weights.empty()) histogram.weights.pop_back();
    histogram.counts.pop_back();
    histogram.edges.pop_back();
  }
  return histogram;
}

std::string element_name(const Output& output, std::size_t element) {
  std::vector<std::string> places(output.axes.size());
  for (std::size_t i = places.size(); i-- > 0; element /= length_of(output, i))
    places[i] = fmt::format("{} = {:g}", output.axes[i].name, output.axes[i].values[element % length_of(output, i)]);
  return places.empty() ? output.name : fmt::format("{} at {}", output.name, fmt::join(places, ", "));
}

std::string gain_text(const Estimate& e) {
  std::vector<std::string> parts;
  if (const double gain = e.variance_reduction; gain < 1 && gain > 0) {
    parts.push_back(fmt::format("variance raised {:.3g} times", 1 / gain));
  } else if (std::isfinite(gain)) {
    parts.push_back(fmt::format(
        fmt::runtime(gain < 1000 || gain > 1e9 ? "variance reduced {:.3g} times" : "variance reduced {:.0f} times"),
        gain));
  }
  if (std::isfinite(e.effective_samples)) {
    if (!std::isnan(e.autocorrelation_time))
      parts.push_back(fmt::format("autocorrelation time {:.3g}", e.autocorrelation_time));
    parts.push_back(fmt::format("effective samples {:.3g}", e.effective_samples));
    if (!std::isnan(e.r_hat)) parts.push_back(fmt::format("R-hat {:.3f}", e.r_hat));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace mc::detail
