// The polynomials under exp, log, sin, cos and the normal quantile, without special cases.
// Each is a Chebyshev fit on the interval that its comment gives.
#pragma once

#include "arithmetic.hpp"

namespace mc::detail {

template <class V>
struct Format {
  using Real = RealOf<V>;
  using Word = typename Traits<Real>::Bits;
  static constexpr int mantissa = is_single<V> ? 23 : 52;
  static constexpr int sign = is_single<V> ? 31 : 63;
  static constexpr Word bias = is_single<V> ? 127 : 1023;
  static constexpr Word one = bias << mantissa;
  /// Adding this rounds to an integer, which then lies in the sum's low bits.
  static constexpr Real rounder = is_single<V> ? 0x1.8p23 : 0x1.8p52;
  /// ln 2 in two parts; the first has so few bits that its product with an exponent is exact.
  static constexpr Real ln2_high = is_single<V> ? 0x1.62ep-1 : 0x1.62e42ffp-1;
  static constexpr Real ln2_low = is_single<V> ? 3.1946184945309415e-05 : -4.2009150726810846e-11;
};

/// The coefficients for double precision, the constant term first.
struct DoubleFits {
  double exp[12] = {1.,
                    1.,
                    0.5000000000000001,
                    0.16666666666666669,
                    0.041666666666623824,
                    0.008333333333330039,
                    0.0013888888917367081,
                    0.00019841269863171557,
                    2.4801521057868204e-05,
                    2.7557268276905696e-06,
                    2.7620201591031547e-07,
                    2.5100472505694996e-08};
  double log[8] = {2.,
                   0.666666666666667,
                   0.3999999999989889,
                   0.28571428626253836,
                   0.22222211089379496,
                   0.1818289243253687,
                   0.15331611722055008,
                   0.14617807153417325};
  double sin[6] = {-0.16666666666666666,  0.008333333333330827,    -0.0001984126983657571,
                   2.755731600817155e-06, -2.5051112272573243e-08, 1.5916726193889336e-10};
  double cos[8] = {1.,
                   -0.5,
                   0.04166666666666664,
                   -0.0013888888888880361,
                   2.4801587293373488e-05,
                   -2.7557315455750886e-07,
                   2.0875869296436163e-09,
                   -1.1366975624675068e-11};
  /// The normal quantile over 2u - 1, in w - 3.125, where w = -log(4u(1 - u)) is below 6.25.
  double quantile[22] = {
      2.338620710026593,       0.3396349587011391,     -0.008532899177268245,   -0.0010475115694896001,
      0.0002640820495446731,   -1.963285284708289e-05, -1.931065035151122e-06,  5.988894594060762e-07,
      -4.111173388828677e-08,  -5.816158205520595e-09, 1.4866496329761175e-09,  -7.658032451672838e-11,
      -1.8352947601366672e-11, 3.723261486142839e-12,  -1.1463578250441528e-13, -5.719685401417237e-14,
      9.305924110089017e-15,   1.802294111819312e-17,  -1.8226502220974857e-16, 1.6308302414643676e-17,
      1.5446469966166956e-18,  -2.4859778883625976e-19};
  /// P(0 < Z < z) / z, in z^2, for z up to 2.5.
  double middle[14] = {0.39894228040143004,    -0.06649038006673938,    0.009973557008304105,  -0.0011873282083519167,
                       0.00011543467226597128, -9.44463640170454e-06,   6.659526479671493e-07, -4.1217090406643736e-08,
                       2.2696713276430225e-09, -1.1190597738179086e-10, 4.886349589440704e-12, -1.7949489863040042e-13,
                       4.863956719379141e-15,  -7.040027981962134e-17};
  /// P(Z > z) exp(z^2 / 2) / t, in 2t - 1, where t = 5 / (5 + z) and z is from 0 to 38.
  double tail[16] = {0.15383860995008505,     0.13307650057576872,     0.09906112318319965,     0.06270663146469246,
                     0.03300407347463668,     0.01382372550596346,     0.004159011695049768,    0.0005986924869055104,
                     -0.00015957158108081287, -0.00010904784635055515, -1.1856693917791617e-05, 1.0097550194215303e-05,
                     3.252216299763438e-06,   -9.513710010663047e-07,  -4.181812596735793e-07,  1.2757075603167018e-07};
};

inline constexpr DoubleFits host_fits{};
#ifdef __CUDACC__
// A GPU instruction can read a double from constant memory, but needs two moves to make one from a literal.
static __constant__ DoubleFits device_fits = {};
#endif

MC_INLINE const DoubleFits& double_fits() {
#ifdef __CUDA_ARCH__
  return device_fits;
#else
  return host_fits;
#endif
}

/// a / b for a b of ordinary size, to 1 ulp.
template <class V>
MC_INLINE V plain_quotient(const V& a, const V& b) {
#ifdef MC_GPU_SHORTCUTS
  if constexpr (std::is_same_v<V, double>) {
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(b));
    const double error = ::fma(-b, inverse, 1.0);
    const double first = a * inverse;
    return ::fma(first, ::fma(error, error, error), first);
  } else
#endif
    return a / b;
}

