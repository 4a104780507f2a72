// A model's view of a DrawBuffer: the queues of BlockSource, as pointers into the buffer.
#pragma once

#include "conversions.hpp"
#include "draw_buffer.hpp"

#ifndef __CUDA_ARCH__
namespace mc::detail {

template <class RealType, int Width>
class BufferedSource {
 public:
  using Real = RealType;
  using Value = std::conditional_t<Width == 1, Real, Lanes<Real, Width>>;
  using Bits = typename Traits<Value>::Bits;
  static constexpr bool unrolls = false, mirrors = true, may_be_quasi = true, random_access = false;

  explicit BufferedSource(DrawBuffer<Real>& buffer)
      : buffer_(&buffer), position_(buffer.position), block_size_(buffer.quasi() ? 1 : DrawBuffer<Real>::rows) {}

  /// Hands the stream back to the buffer, between groups of samples.
  void close() { buffer_->position = position_; }

  MC_HOST_INLINE void fresh() { bits_.left = normals_.left = 0; }

  MC_HOST_INLINE Bits bits() {
    refill_bits();
    return pop<Bits>(bits_) ^ flip_;
  }

  /// The same as converting bits(), which lanes do themselves.
  MC_HOST_INLINE Real exponential() requires(Width == 1) {
    const auto [row, entry] = next_place();
    if (MC_RARELY(!converted(entry))) return to_exponential<Real>(bits());
    if (MC_RARELY((buffer_->exponential_rows >> row & 1) == 0)) buffer_->make_exponentials(row);
    pop<Bits>(bits_);
    return buffer_->exponentials[row][entry];
  }

  MC_HOST_INLINE SinCos<Real> angle() requires(Width == 1) {
    const auto [row, entry] = next_place();
    if (MC_RARELY(!converted(entry))) return to_angle<Real>(bits());
    if (MC_RARELY((buffer_->angle_rows >> row & 1) == 0)) buffer_->make_angles(row);
    pop<Bits>(bits_);
    return {buffer_->sines[row][entry], buffer_->cosines[row][entry]};
  }

  MC_HOST_INLINE Value normal() {
    if (normals_.left == 0) {
      if (MC_RARELY(position_ >= buffer_->normals_end)) fetch(true);
      normals_ = {&buffer_->normals[0][(position_++ - buffer_->first) * Width], block_size_};
    }
    return pop<Value>(normals_) * sign_;
  }

  MC_HOST_INLINE void pass_over(u32 taken, u32 wanted) {
    position_ += divide_up<u32>(wanted, block_size_) - divide_up<u32>(taken, block_size_);
    fresh();
  }

  [[nodiscard]] bool quasi() const { return block_size_ == 1; }

  void seek_point(u32 sample) {
    buffer_->seek_point(sample, position_);
    position_ = 0;
  }

  struct Mark {
    u64 blocks;
    [[nodiscard]] u64 position() const { return blocks; }
  };
  [[nodiscard]] MC_HOST_INLINE Mark mark() const { return {position_}; }
  MC_HOST_INLINE void go_to(const Mark& mark) {
    position_ = mark.blocks;
    if (position_ < buffer_->first) buffer_->fetch(position_, false);
  }
  MC_HOST_INLINE void mirror(bool on) {
    flip_ = on ? ~Word{0} : 0;
    sign_ = on ? -1 : 1;
  }
  [[nodiscard]] MC_HOST_INLINE bool mirrored() const { return flip_ != 0; }
  /// Says that go_to may come back to here.
  MC_HOST_INLINE void keep() { buffer_->keep_from(position_); }

 private:
  using Word = typename DrawBuffer<Real>::Bits;
  static constexpr int stride = DrawBuffer<Real>::row_size;

  template <class T>
  struct Cursor {
    const T* next = nullptr;
    int left = 0;
  };

  template <class V, class T>
  static MC_HOST_INLINE V pop(Cursor<T>& cursor) {
    const T* item = cursor.next;
    cursor.next += stride;
    --cursor.left;
    if constexpr (Width == 1) {
      return *item;
    } else {
      return V::load(item);
    }
  }

  MC_HOST_INLINE void refill_bits() {
    if (bits_.left > 0) return;
    if (MC_RARELY(position_ >= buffer_->end)) fetch(false);
    bits_ = {&buffer_->bits[0][(position_++ - buffer_->first) * Width], block_size_};
  }

  struct Place {
    int row;
    long entry;
  };
  /// Where the next draw lies, unless it is held in the spare columns.
  MC_HOST_INLINE Place next_place() {
    refill_bits();
    const int row = block_size_ - bits_.left;
    return {row, bits_.next - &buffer_->bits[0][0] - row * stride};
  }

  /// Whether the buffer's conversions hold for that draw. It converts neither mirror images nor its few Sobol draws.
  [[nodiscard]] MC_HOST_INLINE bool converted(long entry) const {
    return static_cast<u64>(entry) < DrawBuffer<Real>::entries && flip_ == 0 && !quasi();
  }

  /// Moves a queue to the spare columns of the buffer, which a fill leaves alone.
  template <class T, int Rows>
  static MC_HOST_INLINE void hold(Cursor<T>& queue, T (&rows)[Rows][stride]) {
    constexpr int spare = DrawBuffer<Real>::entries;
    for (int i = 0; i < Rows && i < queue.left; ++i)
      __builtin_memmove(&rows[i][spare], queue.next + i * stride, sizeof(T) * Width);
    queue.next = &rows[0][spare];
  }

  MC_HOST_INLINE void fetch(bool with_normals) {
    if (with_normals) {
      hold(bits_, buffer_->bits);
    } else {
      hold(normals_, buffer_->normals);
    }
    buffer_->fetch(position_, with_normals);
  }

  DrawBuffer<Real>* buffer_;
  u64 position_;
  int block_size_;
  Cursor<Word> bits_;
  Cursor<Real> normals_;
  Word flip_ = 0;
  Real sign_ = 1;
};

}  // namespace mc::detail
#endif
