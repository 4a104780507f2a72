// A GPU thread's generator, fixed when its kernel is compiled.
//
// An engine is opened on a stream's state, and gives blocks of four words. position() counts those blocks, and a
// Mark is a place to come back to. Whatever a kernel does not use of it costs nothing.
#pragma once

#include "generators.hpp"

#if defined(__CUDACC__) && !defined(MC_STANDALONE) && __has_include(<curand_philox4x32_x.h>)
#define MC_HAS_CURAND
// The header leaves this macro behind, and a user's own use of cuRAND may want to define it.
#pragma push_macro("QUALIFIERS")
#include <curand_philox4x32_x.h>
#pragma pop_macro("QUALIFIERS")
#endif

namespace mc::detail {

#ifdef MC_HAS_CURAND
/// cuRAND's own state and function. A block is taken whole, where curand() would hand it out a word at a time.
struct CurandPhilox {
  curandStatePhilox4_32_10_t state;

  MC_INLINE void open(const State& start) {
    state.ctr = {0, 0, start.word[2], start.word[3]};
    state.key = {start.word[4], start.word[5]};
  }
  MC_INLINE Block block_at([[maybe_unused]] u64 counter) {
#ifdef __CUDA_ARCH__
    state.ctr.x = low_half(counter);
    state.ctr.y = high_half(counter);
    state.output = curand_Philox4x32_10(state.ctr, state.key);
#endif
    return {{state.output.x, state.output.y, state.output.z, state.output.w}};
  }
};
using PhiloxBlocks = CurandPhilox;
#else
/// The same words from our copy, for a compiler without cuRAND's headers.
struct OwnPhilox {
  State state;

  MC_INLINE void open(const State& start) { state = start; }
  [[nodiscard]] MC_INLINE Block block_at(u64 counter) const {
    return Philox::encrypt({{low_half(counter), high_half(counter), state.word[2], state.word[3]}}, state.word[4],
                           state.word[5]);
  }
};
using PhiloxBlocks = OwnPhilox;
#endif

/// With a 32-bit counter, enough for all but chains, two of Philox's 20 products are the same for a whole stream.
template <class Counter, class Blocks = PhiloxBlocks>
class PhiloxEngine {
 public:
  static constexpr Generator generator = Generator::philox;

  MC_INLINE void open(const State& start) {
    start_ = start;
#ifdef __CUDA_ARCH__
    asm("" : "+r"(start_.word[2]), "+r"(start_.word[3]));  // or the compiler works them out again at every block
#endif
    blocks_.open(start_);
    counter_ = static_cast<Counter>(join(start.word[0], start.word[1]));
  }
  MC_INLINE Block next_block() { return blocks_.block_at(counter_++); }
  [[nodiscard]] MC_INLINE Counter position() const { return counter_; }

  struct Mark {
    Counter counter;
    [[nodiscard]] MC_INLINE Counter position() const { return counter; }
  };
  [[nodiscard]] MC_INLINE Mark mark() const { return {counter_}; }
  MC_INLINE void go_to(const Mark& mark) { counter_ = mark.counter; }

  [[nodiscard]] MC_INLINE State state() const {
    State now = start_;
    now.word[0] = low_half(counter_);
    now.word[1] = high_half(counter_);
    return now;
  }

 private:
  Blocks blocks_{};
  State start_{};
  Counter counter_ = 0;
};

/// XORWOW or MRG32k3a, which only run forward.
template <Generator Which>
class RecurrenceEngine {
 public:
  static constexpr Generator generator = Which;

  MC_INLINE void open(const State& start) {
    state_ = start;
    position_ = 0;
  }
  MC_INLINE Block next_block() {
    ++position_;
    if constexpr (Which == Generator::xorwow) {
      return Xorwow::next_block(state_);
    } else {
      static_assert(Which == Generator::mrg32k3a, "this generator has no step on the GPU");
      const Step step = step_mrg32k3a(state_);
      state_ = step.state;
      return step.block;
    }
  }
  [[nodiscard]] MC_INLINE u64 position() const { return position_; }
  [[nodiscard]] MC_INLINE State state() const { return state_; }

  using Mark = RecurrenceEngine;
  [[nodiscard]] MC_INLINE Mark mark() const { return *this; }
  MC_INLINE void go_to(const Mark& mark) { *this = mark; }

 private:
  struct Step {
    State state;
    Block block;
  };
  /// Too long to repeat at each draw. Its state goes by value, and so stays in registers.
  static MC_OUTLINE Step step_mrg32k3a(State state) {
    const Block block = Mrg32k3a::next_block(state);
    return {state, block};
  }

  State state_{};
  u64 position_ = 0;
};

}  // namespace mc::detail
