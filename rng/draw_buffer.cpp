#include "draw_buffer.hpp"

#include <algorithm>
#include <utility>

#include "conversions.hpp"

namespace mc::detail {
namespace {

/// Philox on Count vectors of blocks at once, to hide the multiplier's latency. A word lives in the low half of a
/// 64-bit lane, where the multiplier reads it; the high halves hold leftovers that nothing reads.
template <class Words, int Count>
MC_HOST_INLINE void encrypt(Words (&x)[Count][4], Words (&key)[2][2]) {
  const Words multiplier0 = Philox::multiplier0, multiplier1 = Philox::multiplier1;
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      Words first, second;
      Words::Ops::multiply_low(x[i][0].v, multiplier0.v, first.v);
      Words::Ops::multiply_low(x[i][2].v, multiplier1.v, second.v);
      x[i][0] = (second >> 32) ^ x[i][1] ^ key[i % 2][0];
      x[i][1] = second;
      x[i][2] = (first >> 32) ^ x[i][3] ^ key[i % 2][1];
      x[i][3] = first;
    }
#pragma GCC unroll 2
    for (auto& pair : key) {
      pair[0] += Philox::key_step0;
      pair[1] += Philox::key_step1;
    }
  }
}

template <class Words>
MC_HOST_INLINE Words pack(const Words& low, const Words& high) {
  return (low & 0xffffffffU) | (high << 32);
}

/// normal_quantile() of so many draws and up to a vector more, in short loops, which overlap better in the processor.
template <class V, class Bits, class Real>
MC_HOST_INLINE void make_quantiles(const Bits* bits, Real* normals, int count) {
  using Parts = QuantileParts<V>;
  constexpr int width = Traits<V>::width;
  const auto uniform = [&](int entry) { return to_uniform<V>(Lanes<Bits, width>::load(bits + entry)); };
  for (int entry = 0; entry < count; entry += width) Parts::inner(uniform(entry)).store(normals + entry);
  for (int entry = 0; entry < count; entry += width) Parts::argument(V::load(normals + entry)).store(normals + entry);
  int entry = 0;
  const auto finish = [&]<int Vectors>(std::integral_constant<int, Vectors> /*count*/) {
    for (; entry + (Vectors - 1) * width < count; entry += Vectors * width) {
      V t[Vectors];
      MC_ALWAYS_UNROLL
      for (int i = 0; i < Vectors; ++i) t[i] = V::load(normals + entry + i * width);
      Parts::evaluate(t);
      MC_ALWAYS_UNROLL
      for (int i = 0; i < Vectors; ++i)
        ((2 * uniform(entry + i * width) - 1) * t[i]).store(normals + entry + i * width);
    }
  };
  finish(std::integral_constant<int, 4>());
  finish(std::integral_constant<int, 1>());
}

}  // namespace

template <class Real>
void DrawBuffer<Real>::open(const State* states, const u32* first_points) {
  first = end = normals_end = position = at_end_.block = 0;
  kept_block_ = ~u64{0};
  known_scrambles_ = 0;
  std::copy_n(states, lanes_, at_end_.states);
  std::copy_n(first_points, lanes_, first_points_);
  if (generator_ != Generator::philox) return;
  // Two vectors of 64-bit lanes make one run of entries. In single precision they hold its even and its odd entries,
  // so that packing them is a shift; in double precision, its first and second half.
  const int width = static_cast<int>(isa_) / 8;
  if (lanes_ == 1 && std::exchange(has_places_, true)) {
    for (int word = 0; word < 4; ++word) std::fill_n(philox_[word], most_lanes, states[0].word[2 + word]);
    return;
  }
  for (int slot = 0; slot < 2 * width; ++slot) {
    const int entry = rows == 4 ? 2 * (slot % width) + slot / width : slot;
    for (int word = 0; word < 4; ++word) philox_[word][slot] = states[entry & (lanes_ - 1)].word[2 + word];
    philox_[4][slot] = entry / lanes_ + (states[entry & (lanes_ - 1)].word[0] - states[0].word[0]);
  }
}

