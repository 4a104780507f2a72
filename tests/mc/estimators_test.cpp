// The regression and the batches, against cases that are worked by hand.
#include <numeric>

#include "../../mc/derived/derived.hpp"
#include "../../mc/stats/batches.hpp"
#include "../../mc/stats/regression.hpp"
#include "../support/simulate.hpp"

namespace test {
namespace {

using mc::detail::Batches;
using mc::detail::Regression;
using mc::detail::Series;
using testing::DoubleNear;
using testing::ElementsAre;

/// The first column is the output, and the others are controls. All have a mean of 0.
Regression regress(const std::vector<std::vector<double>>& columns) {
  return {1, static_cast<unsigned>(columns.size() - 1), [columns](unsigned a, unsigned b) {
            return std::inner_product(columns[a].begin(), columns[a].end(), columns[b].begin(), 0.0);
          }};
}

// These three are orthogonal, and the squares of each add up to 4.
const std::vector<double> u{1, 1, -1, -1}, v{1, -1, 1, -1}, w{1, -1, -1, 1};

std::vector<double> mixture(double of_u, double of_v, double of_w) {
  std::vector<double> sum(4);
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] = of_u * u[i] + of_v * v[i] + of_w * w[i];
  return sum;
}

TEST(Regressions, FindTheSlopesOfCorrelatedControls) {
  // y = 5 u - 3 v + w / 2 = 8 u - 3 (u + v) + w / 2.
  const Regression fit = regress({mixture(5, -3, 0.5), u, mixture(1, 1, 0)});
  EXPECT_EQ(fit.rank(), 2);
  EXPECT_THAT(fit.slopes(0), ElementsAre(DoubleNear(8, 1e-13), DoubleNear(-3, 1e-13)));
  EXPECT_NEAR(fit.residual(0), 1, 1e-12);
  // C = [4 4; 4 8], whose inverse is [1/2 -1/4; -1/4 1/4].
  EXPECT_NEAR(fit.leverage({1, 3}), 0.5 - 1.5 + 2.25, 1e-14);
}

TEST(Regressions, LeaveOutControlsThatAddNothing) {
  const Regression fit = regress({mixture(2, 1, 1), mixture(0, 0, 0), u, mixture(-3, 0, 0), v});
  EXPECT_EQ(fit.rank(), 2);
  EXPECT_THAT(fit.slopes(0), ElementsAre(0, 2, 0, 1));
  EXPECT_EQ(fit.residual(0), 4);
}

TEST(Regressions, WithoutControlsLeaveAllTheSquares) {
  const Regression fit = regress({mixture(1, 2, 0)});
  EXPECT_EQ(std::tuple(fit.rank(), fit.residual(0), fit.leverage({})), std::tuple(0, 20, 0));
}

TEST(BatchErrors, WeighBatchesBySizeAndSkipEmptyOnes) {
  const std::vector<std::uint64_t> counts{1, 0, 2, 1};
  const Batches batches(counts);
  EXPECT_EQ(std::tuple(batches.total(), batches.degrees()), std::tuple(4, 2));
  // The means 9, 4 and 3 give 5 in all, and 16 + 2 + 4 as their weighted squares.
  EXPECT_DOUBLE_EQ(batches.error({5, {4, 0, -1, -2}}), std::sqrt(22.0 / 2 / 4));

  const std::vector<std::uint64_t> lone{0, 7};
  EXPECT_TRUE(std::isnan(Batches(lone).error({1, {0, 0}})));
}

TEST(BatchErrors, StudentsBoundMatchesItsClosedForms) {
  using mc::detail::student_bound;
  EXPECT_NEAR(student_bound(1), std::tan(0.475 * M_PI), 1e-11);
  EXPECT_NEAR(student_bound(2), 0.95 * std::sqrt(2 / (1 - 0.95 * 0.95)), 1e-12);
  EXPECT_NEAR(student_bound(1, 0.5), 1, 1e-13);
  EXPECT_NEAR(student_bound(1e15), 1.959963984540054, 1e-12);
  // The expansion takes over here.
  EXPECT_NEAR(student_bound(1e4), student_bound(1e4 - 1e-6), 1e-10);
  EXPECT_TRUE(std::isnan(student_bound(0)));
}

TEST(BatchErrors, TheJackknifeIsThatOfTheTextbook) {
  // Single samples 1, 2 and 6. Leaving each out gives means of 4, 3.5 and 1.5, whose squares have a mean of 61 / 6.
  const std::vector<std::uint64_t> counts{1, 1, 1};
  const Batches batches(counts);
  const Series x{3, {-2, -1, 3}};
  const Series square = jackknife([](const std::vector<double>& means) { return means[0] * means[0]; }, {x}, batches);
  double squares = 0;
  for (const double left_out : {16.0, 12.25, 2.25}) squares += std::pow(left_out - 61.0 / 6, 2);
  EXPECT_EQ(square.mean, 9);
  EXPECT_NEAR(batches.error(square), std::sqrt(2.0 / 3 * squares), 1e-13);
}

}  // namespace
}  // namespace test
