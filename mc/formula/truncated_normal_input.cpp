// A normal input between two ends, which may be very close together or very far out.
#include <algorithm>
#include <cmath>

#include "../../rng/math/arithmetic.hpp"
#include "../../rng/math/portable.hpp"
#include "input_kinds.hpp"
#include "input_tables.hpp"

namespace mc::detail::input_kinds {
namespace {

/// A normal between ends that are a tiny `width` of its sd apart, with their middle `middle` sds from its mean.
/// Differences of its probabilities would cancel. At t from 0 to 1 its density is in proportion to exp(-rate t), with
/// a relative error of width^2 / 8.
InputDistribution narrow_normal(double low, double high, double middle, double width) {
  const double rate = std::copysign(std::max(std::abs(middle * width), 1e-30), middle), mass = -portable::expm1(-rate);
  const auto quantile_of = [&](Tails tails) { return -portable::log1p(-tails.below * mass) / rate; };
  InputDistribution input =
      tabulated_input(low, high - low, quantile_of, [&](double t) { return rate * portable::exp(-rate * t) / mass; });
  input.bounded = true;
  return input;
}

/// A normal cut off `near` sds from its mean, where that is 35 or more and its probabilities underflow, and again
/// `width` sds further out. `side` is 1 above the mean and -1 below.
InputDistribution far_normal(double near_end, double sd, double side, double near, double width) {
  // Mills' ratio, of the probability beyond x to the density at x, by its asymptotic series.
  const auto mills = [](double x) { return polynomial(1 / (x * x), 1, -1, 3, -15, 105, -945) / x; };
  // Minus the log of the share of the tail that lies more than t past its start. Its slope is 1 / mills(near + t).
  const auto decay = [&](double t) { return t * (near + t / 2) - portable::log(mills(near + t) / mills(near)); };
  const double cut = width < infinity ? decay(width) : infinity, mass = -portable::expm1(-cut);
  const auto quantile_of = [&](Tails tails) {
    const double nearer = side > 0 ? tails.below : tails.above, further = side > 0 ? tails.above : tails.below;
    const double wanted =
        nearer < 0.5 ? -portable::log1p(-nearer * mass) : -portable::log(portable::exp(-cut) + further * mass);
    double t = 0;
    for (int newton = 0; newton < 8; ++newton) t -= (decay(t) - wanted) * mills(near + t);
    return side * std::clamp(t, 0.0, width);
  };
  return tabulated_input(near_end, sd, quantile_of, [&](double x) {
    const double t = side * x;
    return portable::exp(-decay(t)) / mills(near + t) / mass;
  });
}

}  // namespace

InputDistribution truncated_normal(InputReader& in) {
  const double mean = in.number("mean", {}, 0), sd = in.number("sd", non_negative, 1);
  const auto [low, high] = in.ends(-infinity, infinity, /*infinite=*/true);
  if (low == infinity || high == -infinity)
    throw InputError(in.fields().path_of("low"), "there is no number between low and high");
  if (sd == 0 || low == high) return narrow_normal(std::clamp(mean, low, high), std::clamp(mean, low, high), 0, 0);
  const double a = (low - mean) / sd, b = (high - mean) / sd;
  const double width = (high - low) / sd;
  if (width < 1e-4 && std::abs(a) < 35) return narrow_normal(low, high, a + width / 2, width);
  const Tails at_a = normal_tails(a), at_b = normal_tails(b);
  const double mass = a > 0 ? at_a.above - at_b.above : at_b.below - at_a.below;
  if (!(mass > 1e-280)) {
    if (std::min(std::abs(a), std::abs(b)) > 1e150)
      throw InputError(in.fields().path_of("low"), "the normal has no probability left between low and high");
    InputDistribution input = a > 0 ? far_normal(low, sd, 1, a, width) : far_normal(high, sd, -1, -b, width);
    input.bounded = std::isfinite(width);
    return input;
  }
  // The table starts from the likeliest value, since one far from the mean would lose its digits in single precision.
  const double mode = std::clamp(0.0, a, b);
  const auto quantile_of = [&](Tails tails) {
    return std::clamp(normal_at({at_a.below + tails.below * mass, at_b.above + tails.above * mass}), a, b) - mode;
  };
  InputDistribution input = tabulated_input(std::clamp(mean, low, high), sd, quantile_of,
                                            [&](double x) { return normal_density(x + mode) / mass; });
  input.bounded = std::isfinite(width);
  return input;
}

}  // namespace mc::detail::input_kinds
