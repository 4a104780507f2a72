// The one argument that a model receives: draws, loops, tallies, scratch memory and run-time outputs.
#pragma once

#include "../../rng/distributions.hpp"
#include "scratch.hpp"
#include "tally.hpp"
#include "team.hpp"

namespace mc::detail {

/// What an inspection asks of a sampler that wraps the model's.
struct Probe {
  enum class Shows {
    /// The columns that a run sums.
    sums,
    /// The same with the outputs and controls as the model gave them, without their weight.
    values,
    /// In the first two columns, Weight::draws and Weight::highest_uniform. Or in the first of the IndexColumns, the
    /// draws that the sample took.
    draws
  };

  Shows shows = Shows::sums;
  /// If set, the normals of `count` samples, in place of the proposal's: [dimension][sample]. Each stream has one.
  const double* points = nullptr;
  u64 first_sample = 0, count = 0;
};

/// What surrounds the sample in hand.
struct Surroundings {
  u64 index = 0;
  ThreadScratch scratch;
  Scoreboard scores;
  /// The sample's first run-time output, and the distance to the next.
  void* outputs = nullptr;
  std::size_t output_stride = 1;
  /// How many secondaries of a walk wait to be followed, and the first cell of their stack.
  u32 waiting = 0, stack_cell = 0;
  /// The SIMD lanes that have a stream of their own.
  int lanes_wanted = 1;
  Probe probe;
  /// Of a chain: the number of its step, and whether that is in the warm-up.
  u64 step = 0;
  bool warming = false;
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

template <class V, class T>
MC_INLINE V load_value(const T* from) {
  if constexpr (is_lanes<V>) {
    return V::load(from);
  } else {
    return *from;
  }
}

/// Calls body(i, z[0], z[1], ...).
template <class Body, class V, int Factors, class... Taken>
MC_INLINE void call_with_factors(const Body& body, int i, const V (&z)[Factors], const Taken&... taken) {
  if constexpr (sizeof...(Taken) == Factors) {
    body(i, V(taken)...);
  } else {
    call_with_factors(body, i, z, taken..., z[sizeof...(Taken)]);
  }
}

/// Whether a source can serve a path that is coupled to others. An unrolled kernel is spared that code.
template <class Source>
concept CouplesPaths = !Source::unrolls && requires(Source & source) {
  source.pass_over(0, 0);
};

template <class Source>
class Driver;

template <class Source>
class Context : public Distributions<Source> {
 public:
  using Real = typename Source::Real;
  using Value = typename Source::Value;
  friend struct Overflows;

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

  /// Calls body(i, z1, z2, ...) with a standard normal for each factor in each step, correlated as Setup::brownian was
  /// told. Under Sobol they come from a Brownian bridge, so that the first dimensions carry the most variance.
  template <int Factors, class Body>
  MC_INLINE void path(const Brownian<Real, Factors>& brownian, const Body& body) {
    const auto take_step = [&](int i, const Value(&independent)[Factors]) {
      Value z[Factors];
      z[0] = independent[0];
      MC_UNROLL
      for (int row = 1; row < Factors; ++row) {
        z[row] = independent[row];
        MC_UNROLL
        for (int column = 0; column <= row; ++column)
          z[row] += brownian.mixing[row * (row + 1) / 2 + column] * independent[column];
      }
      call_with_factors(body, i, z);
    };
    if constexpr (Source::may_be_quasi) {
      if (this->source_.quasi() || brownian.finest_steps > 0) return bridged_path(brownian, take_step);
    } else if constexpr (CouplesPaths<Source>) {
      if (brownian.finest_steps > 0) return bridged_path(brownian, take_step);
    }
    repeat(brownian.steps, [&](int i) {
      Value z[Factors];
      MC_UNROLL
      for (int factor = 0; factor < Factors; ++factor) z[factor] = this->normal();
      take_step(i, z);
    });
  }

