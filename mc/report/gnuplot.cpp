#include "gnuplot.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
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
    for (std::size_t i = 2; row.size() == 4 && i < 4; ++i) row[i] = std::isfinite(row[i]) ? row[i] : row[1];
    if (std::ranges::all_of(row, [](double x) { return std::abs(x) < 1e300; }))
      lines += fmt::format("{}\n", fmt::join(row, " "));
  }
  return lines;
}

const char* plot_form(Chart::Style style) {
  switch (style) {
    case Chart::Style::band:
      return "$d{0} using 1:3:4 with filledcurves lc '{1}' fs transparent solid 0.2 noborder notitle, "
             "$d{0} using 1:2 with linespoints lc '{1}' lw 1.5 pt 7 ps 0.4 title {2}";
    case Chart::Style::boxes:
      return "$d{0} using 1:2 with boxes lc '{1}' fs solid 0.45 noborder title {2}, "
             "$d{0} using 1:3:(0):($4-$3) with vectors nohead lc 'black' notitle";
    case Chart::Style::error_bars:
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
      "set terminal svg size 560,340 dynamic font 'sans-serif,12' noenhanced; set output 'chart.svg'\n"
      "set border 3 lc '#666666'; set tics nomirror out scale 0.5; set grid ytics lc '#dddddd' lt 1\n"
      "set key outside right top Left reverse samplen 1; set errorbars 0.5; set format y '%.8g'\n";
  script += fmt::format("set xlabel {}\n", labels.quoted(chart.x_label)) +
            fmt::format("set ylabel {}\n", labels.quoted(chart.y_label));
  if (chart.log_x) script += "set logscale x; set format x '%g'\n";
  if (chart.style == Chart::Style::heat_map) script += heat_map_settings(chart.curves.front());
  if (chart.style == Chart::Style::boxes) script += "set yrange [*<0:0<*]\n";
  if (chart.style == Chart::Style::error_bars && !chart.log_x)
    script += "set offsets graph 0.04, graph 0.04; set autoscale xfix\n";
  for (std::size_t i = 0; i < chart.ticks.size(); ++i)
    script += fmt::format("set xtics {}({} {})\n", i > 0 ? "add " : "", labels.quoted(chart.ticks[i]), i);

  std::vector<std::string> plots;
  for (const Curve& curve : chart.curves) {
    const std::string data = data_of(curve);
    if (data.empty()) continue;
    script += fmt::format("$d{} << END\n{}END\n", plots.size(), data);
    plots.push_back(fmt::format(fmt::runtime(plot_form(chart.style)), plots.size(),
                                colours[plots.size() % std::size(colours)], labels.quoted(curve.label)));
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
