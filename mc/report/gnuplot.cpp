#include "gnuplot.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "../../rng/base/error.hpp"
#include "../system/process.hpp"
#include "../system/text_file.hpp"

namespace mc::detail {
namespace {

/// Okabe and Ito's colours, which readers with colour blindness can tell apart.
constexpr const char* colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                   "#e69f00", "#56b4e9", "#000000", "#999999"};

/// Each stand-in is about as long as its label, so that gnuplot leaves room for that.
class StandIns {
 public:
  std::string quoted(const std::string& label) {
    if (label.empty()) return "''";
    std::string name = fmt::format("Q{}q", labels_.size());
    name.resize(std::clamp<std::size_t>(label.size(), name.size(), 60), 'x');
    labels_.emplace_back(name, label);
    return "'" + name + "'";
  }

  /// In one pass, so that no label is taken for a stand-in.
  [[nodiscard]] std::string restore(const std::string& svg) const {
    std::string text;
    for (std::size_t at = 0; at < svg.size();) {
      const auto starts_here = [&](const auto& label) { return svg.compare(at, label.first.size(), label.first) == 0; };
      const auto found =
          svg[at] == 'Q' && svg[at - 1] == '>' ? std::ranges::find_if(labels_, starts_here) : labels_.end();
      text += found != labels_.end() ? escaped(found->second) : std::string(1, svg[at]);
      at += found != labels_.end() ? found->first.size() : 1;
    }
    return text;
  }

 private:
  std::vector<std::pair<std::string, std::string>> labels_;
};

/// The curve's finite points as a data block; empty if it has none. A missing interval has no width.
std::string data_of(const Curve& curve) {
  std::string lines;
  for (std::vector<double> row : curve.rows) {
    const bool has_interval = row.size() != 5;  // only a heat map's rows have five numbers
    if (has_interval && !std::isfinite(row[2])) row[2] = row[1];
    if (has_interval && !std::isfinite(row[3])) row[3] = row[1];
    if (std::ranges::all_of(row, [](double x) { return std::abs(x) < 1e300; }))
      lines += fmt::format("{}\n", fmt::join(row, " "));
  }
  return lines;
}

/// A format, which takes the number of the data block, the colour and the title.
const char* plot_form(Chart::Style style) {
  switch (style) {
    case Chart::Style::band:
      return "$d{0} using 1:3:4 with filledcurves lc '{1}' fs transparent solid 0.2 noborder notitle, "
             "$d{0} using 1:2 with linespoints lc '{1}' lw 1.5 pt 7 ps 0.4 title {2}";
    case Chart::Style::lines:
      return "$d{0} using 1:2 with lines lc '{1}' lw 0.7 title {2}";
    case Chart::Style::boxes:
      return "$d{0} using 1:2:5:6:(0):2 with boxxyerror lc '{1}' fs solid 0.45 noborder title {2}, "
             "$d{0} using 1:3:(0):($4-$3) with vectors nohead lc 'black' notitle";
    case Chart::Style::error_bars:
    case Chart::Style::fan:
      return "$d{0} using 1:2:3:4 with yerrorlines lc '{1}' lw 1.5 pt 7 ps 0.4 title {2}";
    default:
      return "$d{0} using 1:3:1:2:3:4:($5 > 0 || !logarithmic ? $5 : NaN) with boxxyerror fs solid 1 noborder lc "
             "palette notitle";
  }
}

std::string heat_map_settings(const Curve& curve) {
  double least = HUGE_VAL, most = 0;
  bool negative = false;
  for (const auto& row : curve.rows) {
    negative = negative || row[4] < 0;
    least = row[4] > 0 ? std::min(least, row[4]) : least;
    most = std::max(most, row[4]);
  }
  const bool logarithmic = !negative && most > 100 * least;
  return fmt::format(
      "logarithmic = {:d}\n{}set autoscale xfix; set autoscale yfix; unset grid; unset offsets\n"
      "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725') maxcolors 64\n",
      logarithmic, logarithmic ? "set logscale cb; set format cb '%.0e'\n" : "");
}

/// The space between each pair of a fan's quantiles.
std::vector<Curve> shades_of(const Chart& chart) {
  std::vector<Curve> shades(chart.style == Chart::Style::fan ? chart.curves.size() / 2 : 0);
  for (std::size_t pair = 0; pair < shades.size(); ++pair) {
    const Curve &lower = chart.curves[pair], &upper = chart.curves[chart.curves.size() - 1 - pair];
    for (std::size_t i = 0; i < lower.rows.size(); ++i)
      shades[pair].rows.push_back({lower.rows[i][0], lower.rows[i][1], lower.rows[i][1], upper.rows[i][1]});
  }
  return shades;
}

/// About so many characters fit along the x axis.
constexpr double axis_characters = 44;

/// The range of the x axis, and ticks that are few enough for their labels. gnuplot does not look at those.
std::string x_axis_settings(const Chart& chart) {
  double low = HUGE_VAL, high = -HUGE_VAL;
  const auto columns = chart.style == Chart::Style::boxes      ? std::pair(4, 5)
                       : chart.style == Chart::Style::heat_map ? std::pair(0, 1)
                                                               : std::pair(0, 0);
  for (const Curve& curve : chart.curves) {
    for (const auto& row : curve.rows) {
      low = std::fmin(low, row[columns.first]);
      high = std::fmax(high, row[columns.second]);
    }
  }
  const double reach = std::max(std::abs(low), std::abs(high));
  if (!(high - low > 1e-12 * reach && reach > 1e-290 && reach < 1e290)) return "";
  const double margin = chart.style == Chart::Style::heat_map ? 0 : 0.03;
  if (chart.log_x) {
    const double decades = std::log10(high) - std::log10(low), factor = std::pow(10, margin * decades);
    const std::string ticks = decades < 1.5
                                  ? fmt::format("set xtics ({:.3g}, {:.3g}, {:.3g})", low, std::sqrt(low * high), high)
                                  : fmt::format("set xtics {}", std::pow(10, std::ceil(decades / 5)));
    return fmt::format("set logscale x; set format x '%g'; set xrange [{}:{}]; {}\n", low / factor, high * factor,
                       ticks);
  }
  const std::string range =
      fmt::format("set xrange [{}:{}]", low - margin * (high - low), high + margin * (high - low));
  if (!chart.ticks.empty()) return range + "\n";
  // Steps of 1, 2 or 5 times a power of ten, from the finest.
  for (int i = 0;; ++i) {
    const double power = std::pow(10, std::floor(std::log10(high - low)) - 1 + std::floor(i / 3.0));
    const double step = power * std::array{1, 2, 5}.at(i % 3);
    const int digits = std::max(6, static_cast<int>(std::log10(reach / power)) + 1);
    std::size_t characters = 0;
    for (double k = std::ceil(low / step); k * step <= high; ++k)
      characters += std::max<std::size_t>(fmt::format("{:.{}g}", k * step, digits).size(), 2) + 3;
    if (static_cast<double>(characters) <= axis_characters)
      return fmt::format("{}; set xtics {}; set format x '%.{}g'\n", range, step, digits);
  }
}

std::string run_gnuplot(const std::string& script) {
  const std::filesystem::path gnuplot = find_program({"gnuplot"});
  if (gnuplot.empty())
    throw Error("the charts need gnuplot, which is not on PATH; install it, on Debian or Ubuntu as gnuplot-nox");
  const TemporaryFolder folder(std::filesystem::temp_directory_path());
  folder.write("chart.gp", script);
  const Finished finished = run_program({gnuplot, "--default-settings", "chart.gp"}, folder);
  if (!finished.succeeded) throw Error("gnuplot failed:\n" + finished.output);
  const std::string svg = read_file(folder.path() / "chart.svg", std::size_t{1} << 30);
  return svg.substr(std::min(svg.find("<svg"), svg.size()));
}

}  // namespace