  /// Calls body(i, s) for i from 0 to count - 1. A team takes these items side by side, each with draws of its own, and
  /// goes on when all are done. So an item may change only scratch that no other item uses, outputs and tallies.
  template <class Body>
  MC_INLINE void for_each(int count, const Body& body) {
    if constexpr (SharesItems<Source>) {
      const auto item = as_items(body);
      const typename Source::InStep in_step(this->source_);
      this->source_.team().for_each(count, item);
    } else {
      for (int i = 0; i < count; ++i) body(i, *this);
    }
  }

  /// The same, and returns the sum of what they return. A team's size does not change the order of the additions.
  template <class Body>
  MC_INLINE auto sum(int count, const Body& body) {
    if constexpr (SharesItems<Source>) {
      const auto term = as_items(body);
      const typename Source::InStep in_step(this->source_);
      return this->source_.team().template sum<decltype(+term(0))>(count, term);
    } else {
      decltype(+body(0, *this)) total = 0;
      for (int i = 0; i < count; ++i) total += body(i, *this);
      return total;
    }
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
    if constexpr (InTeam<Source>) {
      return TeamScratch<T>(around_.scratch.base + memory.first_cell, memory.size, this->source_.team());
    } else {
      return around_.scratch.template view<Element>(memory.first_cell, memory.size);
    }
  }

  /// From a walk's start() or step(): this state is followed too, later in the same history. The last that was pushed
  /// goes first. If there is no room it is lost, and the result is doubted.
  template <class State>
  MC_INLINE void push(const Secondaries<State>& secondaries, const std::type_identity_t<State>& state) {
    this->needs_scalars();
    if (around_.waiting == secondaries.stack.size) return around_.scores.count_overflow();
    around_.stack_cell = secondaries.stack.first_cell;
    scratch(secondaries.stack)[around_.waiting++] = state;
  }

  /// Returns NaN, for the sample to give. The error that then stops the run says why.
  MC_INLINE Real fail(const Fault& fault) {
    this->needs_scalars();
    if (around_.scores.counters != nullptr) around_.scores.counters->note_fault(fault.number);
    return Real(not_a_number);
  }

  /// Sets one of this sample's run-time outputs. Those left unset are 0; an index past the end is ignored.
  MC_INLINE void set(const Outputs& outputs, u32 i, const Value& value) {
    if (i >= outputs.size) return;
    if (acts()) store_value(static_cast<Real*>(around_.outputs) + (outputs.first + i) * around_.output_stride, value);
    settle();
  }

  /// Adds to one of them.
  MC_INLINE void add(const Outputs& outputs, u32 i, const Value& value) {
    if (i >= outputs.size) return;
    Real* output = static_cast<Real*>(around_.outputs) + (outputs.first + i) * around_.output_stride;
    if (acts()) store_value(output, load_value<Value>(output) + value);
    settle();
  }

  /// Multiplies the sample's weight, which starts at 1. Its outputs count with the weight that it ends with, and a
  /// score with the weight so far.
  MC_INLINE void weight(const Value& factor) {
    static_assert(WeighsSamples<Source>, "a sampler that calls s.weight() needs `weighted` in its hints");
    this->source_.multiply_weight(factor);
  }

  /// Numbers go by value, since device code cannot take a reference to a constant at namespace scope.
  template <class X = double, class Weight = double>
  MC_INLINE void score(const Tally<1>& tally, X x, Weight weight) {
    this->needs_scalars();
    check_index(0, tally.axis[0].bins, "a tally that Setup did not make");
    if (acts()) around_.scores.add(tally.first_bin + tally.axis[0].bin(float_or_double(x)), with_sample_weight(weight));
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
    if (acts()) around_.scores.add(tally.first_bin + bin, with_sample_weight(weight));
  }