template <class Real>
void DrawBuffer<Real>::fill_philox() {
  with_isa(isa_, [this](auto bytes) {
    constexpr int width = bytes / 8;
    constexpr int count = bytes == 64 ? 4 : 2;  // as many as the registers hold
    using Words = Lanes<u64, width>;
    Words given[5][2];
    for (int word = 0; word < 5; ++word) {
      for (int half = 0; half < 2; ++half) given[word][half] = Words::load(&philox_[word][half * width]);
    }
    const u64 blocks_per_run = 2 * width / lanes_;
    u64 block = join(at_end_.states[0].word[0], at_end_.states[0].word[1]) + first;
    for (int entry = 0, wanted = filled(); entry < wanted;
         entry += count * width, block += count / 2 * blocks_per_run) {
      Words x[count][4];
      Words key[2][2] = {{given[2][0], given[3][0]}, {given[2][1], given[3][1]}};
#pragma GCC unroll 4
      for (int i = 0; i < count; ++i) {
        x[i][0] = given[4][i % 2] + (block + i / 2 * blocks_per_run);
        x[i][1] = x[i][0] >> 32;
        x[i][2] = given[0][i % 2];
        x[i][3] = given[1][i % 2];
      }
      encrypt(x, key);
#pragma GCC unroll 4
      for (int i = 0; i < count; ++i) {
#pragma GCC unroll 4
        for (int row = 0; row < rows; ++row) {
          if constexpr (rows == 2) {
            pack(x[i][2 * row + 1], x[i][2 * row]).store(&bits[row][entry + i * width]);
          } else if (i % 2 == 0) {
            pack(x[i][row], x[i + 1][row]).store(&bits[row][entry + i * width]);
          }
        }
      }
    }
  });
}

template <class Real>
template <class Recurrence>
void DrawBuffer<Real>::fill_sequential(u64 block) {
  // A recurrence cannot go back, so the states before the kept block are saved as the buffer moves past it.
  if (at_first_.block <= kept_block_ && kept_block_ <= at_end_.block && at_end_.block > 0) at_kept_ = at_first_;
  if (block < at_end_.block) at_end_ = at_kept_;
  for (int lane = 0; lane < lanes_; ++lane) {
    State state = at_end_.states[lane];
    for (u64 skipped = at_end_.block; skipped < block; ++skipped) Recurrence::next_block(state);
    at_first_.states[lane] = state;
    for (int entry = lane, wanted = filled(); entry < wanted; entry += lanes_) {
      const Block words = Recurrence::next_block(state);
      for (int row = 0; row < rows; ++row) {
        if constexpr (rows == 2) {
          bits[row][entry] = join(words.word[2 * row + 1], words.word[2 * row]);
        } else {
          bits[row][entry] = words.word[row];
        }
      }
    }
    at_end_.states[lane] = state;
  }
  at_first_.block = first;
  at_end_.block = end;
}

template <class Real>
void DrawBuffer<Real>::fill_sobol() {
  // A sample is likely to be as long as the last. Past that its length is unknown, so the fills grow with it.
  const u64 likely = usual_dimensions_ > first ? usual_dimensions_ - first : std::max<u64>(first, most_lanes / lanes_);
  end = first + std::min<u64>(likely, entries / lanes_);
  const int count = static_cast<int>(end - first) * lanes_, whole_runs = divide_up(count, most_lanes) * most_lanes;
  const auto key = [&](int lane) { return Sobol::key(at_end_.states[lane]); };

  // Those of a sample's first dimensions serve all of the stream.
  int known = first == 0 ? known_scrambles_ : 0;
  for (; known < count; known += lanes_) {
    for (int lane = 0; lane < lanes_; ++lane)
      scrambles_[known + lane] = Sobol::scramble(key(lane), low_half(first) + known / lanes_);
  }
  known_scrambles_ = first == 0 ? known : 0;

  const u32* table = Sobol::table();
  u32 reversed[entries];
  std::fill(reversed + count, reversed + whole_runs, 0);
  int entry = 0;
  for (u32 dimension = low_half(first); dimension < end; ++dimension) {
    for (int lane = 0; lane < lanes_; ++lane, ++entry) {
      const bool same_point = lane > 0 && first_points_[lane] == first_points_[lane - 1];
      reversed[entry] = same_point ? reversed[entry - 1]
                                   : Sobol::reversed_coordinate(table, std::min(dimension, Sobol::dimensions - 1),
                                                                first_points_[lane] + sample_);
    }
  }
  with_isa(isa_, [&](auto /*bytes*/) {
    for (int run = 0; run < whole_runs; run += most_lanes) {
      Bits draws[most_lanes];
      for (int i = 0; i < most_lanes; ++i) draws[i] = Sobol::as_draw<Bits>(scrambles_[run + i](reversed[run + i]));
      std::copy_n(draws, most_lanes, &bits[0][run]);
    }
  });
  for (u64 dimension = std::max<u64>(first, Sobol::dimensions); dimension < end; ++dimension) {
    for (int lane = 0; lane < lanes_; ++lane) {
      bits[0][(dimension - first) * lanes_ + lane] =
          Sobol::as_draw<Bits>(Sobol::padding(key(lane), low_half(dimension), first_points_[lane] + sample_));
    }
  }
}

