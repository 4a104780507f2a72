// However the work is split, every bit of the result is the same.
#include <cstdlib>
#include <random>

#include "../../kernels/sums/exact_sum.hpp"
#include "../../mc/stats/column_sums.hpp"
#include "../support/simulate.hpp"

namespace test {
namespace {

ON_EACH_BACKEND(SameBits);

std::vector<std::pair<std::string, Settings>> runs() {
  const Settings everything{"output.quantiles=[0.1, 0.5]", "output.histogram=true", "output.covariance=true",
                            "output.keep_samples=10"};
  const Settings steps{"parameters.steps=13", "run.samples=50003"};
  return {
      {"pi", {"run.samples=3000001", "run.precision=single"}},
      {"european", {"run.samples=1000003", "rng.generator=xorwow"}},
      {"european", everything + Settings{"run.samples=300001", "run.control=true", "run.antithetic=true"}},
      {"european", {"run.samples=30001", "sweep.strike=[90, 100, 110]", "output.differences=true"}},
      {"european", {"run.samples=30001", "sweep.strike=[90, 100]", "rng.common=false", "rng.generator=mrg32k3a"}},
      {"european", {"run.samples=1e9", "run.rel_error=0.002"}},
      {"asian", steps + Settings{"run.precision=single", "rng.seeding=seed"}},
      {"asian", steps + Settings{"rng.generator=sobol", "run.control=true"}},
      {"asian", steps + Settings{"rng.generator=sobol", "run.control=true", "run.samples=1e7", "run.abs_error=1e-4"}},
      {"scripted",
       {"rng.generator=sobol", "run.rel_error=1e-9", "run.samples=65536", "parameters.bad=[5, 7000]",
        "run.on_nonfinite=skip"}},
      {"heston", steps + Settings{"run.precision=single", "run.antithetic=true", "rng.generator=xorwow"}},
      {"barrier", steps},
      {"scripted",
       {"run.samples=200001", "parameters.weight=0.3", "parameters.spread=0.7", "parameters.bad=[5, 70000]",
        "run.on_nonfinite=skip"}},
      {"scripted", {"run.samples=50001", "parameters.weight=-0.3", "parameters.spread=0.5", "parameters.bins=1000"}},
      {"photon", {"run.samples=20001", "run.precision=single"}},
      {"reactions", {"run.samples=501", "output.histogram=true"}},
      {"ising", everything + Settings{"parameters.size=5", "run.chains=100", "run.warmup=7", "run.samples=30000"}},
      {"autoregressive", {"run.chains=1001", "run.warmup=10", "run.samples=400000", "rng.generator=xorwow"}}};
}

TEST_P(SameBits, OverThreadsGridsBlocksAndDevices) {
  const std::vector<Settings> splits =
      on_gpu() ? std::vector<Settings>{{"run.block_size=32", "run.blocks=7"},
                                       {"run.block_size=128", "run.blocks=1000"},
                                       {"run.devices=[0, 0]"}}
               : std::vector<Settings>{{"run.threads=1"}, {"run.threads=3"}, {"run.threads=16"}};
  for (const auto& [model, settings] : runs()) {
    const std::string expected = simulate(model, settings).bits;
    for (const Settings& split : splits)
      EXPECT_TRUE(simulate(model, settings + split).bits == expected)
          << model << " " << settings.back() << " " << split[0];
  }
}

TEST_P(SameBits, OverInstructionSets) {
  if (on_gpu()) GTEST_SKIP() << "for the CPU";
  std::vector<std::string> expected;
  int threads = 20;  // a change makes a new executor, which reads the variable
  for (const char* isa : {"portable", "avx2", "avx512"}) {
    setenv("MCSIM_ISA", isa, 1);
    std::vector<std::string> bits;
    for (const auto& [model, settings] : runs())
      bits.push_back(simulate(model, settings + Settings{set("run.threads", threads)}).bits);
    if (threads++ == 20) expected = bits;
    for (std::size_t i = 0; i < bits.size(); ++i) EXPECT_TRUE(bits[i] == expected[i]) << isa << ", run " << i;
  }
  unsetenv("MCSIM_ISA");
}

TEST_P(SameBits, ASweepPointIsThatRunAlone) {
  const Outcome sweep = simulate("european", {"run.samples=100001", "sweep.strike=[90, 100, 110]"});
  const Outcome alone = simulate("european", {"run.samples=100001", "parameters.strike=110"});
  EXPECT_EQ(sweep.points[2].mean(), alone.mean());
  EXPECT_EQ(sweep.points[2].error(), alone.error());
}

TEST(ExactSum, DoesNotDependOnOrderOrGrouping) {
  std::mt19937_64 engine(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> terms(100);
    for (double& term : terms)
      term = std::ldexp(std::normal_distribution()(engine), static_cast<int>(engine() % (1 + 10 * trial)) - 1000);
    mc::detail::ExactSum whole;
    mc::detail::ExactSum parts[3];
    for (const double term : terms) whole.add(term);
    std::ranges::shuffle(terms, engine);
    for (const double term : terms) parts[engine() % 3].add(term);
    parts[2].merge(parts[0]);
    parts[1].merge(parts[2]);
    ASSERT_EQ(whole.top, parts[1].top);
    ASSERT_TRUE(std::ranges::equal(whole.digit, parts[1].digit));
  }
}

TEST(ExactSum, KeepsWhatCancellationWouldLose) {
  mc::detail::ExactSum sum;
  for (const double term : {1e18, 0.1, -1e18}) sum.add(term);
  EXPECT_EQ(mc::detail::to_double(sum), 0.1);
}

}  // namespace
}  // namespace test
