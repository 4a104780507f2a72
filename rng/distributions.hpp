// The distributions, written once over any source of draws.
#pragma once

#include "conversions.hpp"
#include "generators.hpp"
#include "probabilities.hpp"

namespace mc {

/// A unit vector in the plane.
template <class V>
struct Direction2 {
  V x, y;
};

/// A unit vector in space.
template <class V>
struct Direction3 {
  V x, y, z;
};

}  // namespace mc

namespace mc::detail {

// These are named since nvcc 12.0 takes any requirement on a member of `this` to be met.
template <class Source>
concept MakesExponentials = requires(Source& source) {
  source.exponential();
};
template <class Source>
concept MakesAngles = requires(Source& source) {
  source.angle();
};
/// Those of weighing.hpp.
template <class Source>
concept WeighsSamples = Source::weighs;
template <class Source>
concept SteersDraws = Source::steers;

/// From gamma() on, a parameter outside its domain gives NaN, which stops the run and names the sample.
/// Counts come as double, which is exact up to 2^53.
template <class Source>
class Distributions {
 public:
  using Real = typename Source::Real;
  using Value = typename Source::Value;
  friend struct FineDraws;

  /// In (0, 1), never at either end.
  MC_INLINE Value uniform() {
    if constexpr (SteersDraws<Source>) {
      return source_.uniform();
    } else {
      return to_uniform<Value>(source_.bits());
    }
  }
  MC_INLINE Value uniform(const Value& low, const Value& high) { return low + (high - low) * uniform(); }

  MC_INLINE Value normal() { return source_.normal(); }
  MC_INLINE Value normal(const Value& mean, const Value& sd) { return mean + sd * normal(); }

  /// With mean 1.
  MC_INLINE Value exponential() {
    if constexpr (MakesExponentials<Source>) {
      return source_.exponential();
    } else {
      return to_exponential<Value>(source_.bits());
    }
  }

  /// exp(normal(mu, sigma)).
  MC_INLINE Value lognormal(const Value& mu, const Value& sigma) { return mc::exp(normal(mu, sigma)); }

  MC_INLINE auto bernoulli(const Value& p) { return fine_uniform() < p || p >= 1; }

  MC_INLINE Direction2<Value> circle() {
    const SinCos<Value> turn = angle();
    return {turn.cos, turn.sin};
  }

  MC_INLINE Direction3<Value> sphere() {
    const Value z = 2 * uniform() - 1;
    const Value radius = mc::sqrt((1 - z) * (1 + z));
    const Direction2<Value> around = circle();
    return {radius * around.x, radius * around.y, z};
  }

  /// 32 random bits.
  MC_INLINE u32 word() {
    needs_scalars();
    return static_cast<u32>(source_.bits() >> (is_single<Real> ? 0 : 32));
  }

  /// Uniform on 0 ... n - 1 in the type of n, or 0 if n is below 1. A value's probability is off by less than 2^-64.
  template <class Whole>
  MC_INLINE Whole integer(Whole n) {
    const u64 count = n > 0 ? static_cast<u64>(n) : 0;
    // A steered draw has too few digits to pick evenly among many.
    const u64 bits = !SteersDraws<Source> || count > 1024 ? wide_bits() : ranked_bits();
#ifdef __CUDA_ARCH__
    return static_cast<Whole>(__umul64hi(bits, count));
#else
    return static_cast<Whole>(static_cast<u64>(static_cast<unsigned __int128>(bits) * count >> 64));
#endif
  }

