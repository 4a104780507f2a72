// The loops that run a sampler, shared by both back ends.
//
// A loop works for a `collector`, which supplies streams and takes the values: next_stream(), then begin() and
// end(values) around each sample, until end() returns false.
#pragma once

#include "../../rng/antithetic.hpp"
#include "record.hpp"
#include "sampler.hpp"

namespace mc::detail {

/// When a chain is measured: at the end of every `thin` steps that follow its warm-up.
struct Pace {
  u64 warmup = 0, thin = 1;

  /// The measurements in a chain's first so many steps, and the steps that so many measurements take.
  [[nodiscard]] MC_INLINE u64 measured_by(u64 steps) const {
    const u64 later = steps - mc::min(steps, warmup);
    return thin == 1 ? later : later / thin;
  }
  [[nodiscard]] MC_INLINE u64 steps_for(u64 measurements) const { return warmup + measurements * thin; }
};

/// What the loops need to know of the run.
struct Rules {
  Layout layout;
  u64 max_steps = 0;
  Pace pace{};
  /// Ending a history costs a whole warp as much as a few steps, so the threads that need to do it together, this
  /// often. It changes only the speed.
  u32 steps_between_starts = 4;
  Arithmetic arithmetic = Arithmetic::fast;
};

/// On the GPU, whether any thread of the warp is still at work. The vote also holds the warp to one turn of a loop.
MC_INLINE bool any_in_warp(bool alive) {
#ifdef __CUDA_ARCH__
  return __any_sync(0xffffffff, alive);
#else
  return alive;
#endif
}

/// The values of a history: the sum of what was measured at the end of its first particle and of each secondary.
template <class Real, class Returned>
class HistorySum {
 public:
  using Sum = Values<Real, Returned::outputs, Returned::controls>;

  MC_INLINE void add(const Returned& values) {
    MC_UNROLL
    for (int i = 0; i < size; ++i) earlier_.item[i] += static_cast<Real>(values.item[i]);
    any_ = true;
  }

  /// Adds the last particle's, and starts again.
  MC_INLINE Sum finish(const Returned& values) {
    Sum sum{};
    sum.truths = any_ ? 0 : values.truths;
    MC_UNROLL
    for (int i = 0; i < size; ++i) {
      sum.item[i] = static_cast<Real>(values.item[i]);
      if (any_) sum.item[i] += earlier_.item[i];
    }
    *this = {};
    return sum;
  }

 private:
  static constexpr int size = Returned::outputs + Returned::controls;
  Sum earlier_{};
  bool any_ = false;
};

/// One loop over steps, in which a thread whose history has ended starts its next while the others step on.
/// For a sampler that never pushes a secondary, the compiler sees that none ever waits, and drops all that follows one.
template <class Real, class Sampler, class Collector>
MC_INLINE void run_walks(const Sampler& sampler, const Rules& rules, Collector& collector) {
  using WalkerState = typename Signature<Sampler, Real>::State;
  auto& driver = collector.driver();
  Surroundings& around = driver.around();
  around.waiting = 0;
  WalkerState state{};
  HistorySum<Real, typename Signature<Sampler, Real>::Returned> history;
  u32 steps_left = 0;
  bool alive = collector.next_stream();
  while (any_in_warp(alive)) {
    if (!alive) continue;
    if (steps_left == 0) {
      collector.begin();
      state = sampler.start(driver.context());
      steps_left = low_half(rules.max_steps);
    }
    bool goes_on = true;
    const u32 pause_at = steps_left - mc::min(steps_left, rules.steps_between_starts);
    MC_NO_UNROLL
    do {
      driver.source().fresh();
      goes_on = sampler.step(state, driver.context());
      if (!goes_on && around.waiting > 0) {
        driver.source().fresh();
        history.add(evaluate(sampler, driver.context(), state));
        const auto stack = around.scratch.view<WalkerState>(around.stack_cell, around.waiting);
        state = stack[--around.waiting];
        goes_on = true;
      }
    } while (--steps_left != pause_at && goes_on);
    if (steps_left != 0 && goes_on) continue;
    if (goes_on && around.scores.counters != nullptr) increment(&around.scores.counters->capped_walks);
    steps_left = 0;
    driver.source().fresh();
    const auto values = history.finish(evaluate(sampler, driver.context(), state));
    // What the last measure() pushed comes too late.
    if (!goes_on && around.waiting > 0) around.scores.count_overflow();
    around.waiting = 0;
    if (!collector.end(values)) alive = collector.next_stream();
  }
}

template <class Real, class Sampler, class Collector>
MC_INLINE void run_streams(const Sampler& sampler, const Rules& rules, Collector& collector) {
  if constexpr (kind_of<Sampler, Real> == Kind::walk) {
    run_walks<Real>(sampler, rules, collector);
  } else {
    static_assert(kind_of<Sampler, Real> == Kind::sample, "this kind of sampler has no loop");
    while (collector.next_stream()) {
      MC_NO_UNROLL
      do {
        collector.begin();
      } while (collector.end(evaluate(sampler, collector.driver().context())));
    }
  }
}

/// A collector that writes every sample's values to memory, as [sample][column][stream], for summarise() to read.
template <class Source, u32 Group>
class Recorder {
 public:
  using Real = typename Source::Real;
  using Value = typename Source::Value;

