// The exponential, the logarithm, the sine, the cosine and the arctangent as wide numbers, without special cases.
//
// Each reduces its argument, and sums Taylor's series: the first terms as wide numbers, and the small rest as a double.
// That gives about 57 bits, and for the logarithm, which pow() magnifies, 65.
#pragma once

#include "wide.hpp"

namespace mc::detail {

static MC_INLINE Wide wide_log_of_two() { return {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}; }
static MC_INLINE Wide wide_half_pi() { return {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54}; }

/// (1 + excess) * 2^power.
struct WideExponential {
  Wide excess;
  int power;

  [[nodiscard]] MC_INLINE Wide fraction() const { return Wide{1} + excess; }
};

/// e^x for |x| up to 1400, from x = power * log(2) + r with |r| <= log(2) / 2.
[[maybe_unused]] static MC_OUTLINE WideExponential wide_exp(Wide x) {
  const int power = static_cast<int>(x.high * 1.4426950408889634 + (x.high < 0 ? -0.5 : 0.5));
  const Wide r = x - wide_log_of_two() * Wide{static_cast<double>(power)}, square = r * r;
  const double rest = polynomial(r.high, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880,
                                 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800, 1. / 87178291200);
  return {r + (scaled(square, -1) + Wide{square.high * r.high * rest}), power};
}

/// log(x) for a finite x above 0. With x = m * 2^power and m within a factor of sqrt(2) of 1, log(m) is 2 atanh(s) for
/// s = (m - 1) / (m + 1).
[[maybe_unused]] static MC_OUTLINE Wide wide_log(Wide x) {
  int power = exponent_of(x.high);
  if (scaled(x.high, -power) > 1.4142135623730951) ++power;
  const Wide m = scaled(x, -power), s = wide_sum(m.high - 1, m.low) / (m + Wide{1}), square = s * s;
  const double rest = polynomial(square.high, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19,
                                 2. / 21, 2. / 23, 2. / 25);
  const Wide two_thirds{0x1.5555555555555p-1, 0x1.5555555555555p-55};
  const Wide log_of_m = scaled(s, 1) + s * square * (two_thirds + Wide{square.high * rest});
  return wide_log_of_two() * Wide{static_cast<double>(power)} + log_of_m;
}

/// The 32 bits of 2 / pi that follow so many after its point. That number may be negative, and is below 1184.
static MC_INLINE u32 bits_of_two_over_pi(int skipped) {
  static constexpr u32 words[] = {0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
                                  0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
                                  0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b,
                                  0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7,
                                  0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1,
                                  0x1f8d5d08, 0x56033046, 0xfc7b6bab};
  const int first = skipped >> 5;
  const u64 upper = first >= 0 ? words[first] : 0, lower = first >= -1 ? words[first + 1] : 0;
  return static_cast<u32>((upper << 32 | lower) >> (32 - (skipped & 31)));
}

/// rest + quarters * pi / 2, and some whole turns. The rest is within pi / 4 of 0.
struct QuarterTurns {
  Wide rest;
  u32 quarters;
};

/// Of a finite x from 0, by Payne and Hanek's method. With x = m * 2^e for a whole m, the bits of 2 / pi that lie
/// over 2 places before the e-th add only whole turns to x * 2 / pi. So m is multiplied by the next 192.
static MC_INLINE QuarterTurns in_quarter_turns(double x) {
  if (x < 0.785) return {{x}, 0};
  constexpr int limbs = 6;
  const int e = exponent_of(x) - 52;
  const auto m = static_cast<u64>(scaled(x, -e));
  u32 product[limbs];  // the highest first
  u64 carry = 0;
  for (int i = limbs - 1; i >= 0; --i) {
    const u64 bits = bits_of_two_over_pi(e - 2 + 32 * i), low = bits * (m & 0xffffffff) + (carry & 0xffffffff);
    product[i] = static_cast<u32>(low);
    carry = (carry >> 32) + (low >> 32) + bits * (m >> 32);
  }
  // The top two bits count the quarters, once they are rounded to the nearest. The others are a signed fraction of one.
  const u32 quarters = (product[0] + (1U << 29)) >> 30;
  Wide fraction{scaled(static_cast<int>(product[0] - (quarters << 30)), -30)};
  for (int i = 1; i < limbs - 1; ++i) fraction = fraction + Wide{scaled(product[i], -30 - 32 * i)};
  return {fraction * wide_half_pi(), quarters};
}

/// The sine and cosine of a finite x from 0.
[[maybe_unused]] static MC_OUTLINE SinCos<Wide> wide_sincos(double x) {
  const auto [r, quarters] = in_quarter_turns(x);
  const Wide square = r * r, sixth{0x1.5555555555555p-3, 0x1.5555555555555p-57};
  const double z = square.high;
  const double sine_rest = polynomial(z, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800,
                                      -1. / 1307674368000, 1. / 355687428096000);
  const double cosine_rest = polynomial(z, 1. / 24, -1. / 720, 1. / 40320, -1. / 3628800, 1. / 479001600,
                                        -1. / 87178291200, 1. / 20922789888000, -1. / 6402373705728000);
  const Wide sine = r + r * square * (Wide{z * sine_rest} - sixth);
  const Wide cosine = Wide{1} - scaled(square, -1) + Wide{z * z * cosine_rest};
  const SinCos<Wide> within_half = quarters % 2 == 0 ? SinCos<Wide>{sine, cosine} : SinCos<Wide>{cosine, -sine};
  return quarters < 2 ? within_half : SinCos<Wide>{-within_half.sin, -within_half.cos};
}

/// The angle of the point (x, y), whose coordinates are not negative, and the greater of which is of ordinary size.
/// For the slope t up to 1 and the nearest quarter c, atan(t) = atan(c) + atan(u) with u = (t - c) / (1 + t c).
[[maybe_unused]] static MC_OUTLINE Wide wide_angle(Wide y, Wide x) {
  static constexpr Wide at_quarters[] = {{0, 0},
                                         {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
                                         {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
                                         {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
                                         {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55}};
  const bool steep = y.high > x.high;
  const Wide t = steep ? x / y : y / x;
  const int quarters = (static_cast<int>(8 * t.high) + 1) / 2;
  const Wide c{quarters / 4.0}, u = (t - c) / (Wide{1} + t * c);
  const double z = u.high * u.high;
  const double rest = polynomial(z, -1. / 3, 1. / 5, -1. / 7, 1. / 9, -1. / 11, 1. / 13, -1. / 15, 1. / 17, -1. / 19);
  const Wide angle = at_quarters[quarters] + (u + Wide{u.high * z * rest});
  return steep ? wide_half_pi() - angle : angle;
}

}  // namespace mc::detail
