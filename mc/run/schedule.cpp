#include "schedule.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

#include "../estimate/goal.hpp"

namespace mc::detail {
namespace {

/// Shard i of N has streams or chains [floor(i S / N), floor((i + 1) S / N)) of the S that there are.
Span span_of(const Plan& plan, const Shard& shard) {
  assert(shard.index < shard.count);
  const auto start = [&](u64 index) {
    return static_cast<u64>(static_cast<unsigned __int128>(plan.streams()) * index / shard.count);
  };
  return {.seed = plan.options.seed, .first = start(shard.index), .end = start(shard.index + 1)};
}

void clear_sums(Run& run, const Job& job, const Work& whole) {
  run.partials.clear();  // first, so that there are never two sets
  run.partials = fresh_partials(job, job.points.size(), whole);
}

/// Independent samples. A unit is one stream, and a longer run has more streams.
class StreamSchedule final : public Schedule {
 public:
  StreamSchedule(const Plan& plan, const Shard& shard)
      : plan_(plan), span_(span_of(plan, shard)), length_(low_half(plan.options.samples_per_stream)) {
    // Only the run's very last stream can be short.
    if (span_.end == plan.streams()) span_.short_last = plan.options.samples % length_;
  }

  [[nodiscard]] Work whole() const override {
    return {.first_stream = span_.first,
            .streams = units(),
            .last_samples = span_.short_last > 0 ? low_half(span_.short_last) : length_};
  }
  [[nodiscard]] u64 units() const override { return span_.end - span_.first; }
  [[nodiscard]] u64 full_units() const override { return span_.short_last > 0 ? units() - 1 : units(); }
  [[nodiscard]] u64 samples_a_unit() const override { return length_; }

  [[nodiscard]] Work work(u64 from, u64 to) const override {
    assert(from < to && to <= units());
    Work part = whole().part(from, to, length_);
    part.streams_to_come = units() - std::min(units(), to + 1);  // the last may be short
    return part;
  }

  [[nodiscard]] Segment segment_of(u64 /*unit*/) const override { return {}; }

  void reset(Run& run, const Job& job) const override {
    run.spans = {{.seed = span_.seed, .first = span_.first, .end = span_.first}};
    clear_sums(run, job, whole());
  }

  /// A short last stream that is now longer is done again. Its sums were kept apart for this.
  void reopen(Run& run) const override {
    Span& earlier = run.spans.front();
    const bool lengthened = earlier.end < span_.end || earlier.short_last < whole().last_samples;
    if (earlier.short_last == 0 || !lengthened) return;
    assert(!run.short_streams.empty());
    --earlier.end;
    earlier.short_last = 0;
    run.short_streams.clear();
  }

  [[nodiscard]] u64 done(const Run& run) const override { return run.spans.front().end - span_.first; }

  void mark_done(Run& run, u64 streams) const override {
    run.spans.front().end = span_.first + streams;
    run.spans.front().short_last = streams == units() ? span_.short_last : 0;
  }

  [[nodiscard]] Pace pace() const override { return {}; }

  /// Under Sobol, a stream of every replicate.
  [[nodiscard]] u64 first_check() const override {
    return plan_.quasi() ? plan_.replicates() : divide_up<u64>(least_samples_for_goal, length_);
  }

  [[nodiscard]] u64 least_slice(u64 streams) const override { return streams; }
  [[nodiscard]] double busy_share(u64 /*width*/) const override { return 1; }

  [[nodiscard]] u64 most_kept() const override { return plan_.options.samples; }

  [[nodiscard]] Work first_samples(u64 count) const override {
    return {.streams = divide_up<u64>(count, length_), .last_samples = low_half((count - 1) % length_ + 1)};
  }

  [[nodiscard]] SamplePlace place_of(u64 sample) const override {
    const u64 stream = sample / length_;
    const u32 before = low_half(sample % length_);
    return {.stream = stream,
            .before = before,
            .up_to = {.first_stream = stream, .streams = 1, .last_samples = before},
            .through = {.first_stream = stream, .streams = 1, .last_samples = before + 1}};
  }