/// The square root of a positive x of ordinary size.
template <class V>
MC_INLINE V plain_root(const V& x) {
#ifdef MC_GPU_SHORTCUTS
  if constexpr (std::is_same_v<V, double>) {
    double inverse;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    const double root = x * inverse;
    const double error = ::fma(-root, inverse, 1.0);
    return ::fma(root * error, ::fma(error, 0.375, 0.5), root);
  } else
#endif
    return mc::sqrt(x);
}

/// exp(x) = fraction * 2^k, where `rounded` is k + Format::rounder.
template <class V>
struct SplitExp {
  V fraction, rounded;
};

template <class V>
MC_INLINE SplitExp<V> split_exp(const V& x) {
  using F = Format<V>;
  const V rounded = as_rounded<V>(multiply_add(x, RealOf<V>(1.4426950408889634), +F::rounder));
  const V k = as_rounded<V>(rounded - F::rounder);
  const V r = multiply_add(k, -F::ln2_low, as_rounded<V>(multiply_add(k, -F::ln2_high, x)));  // |r| <= ln(2) / 2
  if constexpr (is_single<V>) {
    return {polynomial(r, 1., 1., 0.5, 0.166665767, 0.0416665542, 0.00836323288, 0.00139262508), rounded};
  } else {
    return {polynomial(r, double_fits().exp), rounded};
  }
}

/// Scale * log(x) for a positive, normal, finite x.
template <int Scale = 1, class V>
MC_INLINE V plain_log(const V& x) {
  using F = Format<V>;
  using Word = typename F::Word;
  // x = m * 2^k with m in [sqrt(1/2), sqrt(2)), and log(m) = 2 atanh(s) with s = (m - 1) / (m + 1).
  constexpr Word root_half = is_single<V> ? 0x3f3504f3 : static_cast<Word>(0x3fe6a09e00000000);
#ifdef MC_GPU_SHORTCUTS
  if constexpr (!is_single<V>) {
    // The same on the upper word alone, which the compiler does not find.
    const int k = (__double2hiint(x) - static_cast<int>(root_half >> 32)) >> 20;
    const double m = __hiloint2double(__double2hiint(x) - k * 0x100000, __double2loint(x));
    const double s = plain_quotient(m - 1, m + 1);
    return Scale * ::fma(static_cast<double>(k), 0.6931471805599453, s * polynomial(s * s, double_fits().log));
  }
#endif
  const auto biased = (to_bits(x) + (F::one - root_half)) >> F::mantissa;
  const V m = reinterpret<V>(to_bits(x) + F::one - (biased << F::mantissa));
  const V k = as_rounded<V>(reinterpret<V>(biased | to_bits(V(+F::rounder))) - (F::rounder + F::bias));
  const V s = plain_quotient<V>(m - 1, m + 1);
  V series;
  if constexpr (is_single<V>) {
    series = polynomial(s * s, 2., 0.666666851, 0.399887577, 0.295809859);
  } else {
    series = polynomial(s * s, double_fits().log);
  }
  return Scale * multiply_add(k, RealOf<V>(0.6931471805599453), s * series);
}

