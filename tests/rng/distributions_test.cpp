#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include "../../rng/schemes.hpp"
#include "../support/simulate.hpp"

namespace test {
namespace {

using boost::math::gamma_p;
using boost::math::gamma_q;
using boost::math::ibeta;
using testing::HasSubstr;

ON_EACH_BACKEND(Distributions);

double normal_below(double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }

struct Law {
  const char* what;
  double a, b;
  std::vector<double> edges;
  std::function<double(double)> at_most;
};

/// Whole numbers from 3.5 standard deviations below the mean to 3.5 above.
std::vector<double> around(double mean, double variance, double most = HUGE_VAL) {
  std::vector<double> edges;
  for (int i = -7; i <= 7; ++i) {
    const double edge = std::floor(mean + i * std::sqrt(variance) / 2);
    if (edge >= 0 && edge < most && (edges.empty() || edge > edges.back())) edges.push_back(edge);
  }
  return edges;
}

std::vector<Law> laws() {
  const auto flat = [](double x) { return (x + 1) / 2; };
  std::vector<Law> all{
      {"uniform", 0, 0, {1e-4, 0.1, 0.3, 0.5, 0.7, 0.9, 0.9999}, [](double x) { return x; }},
      {"normal", 0, 0, {-3.8, -3, -2, -1, -0.3, 0, 0.3, 1, 2, 3, 3.8}, normal_below},
      {"exponential", 0, 0, {1e-4, 0.1, 0.5, 1, 2, 5, 9}, [](double x) { return -std::expm1(-x); }},
      {"lognormal", 1, 0.5, {0.6, 1, 2, 3, 5, 12}, [](double x) { return normal_below((std::log(x) - 1) / 0.5); }},
      {"bernoulli", 0.001, 0, {0}, [](double /*x*/) { return 0.999; }},
      {"integer", 7, 0, {0, 1, 2, 3, 4, 5}, [](double x) { return (x + 1) / 7; }},
      {"integer", 3221225472, 0, {1e9, 2e9, 3e9}, [](double x) { return x / 3221225472; }},
      {"discrete", 0, 0, {0, 1, 2, 3}, [](double x) { return x < 2   ? 0.125
                                                             : x < 3 ? 0.5
                                                                     : 1; }},
      {"sphere_x", 0, 0, {-0.99, -0.5, 0, 0.3, 0.99}, flat},
      {"sphere_z", 0, 0, {-0.99, -0.5, 0, 0.3, 0.99}, flat}};
  for (const double a : {0.05, 0.7, 1.0, 3.0}) {
    all.push_back({"gamma", a, 0, {0.1, 0.5, 1, 2, 4}, [=](double x) { return gamma_p(a, x); }});
    all.push_back({"beta", a, 0.5, {0.1, 0.3, 0.6, 0.9, 0.999}, [=](double x) { return ibeta(a, 0.5, x); }});
  }
  all.push_back({"gamma", 1e5, 0, around(1e5, 1e5), [](double x) { return gamma_p(1e5, x); }});
  for (const double df : {1.0, 2.5, 30.0}) {
    all.push_back({"student_t", df, 0, {-4, -2, -1, 0, 0.5, 2, 4}, [=](double t) {
                     return 0.5 + std::copysign(ibeta(0.5, df / 2, t * t / (df + t * t)), t) / 2;
                   }});
  }
  for (const double rate : {0.1, 5.0, 10.0, 64.0, 2000.0}) {
    all.push_back({"poisson", rate, 0, around(rate, rate), [=](double k) { return gamma_q(k + 1, rate); }});
  }
  all.push_back(
      {"poisson", 1e10, 0, around(1e10, 1e10), [](double k) { return normal_below((k + 0.5 - 1e10) / 1e5); }});
  for (const auto& [n, p] : {std::pair{5.0, 0.3}, {1e9, 1e-9}, {40.0, 0.5}, {1000.0, 0.97}, {1e6, 0.2}}) {
    all.push_back({"binomial", n, p, around(n * p, n * p * (1 - p), n),
                   [n = n, p = p](double k) { return ibeta(n - k, k + 1, 1 - p); }});
  }
  return all;
}

Settings drawing(const std::string& what, double a, double b, double samples) {
  return {"parameters.what=" + what, set("parameters.a", a), set("parameters.b", b), set("run.samples", samples)};
}

TEST_P(Distributions, EachFitsItsDistributionFunction) {
  for (const Law& law : laws()) {
    for (const std::string precision : {"single", "double"}) {
      if (precision == "single" && law.what == std::string("poisson") && law.a > 1e7)
        continue;  // the output is a float
      const Outcome outcome = simulate("draws", drawing(law.what, law.a, law.b, 2e5) +
                                                    Settings{"run.precision=" + precision, "output.keep_samples=2e5",
                                                             "parameters.list=[1, 0, 3, 4, 0]"});
      EXPECT_GT(fit(outcome["x"].samples, law.edges, law.at_most), 1e-5)
          << law.what << " " << law.a << " in " << precision;
    }
  }
}

TEST_P(Distributions, PoissonHasItsMeanAndVariance) {
  for (const double rate : {5.0, 64.0, 2000.0, 1e10}) {
    const mc::Estimate x = simulate("draws", drawing("poisson", rate, 0, 8e6))["x"];
    EXPECT_TRUE(agrees(x, rate));
    EXPECT_NEAR(x.variance / rate, 1, 4.5 * std::sqrt((2 + 1 / rate) / 8e6));
  }
}

TEST_P(Distributions, IntegersPassTwoToThe32) {
  EXPECT_TRUE(agrees(simulate("draws", {"parameters.what=integer", "parameters.a=1e10"})["x"], 5e9 - 0.5));
}

TEST_P(Distributions, DegenerateParametersGiveConstants) {
  const auto constant = [](const char* what, double a, double b) {
    const mc::Estimate x = simulate("draws", drawing(what, a, b, 1e4))["x"];
    return x.variance == 0 ? x.mean : NAN;
  };
  EXPECT_EQ(constant("bernoulli", 0, 0), 0);
  EXPECT_EQ(constant("bernoulli", 1, 0), 1);
  EXPECT_EQ(constant("integer", 1, 0), 0);
  EXPECT_EQ(constant("poisson", 0, 0), 0);
  EXPECT_EQ(constant("binomial", 0, 0.5), 0);
  EXPECT_EQ(constant("binomial", 12, 0), 0);
  EXPECT_EQ(constant("binomial", 12, 1), 12);
}

TEST_P(Distributions, ParametersOutsideTheDomainStopTheRun) {
  for (const char* what : {"gamma", "beta", "student_t", "poisson", "binomial"}) {
    EXPECT_THAT(refusal("draws", drawing(what, -1, 0.5, 10)), HasSubstr("sample 0 gave NaN")) << what;
  }
}

TEST_P(Distributions, StreamsGiveTheWordsOfTheirSeeding) {
  for (const auto& [name, generator] : {std::pair{"philox", mc::Generator::philox},
                                        {"xorwow", mc::Generator::xorwow},
                                        {"mrg32k3a", mc::Generator::mrg32k3a}}) {
    for (const bool by_seed : {false, true}) {
      const Outcome outcome = simulate(
          "draws", drawing("word", 0, 0, 3e5) + Settings{"output.keep_samples=3e5", "rng.samples_per_stream=3",
                                                         "rng.seed=1234", std::string("rng.generator=") + name,
                                                         by_seed ? "rng.seeding=seed" : "rng.seeding=subsequence"});
      mc::detail::StreamWalk walk({generator, by_seed ? mc::Scheme::seed : mc::Scheme::subsequence, 1234}, 0);
      std::vector<double> expected;
      for (int stream = 0; stream < 100'000; ++stream) {
        mc::detail::WordStream words = walk.next();
        for (int i = 0; i < 12; ++i) {
          const double word = words.next();
          if (i % 4 == 0) expected.push_back(word);  // a long sample starts a fresh block
        }
      }
      EXPECT_TRUE(outcome["x"].samples == expected) << name;
      EXPECT_EQ(outcome.said.find("seeded by seed") != std::string::npos,
                by_seed && generator != mc::Generator::philox);
    }
  }
}

/// A source whose every draw is the same.
template <class RealType>
struct Stuck {
  using Real = RealType;
  using Value = Real;
  typename mc::detail::Traits<Real>::Bits draw;
  [[nodiscard]] auto bits() const { return draw; }
};

template <class Real>
void check_extreme_words(bool ones) {
  struct Draws : mc::detail::Distributions<Stuck<Real>> {
    explicit Draws(Stuck<Real> source) : mc::detail::Distributions<Stuck<Real>>(source) {}
  };
  Stuck<Real> source{};
  source.draw -= ones ? 1 : 0;
  Draws s(source);
  EXPECT_THAT(s.uniform(), testing::AllOf(testing::Gt(0), testing::Lt(1)));
  EXPECT_THAT(s.exponential(), testing::AllOf(testing::Gt(0), testing::Lt(40)));
  EXPECT_THAT(mc::detail::to_radius<Real>(source.draw), testing::AllOf(testing::Gt(0), testing::Lt(9)));
  EXPECT_NEAR(s.circle().x, -1, 1e-6);
  EXPECT_EQ(s.integer(10), ones ? 9 : 0);
  EXPECT_FALSE(s.bernoulli(0));
  EXPECT_TRUE(s.bernoulli(1));
  EXPECT_LT(s.poisson(5), 40);
}

TEST(Conversions, AllZeroAndAllOneWordsStayInside) {
  for (const bool ones : {false, true}) {
    check_extreme_words<float>(ones);
    check_extreme_words<double>(ones);
  }
}

}  // namespace
}  // namespace test
