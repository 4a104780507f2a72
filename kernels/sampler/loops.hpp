// The loops that run a sampler, shared by both back ends.
//
// A loop works for a `lane`, which supplies streams and takes the values: next_stream(), then begin() and end(values)
// around each sample, until end() returns false.
#pragma once

#include <cstring>

#include "record.hpp"
#include "sampler.hpp"

namespace mc::detail {

/// What the loops need to know of the run.
struct Rules {
  Layout layout;
  u64 max_steps = 0;
  u64 warmup = 0;
};

/// On the GPU, whether any thread of the warp is still at work. The vote also holds the warp to one turn of a loop.
MC_INLINE bool any_in_warp(bool alive) {
#ifdef __CUDA_ARCH__
  return __any_sync(0xffffffff, alive);
#else
  return alive;
#endif
}

/// Ending a history costs the whole warp about as much as a step, so the threads that need to do it together, this
/// often.
inline constexpr u32 steps_between_starts = 4;

/// One loop over steps, in which a thread whose history has ended starts its next while the others step on.
template <class Real, class Sampler, class Lane>
MC_INLINE void run_walks(const Sampler& sampler, const Rules& rules, Lane& lane) {
  auto& driver = lane.driver();
  typename Signature<Sampler, Real>::State state{};
  u32 steps_left = 0;
  bool alive = lane.next_stream();
  while (any_in_warp(alive)) {
    if (!alive) continue;
    if (steps_left == 0) {
      lane.begin();
      state = sampler.start(driver.context());
      steps_left = low_half(rules.max_steps);
    }
    bool goes_on = true;
    const u32 pause_at = steps_left > steps_between_starts ? steps_left - steps_between_starts : 0;
    MC_NO_UNROLL
    do {
      driver.source().fresh();
      goes_on = sampler.step(state, driver.context());
    } while (--steps_left != pause_at && goes_on);
    if (steps_left != 0 && goes_on) continue;
    if (goes_on && driver.around().counters != nullptr) increment(&driver.around().counters->capped_walks);
    steps_left = 0;
    driver.source().fresh();
    if (!lane.end(evaluate(sampler, driver.context(), state))) alive = lane.next_stream();
  }
}

template <class Real, class Sampler, class Lane>
MC_INLINE void run_streams(const Sampler& sampler, const Rules& rules, Lane& lane) {
  if constexpr (kind_of<Sampler, Real> == Kind::walk) {
    run_walks<Real>(sampler, rules, lane);
  } else {
    while (lane.next_stream()) {
      MC_NO_UNROLL
      do {
        lane.begin();
      } while (lane.end(evaluate(sampler, lane.driver().context())));
    }
  }
}

/// Writes every sample's values to memory, as [sample][column][stream], for summarise() to read.
template <class Source, u32 Group>
class Recorder {
 public:
  using Real = typename Source::Real;
  using Value = typename Source::Value;

  MC_INLINE Recorder(const Source& source, const Layout& layout) : driver_(source), layout_(layout) {}
  MC_INLINE Driver<Source>& driver() { return driver_; }

  /// Records samples [first, end) of the stream that the source is on. Under Sobol, sample 0 is `first_point`.
  MC_INLINE void aim(void* values, std::size_t stride, u32 first, u32 end, u32 first_point) {
    row_ = static_cast<Real*>(values);
    driver_.around().output_stride = stride;
    sample_ = first;
    end_ = end;
    first_point_ = first_point;
  }

  MC_INLINE void begin() {
    Source& source = driver_.source();
    if (sample_ % Group == 0 || layout_.antithetic) source.fresh();
    if constexpr (Source::general) {
      if (source.quasi()) source.seek_point(first_point_ + sample_);
      if (layout_.antithetic && !mirrored_) {
        source.keep();
        mark_ = source.mark();
      }
    }
    driver_.around().outputs = cell(layout_.returned);
    for (u32 column = layout_.returned; column < layout_.outputs; ++column) store_value(cell(column), Value(0));
  }

  template <class Returned>
  MC_INLINE bool end(const Returned& values) {
    MC_UNROLL
    for (int i = 0; i < Returned::outputs; ++i) store_value(cell(i), Value(values.item[i]));
    if (layout_.controls > 0) {
      MC_UNROLL
      for (int i = 0; i < Returned::controls; ++i) {
        store_value(cell(layout_.outputs + i), Value(values.item[Returned::outputs + i]));
      }
    }
    if constexpr (Source::general) {
      if (layout_.antithetic && turn_pair()) return true;
    }
    row_ += layout_.columns() * driver_.around().output_stride;
    if (!layout_.chain) ++driver_.around().index;
    return ++sample_ < end_;
  }

 private:
  MC_INLINE Real* cell(u32 column) {
    return row_ + ((mirrored_ ? layout_.evaluated() : 0) + column) * driver_.around().output_stride;
  }

  /// After a pair's first half, goes back for its mirror image. After the second, goes on from the further end.
  MC_INLINE bool turn_pair() {
    Source& source = driver_.source();
    const typename Source::Mark here = source.mark();
    if (!mirrored_ || mark_.position > here.position) source.go_to(mark_);
    mark_ = here;
    mirrored_ = !mirrored_;
    source.mirror(mirrored_);
    return mirrored_;
  }

  Driver<Source> driver_;
  Layout layout_;
  Real* row_ = nullptr;
  u32 sample_ = 0, end_ = 0, first_point_ = 0;
  bool mirrored_ = false;
  typename Source::Mark mark_{};
};

/// Takes one chain through steps [first_step, end_step). Its model state lies in `cells`, `stride` apart.
template <class Real, class Sampler, class Lane>
MC_INLINE void run_chain(const Sampler& sampler, const Rules& rules, Lane& recorder, u64* cells, std::size_t stride,
                         u64 first_step, u64 end_step) {
  using ModelState = typename Signature<Sampler, Real>::State;
  constexpr u32 size = divide_up(sizeof(ModelState), sizeof(u64));
  auto& driver = recorder.driver();
  u32* const tally = driver.around().tally;
  driver.around().tally = nullptr;

  u64 packed[size]{};
  ModelState state{};
  if (first_step == 0) {
    driver.source().fresh();
    state = sampler.init(driver.context());
  } else {
    for (u32 i = 0; i < size; ++i) packed[i] = cells[i * stride];
    if constexpr (!std::is_empty_v<ModelState>) memcpy(static_cast<void*>(&state), packed, sizeof state);
  }
  for (u64 step = first_step; step < end_step; ++step) {
    const bool measured = step >= rules.warmup;
    driver.around().tally = measured ? tally : nullptr;
    recorder.begin();
    sampler.step(state, driver.context());
    if (measured) recorder.end(evaluate(sampler, driver.context(), state));
  }
  if constexpr (!std::is_empty_v<ModelState>) memcpy(packed, &state, sizeof state);
  for (u32 i = 0; i < size; ++i) cells[i * stride] = packed[i];
}

}  // namespace mc::detail
