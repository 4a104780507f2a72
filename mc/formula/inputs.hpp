// What generated code calls to draw a formula's inputs.
#pragma once

#include "../../kernels/sampler/sampler.hpp"
#include "../expression/program.hpp"

namespace mc::detail {

/// A quantile table has a value and a slope at every knot of the standard normal from -reach to reach.
inline constexpr int knots_a_unit = 128, table_knots = 2 * 1104 + 1;
inline constexpr double table_reach = 1104.0 / knots_a_unit;

/// The draws of s.uniform() and s.exponential(), keeping all 32 bits near 0 in single precision. A formula such as
/// u < 1e-7 would otherwise see steps of 2^-23.
struct FineDraws {
  template <class Source, class V = typename Source::Value>
  static MC_INLINE V uniform(Distributions<Source>& s) {
    return s.fine_uniform();
  }

  template <class Source, class V = typename Source::Value>
  static MC_INLINE V exponential(Distributions<Source>& s) {
    if constexpr (is_single<V> && !SteersDraws<Source>) {
      // The complement's uniform is v = 1 - u, and -log(1 - v) = v + v^2 / 2 + v^3 / 3 + ...
      const auto bits = s.source_.bits();
      const V v = to_fine_uniform<V>(bits ^ ~0U);
      return mc::select(v < 0x1p-6F, v * polynomial(v, 1., 1. / 2, 1. / 3, 1. / 4), to_exponential<V>(bits));
    } else {
      return s.exponential();
    }
  }

  /// A whole number below `rows`, from 32 bits.
  template <class Source, class V = typename Source::Value>
  static MC_INLINE V row(Distributions<Source>& s, std::size_t rows) {
    const auto bits = s.source_.bits();
    const auto row_of = [&](u64 draw) {
      return static_cast<RealOf<V>>(high_half(u64{is_single<V> ? low_half(draw) : high_half(draw)} * low_half(rows)));
    };
    if constexpr (is_lanes<V>) {
      V drawn = 0;
      for (int lane = 0; lane < Traits<V>::width; ++lane) drawn.v[lane] = row_of(bits.v[lane]);
      return drawn;
    } else {
      return row_of(bits);
    }
  }
};

/// Makes a draw for each letter of `kinds`: n is normal, u uniform and e exponential. Hundreds of draws that are
/// written out would each inline the generator, and take minutes to compile.
template <int Size, class Source, class V>
MC_INLINE void draw_each(Distributions<Source>& s, const char* kinds, V (&draws)[Size]) {
  MC_NO_UNROLL
  for (int i = 0; i < Size; ++i) {
    if (kinds[i] == 'n') {
      draws[i] = s.normal();
    } else {
      draws[i] = kinds[i] == 'u' ? FineDraws::uniform(s) : FineDraws::exponential(s);
    }
  }
}

/// P(Z <= z) for a standard normal, which is erfc(-z / sqrt(2)) / 2.
template <class V>
MC_INLINE V normal_probability(const V& z) {
  return mc::erfc(z * RealOf<V>(-0.7071067811865476)) / 2;
}

/// -log(1 - P(z)), from whichever tail keeps its digits.
template <class V>
MC_INLINE V normal_to_exponential(const V& z) {
  const V tail = normal_probability<V>(-mc::abs(z));
  return -mc::select(z > 0, mc::log(tail), mc::log1p(-tail));
}

/// A continuous input at the normal z, by cubic Hermite interpolation that stays between the knots' values.
template <class Real, class V>
MC_INLINE V interpolate(const Array<Real>& table, const V& normal) {
  return each_lane(
      [&](Real z) {
        // 8.6 is just within table_reach, so there is always a next knot.
        const Real scaled = mc::min(mc::max(z, Real(-8.6)), Real(8.6)) * knots_a_unit, whole = std::floor(scaled),
                   t = scaled - whole;
        const Real* knot = &table[2 * (static_cast<int>(whole) + table_knots / 2)];
        const Real rise = knot[2] - knot[0];
        const Real x = knot[0] + t * (rise + (1 - t) * ((knot[1] - rise) * (1 - t) - (knot[3] - rise) * t));
        return mc::min(mc::max(x, knot[0]), knot[2]);
      },
      normal);
}

/// A discrete input at the normal z. The table holds pairs: a value, and the z up to which it holds.
template <class Real, class V>
MC_INLINE V look_up(const Array<Real>& table, const V& normal) {
  return each_lane(
      [&](Real z) {
        std::size_t low = 0;
        for (std::size_t high = table.size() / 2 - 1; low < high;) {
          const std::size_t middle = (low + high) / 2;
          if (z < table[2 * middle + 1]) {
            high = middle;
          } else {
            low = middle + 1;
          }
        }
        return table[2 * low];
      },
      normal);
}

/// A row past the end counts as the last.
template <class Real, class V>
MC_INLINE V at_row(const Array<Real>& table, const V& row) {
  return each_lane([&](Real number) { return table[mc::min(static_cast<u32>(number), low_half(table.size() - 1))]; },
                   row);
}

/// A large Cholesky factor is stored in bands of so many rows: band by band, then column by column up to the band's
/// last.
inline constexpr int band_rows = 32;

/// Makes independent normals correlated, in place. `Size` is a multiple of band_rows.
template <int Size, class Real, class V>
MC_INLINE void correlate(const Array<Real>& factor, V (&z)[Size]) {
  // The normals do not fit in registers, so each one that is read serves as many rows as do.
#ifdef __CUDA_ARCH__
  constexpr int together = band_rows;
#else
  constexpr int together = 8;
#endif
  struct alignas(16) Weights {
    Real of_row[together];
  };
  // Later rows need the earlier normals as they were, so those go first.
  MC_NO_UNROLL
  for (int first = Size - together; first >= 0; first -= together) {
    // Band b has b + 1 squares of band_rows by band_rows, so b (b + 1) / 2 of those come before it.
    const int band = first / band_rows;
    const Real* column = factor.begin() + band * (band + 1) / 2 * band_rows * band_rows + first % band_rows;
    V sum[together]{};
    for (int j = 0; j < first + together; ++j, column += band_rows) {
      const Weights& weights = *reinterpret_cast<const Weights*>(column);
      MC_ALWAYS_UNROLL
      for (int i = 0; i < together; ++i) sum[i] += weights.of_row[i] * z[j];
    }
    MC_ALWAYS_UNROLL
    for (int i = 0; i < together; ++i) z[first + i] = sum[i];
  }
}

inline constexpr double most_terms = 1e7;

/// How many terms a sum has, or -1 if that is no whole number within the limit.
template <class Real>
MC_INLINE int term_count(Real count) {
  return count >= 0 && count <= Real(most_terms) && count == mc::floor(count) ? static_cast<int>(count) : -1;
}

/// A sum of terms. In single precision it is Kahan's, or a long one would lose its digits.
template <class V>
struct TermSum {
  V total = 0, excess = 0;

