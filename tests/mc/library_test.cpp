// The public API as released, from a .cpp file. A change that needs an edit here breaks users' programs.
#include <mc/mc.hpp>
#include <thread>

#include "../support/simulate.hpp"
#include "coin.hpp"

namespace test {

mc::Result run_coin_from_cpp() { return mc::run(Coin{}); }

namespace {

struct Everything {
  enum class Shape { flat, bell };
  Shape shape = Shape::bell;
  double centre = 1;
  std::vector<double> times{1, 2};
  std::string law = "2 * t";

  void describe(mc::Description& d) {
    d.summary("a use of each part of the model API");
    d.choice("shape", shape, "", {"flat", "bell"});
    d.parameter("centre", centre, "", mc::positive);
    d.parameter("times", times, "", mc::non_negative);
    d.parameter("law", law, "");
    d.output("x");
    d.output("end");
  }

  struct Sampler {
    float centre;
    mc::Array<float> times;
    mc::Scratch<float> memory;
    mc::Outputs at_times;
    mc::Tally<1> bins;
    mc::Brownian<float> motion;
    mc::Formula law;

    MC_HD auto operator()(auto& s) const {
      const float z = s.normal();
      mc::Value<decltype(s)> end = 0;
      s.path(motion, [&](int /*step*/, float increment) { end += increment; });
      s.repeat(2, [&](int i) { s.scratch(memory)[i] = times[i]; });
      for (unsigned i = 0; i < 2; ++i)
        s.set(at_times, i, static_cast<float>(law(&s.scratch(memory)[i])) + s.uniform(-1, 1));
      s.score(bins, z, 2);
      return mc::values(centre + z + end / 100, end).with_controls(z);
    }
  };

  using Real = float;
  Sampler prepare(mc::Setup& setup) const {
    setup.require(times.size() == 2, "times", "needs two");
    setup.control("z", 0);
    setup.derived("twice", "", "2 * x");
    return {static_cast<float>(centre),
            setup.array<float>(times),
            setup.scratch<float>(2),
            setup.output("y", "", mc::Axis{"t", times}),
            setup.tally("bins", "", mc::Axis::bins("z", -10, 10, 2)),
            setup.brownian<float>(9),
            setup.formula("law", law, {"t"})};
  }
};

TEST(Library, EveryOptionAndResultIsThere) {
  const mc::Result result = mc::run(Everything{}, {.samples = 20'000,
                                                   .seed = 3,
                                                   .generator = mc::Generator::xorwow,
                                                   .seeding = mc::Seeding::subsequence,
                                                   .backend = mc::Backend::automatic,
                                                   .rel_error = 0,
                                                   .abs_error = 0,
                                                   .watch = {},
                                                   .time_limit = 0,
                                                   .antithetic = false,
                                                   .control = true,
                                                   .replicates = 32,
                                                   .chains = 1,
                                                   .warmup = 0,
                                                   .max_steps = 1,
                                                   .on_nonfinite = mc::OnNonfinite::skip,
                                                   .quantiles = {0.5},
                                                   .histogram = true,
                                                   .covariance = true,
                                                   .keep_samples = 5,
                                                   .samples_per_stream = 100,
                                                   .threads = 2,
                                                   .devices = {},
                                                   .block_size = 0,
                                                   .blocks = 0,
                                                   .progress = {}});
  EXPECT_EQ(result.backend, "cpu");
  EXPECT_EQ(result.samples, 20'000);
  EXPECT_EQ(result.stop_reason, mc::StopReason::samples);
  EXPECT_TRUE(agrees(result["x"], 1));
  EXPECT_GT(result["x"].variance_reduction, 500);
  EXPECT_TRUE(agrees(result["twice"], 2));
  EXPECT_NEAR(result["end"].variance, 9, 0.41);
  EXPECT_TRUE(agrees(result.output("y").elements[1], 4));
  EXPECT_TRUE(agrees(result.output("bins").elements[0], 1));
  EXPECT_EQ(result.output("bins").kind, mc::Output::Kind::tally);
  EXPECT_EQ(result.covariance.size(), 16);
  EXPECT_EQ(result["x"].samples.size(), 5);
  EXPECT_EQ(result["x"].histogram.edges.size(), 65);
  EXPECT_NEAR(result["x"].quantiles.at(0).value, 1, 0.04);
}

TEST(Library, BadInputThrowsAndNamesItsKey) {
  const auto key = [](const Everything& model, const mc::Options& options) {
    try {
      mc::run(model, options);
    } catch (const mc::InputError& error) {
      return error.key();
    }
    return std::string();
  };
  EXPECT_EQ(key({}, {.samples = 0}), "run.samples");
  EXPECT_EQ(key({}, {.backend = mc::Backend::cuda}), "run.backend");
  EXPECT_EQ(key({.centre = -1}, {}), "parameters.centre");
  EXPECT_EQ(key({.times = {1}}, {}), "parameters.times");
  EXPECT_EQ(key({}, {.seed = 0xaaaaaaaa55555555, .generator = mc::Generator::mrg32k3a}), "rng.seed");
  EXPECT_THROW(static_cast<void>(mc::run(Coin{}, {.samples = 10})["valu"]), mc::InputError);
}

TEST(Library, ACancelledRunEqualsARunOfThatCount) {
  mc::Session session;
  const mc::Result stopped = session.run(
      Coin{}, {.samples = 1'000'000'000'000, .progress = [](const mc::Progress& now) { return now.samples == 0; }});
  EXPECT_EQ(stopped.stop_reason, mc::StopReason::interrupted);
  const mc::Result again = session.run(Coin{}, {.samples = stopped.samples});
  EXPECT_EQ(again.mean(), stopped.mean());
  EXPECT_EQ(again.error(), stopped.error());
}

TEST(Library, RunsOnTheHostsThreadsDoNotMeetAndPrintNothing) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  std::vector<double> means(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(means.size());
    for (double& mean : means)
      threads.emplace_back(
          [&mean] { mean = mc::run(Coin{}, {.samples = 100'000, .generator = mc::Generator::xorwow}).mean(); });
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_THAT(means, testing::Each(means[0]));
  EXPECT_NEAR(means[0], 0.25, 0.007);
}

}  // namespace
}  // namespace test
