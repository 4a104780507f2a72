// A thread's draws on the GPU.
//
// A stream is consumed a block at a time. One queue holds a block's draws and another a block's normals; each takes the
// next block when it is empty. fresh() empties both, so in unrolled code the compiler knows every position and the
// queues cost nothing. BufferedSource follows the same rules on the CPU.
#pragma once

#include "conversions.hpp"
#include "streams.hpp"

namespace mc::detail {

template <class Real>
inline constexpr int draws_per_block = 16 / sizeof(Real);

/// Philox for streams of under 2^32 blocks. With the counter's upper words fixed, two of the 20 products are too.
class ShortPhilox {
 public:
  static constexpr Generator generator = Generator::philox;
  static constexpr bool general = false;
  MC_INLINE void open(const State& state) { state_ = state; }
  MC_INLINE Block next_block() {
    return Philox::encrypt({{state_.word[0]++, 0, state_.word[2], state_.word[3]}}, state_.word[4], state_.word[5]);
  }

 private:
  State state_{};
};

class XorwowEngine {
 public:
  static constexpr Generator generator = Generator::xorwow;
  static constexpr bool general = false;
  MC_INLINE void open(const State& state) { state_ = state; }
  MC_INLINE Block next_block() { return Xorwow::next_block(state_); }

 private:
  State state_{};
};

/// Any generator, chosen at run time. Under Sobol a block holds one draw.
struct AnyEngine {
  static constexpr bool general = true;
  State state{};
  Generator generator = Generator::philox;
  const u32* sobol_table = nullptr;
  u32 point = 0;
  /// Blocks taken so far; under Sobol, the next dimension.
  u64 position = 0;

  MC_INLINE void open(const State& start) {
    state = start;
    position = 0;
  }
  [[nodiscard]] MC_INLINE bool quasi() const { return generator == Generator::sobol; }
  MC_OUTLINE Block next_block() {
    ++position;
    if (!quasi()) return detail::next_block(generator, state);
    return {{Sobol::coordinate(sobol_table, state, low_half(position - 1), point), 0x80000000U, 0, 0}};
  }
};

template <class T, int Size>
struct Queue {
  T item[Size]{};
  int left = 0;

  MC_INLINE T pop() {
    const T first = item[0];
    MC_UNROLL
    for (int i = 1; i < Size; ++i) item[i - 1] = item[i];
    --left;
    return first;
  }
};

template <class RealType, class Engine>
class BlockSource {
 public:
  using Real = RealType;
  using Value = Real;
  using Bits = typename Traits<Real>::Bits;
  /// Whether repeat() should unroll, to make positions known.
  static constexpr bool unrolls = !Engine::general;
  /// Whether it can do Sobol points and antithetic pairs.
  static constexpr bool general = Engine::general;

  MC_INLINE Engine& engine() { return engine_; }
  MC_INLINE void fresh() { bits_.left = normals_.left = 0; }

  MC_INLINE Bits bits() {
    if (bits_.left == 0) {
      split(engine_.next_block(), bits_.item);
      bits_.left = quasi() ? 1 : size;
    }
    return mirrored() ? ~bits_.pop() : bits_.pop();
  }

  MC_INLINE Real normal() {
    if (normals_.left == 0) {
      if constexpr (Engine::general) {
        normals_ = any_normals(engine_.next_block(), quasi());
      } else {
        normals_ = box_muller(engine_.next_block());
      }
    }
    return mirrored() ? -normals_.pop() : normals_.pop();
  }

  [[nodiscard]] MC_INLINE bool quasi() const {
    if constexpr (Engine::general) return engine_.quasi();
    return false;
  }

  /// Under Sobol, moves to a point's first dimension.
  MC_INLINE void seek_point(u32 point) {
    engine_.point = point;
    engine_.position = 0;
  }

  /// A place between blocks, to come back to for the second half of an antithetic pair.
  struct Mark {
    u64 position;
    State state;
  };
  [[nodiscard]] MC_INLINE Mark mark() const { return {engine_.position, engine_.state}; }
  MC_INLINE void go_to(const Mark& mark) {
    engine_.state = mark.state;
    engine_.position = mark.position;
  }
  MC_INLINE void mirror(bool on) { mirrored_ = on; }
  MC_INLINE void keep() {}

 private:
  static constexpr int size = draws_per_block<Real>;
  using Normals = Queue<Real, size>;

  [[nodiscard]] MC_INLINE bool mirrored() const { return Engine::general && mirrored_; }

  /// The earlier word is the upper half of a 64-bit draw.
  static MC_INLINE void split(const Block& block, Bits (&draws)[size]) {
    MC_UNROLL
    for (int i = 0; i < size; ++i) {
      if constexpr (is_single<Real>) {
        draws[i] = block.word[i];
      } else {
        draws[i] = join(block.word[2 * i + 1], block.word[2 * i]);
      }
    }
  }

  static MC_INLINE Normals box_muller(const Block& block) {
    Bits draws[size];
    split(block, draws);
    Normals normals{{}, size};
    MC_UNROLL
    for (int i = 0; i < size; i += 2) {
      const Real radius = to_radius<Real>(draws[i]);
      const SinCos<Real> angle = to_angle<Real>(draws[i + 1]);
      normals.item[i] = radius * angle.cos;
      normals.item[i + 1] = radius * angle.sin;
    }
    return normals;
  }

  static MC_OUTLINE Normals any_normals(Block block, bool quasi) {
    if (!quasi) return box_muller(block);
    return {{normal_quantile(to_uniform<Real>(Sobol::as_draw<Bits>(block.word[0])))}, 1};
  }

  Engine engine_{};
  Queue<Bits, size> bits_;
  Normals normals_;
  bool mirrored_ = false;
};

}  // namespace mc::detail