  MC_INLINE void add(const V& term) {
    if constexpr (is_single<V>) {
      const V due = term - excess, next = total + due;
      // An infinite total would make this NaN, and so the next total too.
      excess = mc::select(mc::abs(next) < RealOf<V>(infinity), (next - total) - due, V(0));
      total = next;
    } else {
      total += term;
    }
  }
};

/// The quantile at u. Below the mode u = (x - low)^2 / ((mode - low) (high - low)), and above it 1 - u is the mirror
/// image of that.
template <class V>
MC_INLINE V triangular(const V& u, RealOf<V> low, RealOf<V> mode, RealOf<V> high) {
  const auto rising = u * (high - low) < mode - low;
  const V root = mc::sqrt(mc::select(rising, u * (mode - low), (1 - u) * (high - mode)) * (high - low));
  return mc::select(rising, low + root, high - root);
}

/// The same as apply(), as a call.
template <Operation O, class V>
MC_OUTLINE MC_FLATTEN V apply_apart(V a, V b = 0) {
  return apply<O, V>(a, b);
}

/// By repeated squaring. `Power` is not 0.
template <int Power, class V>
MC_INLINE V whole_power(const V& x) {
  if constexpr (Power < 0) {
    return 1 / whole_power<-Power>(x);
  } else if constexpr (Power == 1) {
    return x;
  } else {
    const V half = whole_power<Power / 2>(x);
    return Power % 2 == 0 ? half * half : half * half * x;
  }
}

}  // namespace mc::detail
