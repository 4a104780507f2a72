// The summing kernel: its engine and features are fixed, its moments stay in registers, and its tallies and histograms
// in shared memory. A stream whose sums come out unfit is marked, and done again by the recording kernel.
#pragma once

#include "block_scores.cuh"
#include "ordered_sums.cuh"
#include "stream_feed.cuh"
#include "stream_sums.cuh"

namespace mc::detail {

/// A collector that sums its streams.
template <class Sampler, class Real, u32 Code>
class Summer {
 public:
  static constexpr Variant variant = Variant::from(Code);
  static constexpr bool walks = kind_of<Sampler, Real> == Kind::walk;
  using Returned = typename Signature<Sampler, Real>::Returned;

  /// The histograms that a block keeps in this launch.
  static MC_DEVICE u32 histograms(const Launch& launch) {
    return counts && launch.histograms.counts != nullptr ? launch.histograms.number : 0;
  }

  MC_DEVICE Summer(const Launch& launch, const StreamFeed<walks>& feed)
      : launch_(launch),
        feed_(feed),
        driver_({}),
        sums_(controls > 0 ? launch.analyses[blockIdx.y].slopes : nullptr),
        axes_(histograms(launch) > 0 ? launch.analyses[blockIdx.y].histograms : nullptr) {
    // The key is then the same on every path through the kernel, and takes no registers.
    if constexpr (engine == EngineKind::philox) driver_.source().engine().open(Philox::start(launch.streams.seed, 0));
    if (histograms(launch) == 0) return;
    u32 next = 0;
    MC_UNROLL
    for (int i = 0; i < outputs; ++i) {
      const bool counted = outputs == 1 || (next < histograms(launch) && axes_[next].output == i);
      histogram_of_[i] = counted ? next++ : no_histogram;
      if (counted) counters_[i].open(axes_[histogram_of_[i]]);
    }
  }

  MC_DEVICE auto& driver() { return driver_; }

  MC_DEVICE bool next_stream() {
    if (!feed_.next()) return false;
    first_point_ = feed_.template start<engine>(driver_, hints_of<Sampler>.contiguous_scratch);
    samples_ = launch_.samples(feed_.place());
    done_ = 0;
    sums_.clear();
    return true;
  }

  /// A walk's history is about to start.
  MC_DEVICE void begin() {
    Source& source = driver_.source();
    source.fresh();
    if constexpr (quasi) source.seek_point(first_point_ + done_);
    if constexpr (pairs) {
      if (!source.mirrored()) pairing_.start(source);
    }
  }

  /// It has ended. Returns whether the stream goes on.
  template <class Measured>
  MC_DEVICE bool end(const Measured& values) {
    walk_.take(values);
    if constexpr (pairs) {
      if (!driver_.source().mirrored()) {
        pairing_.go_back(driver_.source());
        return true;
      }
      pairing_.finish(driver_.source());
    }
    add(walk_, done_ == 0);
    if (histograms(launch_) > 0) count<1>(&walk_);
    if (++done_ % run_length == 0) sums_.end_run();
    if (done_ < samples_) return true;
    finish();
    return false;
  }

  /// A stream of samples, whose length is a multiple of those that are unrolled.
  MC_DEVICE void run_samples(const Sampler& sampler) {
    while (done_ < samples_) {
      const u32 start = done_, stop = mc::min(done_ + run_length, samples_);
      MC_NO_UNROLL
      do {
        Sample taken[unrolled];
        MC_UNROLL
        for (u32 i = 0; i < unrolled; ++i) {
          if (i % group_of<Sampler, Real> == 0) driver_.source().fresh();
          taken[i] = draw(sampler, first_point_ + start, done_ - start + i);
          add(taken[i], i == 0 && done_ == 0);
        }
        // Apart from the draws, so that no branch comes between those.
        if (histograms(launch_) > 0) count<unrolled>(taken);
        done_ += unrolled;
      } while (done_ < stop);
      sums_.end_run();
    }
    finish();
  }

 private:
  static constexpr EngineKind engine = variant.engine;
  static constexpr bool quasi = engine == EngineKind::sobol, pairs = variant.has(Variant::antithetic);
  static constexpr bool counts = variant.has(Variant::histograms);
  static constexpr int outputs = Returned::outputs, controls = variant.has(Variant::controls) ? Returned::controls : 0;
  static constexpr u32 unrolled = unrolled_samples(facts_of<Sampler, Real>, variant);
  /// The samples that are summed in Real. Under Sobol they share all of their point's nibbles but one.
  static constexpr u32 run_length = quasi ? 16 : 32;
  static constexpr u32 no_histogram = ~0U;
  using Source = SourceOf<Sampler, Real, engine, true, pairs>;
  using Sums = std::conditional_t<variant.arithmetic == Arithmetic::portable,
                                  OrderedSums<Real, outputs, controls, variant.features>,
                                  StreamSums<Real, outputs, controls, variant.features>>;