  /// An index, with the weights that Setup::discrete was given.
  template <class Table>
  MC_INLINE u32 discrete(const Table& table) {
    const u64 bits = ranked_bits();
    u32 low = 0;
    for (u32 high = static_cast<u32>(table.ends.size()); low < high;) {
      const u32 middle = (low + high) / 2;
      if (bits >> 1 < table.ends[middle]) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /// With scale 1.
  MC_HD Real gamma(Real shape) {
    if (!(shape > 0)) return Real(not_a_number);
    if (shape >= 1) return large_gamma(shape);
    const Real larger = large_gamma(shape + 1);
    return larger * mc::exp(-exponential() / shape);
  }

  /// From the logs of two gamma variates, since at small shapes both can underflow.
  MC_HD Real beta(Real a, Real b) {
    if (!(a > 0 && b > 0)) return Real(not_a_number);
    const Real first = log_gamma_variate(a);
    return 1 / (1 + mc::exp(log_gamma_variate(b) - first));
  }

  MC_HD Real student_t(Real degrees) {
    if (!(degrees > 0)) return Real(not_a_number);
    const Real z = normal();
    return z * mc::sqrt(degrees / 2) * mc::exp(-log_gamma_variate(degrees / 2) / 2);
  }

  /// Inversion below a rate of 10, then Hoermann's transformed rejection (PTRS).
  MC_HD double poisson(double rate) {
    if (!(rate >= 0 && rate <= 1e15)) return not_a_number;
    if (rate < 10) return invert(mc::exp(-rate), [rate](double k) { return rate / k; });
    if constexpr (SteersDraws<Source>) {
      if (rate <= most_inverted_variance)
        return count_at_normal(rate, 0, mc::floor(rate), mc::exp(log_poisson(mc::floor(rate), rate)), normal());
    }
    const double b = 0.931 + 2.53 * mc::sqrt(rate);
    const Hat hat{-0.059 + 0.02483 * b, b, rate + 0.43, 1.1239 + 1.1328 / (b - 3.4), 0.9277 - 3.6224 / (b - 2)};
    return reject(hat, infinity, [rate](double k) { return log_poisson(k, rate); });
  }

  /// Inversion below a mean of 10, then Hoermann's transformed rejection (BTRS).
  MC_HD double binomial(double trials, double p) {
    if (!(trials >= 0 && trials <= 1e15 && trials == mc::floor(trials) && p >= 0 && p <= 1)) return not_a_number;
    return p > 0.5 ? trials - lesser_binomial(trials, 1 - p) : lesser_binomial(trials, p);
  }

 protected:
  // NOLINTNEXTLINE(modernize-pass-by-value): a source owns nothing that could be moved
  MC_INLINE explicit Distributions(const Source& source) : source_(source) {}
  Source source_;

  static MC_INLINE void needs_scalars() {
    static_assert(!is_lanes<Value>, "this draw cannot run in SIMD lanes: take `lanes` out of the model's hints");
  }

 private:
  MC_INLINE SinCos<Value> angle() {
    if constexpr (MakesAngles<Source>) {
      return source_.angle();
    } else {
      return to_angle<Value>(source_.bits());
    }
  }

  MC_INLINE u64 wide_bits() {
    needs_scalars();
    const u64 first = source_.bits();
    return is_single<Real> ? first << 32 | source_.bits() : first;
  }

  /// The same, for a use that only compares them with thresholds.
  MC_INLINE u64 ranked_bits() {
    if constexpr (SteersDraws<Source>) {
      needs_scalars();
      return source_.ranked_bits();
    } else {
      return wide_bits();
    }
  }

  MC_INLINE double wide_uniform() { return to_uniform<double>(ranked_bits()); }

  MC_INLINE Value fine_uniform() {
    if constexpr (SteersDraws<Source>) {
      return source_.uniform();
    } else {
      return to_fine_uniform<Value>(source_.bits());
    }
  }

  /// Marsaglia and Tsang's method, for shapes from 1.
  MC_HD Real large_gamma(Real shape) {
    needs_scalars();
    if (!(shape < Real(infinity))) return Real(not_a_number);
    if constexpr (SteersDraws<Source>) {
      if (shape <= Real(most_inverted_variance)) return static_cast<Real>(gamma_at_normal(shape, normal()));
    }
    const double d = shape - 1. / 3;
    const double c = 1 / mc::sqrt(9 * d);
    for (;;) {
      const double x = normal();
      const double u = uniform();
      const double t = c * x;
      if (t <= -1) continue;
      const double excess = t * (3 + t * (3 + t));  // (1 + t)^3 - 1
      if (u < 1 - 0.0331 * x * x * x * x || mc::log(u) < x * x / 2 + d * (3 * mc::log1p(t) - excess)) {
        return static_cast<Real>(d * (1 + t) * (1 + t) * (1 + t));
      }
    }
  }

  MC_HD Real log_gamma_variate(Real shape) {
    const Real log = mc::log(large_gamma(shape < 1 ? shape + 1 : shape));
    return shape < 1 ? log - exponential() / shape : log;
  }

  /// Walks up the distribution function from P(0), where ratio(k) = P(k) / P(k - 1).
  template <class Ratio>
  MC_INLINE double invert(double probability, const Ratio& ratio) {
    double k = 0;
    for (double u = wide_uniform(); u > probability;) {
      u -= probability;
      probability *= ratio(k + 1);
      if (!(probability > 1e-18)) break;  // the rest of u is rounding
      ++k;
    }
    return k;
  }

  struct Hat {
    double a, b, centre, height, squeeze;
  };

  template <class LogProbability>
  MC_INLINE double reject(const Hat& hat, double most, const LogProbability& log_probability) {
    for (;;) {
      const double u = wide_uniform() - 0.5;
      const double v = uniform();
      const double edge = 0.5 - mc::abs(u);
      const double k = mc::floor((2 * hat.a / edge + hat.b) * u + hat.centre);
      if (k < 0 || k > most) continue;
      if (edge >= 0.07 && v <= hat.squeeze) return k;
      if (mc::log(v * hat.height / (hat.a / (edge * edge) + hat.b)) <= log_probability(k)) return k;
    }
  }

  MC_HD double lesser_binomial(double n, double p) {
    const double q = 1 - p;
    if (n * p < 10) return invert(mc::exp(n * mc::log1p(-p)), [=](double k) { return (n - k + 1) / k * p / q; });
    const double sd = mc::sqrt(n * p * q);
    const double b = 1.15 + 2.53 * sd;
    const Hat hat{-0.0873 + 0.0248 * b + 0.01 * p, b, n * p + 0.5, (2.83 + 5.1 / b) * sd, 0.92 - 4.2 / b};
    // A binomial probability is proportional to a product of two Poisson ones.
    const auto weight = [=](double k) { return log_poisson(k, n * p) + log_poisson(n - k, n * q); };
    const double mode = mc::floor((n + 1) * p);
    if constexpr (SteersDraws<Source>) {
      if (sd * sd <= most_inverted_variance)
        return count_at_normal((n + 1) * p / q, p / q, mode, mc::exp(weight(mode) - log_poisson(n, n)), normal());
    }
    return reject(hat, n, [&](double k) { return weight(k) - weight(mode); });
  }
};

}  // namespace mc::detail
