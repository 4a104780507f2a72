#include <cmath>
#include <numbers>

#include "problems.hpp"

namespace honesty {
namespace {

double normal_above(double z) { return std::erfc(z / std::sqrt(2.0)) / 2; }

/// Its goal is a relative error.
Problem peak(const std::string& name, const Sought& model, double exact, double goal = 1e-3) {
  return {
      "importance: " + name, model, {.samples = 100'000, .importance = {.output = "x"}}, exact, goal * exact, "x", 10};
}

Problem event(const std::string& name, const Sought& model, double exact) {
  Problem problem = peak(name, model, exact, 0.01);
  problem.options.importance = {.output = "x", .score = "g"};
  return problem;
}

Problem with_sobol(Problem problem) {
  problem.name += ", Sobol";
  problem.options.generator = mc::Generator::sobol;
  problem.options.samples = 1 << 17;
  problem.goal /= 5;
  problem.budget = 16;
  return problem;
}

/// For one whose samples are dear, and that is nearly always doubted.
Problem briefly(Problem problem) {
  problem.options.samples = 10'000;
  problem.goal = 0;
  return problem;
}

/// Of the score's lower tail, or of another output, while the proposal is trained for the event.
Problem beside(const std::string& name, const std::string& output, double exact, const std::vector<double>& quantiles) {
  Problem problem = event(name, {Goal::plane, 2, 6}, exact);
  problem.output = output;
  problem.goal = 0;
  problem.options.quantiles = quantiles;
  return problem;
}

}  // namespace

std::vector<Problem> sound_importance_problems() {
  using enum Goal;
  // The peaks by erf and by inclusion and exclusion; the Asian call by Black's formula; and the other events by
  // quadrature in one dimension.
  const Problem narrow = peak("narrow Gaussian, 8-D", {gaussian, 8, 625}, 6.383802190004383e-10);
  const Problem three = peak("three Gaussians, 4-D", {three_peaks, 4}, 1.8505508251084104e-4);
  return {peak("Gaussian, 4-D", {gaussian, 4, 100}, 9.869604401028663e-4),
          narrow,
          peak("corner peak, 8-D", {corner, 8}, 2.2751965817917756e-10),
          three,
          with_sobol(narrow),
          with_sobol(three),
          event("linear, 100-D", {plane, 100, 6}, normal_above(6)),
          event("four branches, 2-D", {branches, 2, 6}, 1.1355465592433114e-9),
          event("product, 2-D", {product, 2, 12.5}, 8.035085964959799e-7),
          event("paraboloid, 100-D", {paraboloid, 100, 1.5}, 2.1228797891693106e-8),
          event("opposite half-spaces, 1,000-D", {two_planes, 1000, 8}, 2 * normal_above(8)),
          event("deep Asian call, 64-D", {asian, 64, 220}, 6.520994360743543e-11),
          event("credit tail, 101-D", {credit, 101, 70}, 8.770981810512237e-10),
          event("decoy, 2-D", {decoy, 2}, 2.876381592414247e-7),
          beside("the score's 1e-9 quantile", "g", 6 - 5.997807015007687, {1e-9})};
}

std::vector<Problem> hard_importance_problems() {
  using enum Goal;
  constexpr double pi = std::numbers::pi;
  const double two_peaks = 2 * std::pow(pi / 200, 2);
  return {peak("peaks 3 times apart in width, 4-D", {unequal_peaks, 4, 3}, two_peaks),
          peak("peaks 6 times apart in width, 4-D", {unequal_peaks, 4, 6}, two_peaks),
          peak("peaks 3 times apart in width, 8-D", {unequal_peaks, 8, 3}, 2 * std::pow(pi / 200, 4)),
          peak("peaks 2 times apart in width, 12-D", {unequal_peaks, 12, 2}, 2 * std::pow(pi / 200, 6)),
          peak("a thin ring, 2-D", {ring, 2}, 2 * pi * 0.3 * std::sqrt(pi / 1e4), 3e-3),
          peak("Gaussian, 40-D", {gaussian, 40, 100}, std::pow(pi / 100, 20), 3e-3),
          peak("two tails of 2e-4, with no score", {two_planes, 2, 3.5}, 2 * normal_above(3.5), 0.01),
          event("margins of unlike units, 20-D", {unlike_margins, 20, 6}, normal_above(6) + normal_above(5.8)),
          event("the greatest of 20", {greatest, 20, 5.5}, 20 * normal_above(5.5)),
          briefly(event("the greatest of 100", {greatest, 100, 5.5}, 100 * normal_above(5.5))),
          event("credit tail, Student's copula", {student_credit, 103, 95}, 8.916848124400182e-8),
          event("the sum of three gammas", {gammas, 3, 30}, 2.257348746396286e-8),
          briefly(event("ruin, in a varying number of draws", {ruin, 0, 30}, 0.5 * std::exp(-15.0))),
          beside("a likelier event than the trained one", "near", normal_above(4.5), {}),
          beside("the score's 1e-6 quantile", "g", 6 - 4.753424308822899, {1e-6})};
}

}  // namespace honesty