  /// A sample's values. For a pair, those of its first half are `earlier`.
  struct Sample {
    Real latest[Sums::columns > 0 ? Sums::columns : 1], earlier[Sums::columns > 0 ? Sums::columns : 1];

    template <class Measured>
    MC_DEVICE void take(const Measured& values) {
      MC_UNROLL
      for (int i = 0; i < Sums::columns; ++i) {
        earlier[i] = latest[i];
        latest[i] = static_cast<Real>(values.item[i]);
      }
    }
  };

  MC_DEVICE Sample draw(const Sampler& sampler, [[maybe_unused]] u32 run_point, [[maybe_unused]] u32 in_run) {
    Source& source = driver_.source();
    Sample sample{};
    const auto take = [&] {
      if constexpr (quasi) source.seek_point(run_point, in_run);
      sample.take(evaluate(sampler, driver_.context()));
    };
    if constexpr (pairs) {
      // Unrolled, the halves of a short sample share the work of making their draws.
      constexpr int unrolled = hints_of<Sampler>.long_samples ? 1 : 2;
      pairing_.start(source);
#pragma unroll unrolled
      for (int half = 0; half < 2; ++half) {
        if (half == 1) pairing_.go_back(source);
        source.fresh();
        take();
      }
      pairing_.finish(source);
    } else {
      take();
    }
    return sample;
  }

  MC_DEVICE void add(const Sample& sample, bool first) {
    if constexpr (pairs) {
      sums_.add_pair(sample.earlier, sample.latest, first);
    } else {
      sums_.add(sample.latest, first);
    }
    ++driver_.around().index;
  }

  template <u32 Samples>
  MC_DEVICE void count(const Sample* samples) {
    MC_UNROLL
    for (int output = 0; output < outputs; ++output) {
      const u32 histogram = outputs == 1 ? 0 : histogram_of_[output];
      if (histogram == no_histogram) continue;
      Real values[pairs ? 2 * Samples : Samples];
      MC_UNROLL
      for (u32 i = 0; i < Samples; ++i) {
        values[i] = samples[i].latest[output];
        if constexpr (pairs) values[Samples + i] = samples[i].earlier[output];
      }
      counters_[output].count(values, shared_histograms(launch_) + histogram * histogram_size, axes_ + histogram);
    }
  }

  MC_DEVICE void finish() {
    const Record record = feed_.record();
    record[Layout::count] = sums_.write(record, launch_.rules.layout) ? samples_ : Record::unfit_count;
    record[Layout::first_nonfinite] = infinity;
  }

  const Launch& launch_;
  StreamFeed<walks> feed_;
  Driver<Source> driver_;
  Pairing<Source> pairing_;
  Sums sums_;
  const HistogramAxis* axes_;
  ValueCounter<Real> counters_[outputs > 0 ? outputs : 1];
  u32 histogram_of_[outputs > 0 ? outputs : 1]{};
  Sample walk_{};
  u32 samples_ = 0, done_ = 0, first_point_ = 0;
};

template <class Sampler, class Real, u32 Code>
MC_DEVICE void sum_streams(const Launch& launch) {
  static_assert(Variant::from(Code).arithmetic == compiled_arithmetic);
  using Collector = Summer<Sampler, Real, Code>;
  __shared__ u32 next_slot;
  const SamplerCopy<Sampler> sampler = static_cast<const Sampler*>(launch.samplers)[blockIdx.y];
  for_each_piece(launch, Collector::histograms(launch), next_slot, [&](u32 begin, u32 end) {
    Collector collector(launch, {launch, next_slot, begin, end});
    if constexpr (Collector::walks) {
      run_walks<Real>(sampler, launch.rules, collector);
    } else {
      static_assert(kind_of<Sampler, Real> == Kind::sample, "this kind of sampler has no summing loop");
      while (collector.next_stream()) collector.run_samples(sampler);
    }
  });
}

/// `Code` is a Variant's.
template <class Sampler, class Real, u32 Code, int Block = largest_block(facts_of<Sampler, Real>, Variant::from(Code))>
__global__ void __launch_bounds__(Block, Block > 0 ? 1 : 0) summing_kernel(const __grid_constant__ Launch launch) {
  sum_streams<Sampler, Real, Code>(launch);
}

}  // namespace mc::detail