template <class Real>
void DrawBuffer<Real>::make_normals() {
  with_isa(isa_, [this](auto bytes) {
    constexpr int width = bytes / sizeof(Real);
    using V = Lanes<Real, width>;
    using Draws = Lanes<Bits, width>;
    const int count = filled();
    if (quasi()) return make_quantiles<V>(bits[0], normals[0], count);
    // Radii, then angles: two short loops overlap better in the processor than one long one.
    for (int row = 0; row < rows; row += 2) {
      for (int entry = 0; entry < count; entry += width) {
        to_radius<V>(Draws::load(&bits[row][entry])).store(&normals[row][entry]);
      }
    }
    for (int row = 0; row < rows; row += 2) {
      for (int entry = 0; entry < count; entry += width) {
        const V radius = V::load(&normals[row][entry]);
        const SinCos<V> angle = to_angle<V>(Draws::load(&bits[row + 1][entry]));
        (radius * angle.cos).store(&normals[row][entry]);
        (radius * angle.sin).store(&normals[row + 1][entry]);
      }
    }
  });
  normals_end = end;
}

template <class Real>
void DrawBuffer<Real>::make_exponentials(int row) {
  with_isa(isa_, [&](auto bytes) {
    constexpr int width = bytes / sizeof(Real);
    for (int entry = 0, count = filled(); entry < count; entry += width)
      to_exponential<Lanes<Real, width>>(Lanes<Bits, width>::load(&bits[row][entry])).store(&exponentials[row][entry]);
  });
  exponential_rows |= 1U << row;
}

template <class Real>
void DrawBuffer<Real>::make_angles(int row) {
  with_isa(isa_, [&](auto bytes) {
    constexpr int width = bytes / sizeof(Real);
    for (int entry = 0, count = filled(); entry < count; entry += width) {
      const auto angle = to_angle<Lanes<Real, width>>(Lanes<Bits, width>::load(&bits[row][entry]));
      angle.sin.store(&sines[row][entry]);
      angle.cos.store(&cosines[row][entry]);
    }
  });
  angle_rows |= 1U << row;
}

template <class Real>
void DrawBuffer<Real>::fetch(u64 block, bool with_normals) {
  if (block < first || block >= end) {
    first = normals_end = block;
    exponential_rows = angle_rows = 0;
    // Whole vectors of entries. A stream that goes far past its expected end gets full fills again.
    const u64 likely = block < expected_end_ ? expected_end_ - block : block - expected_end_ + 1;
    end = block +
          std::min<u64>(divide_up<u64>(std::min<u64>(likely, entries), most_lanes) * most_lanes, entries / lanes_);
    switch (generator_) {
      case Generator::philox:
        fill_philox();
        break;
      case Generator::xorwow:
        fill_sequential<Xorwow>(block);
        break;
      case Generator::mrg32k3a:
        fill_sequential<Mrg32k3a>(block);
        break;
      case Generator::sobol:
        fill_sobol();
        break;
    }
  }
  if (with_normals && normals_end < end) make_normals();
}

template <class Real>
State DrawBuffer<Real>::state_at(u64 blocks) const {
  State state = at_end_.states[0];
  if (generator_ == Generator::philox) {
    Philox::skip(state, blocks);
  } else if (blocks < at_end_.block) {
    state = at_first_.states[0];
    for (u64 block = at_first_.block; block < blocks; ++block) next_block(generator_, state);
  }
  return state;
}

template class DrawBuffer<float>;
template class DrawBuffer<double>;

}  // namespace mc::detail
