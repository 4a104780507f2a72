#include "chains.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "batches.hpp"

namespace mc::detail {
namespace {

/// The chance of a false warning for one output.
constexpr double false_alarm = 1e-3;

template <class Visit>
void for_each_chain(const Run& run, const Job& job, std::size_t point, const Visit& visit) {
  const ChainCells cells = job.chain_cells();
  std::vector<double> fields(job.rules.layout.fields());
  const u64* stored = run.partials[point].chains.data();
  for (const Span& span : run.spans) {
    for (u64 chain = span.first; chain < span.end && run.steps > 0; ++chain, stored += cells.size) {
      std::memcpy(fields.data(), stored + cells.record, fields.size() * sizeof(double));
      visit(chain, Record{fields.data(), 1});
    }
  }
}

}  // namespace

void fold_chains(const Run& run, const Job& job, std::size_t point, Partial& sums) {
  for_each_chain(run, job, point, [&](u64 chain, const Record& record) {
    sums.fold(record, job.rules.layout, job.pairs.data(), low_half(chain % job.streams.batches));
  });
}

bool still_warming(const Run& run, const Job& job, std::size_t point, u32 column) {
  // For each of several lengths of "early", a t test across the K chains of d, the early mean less the later one:
  // |sum of d| > t sqrt(K variance of d). The lengths share the false-alarm rate (Bonferroni).
  constexpr u32 lengths = Layout::snapshots - 1;
  struct Sums {
    double count = 0, sum = 0, squares = 0;
  } sums[lengths];
  for_each_chain(run, job, point, [&](u64 /*chain*/, const Record& record) {
    const double count = record[Layout::count];
    const auto powers = static_cast<u32>(std::bit_width(static_cast<u64>(count)));
    for (u32 i = 0; i < lengths && i + 2 <= powers; ++i) {
      const u32 power = powers - 2 - i;
      const double length = std::ldexp(1, static_cast<int>(power));
      const double early = record[job.rules.layout.snapshot(column, power)];
      const double difference =
          early / length - (record[Layout::field(column, Layout::sum)] - early) / (count - length);
      sums[i] = {sums[i].count + 1, sums[i].sum + difference, sums[i].squares + difference * difference};
    }
  });
  return std::ranges::any_of(sums, [](const Sums& of_length) {
    const auto [count, sum, squares] = of_length;
    const double variance = std::max(squares - sum * sum / count, 0.0) / (count - 1);
    return std::abs(sum) > student_bound(count - 1, false_alarm / lengths) * std::sqrt(variance * count);
  });
}

}  // namespace mc::detail