std::string draw(const Chart& chart) {
  StandIns labels;
  std::string script =
      "set terminal svg size 520,350 dynamic font 'sans-serif,15' noenhanced; set output 'chart.svg'\n"
      "set border 3 lc '#666666'; set tics nomirror out scale 0.5; set grid ytics lc '#dddddd' lt 1\n"
      "set key above left Left reverse samplen 1 width 1; set errorbars 0.5; set format y '%.8g'\n";
  script += fmt::format("set xlabel {}\n", labels.quoted(chart.x_label)) +
            fmt::format("set ylabel {}\n", labels.quoted(chart.y_label));
  script += x_axis_settings(chart);
  if (chart.style == Chart::Style::heat_map) script += heat_map_settings(chart.curves.front());
  if (chart.style == Chart::Style::boxes) script += "set yrange [*<0:0<*]\n";
  const auto too_long = [&](const std::string& tick) {
    return static_cast<double>((tick.size() + 1) * chart.ticks.size()) > axis_characters;
  };
  if (std::ranges::any_of(chart.ticks, too_long)) script += "set xtics rotate by 45 right\n";
  for (std::size_t i = 0; i < chart.ticks.size(); ++i)
    script += fmt::format("set xtics {}({} {})\n", i > 0 ? "add " : "", labels.quoted(chart.ticks[i]), i);

  std::vector<std::string> plots;
  for (const Curve& shade : shades_of(chart)) {
    const std::string data = data_of(shade);
    if (data.empty()) continue;
    script += fmt::format("$d{} << END\n{}END\n", plots.size(), data);
    plots.push_back(fmt::format("$d{} using 1:3:4 with filledcurves lc '{}' fs transparent solid 0.15 noborder notitle",
                                plots.size(), colours[0]));
  }
  const std::size_t shades = plots.size();
  for (const Curve& curve : chart.curves) {
    const std::string data = data_of(curve);
    if (data.empty()) continue;
    script += fmt::format("$d{} << END\n{}END\n", plots.size(), data);
    plots.push_back(fmt::format(fmt::runtime(plot_form(chart.style)), plots.size(),
                                colours[(plots.size() - shades) % std::size(colours)], labels.quoted(curve.label)));
  }
  return plots.empty() ? "" : labels.restore(run_gnuplot(script + fmt::format("plot {}\n", fmt::join(plots, ", "))));
}

std::string escaped(const std::string& text) {
  std::string html;
  for (const char c : text) {
    const bool special = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    html += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

}  // namespace mc::detail
