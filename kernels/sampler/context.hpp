// The one argument that a model receives: draws, loops, tallies, scratch memory and run-time outputs.
#pragma once

#include "../../rng/distributions.hpp"
#include "handles.hpp"
#include "tally.hpp"

namespace mc::detail {

/// What surrounds the sample in hand.
struct Surroundings {
  u64 index = 0;
  u64* scratch = nullptr;
  std::size_t scratch_stride = 1;
  /// The batch's bins; null while scores do not count.
  u32* tally = nullptr;
  u32 tally_bins = 0;
  /// Scores go to the block's shared memory instead.
  bool shared_tally = false;
  Counters* counters = nullptr;
  /// The sample's first run-time output, and the distance to the next.
  void* outputs = nullptr;
  std::size_t output_stride = 1;
};

#ifdef __CUDACC__
MC_DEVICE u32* shared_tally() {
  extern __shared__ u32 limbs[];
  return limbs;
}
#endif

template <class V, class T>
MC_INLINE void store_value(T* to, const V& value) {
  if constexpr (is_lanes<V>) {
    value.store(to);
  } else {
    *to = value;
  }
}

template <class Source>
class Context : public Distributions<Source> {
 public:
  using Real = typename Source::Real;
  using Value = typename Source::Value;

  /// A copy would draw the same numbers again. Take it as `auto& s`.
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// Calls body(i) for i from 0 to count - 1. Faster than a `for` loop on the GPU: every four turns start a fresh block
  /// of words, and are unrolled.
  template <class Body>
  MC_INLINE void repeat(int count, const Body& body) {
    int i = 0;
    if constexpr (Source::unrolls) {
      MC_NO_UNROLL
      for (; i < count - 3; i += 4) {
        this->source_.fresh();
        MC_UNROLL
        for (int j = 0; j < 4; ++j) body(i + j);
      }
    }
    MC_NO_UNROLL
    for (; i < count; ++i) {
      if (i % 4 == 0) this->source_.fresh();
      body(i);
    }
    this->source_.fresh();
  }

  /// Calls body(i, z), or body(i, z1, z2), with the standard normal increments of each step. Under Sobol they come from
  /// a Brownian bridge, so that the first dimensions carry the most variance.
  template <int Factors, class Body>
  MC_INLINE void path(const Brownian<Real, Factors>& brownian, const Body& body) {
    static_assert(Factors == 1 || Factors == 2, "a path has one or two factors");
    const bool bridged = this->source_.quasi();
    const auto w = scratch(brownian.path);
    if (bridged) build_bridge(brownian);
    const auto increment = [&](int i, int factor) -> Value {
      return bridged ? w[(i + 1) * Factors + factor] - w[i * Factors + factor] : this->normal();
    };
    repeat(brownian.steps, [&](int i) {
      const Value first = increment(i, 0);
      if constexpr (Factors == 1) {
        body(i, first);
      } else {
        body(i, first, increment(i, 1));
      }
    });
  }

  /// The sample's number in the run; in a chain model, the chain's.
  [[nodiscard]] MC_INLINE u64 index() const {
    this->needs_scalars();
    return around_.index;
  }

  template <class T>
  [[nodiscard]] MC_INLINE auto scratch(const Scratch<T>& memory) const {
    static_assert(!is_lanes<Value> || std::is_same_v<T, Real>, "in SIMD lanes, scratch holds the model's Real");
    using Element = std::conditional_t<is_lanes<Value>, Value, T>;
    return ScratchView<Element>(around_.scratch + memory.first_cell * around_.scratch_stride, around_.scratch_stride,
                                memory.size);
  }

  /// Sets one of this sample's run-time outputs. Those left unset are 0; an index past the end is ignored.
  MC_INLINE void set(const Outputs& outputs, u32 i, const Value& value) {
    if (i >= outputs.size) return;
    store_value(static_cast<Real*>(around_.outputs) + (outputs.first + i) * around_.output_stride, value);
  }

  MC_INLINE void score(const Tally<1>& tally, double x, double weight) {
    check_index(0, tally.axis[0].bins, "a tally that Setup did not make");
    const int bin = tally.axis[0].locate(x);
    add_score(tally.first_bin + (bin >= 0 ? bin : tally.axis[0].bins - 1 - bin), weight);
  }

  MC_INLINE void score(const Tally<2>& tally, double x, double y, double weight) {
    check_index(0, tally.axis[0].bins, "a tally that Setup did not make");
    const int row = tally.axis[0].locate(x);
    const int column = tally.axis[1].locate(y);
    const u32 bins = tally.axis[0].bins * tally.axis[1].bins;
    u32 bin = row * tally.axis[1].bins + column;
    if (column < 0) bin = bins + 2 - column;
    if (row < 0) bin = bins - 1 - row;
    add_score(tally.first_bin + bin, weight);
  }

  /// The thread's cuRAND state, in a sampler that asks for one (see <mc/curand.hpp>).
  MC_INLINE auto* curand() { return this->source_.engine().curand(); }

 protected:
  MC_INLINE explicit Context(const Source& source) : Distributions<Source>(source) {}
  Surroundings around_;

 private:
  template <int Factors>
  MC_INLINE void build_bridge(const Brownian<Real, Factors>& brownian) {
    const auto w = scratch(brownian.path);  // w[0] stays 0
    for (const BridgeStep<Real>& step : brownian.bridge) {
      MC_NO_UNROLL
      for (int factor = 0; factor < Factors; ++factor) {
        w[step.middle * Factors + factor] = step.left_weight * w[step.left * Factors + factor] +
                                            step.right_weight * w[step.right * Factors + factor] +
                                            step.sd * this->normal();
      }
    }
  }

  MC_INLINE void add_score(u32 bin, double weight) {
    this->needs_scalars();
    if (around_.tally == nullptr) return;
    const double size = mc::abs(weight);
    if (!(size < TallyBins::heaviest && size >= TallyBins::lightest)) {
      if (size == 0) return;
      increment(size < 1 ? &around_.counters->tiny_weights : &around_.counters->bad_weights);
      if (!(size < 1)) return;
    }
#ifdef __CUDA_ARCH__
    if (around_.shared_tally) return TallyBins{shared_tally(), around_.tally_bins}.add(bin, weight);
#endif
    TallyBins{around_.tally, around_.tally_bins}.add(bin, weight);
  }
};

/// The framework's side of a context.
template <class Source>
class Driver : public Context<Source> {
 public:
  MC_INLINE explicit Driver(const Source& source) : Context<Source>(source) {}
  MC_INLINE Context<Source>& context() { return *this; }
  MC_INLINE Source& source() { return this->source_; }
  MC_INLINE Surroundings& around() { return this->around_; }
};

}  // namespace mc::detail

namespace mc {

/// The type of a draw, as mc::Value<decltype(s)>: the model's Real, or SIMD lanes of it.
template <class Context>
using Value = typename std::remove_cvref_t<Context>::Value;

}  // namespace mc
