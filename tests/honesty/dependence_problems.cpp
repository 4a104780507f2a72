#include <cmath>
#include <numbers>

#include "problems.hpp"

namespace honesty {
namespace {

using mc::Generator, mc::Options;
using enum Dependence;

Options slope(std::uint64_t samples, Generator generator = Generator::philox) {
  return {.samples = samples, .generator = generator, .derivatives = {.parameters = {"a"}}};
}
Options curvature(std::uint64_t samples) { return {.samples = samples, .derivatives = {.second = {"a"}}}; }
/// Of one draw.
Options index(const char* draw, std::uint64_t samples, Generator generator = Generator::philox) {
  return {.samples = samples, .generator = generator, .sensitivity = {.outputs = {"x"}, .groups = {{"one", {draw}}}}};
}
Options limit(double order, std::uint64_t samples, Generator generator = Generator::philox) {
  return {.samples = samples, .generator = generator, .extrapolate = {.parameter = "steps", .order = order}};
}

double density(double z) { return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi); }
double digital_delta(double spot, double volatility) {
  const double d = (std::log(spot / 100) + 0.05 - volatility * volatility / 2) / volatility;
  return std::exp(-0.05) * density(d) / (spot * volatility);
}
double lognormal_index(double a, double b) { return std::expm1(a * a) / std::expm1(a * a + b * b); }

/// The first-order index of z in whether z + z' > a, by the trapezoid rule.
double exceeding_index(double a) {
  const auto above = [](double z) { return std::erfc(z / std::numbers::sqrt2) / 2; };
  const double p = above(a / std::numbers::sqrt2);
  double squares = 0;
  for (int i = -1000; i <= 1000; ++i) squares += 0.01 * density(0.01 * i) * std::pow(above(a - 0.01 * i), 2);
  return (squares - p * p) / (p * (1 - p));
}

constexpr double call_price = 10.450583572185565, call_delta = 0.6368306511756191, call_gamma = 0.018762017345846895;
constexpr double barrier_delta = 0.7521815078350369, continuous_barrier = 8.665471658245664;
constexpr double ishigami_first = 0.31390519114781146;

}  // namespace

std::vector<Problem> hard_dependence_problems() {
  const Generator sobol = Generator::sobol;
  return {
      {"derivative, a digital far out; 10,000", Dependent{digital, 55}, slope(10'000), digital_delta(55, 0.2), 1e-4},
      {"derivative, a steep digital; 10,000", Dependent{digital, 95.2, 0.002}, slope(10'000),
       digital_delta(95.2, 0.002), 0.04},
      {"derivative, a digital, Sobol; 4,096", Dependent{digital}, slope(4096, sobol), digital_delta(100, 0.2), 1e-4,
       "x", 16},
      {"derivative, a chance of 0; 10,000", Dependent{hit, 0}, slope(10'000), 1, 0},
      {"derivative, a chance of 1e-3; 10,000", Dependent{hit, 1e-3}, slope(10'000), 1, 0},
      {"derivative, lognormal 2; 10,000", Dependent{lognormal, 2, 0}, slope(10'000), 2 * std::exp(2.0), 0},
      {"derivative, second of a call; 1,000", Dependent{call}, curvature(1000), call_gamma, 0},
      {"index, lognormal 1.5; 10,000", Dependent{lognormal, 1.2, 0.9}, index("0", 10'000), lognormal_index(1.2, 0.9),
       0},
      {"index, lognormal 0.7; 1,000", Dependent{lognormal, 0.5, 0.5}, index("0", 1000), lognormal_index(0.5, 0.5),
       0.03},
      {"index, lognormal 1, Sobol; 4,096", Dependent{lognormal, 0.8, 0.6}, index("0", 4096, sobol),
       lognormal_index(0.8, 0.6), 0},
      {"index, an event of 1%; 10,000", Dependent{exceeds, 3.29, 1}, index("0", 10'000), exceeding_index(3.29), 0.02},
      {"index, an event of 10%, Sobol; 2,048", Dependent{exceeds, 1.81, 1}, index("0", 2048, sobol),
       exceeding_index(1.81), 0.01, "x", 16},
      {"limit, a barrier from 4 steps; 10,000", Dependent{barrier}, limit(0.5, 10'000), continuous_barrier, 0},
      {"limit, the same with Sobol; 16,384", Dependent{barrier}, limit(0.5, 16384, sobol), continuous_barrier, 0},
      {"limit, the barrier at order 1; 10,000", Dependent{barrier}, limit(1, 10'000), continuous_barrier, 0.25, "x", 4},
      {"limit, Euler from 1 step, Sobol; 16,384", Dependent{euler, 100, 0.2, 1}, limit(1, 16384, sobol), call_price, 0},
      {"limit, Euler at order 2, Sobol; 16,384", Dependent{euler, 100, 0.2, 2}, limit(2, 16384, sobol), call_price, 0},
  };
}

std::vector<Problem> sound_dependence_problems() {
  const Generator sobol = Generator::sobol;
  return {
      {"derivative, a call; 10,000", Dependent{call}, slope(10'000), call_delta, 0.08},
      {"derivative, second of a call; 20,000", Dependent{call}, curvature(20'000), call_gamma, 0},
      {"derivative, a digital; 20,000", Dependent{digital}, slope(20'000), digital_delta(100, 0.2), 3e-3},
      {"derivative, a barrier of 16 steps; 5,000", Dependent{barrier, 100, 0.2, 16}, slope(5000), barrier_delta, 0},
      {"index, Ishigami; 4,000", Dependent{ishigami}, index("0", 4000), ishigami_first, 0.03},
      {"index, Ishigami's 0, Sobol; 4,096", Dependent{ishigami}, index("2", 4096, sobol), 0, 0.01, "x", 16},
      {"limit, Euler; 10,000", Dependent{euler}, limit(1, 10'000), call_price, 0.12},
      {"limit, Euler, uncoupled; 10,000", Dependent{uncoupled_euler}, limit(1, 10'000), call_price, 0},
      {"limit, Euler, Sobol; 8,192", Dependent{euler}, limit(1, 8192, sobol), call_price, 0.01, "x", 16},
  };
}

}  // namespace honesty
