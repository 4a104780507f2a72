#include "fingerprint.hpp"

#include <algorithm>
#include <cmath>

#include "../plan/prepared_digest.hpp"
#include "../stats/column_sums.hpp"
#include "pilot.hpp"

namespace mc::detail {
namespace {

/// Result files hold fingerprints, so a change to any of these would make their models seem to have changed.
constexpr u32 fingerprint_length = 4, fingerprint_points = 16, fingerprint_columns = 16;
constexpr double fingerprint_streams = 64, fingerprint_words = 1e6;

struct SizedSum {
  double sum = 0, size = 0;

  void add(double term) {
    if (!std::isfinite(term)) return;
    sum += term;
    size += std::abs(term);
  }
};

/// For each point, the weight in each bin times the bin's number from 1, so that a score that moves shows too.
std::vector<SizedSum> tally_sums(const Job& job, const Work& work, Executor& executor) {
  std::vector<SizedSum> sums(job.points.size());
  if (job.tally_bins == 0) return sums;
  std::vector<Partial> partials = fresh_partials(job, job.points.size(), work);
  executor.run(work, partials, never);
  for (std::size_t point = 0; point < sums.size(); ++point) {
    for (u32 bin = 0; bin < job.tally_bins; ++bin)
      sums[point].add((bin + 1.0) * tally_weight(partials[point], 0, bin, job.tally_bins));
  }
  return sums;
}

/// A sum may hide a change in a last bit. Processors differ in the bits of a NaN, so those are left out.
double mixed_bits(const std::vector<double>& values) {
  Mixer mixer;
  for (const double value : values) mixer.add(std::isnan(value) ? 1 : bit_copy<u64>(value));
  return static_cast<double>(mixer.value() >> 11);
}

std::vector<double> fingerprint_of(const Job& brief, u64 streams, Executor& executor) {
  const Layout& layout = brief.rules.layout;
  const u32 length = brief.streams.samples_per_stream;
  const Work work =
      layout.chain ? Work::of_chains(0, streams, 0, length) : Work{.streams = streams, .last_samples = length};
  executor.load(brief);
  const std::vector<SizedSum> tallies = tally_sums(brief, work, executor);

  std::vector<double> numbers;
  for (std::size_t point = 0; point < brief.points.size(); ++point) {
    const RawSamples raw = executor.inspect(point, brief.streams, work, {}, never);
    // Columns past the last sum start again at the first.
    std::vector<SizedSum> columns(std::min(layout.sampled(), fingerprint_columns));
    for (std::size_t i = 0; i < raw.values.size(); ++i)
      columns[i % layout.sampled() % columns.size()].add(raw.values[i]);
    const auto blocks = static_cast<double>(raw.blocks_used);
    numbers.insert(numbers.end(), {blocks, blocks, tallies[point].sum, tallies[point].size});
    for (const SizedSum& column : columns) numbers.insert(numbers.end(), {column.sum, column.size});
    if (brief.rules.arithmetic == Arithmetic::portable) numbers.insert(numbers.end(), {mixed_bits(raw.values), 0});
  }
  return numbers;
}

}  // namespace

std::vector<double> take_fingerprint(const Job& job, double words, Executor& executor) {
  const double streams = std::clamp(fingerprint_words / (fingerprint_length * words), 1.0, fingerprint_streams);
  return fingerprint_of(brief_job(job, fingerprint_points, fingerprint_length), static_cast<u64>(streams), executor);
}

bool same_fingerprint(const std::vector<double>& a, const std::vector<double>& b, bool single) {
  // Other compiler flags may round differently.
  const double rounding = single ? 1e-5 : 1e-10;
  bool same = a.size() == b.size();
  for (std::size_t i = 0; same && i + 1 < a.size(); i += 2) {
    const double allowed = rounding * a[i + 1];
    same = !(std::abs(a[i] - b[i]) > allowed || std::abs(a[i + 1] - b[i + 1]) > allowed);
  }
  return same;
}

bool needs_contiguous_scratch(const Job& job, Executor& executor) {
  // At least two streams, so that a stray pointer has a neighbour's memory to meet; and at most 128 MiB of scratch.
  const u64 streams = std::clamp<u64>((u64{1} << 24) / job.scratch_cells, 2, 64);
  Job brief = brief_job(job, 2, fingerprint_length);
  // A run of long samples may take only one in each thread, so this does too.
  if (!job.rules.layout.chain) brief.streams.samples_per_stream = job.kernels->group;
  brief.full_warps = true;
  brief.contiguous_scratch = true;
  const std::vector<double> contiguous = fingerprint_of(brief, streams, executor);
  brief.contiguous_scratch = false;
  return !same_fingerprint(contiguous, fingerprint_of(brief, streams, executor), job.kernels->single);
}

}  // namespace mc::detail