/// The sine and cosine of r + q pi / 2, for |r| <= pi / 4, where only the low two bits of q are read.
template <class V>
MC_INLINE SinCos<V> sincos_by_quadrant(const V& r, const typename Traits<V>::Bits& q) {
  const V z = r * r;
  V sine, cosine;
  if constexpr (is_single<V>) {
    sine = polynomial(z, -0.166666646, 0.00833273656, -0.000195853732);
    cosine = polynomial(z, 1., -0.5, 0.0416666502, -0.00138875631, 2.44604322e-05);
  } else {
    sine = polynomial(z, double_fits().sin);
    cosine = polynomial(z, double_fits().cos);
  }
  sine = multiply_add(r * z, sine, r);
  constexpr int sign = Format<V>::sign;
  const auto odd = (q & 1) != 0;
  return {reinterpret<V>(to_bits(mc::select(odd, cosine, sine)) ^ ((q & 2) << (sign - 1))),
          reinterpret<V>(to_bits(mc::select(odd, sine, cosine)) ^ (((q + 1) & 2) << (sign - 1)))};
}

#ifdef MC_GPU_SHORTCUTS
/// For one draw in a thousand, and too long to repeat at each.
inline __device__ __noinline__ double far_normal_quantile(double u) { return normcdfinv(u); }
#endif

/// Without shortcuts the normal quantile is one formula without a branch: (2u - 1) P(t), where t is a multiple of
/// log(6 - log(4u(1 - u))) less a constant. These are its parts, so that a loop can take several at once.
template <class V>
struct QuantileParts {
  using Real = RealOf<V>;

  static MC_INLINE V inner(const V& u) { return 6 - plain_log<1, V>(4 * u * (1 - u)); }
  static MC_INLINE V argument(const V& inner) { return (plain_log<1, V>(inner) - Real(2.5625)) * Real(1.28125); }

  /// Replaces each t with P(t). One sum waits on its own last step, so several take no longer than one.
  template <int Count>
  static MC_INLINE void evaluate(V (&t)[Count]) {
    // The coefficients of P, the constant term first.
    constexpr int terms = is_single<V> ? 14 : 26;
    static constexpr double in_single[] = {3.49849862,   2.68543331,     0.198356911,   0.00948767249, 0.178388459,
                                           -0.170809611, 0.0230798839,   0.12310551,    -0.0971121289, -0.030204214,
                                           0.0619686133, -0.00749136124, -0.0147739896, 0.00461624757};
    static constexpr double in_double[] = {
        3.4984978815224004,     2.6854342533302624,     0.1984311603832992,    0.009398705593932506,
        0.17717840701248933,    -0.16932799828827458,   0.030388286367099584,  0.11351015800962616,
        -0.11739884081901007,   0.0005983478816610635,  0.08717997479216104,   -0.06120221599000032,
        -0.018171801066288032,  0.05514562786499606,    -0.028057324836501536, -0.019819388781530785,
        0.036618201939002164,   -0.007539858924686506,  -0.023878366016408258, 0.014453128370252937,
        0.009716559822333383,   -0.009053301469388509,  -0.002357652861316389, 0.002956955276771079,
        0.00026285274737239395, -0.00041893265905669334};
    const double* coefficients = is_single<V> ? in_single : in_double;
    V sums[Count];
    MC_ALWAYS_UNROLL
    for (V& sum : sums) sum = coefficients[terms - 1];
    MC_UNROLL
    for (int term = terms - 2; term >= 0; --term) {
      const V coefficient = coefficients[term];
      MC_ALWAYS_UNROLL
      for (int i = 0; i < Count; ++i) sums[i] = multiply_add(sums[i], t[i], coefficient);
    }
    MC_ALWAYS_UNROLL
    for (int i = 0; i < Count; ++i) t[i] = sums[i];
  }
};

/// The standard normal's quantile at u, for u at least 2^-33 from 0 and 1.
template <class V>
MC_INLINE V normal_quantile(const V& u) {
#ifdef MC_GPU_SHORTCUTS
  if constexpr (is_single<V>) {
    return normcdfinvf(u);
  } else {
    const double w = plain_log<-1>(4 * u * (1 - u));
    return w < 6.25 ? (2 * u - 1) * polynomial(w - 3.125, double_fits().quantile) : far_normal_quantile(u);
  }
#else
  using Parts = QuantileParts<V>;
  V t[] = {Parts::argument(Parts::inner(u))};
  Parts::evaluate(t);
  return (2 * u - 1) * t[0];
#endif
}

}  // namespace mc::detail
