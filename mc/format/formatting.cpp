// Numbers and tables as text.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "text_output.hpp"

namespace mc::detail {
namespace {

/// The power of ten of the error's second digit, after rounding.
int last_place(double error) { return std::stoi(fmt::format("{:.1e}", error).substr(4)) - 1; }

bool usable(double value, double error) { return std::isfinite(value) && std::isfinite(error) && error > 0; }

std::size_t columns_of(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string rounded(double value, double error) {
  if (!usable(value, error)) return std::isnan(value) ? "n/a" : fmt::format("{:.10g}", value);
  const int place = last_place(error);
  const double size = std::max(std::abs(value), error);
  if (place <= 0 && size >= 1e-4) return fmt::format("{:.{}f}", value, -place);
  if (place > 0 && size < 1e9)
    return fmt::format("{:.0f}", std::round(value / portable::pow(10, place)) * portable::pow(10, place));
  const int digits = value != 0 ? static_cast<int>(std::floor(portable::log10(std::abs(value)))) - place : 0;
  return fmt::format("{:.{}e}", value, std::clamp(digits, 0, 16));
}

std::string with_error(double value, double error) {
  const bool decimals = error >= 1e-8 && error < 1 && std::abs(value) >= 1e-4;
  return rounded(value, error) + " ± " +
         (decimals ? fmt::format("{:.{}f}", error, -last_place(error)) : rounded(error, error));
}

std::string with_commas(u64 count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string duration_text(double seconds) {
  if (seconds < 0.1) return fmt::format("{:.2g} ms", 1000 * std::min(seconds, 0.099));
  if (seconds < 60) return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : 1);
  if (seconds < 3600)
    return fmt::format("{:.0f} min {:.0f} s", std::floor(seconds / 60), std::floor(std::fmod(seconds, 60)));
  return seconds < 172800 ? fmt::format("{:.1f} h", seconds / 3600) : fmt::format("{:.1f} days", seconds / 86400);
}

std::string bytes_text(double bytes) {
  if (bytes < 1e6) return fmt::format("{:.0f} kB", bytes / 1e3);
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

std::string table_text(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], columns_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    text += "  ";
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += row[i] + std::string(i + 1 < row.size() && widths[i] > 0 ? widths[i] + 3 - columns_of(row[i]) : 0, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string facts_text(const Facts& facts) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, value] : facts) rows.push_back({name, value});
  return table_text(rows);
}

}  // namespace mc::detail