  template <class X = double, class Y = double, class Z = double, class Weight = double>
  MC_INLINE void score(const Tally<3>& tally, X x, Y y, Z z, Weight weight) {
    this->needs_scalars();
    check_index(0, tally.axis[0].bins, "a tally that Setup did not make");
    const u32 along[] = {tally.axis[0].bin(float_or_double(x)), tally.axis[1].bin(float_or_double(y)),
                         tally.axis[2].bin(float_or_double(z))};
    const u32 bins = tally.axis[0].bins * tally.axis[1].bins * tally.axis[2].bins;
    u32 bin = (along[0] * tally.axis[1].bins + along[1]) * tally.axis[2].bins + along[2];
    // A score that is outside on several axes counts for the first of them.
    MC_ALWAYS_UNROLL
    for (int axis = 2; axis >= 0; --axis) {
      if (along[axis] >= tally.axis[axis].bins) bin = bins + 3 * axis + along[axis] - tally.axis[axis].bins;
    }
    if (acts()) around_.scores.add(tally.first_bin + bin, with_sample_weight(weight));
  }

  /// The thread's cuRAND state, in a sampler that asks for one (see <mc/curand.hpp>).
  MC_INLINE auto* curand() { return this->source_.engine().curand(); }

 protected:
  MC_INLINE explicit Context(const Source& source) : Distributions<Source>(source) {}

  /// As Team has them. Without a team, the one thread acts and has none to wait for.
  [[nodiscard]] MC_INLINE bool acts() const {
    if constexpr (InTeam<Source>) return this->source_.team().acts();
    return true;
  }
  MC_INLINE void settle() const {
    if constexpr (InTeam<Source>) this->source_.team().settle();
  }

  Surroundings around_;

 private:
  /// A function of an item's number, which calls the body with that item's context.
  template <class Body>
  MC_INLINE auto as_items(const Body& body) {
    return [this, &body, call = this->source_.begin_call()](int i) {
      Driver<typename Source::Item> item({this->source_, call, i});
      item.around() = around_;
      return body(i, item.context());
    };
  }

  template <class Weight>
  MC_INLINE auto with_sample_weight(Weight weight) {
    if constexpr (WeighsSamples<Source>) {
      return float_or_double(weight) * this->source_.weight_of_score();
    } else {
      return float_or_double(weight);
    }
  }

  /// The path takes the next steps * Factors dimensions, and whatever its body draws comes after those. A coupled path
  /// passes over the further ones that the finest takes, so that all go on from the same place.
  template <int Factors, class Step>
  MC_INLINE void bridged_path(const Brownian<Real, Factors>& brownian, const Step& take_step) {
    if (brownian.steps < 1) return;
    const auto steps = static_cast<u32>(brownian.steps);
    const bool coupled = brownian.finest_steps > 0;
    if constexpr (Source::random_access) {
      const u32 first = this->source_.reserve((coupled ? brownian.finest_steps : steps) * Factors);
      const auto normal = [&](u32 j, int factor) { return this->source_.normal_at(first + j * Factors + factor); };
      cross_bridge<Value, Factors>(brownian.bridge.begin(), steps, normal, take_step);
    } else {
      const auto drawn = scratch(brownian.path);
      if (coupled) this->source_.fresh();
      for (u32 i = 0; i < steps * Factors; ++i) drawn[i] = this->normal();
      if constexpr (CouplesPaths<Source>) {
        if (coupled) this->source_.pass_over(steps * Factors, brownian.finest_steps * Factors);
      }
      const auto normal = [&](u32 j, int factor) { return drawn[j * Factors + factor]; };
      cross_bridge<Value, Factors>(brownian.bridge.begin(), steps, normal, take_step);
    }
  }
};

/// How a container reports that it was pushed when full, or popped when empty.
struct Overflows {
  template <class Source>
  static MC_INLINE void count(const Context<Source>& s) {
    if (s.acts()) s.around_.scores.count_overflow();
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
  using Context<Source>::acts;
  using Context<Source>::settle;
};

/// A context is always part of a driver.
template <class Source>
MC_INLINE Driver<Source>& driver_of(Context<Source>& s) {
  return static_cast<Driver<Source>&>(s);
}

}  // namespace mc::detail

namespace mc {

/// The type of a draw, as mc::Value<decltype(s)>: the model's Real, or SIMD lanes of it.
template <class Context>
using Value = typename std::remove_cvref_t<Context>::Value;

}  // namespace mc