  MC_INLINE Recorder(const Source& source, const Layout& layout) : driver_(source), layout_(layout) {}
  MC_INLINE Driver<Source>& driver() { return driver_; }
  /// The outputs that every sample so far gave as truths, as bits.
  [[nodiscard]] MC_INLINE u32 truths() const { return truths_; }

  /// Records samples [first, end) of the stream that the source is on. Under Sobol, sample 0 is `first_point`.
  MC_INLINE void record_into(void* values, std::size_t stride, u32 first, u32 end, u32 first_point) {
    row_ = static_cast<Real*>(values);
    driver_.around().output_stride = stride;
    sample_ = first;
    end_ = end;
    first_point_ = first_point;
  }

  MC_INLINE void begin() {
    Source& source = driver_.source();
    if (sample_ % Group == 0 || layout_.antithetic) source.fresh();
    if constexpr (Source::may_be_quasi) {
      if (source.quasi()) source.seek_point(first_point_ + sample_);
    }
    if constexpr (Source::mirrors) {
      if (layout_.antithetic && !mirrored()) pairing_.start(source);
    }
    driver_.around().outputs = cell(layout_.returned);
    MC_NO_UNROLL
    for (u32 column = layout_.returned; column < layout_.outputs && driver_.acts(); ++column)
      store_value(cell(column), Value(0));
    if (layout_.returned < layout_.outputs) driver_.settle();
  }

  template <class Returned>
  MC_INLINE bool end(const Returned& values) {
    if constexpr (Returned::outputs > 0) truths_ &= values.truths;
    MC_UNROLL
    for (int i = 0; i < Returned::outputs; ++i) {
      if (driver_.acts()) store_value(cell(i), Value(values.item[i]));
    }
    if (layout_.controls > 0 && driver_.acts()) {
      MC_UNROLL
      for (int i = 0; i < Returned::controls; ++i) {
        store_value(cell(layout_.column(Role::control, i)), Value(values.item[Returned::outputs + i]));
      }
    }
    if constexpr (Source::mirrors) {
      if (layout_.antithetic && !mirrored()) {
        pairing_.go_back(driver_.source());
        return true;
      }
      if (layout_.antithetic) pairing_.finish(driver_.source());
    }
    row_ += layout_.columns() * driver_.around().output_stride;
    if (!layout_.chain) ++driver_.around().index;
    return ++sample_ < end_;
  }

 private:
  /// Of the evaluation in hand.
  MC_INLINE Real* cell(u32 column) {
    return row_ + ((mirrored() ? layout_.column(Role::mirror_output) : 0) + column) * driver_.around().output_stride;
  }

  MC_INLINE bool mirrored() {
    if constexpr (Source::mirrors) return driver_.source().mirrored();
    return false;
  }

  Driver<Source> driver_;
  Layout layout_;
  Real* row_ = nullptr;
  u32 sample_ = 0, end_ = 0, first_point_ = 0, truths_ = ~0U;
  Pairing<Source> pairing_;
};

/// Takes one chain through steps [first_step, end_step). Its model state lies in `cells`, `stride` apart.
template <class Real, class Sampler, class Collector>
MC_INLINE void run_chain(const Sampler& sampler, const Rules& rules, Collector& recorder, u64* cells,
                         std::size_t stride, u64 first_step, u64 end_step) {
  using ModelState = typename Signature<Sampler, Real>::State;
  constexpr u32 size = divide_up(sizeof(ModelState), sizeof(u64));
  auto& driver = recorder.driver();
  Surroundings& around = driver.around();
  // Scores count only in a step that is measured, but what is lost in another spoils the state all the same.
  const Scoreboard scores = around.scores, no_bins{{}, {}, scores.counters};
  around.scores = no_bins;

  u64 packed[size]{};
  ModelState state{};
  if (first_step == 0) {
    driver.source().fresh();
    state = sampler.init(driver.context());
  } else {
    for (u32 i = 0; i < size; ++i) packed[i] = cells[i * stride];
    if constexpr (!std::is_empty_v<ModelState>) copy_bytes(&state, packed, sizeof state);
  }
  const Pace pace = rules.pace;
  u64 next_measured = pace.steps_for(pace.measured_by(first_step) + 1) - 1;
  for (u64 step = first_step; step < end_step; ++step) {
    const bool measured = step == next_measured;
    around.scores = measured ? scores : no_bins;
    around.step = step;
    around.warming = step < pace.warmup;
    recorder.begin();
    sampler.step(state, driver.context());
    if (!measured) continue;
    recorder.end(evaluate(sampler, driver.context(), state));
    next_measured += pace.thin;
  }
  driver.settle();
  if constexpr (!std::is_empty_v<ModelState>) copy_bytes(packed, &state, sizeof state);
  for (u32 i = 0; i < size && driver.acts(); ++i) cells[i * stride] = packed[i];
}

}  // namespace mc::detail
