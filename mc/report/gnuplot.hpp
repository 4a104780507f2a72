// Charts, drawn by gnuplot as SVG.
#pragma once

#include <string>
#include <vector>

namespace mc::detail {

struct Curve {
  std::string label;
  /// Rows of x, y, low, high, and for boxes their left and right; in a heat map, of x low, x high, y low, y high,
  /// value.
  std::vector<std::vector<double>> rows;
};

struct Chart {
  /// A fan's curves are quantiles, rising and at the same x. It is shaded between the first and last, and so on
  /// inwards.
  enum class Style { band, lines, boxes, error_bars, fan, heat_map };
  Style style;
  std::string title, x_label, y_label;
  std::vector<Curve> curves{};
  bool log_x = false;
  /// If set, the names of x = 0, 1, ...
  std::vector<std::string> ticks{};
};

/// An <svg> element, or "" if the chart has no finite point. No label reaches gnuplot: it draws stand-ins, which are
/// replaced afterwards.
std::string draw(const Chart& chart);

/// Text as HTML or XML shows it.
std::string escaped(const std::string& text);

}  // namespace mc::detail