 private:
  const Plan& plan_;
  Span span_;
  u32 length_;
};

/// Markov chains. A unit is one step of every chain, and a longer run has longer chains.
class ChainSchedule final : public Schedule {
 public:
  ChainSchedule(const Plan& plan, const Shard& shard)
      : plan_(plan), options_(plan.options), span_(span_of(plan, shard)) {
    if (plan.chain_blocks > 0 && (plan.tally_bins > 0 || keeps_histograms(options_)))
      segments_ = std::bit_floor(8 / options_.chains);
  }

  [[nodiscard]] Work whole() const override { return Work::of_chains(span_.first, chains(), 0, units()); }
  /// With more shards than chains, some have nothing to do.
  [[nodiscard]] u64 units() const override { return chains() > 0 ? pace().steps_for(measurements()) : 0; }
  [[nodiscard]] u64 full_units() const override { return units(); }
  [[nodiscard]] u64 samples_a_unit() const override { return chains(); }

  [[nodiscard]] Work work(u64 from, u64 to) const override {
    assert(from < to && to <= units());
    return Work::of_chains(span_.first, chains(), from, to);
  }

  /// Tallies and histograms cannot be cut into blocks afterwards, so each of few chains fills several batches in turn.
  /// The first 256 measurements are cut into equal segments, then those up to 1024, and so on by fours. Segments so
  /// grow with the run, and depend on nothing but the plan.
  [[nodiscard]] Segment segment_of(u64 unit) const override {
    if (segments_ == 1) return {};
    const u64 measured = pace().measured_by(unit);
    u64 begin = 0, end = 256;
    for (; measured >= end; end *= 4) begin = end;
    const u64 length = (end - begin) / segments_, segment = (measured - begin) / length;
    return {.end = pace().steps_for(begin + (segment + 1) * length), .shift = low_half(segment * options_.chains)};
  }

  void reset(Run& run, const Job& job) const override {
    run.spans = {span_};
    run.steps = 0;
    clear_sums(run, job, whole());
  }

  void reopen(Run& /*run*/) const override {}
  [[nodiscard]] u64 done(const Run& run) const override { return run.steps; }
  void mark_done(Run& run, u64 steps) const override { run.steps = steps; }

  [[nodiscard]] Pace pace() const override { return plan_.pace(); }

  /// The test for a warm-up that is too short needs some steps to compare.
  [[nodiscard]] u64 first_check() const override {
    return std::max<u64>(divide_up(least_samples_for_goal, std::max<u64>(chains(), 1)), 16);
  }

  /// More steps do not fill more of the hardware; only more chains would.
  [[nodiscard]] u64 least_slice(u64 /*streams*/) const override { return 1; }
  [[nodiscard]] double busy_share(u64 width) const override {
    return std::min(1.0, static_cast<double>(chains()) / static_cast<double>(width));
  }

  [[nodiscard]] u64 most_kept() const override { return measurements(); }
  [[nodiscard]] Work first_samples(u64 count) const override {
    return Work::of_chains(0, plan_.kept_chains(), 0, pace().steps_for(count));
  }

  /// Samples are numbered by measurement, and within one by chain.
  [[nodiscard]] SamplePlace place_of(u64 sample) const override {
    const u64 chain = sample % options_.chains, before = pace().steps_for(sample / options_.chains + 1) - 1;
    return {.stream = chain,
            .before = before,
            .up_to = Work::of_chains(chain, 1, 0, before),
            .through = Work::of_chains(chain, 1, 0, before + 1)};
  }

 private:
  [[nodiscard]] u64 chains() const { return span_.end - span_.first; }
  [[nodiscard]] u64 measurements() const { return options_.samples / options_.chains; }

  const Plan& plan_;
  const Options& options_;
  Span span_;
  u64 segments_ = 1;
};

}  // namespace

std::unique_ptr<Schedule> schedule_for(const Plan& plan, const Shard& shard) {
  switch (plan.kind) {
    case Kind::chain:
      return std::make_unique<ChainSchedule>(plan, shard);
    case Kind::sample:
    case Kind::walk:
      break;
  }
  return std::make_unique<StreamSchedule>(plan, shard);
}

}  // namespace mc::detail
