// A thread's pseudo-random draws on the GPU.
//
// A stream is consumed a block at a time. One queue holds a block's draws and another a block's normals; each takes the
// next block when it is empty. fresh() empties both, so in unrolled code the compiler knows every position and the
// queues cost nothing. BufferedSource follows the same rules on the CPU.
#pragma once

#include "conversions.hpp"
#include "engines.hpp"

namespace mc::detail {

/// The source of a replay, which hears of every draw. What wraps it may silence it, and report its own draws instead.
template <class Source>
concept ReportsDraws = requires(Source& source) {
  source.be_heard(true);
  source.report_normal(0);
};

template <class Real>
inline constexpr int draws_per_block = 16 / sizeof(Real);

template <class T, int Size>
struct DrawQueue {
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

/// With `Unrolls`, repeat() unrolls to make positions known. That is faster, and slower to compile.
template <class RealType, class Engine, bool Unrolls>
class BlockSource {
 public:
  using Real = RealType;
  using Value = Real;
  using Bits = typename Traits<Real>::Bits;
  static constexpr Generator generator = Engine::generator;
  static constexpr bool unrolls = Unrolls, mirrors = false, may_be_quasi = false, random_access = false;

  MC_INLINE Engine& engine() { return engine_; }
  MC_INLINE void fresh() { bits_.left = normals_.left = 0; }

  MC_INLINE Bits bits() {
    if (bits_.left == 0) {
      split(engine_.next_block(), bits_.item);
      bits_.left = size;
    }
    return bits_.pop();
  }

  MC_INLINE Real normal() {
    if (normals_.left == 0) normals_ = box_muller(engine_.next_block());
    return normals_.pop();
  }

  /// Having given `taken` normals since fresh(), it moves on to where `wanted` of them would have ended.
  MC_INLINE void pass_over(u32 taken, u32 wanted) {
    MC_NO_UNROLL
    for (u32 block = divide_up<u32>(taken, size); block < divide_up<u32>(wanted, size); ++block) engine_.next_block();
    fresh();
  }

  /// The blocks that it has taken.
  [[nodiscard]] MC_INLINE u64 position() const { return engine_.position(); }

  /// A place between blocks, to come back to.
  using Mark = typename Engine::Mark;
  [[nodiscard]] MC_INLINE Mark mark() const { return engine_.mark(); }
  MC_INLINE void go_to(const Mark& mark) { engine_.go_to(mark); }
  MC_INLINE void keep() {}

 private:
  static constexpr int size = draws_per_block<Real>;
  using Normals = DrawQueue<Real, size>;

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

  Engine engine_{};
  DrawQueue<Bits, size> bits_;
  Normals normals_;
};

}  // namespace mc::detail
