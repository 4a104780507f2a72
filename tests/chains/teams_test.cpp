// Chains by a team: their draws, their sums, and what must act only once.
#include "../../mc/campaign/catalogue.hpp"
#include "../../mc/format/text_output.hpp"
#include "../../mc/run/simulation.hpp"
#include "files.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(Teams);

const Settings few_steps{"run.chains=70", "run.warmup=20", "run.samples=14000"};

TEST_P(Teams, ItemsHaveDrawsOfTheirOwnAndTheRestActsOnce) {
  for (const int items : {1, 31, 300, 1000}) {
    SCOPED_TRACE(items);
    const Outcome outcome = simulate(chain_file("items"), few_steps + Settings{set("parameters.items", items)});
    // Items that shared their draws would have a total of variance `items`; and calls that did, products near 1.
    EXPECT_TRUE(agrees(outcome["total"], 0));
    EXPECT_TRUE(agrees(outcome["total2"], 1));
    EXPECT_TRUE(agrees(outcome["twice"], 0));
    EXPECT_NEAR(outcome["twice"].variance * items, 1, 0.15);
    EXPECT_NEAR(outcome["total"].autocorrelation_time, 4, 4 * 3 * std::sqrt(2.0 / 63));
    EXPECT_TRUE(agrees(outcome.output("of_items").elements[0], 0.8413447461 * items));
    EXPECT_NEAR(mc::detail::weight_in_bins(outcome.output("of_items")), items, 1e-9);
    EXPECT_EQ(outcome.output("of_steps").elements[0].mean, 1);
    EXPECT_EQ(outcome["once"].mean, 1);
    EXPECT_EQ(outcome["counted"].mean, 0);
  }
  EXPECT_EQ(simulate(chain_file("items"), few_steps + Settings{"parameters.items=0"})["total2"].mean, 0);
}

TEST_P(Teams, NoBitDependsOnTheirSizeOrTheSlices) {
  const Settings more{"run.thin=3", "output.quantiles=[0.5]", "output.keep_samples=5", "output.keep_chains=3"};
  for (const auto& [model, own] : std::vector<std::pair<std::string, Settings>>{
           {chain_file("items"), {}},
           {chain_file("items"), {"parameters.habit=indexes"}},
           {"ising", {"parameters.update=metropolis", "parameters.size=70", "run.precision=single"}},
           {"ising", {"parameters.update=metropolis", "tempering.beta=[0.3, 0.32, 0.34]", "rng.generator=xorwow"}}}) {
    const Settings settings = few_steps + more + own + Settings{"run.samples=700"};
    const std::string usual = simulate(model, settings).bits;
    for (const char* other : {"run.block_size=32", "run.block_size=96", "run.block_size=256", "run.threads=1"})
      EXPECT_EQ(simulate(model, settings + Settings{other}).bits, usual) << model << " " << other;
  }
}

TEST_P(Teams, ScratchMayBeTooLargeForSharedMemory) {
  const Outcome outcome =
      simulate(chain_file("items"), {"parameters.items=20000", "run.chains=16", "run.warmup=10", "run.samples=320"});
  EXPECT_TRUE(agrees(outcome["total2"], 1));
  EXPECT_TRUE(agrees(outcome.output("of_items").elements[0], 0.8413447461 * 20000));
}

TEST_P(Teams, ItemsThatRaceGetOneThread) {
  for (const std::string habit : {"races", "nests"}) {
    const Outcome outcome = simulate(chain_file("items"), few_steps + Settings{"parameters.habit=" + habit});
    EXPECT_TRUE(agrees(outcome["total2"], 1));
    EXPECT_EQ(outcome.said.find("each chain got only one") != std::string::npos, on_gpu());
  }
}

