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
  Scoreboard scores;
  /// The sample's first run-time output, and the distance to the next.
  void* outputs = nullptr;
  std::size_t output_stride = 1;
};

/// A float stays one, which is cheaper to score and no less exact. Any other number counts as a double.
template <class T>
MC_INLINE auto float_or_double(T number) {
  return static_cast<std::conditional_t<std::is_same_v<T, float>, float, double>>(number);
}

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
    const auto take_step = [&](int i, const Value(&z)[Factors]) {
      if constexpr (Factors == 1) {
        body(i, Value(z[0]));
      } else {
        body(i, Value(z[0]), Value(z[1]));
      }
    };
    if constexpr (Source::may_be_quasi) {
      if (this->source_.quasi()) return bridged_path(brownian, take_step);
    }
    repeat(brownian.steps, [&](int i) {
      Value z[Factors];
      MC_UNROLL
      for (int factor = 0; factor < Factors; ++factor) z[factor] = this->normal();
      take_step(i, z);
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

  /// Numbers go by value, since device code cannot take a reference to a constant at namespace scope.
  template <class X = double, class Weight = double>
  MC_INLINE void score(const Tally<1>& tally, X x, Weight weight) {
    this->needs_scalars();
    check_index(0, tally.axis[0].bins, "a tally that Setup did not make");
    around_.scores.add(tally.first_bin + tally.axis[0].bin(float_or_double(x)), float_or_double(weight));
  }

  template <class X = double, class Y = double, class Weight = double>
  MC_INLINE void score(const Tally<2>& tally, X x, Y y, Weight weight) {
    this->needs_scalars();
    check_index(0, tally.axis[0].bins, "a tally that Setup did not make");
    const u32 rows = tally.axis[0].bins, columns = tally.axis[1].bins;
    const u32 row = tally.axis[0].bin(float_or_double(x)), column = tally.axis[1].bin(float_or_double(y));
    // What is outside follows the bins: three for the first axis, then three for the second.
    u32 bin = row * columns + column;
    if (column >= columns) bin = rows * columns + 3 - columns + column;
    if (row >= rows) bin = rows * columns - rows + row;
    around_.scores.add(tally.first_bin + bin, float_or_double(weight));
  }

  /// The thread's cuRAND state, in a sampler that asks for one (see <mc/curand.hpp>).
  MC_INLINE auto* curand() { return this->source_.engine().curand(); }

 protected:
  MC_INLINE explicit Context(const Source& source) : Distributions<Source>(source) {}
  Surroundings around_;

 private:
  /// The path takes the next steps * Factors dimensions, and whatever its body draws comes after those.
  template <int Factors, class Step>
  MC_INLINE void bridged_path(const Brownian<Real, Factors>& brownian, const Step& take_step) {
    if (brownian.steps < 1) return;
    const auto steps = static_cast<u32>(brownian.steps);
    if constexpr (Source::random_access) {
      const u32 first = this->source_.reserve(steps * Factors);
      const auto normal = [&](u32 j, int factor) { return this->source_.normal_at(first + j * Factors + factor); };
      cross_bridge<Value, Factors>(brownian.bridge.begin(), steps, normal, take_step);
    } else {
      const auto drawn = scratch(brownian.path);
      for (u32 i = 0; i < steps * Factors; ++i) drawn[i] = this->normal();
      const auto normal = [&](u32 j, int factor) { return drawn[j * Factors + factor]; };
      cross_bridge<Value, Factors>(brownian.bridge.begin(), steps, normal, take_step);
    }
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
