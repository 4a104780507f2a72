// Results as people read them, and as JSON and CSV.
#pragma once

#include <optional>

#include "../estimate/estimate.hpp"

namespace mc::detail {

using TextRows = std::vector<std::vector<std::string>>;

/// "5.7815 ± 0.0025": the error to two digits, and the value to the same place.
std::string with_error(double value, double error);
/// A value rounded to the place that with_error would give it.
std::string rounded(double value, double error);
/// "1.2 to 1.4", rounded likewise.
inline std::string interval_text(double low, double high, double error) {
  return rounded(low, error) + " to " + rounded(high, error);
}
/// A 95% interval is about four standard errors wide. This says how to round a number that has only an interval.
inline double error_of_interval(double low, double high) { return (high - low) / 4; }
/// "1,000,000".
std::string with_commas(u64 count);
/// "3.2 s", "4 min 10 s".
std::string duration_text(double seconds);
/// "1.2 MB".
std::string bytes_text(double bytes);
/// Named facts as aligned lines.
std::string facts_text(const Facts& facts);
/// The same as a JSON object.
std::string facts_json(const Facts& facts);
/// Rows as aligned columns.
std::string table_text(const TextRows& rows);

/// "asian: 1,000,000 samples in 0.5 s on ...", and how the run ended.
std::string headline(const Run& run);
/// "price", or in an array "X at time = 10".
std::string element_name(const Output& output, std::size_t element);
/// The element that stands for an array where only one can: its last, on the first rung of any ladder.
std::size_t shown_element(const Output& output);
/// For showing. Each tempered output that has further axes becomes one for each rung, as "g at beta = 0.4".
Result split_by_rung(Result result);
/// Whether its bins grow.
bool is_logarithmic(const Histogram& histogram);
/// For drawing. The heights are its weights, or else its counts.
std::vector<double> heights_of(const Histogram& histogram);
Histogram without_empty_end(Histogram histogram);
/// What variance reduction gained, or autocorrelation cost; empty if neither applies.
std::string gain_text(const Estimate& estimate);
std::string mean_interval_text(const Estimate& e);
std::string shortest_text(const Estimate& e);
/// As "few_hits in 3 of 50 bins"; empty if no bin has a doubt.
std::string doubted_bins_text(const Output& tally);
/// The sum of their means.
double total_of(const std::vector<Estimate>& bins);
/// The weight a sample in a tally's bins, whether or not they are divided by their sizes.
double weight_in_bins(const Output& tally);

/// Points, by number.
struct Ranking {
  std::size_t best = 0;
  /// Those that may be the true best, with that one.
  std::vector<std::size_t> contenders;
};
/// Nothing unless the plan has an output to minimize or maximize, and that has a mean.
std::optional<Ranking> ranking_of(const Plan& plan, const Report& report);

struct TitledRows {
  std::string title;
  /// The first has the headings.
  TextRows rows;
};
/// Each has a row for each point: the first few values' means, under no title; those that may be best; their quantiles;
/// and the tallies' totals. An array shows its last element.
std::vector<TitledRows> sweep_tables(const Plan& plan, const Report& report);
/// The quantiles of each element of an array; without rows if there are none.
TitledRows array_spread_table(const Output& output);
/// The inputs that importance sampling changes most; without rows if there are none.
TitledRows driver_table(const Plan& plan, const Result& result);

/// The swap rates and round trips of a ladder; without rows if there is none.
TitledRows ladder_table(const Plan& plan, const Result& result);

/// Headings, then a row for each point, with the sweep's keys alone.
TextRows key_rows(const Sweep& sweep);

/// The greatest total first.
std::vector<Estimate::Indices> by_total(std::vector<Estimate::Indices> indices);

/// The derivatives, sensitivity indices or levels of one point; and the same for a sweep, with a row for each point.
std::vector<TitledRows> dependence_tables(const Plan& plan, const Result& result);
std::vector<TitledRows> swept_dependence_tables(const Plan& plan, const Report& report);

/// Where a summary sends its reader for the rows that it leaves out, and for a sweep's bins. These are the command
/// line's.
struct SummaryAdvice {
  const char* for_rows = "`show --csv` prints them all";
  const char* for_bins = "`show --csv` or `--json` prints each point's bins";
};

std::string summary_text(const Run& run, const Report& report, const SummaryAdvice& advice = {});
std::string json_text(const Run& run, const Report& report);
std::string csv_text(const Run& run, const Report& report);

}  // namespace mc::detail
