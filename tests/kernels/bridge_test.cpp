// The Brownian bridge turns independent normals into independent increments.
#include <numeric>

#include "../../mc/model/declarations.hpp"
#include "../support/simulate.hpp"

namespace test {
namespace {

/// The increments when normal `which` is 1 and the others are 0.
std::vector<double> increments(unsigned steps, unsigned which, const std::vector<double>& dates = {}) {
  std::vector<double> found;
  mc::detail::cross_bridge<double, 1>(
      mc::detail::bridge_splits(steps, dates).data(), steps,
      [&](unsigned j, int /*factor*/) { return j == which ? 1.0 : 0.0; },
      [&](int step, const double* rise) {
        EXPECT_EQ(step, found.size());
        found.push_back(*rise);
      });
  return found;
}

TEST(Bridge, IsAnOrthogonalMapWhoseFirstNormalSetsTheEnd) {
  for (const unsigned steps : {1, 2, 3, 7, 16, 21}) {
    for (unsigned a = 0; a < steps; ++a) {
      const std::vector<double> first = increments(steps, a);
      ASSERT_EQ(first.size(), steps);
      EXPECT_NEAR(std::reduce(first.begin(), first.end()), a == 0 ? std::sqrt(steps) : 0, 1e-14);
      for (unsigned b = 0; b <= a; ++b)
        EXPECT_NEAR(std::inner_product(first.begin(), first.end(), increments(steps, b).begin(), 0.0), a == b, 1e-14);
    }
  }
}

TEST(Bridge, NumbersItsNormalsFromTheCoarsestSplit) {
  EXPECT_THAT(increments(4, 1), testing::Pointwise(testing::DoubleEq(), {0.5, 0.5, -0.5, -0.5}));
  EXPECT_THAT(increments(4, 3), testing::ElementsAre(0, 0, std::sqrt(0.5), -std::sqrt(0.5)));
}

TEST(Bridge, OverUnevenDatesItsFirstNormalAloneSetsTheEnd) {
  const std::vector<double> dates{0, 0.01, 0.5, 0.5, 0.75, 4};
  for (unsigned a = 0; a < dates.size(); ++a) {
    const std::vector<double> first = increments(dates.size(), a, dates);
    double end = 0;
    for (std::size_t i = 1; i < dates.size(); ++i) end += first[i] * std::sqrt(dates[i] - dates[i - 1]);
    EXPECT_NEAR(end, a == 0 ? 2 : 0, 1e-14);
    for (unsigned b = 0; b <= a; ++b) {
      const std::vector<double> second = increments(dates.size(), b, dates);
      EXPECT_NEAR(std::inner_product(first.begin(), first.end(), second.begin(), 0.0), a == b, 1e-14);
    }
  }
}

}  // namespace
}  // namespace test