TEST_P(Teams, TakeTheSameDrawsOnEitherBackEnd) {
  const Settings settings{"parameters.update=metropolis", "parameters.size=22", "run.chains=9", "run.samples=900"};
  const mc::Estimate own = simulate("ising", settings)["energy"];
  mc::detail::Hardware hardware;
  mc::detail::Simulation on_cpu(
      plan_config(catalogue(), config_of("ising", settings + Settings{"run.backend=cpu", "run.threads=1"}),
                  mc::detail::ModelUse::run)
          .planner,
      hardware);
  on_cpu.advance();
  EXPECT_NEAR(own.mean, on_cpu.estimates().points[0]["energy"].mean, 1e-12);
}

/// Kaufman's energy a spin of the torus: -d log Z / d beta, by a central difference.
double torus_energy(int size, double beta) {
  const auto log_partition = [size](long double k) {
    long double products[4]{1, 1, 1, 1};
    for (int r = 0; r < 2 * size; ++r) {
      const long double gamma = r == 0 ? 2 * k + std::log(std::tanh(k))
                                       : std::acosh(std::cosh(2 * k) / std::tanh(2 * k) - std::cos(M_PIl * r / size));
      products[r % 2] *= 2 * std::cosh(size * gamma / 2);
      products[2 + r % 2] *= 2 * std::sinh(size * gamma / 2);
    }
    return size * size / 2.0L * std::log(2 * std::sinh(2 * k)) +
           std::log(products[0] + products[1] + products[2] + products[3]);
  };
  return static_cast<double>(-(log_partition(beta + 1e-6L) - log_partition(beta - 1e-6L)) / 2e-6L / size / size);
}

TEST_P(Teams, IsingHasTheExactEnergyOfEveryShapeOfRow) {
  ASSERT_NEAR(torus_energy(4, 0.3), -0.8440540736238566, 1e-9);
  // A row of one colour has part of a word, a whole one, a word and one site, and so on.
  for (const int size : {2, 6, 38, 64, 66}) {
    const Outcome outcome =
        simulate("ising", {"parameters.update=metropolis", set("parameters.size", size), "sweep.beta=[0.1, 0.35, 0.6]",
                           "run.chains=32", "run.warmup=300", set("run.samples", 2e5 / std::bit_floor(1U * size))});
    for (int point = 0; const double beta : {0.1, 0.35, 0.6})
      EXPECT_TRUE(agrees(outcome.points[point++]["energy"], torus_energy(size, beta))) << size << " at " << beta;
  }
  // This has a word between two others. A torus so large has Onsager's energy.
  const Settings wide{"parameters={ update = 'metropolis', size = 134, beta = 0.3 }", "run.chains=32", "run.warmup=100",
                      "run.samples=6400"};
  EXPECT_TRUE(agrees(simulate("ising", wide)["energy"], -0.7044990708));
  const Outcome hot =
      simulate("ising", {"parameters={ update = 'metropolis', size = 4, beta = 0 }", "run.samples=5e4"});
  EXPECT_TRUE(agrees(hot["magnetization2"], 1.0 / 16));
  EXPECT_THAT(refusal("ising", {"parameters={ update = 'metropolis', size = 5 }"}), HasSubstr("size: must be even"));
}

TEST_P(Teams, TooFewChainsForAGpuGetAdvice) {
  const Folder folder;
  folder.write("a.toml", std::string("model = 'ising'\nrun = { warmup = 1, samples = 1, chains = 16, backend = '") +
                             GetParam() + "' }");
  const auto advises = [&](const std::string& flags) {
    const Ended ended = folder.shell("mcsim run a.toml " + flags);
    EXPECT_TRUE(ends(ended, 0));
    return ended.out.find("Raise run.chains") != std::string::npos;
  };
  EXPECT_EQ(advises(""), on_gpu());
  EXPECT_EQ(advises("--dry-run"), on_gpu());
  EXPECT_EQ(advises("--set run.chains=512"), on_gpu());
  EXPECT_FALSE(advises("--set run.chains=512 --set parameters.update=metropolis --set parameters.size=64"));
  EXPECT_FALSE(advises("--set run.chains=40000 --set parameters.size=4"));
}

}  // namespace
}  // namespace test
