// The seeding tests find what is known to be there, and nothing else.
#include <mc/seeding.hpp>
#include <random>

#include "../support/simulate.hpp"

namespace test {
namespace {

using mc::Generator;
using mc::Scheme;

class Seeding : public OnBackend {
 protected:
  static mc::SeedingReport judge(Generator generator, Scheme scheme, std::uint64_t streams, std::uint64_t seed = 1) {
    return mc::test_seeding({generator, scheme, seed, streams, 16, on_gpu() ? mc::Backend::cuda : mc::Backend::cpu});
  }
};
INSTANTIATE_TEST_SUITE_P(, Seeding, testing::Values("cpu", "cuda"),
                         [](const auto& each) { return std::string(each.param); });

std::vector<std::string> failures(const mc::SeedingReport& report) {
  std::vector<std::string> names;
  for (const mc::SeedingTest& one : report.tests) {
    if (!one.passed) names.push_back(one.name);
  }
  return names;
}

TEST_P(Seeding, SoundSchemesPass) {
  EXPECT_TRUE(judge(Generator::philox, Scheme::seed, 1 << 20).passed);
  for (const Generator generator : {Generator::philox, Generator::xorwow, Generator::mrg32k3a}) {
    const mc::SeedingReport report = judge(generator, Scheme::subsequence, 1 << 20);
    EXPECT_TRUE(report.passed) << report.verdict;
    EXPECT_EQ(report.generator_tests.at(0).passed, generator != Generator::xorwow) << "its lowest bit is linear";
  }
}

TEST_P(Seeding, KnownFaultsAreFound) {
  using testing::Contains;
  EXPECT_FALSE(judge(Generator::xorwow, Scheme::seed, 256).passed);
  EXPECT_FALSE(judge(Generator::mrg32k3a, Scheme::seed, 256).passed);
  EXPECT_THAT(failures(judge(Generator::xorwow, Scheme::seed, 1 << 17)), Contains("correlation"));
  EXPECT_THAT(failures(judge(Generator::xorwow, Scheme::hashed, 4096)), Contains("low bits"));
  EXPECT_THAT(failures(judge(Generator::philox, Scheme::offset, 1 << 14)), testing::ElementsAre("overlap"));
  EXPECT_THAT(failures(judge(Generator::philox, Scheme::clock, 1 << 14)), Contains("overlap"));
  EXPECT_THAT(judge(Generator::mrg32k3a, Scheme::seed, 1 << 14).verdict,
              testing::ContainsRegex("at draw [0-9]+, streams at lag [0-9]+ .*subsequence"));
}

TEST_P(Seeding, TriplesAlongAStreamAreTested) {
  // The top 16 bits are RANDU's, whose successive triples lie on 15 planes. Each stream starts at a random state.
  const auto randu = [](std::uint64_t stream, std::uint32_t* words) {
    std::mt19937 random(stream);
    std::uint32_t x = random() | 1;
    for (int i = 0; i < 16; ++i) words[i] = ((x *= 65539) << 1 & 0xffff0000) | random() >> 16;
  };
  const mc::SeedingReport report =
      mc::test_seeding({.streams = 16384, .backend = on_gpu() ? mc::Backend::cuda : mc::Backend::cpu, .words = randu});
  EXPECT_THAT(failures(report), testing::ElementsAre("triples along"));
  EXPECT_THAT(report.verdict, testing::HasSubstr("Successive words"));
}

TEST_P(Seeding, XorwowBySeedGivesTheWrongPi) {
  const Outcome outcome = simulate("pi", {"rng.generator=xorwow", "rng.seeding=seed", "rng.samples_per_stream=1",
                                          "run.precision=single", "run.samples=4e6"});
  EXPECT_TRUE(agrees(outcome["pi"], 3.162029));
  EXPECT_THAT(outcome.said, testing::HasSubstr("3.162"));
}

TEST_P(Seeding, ShortXorwowStreamsAreWarnedOfOnceTheirBiasCouldShow) {
  const auto said = [](const Settings& settings) {
    return simulate("asian",
                    Settings{"rng.generator=xorwow", "parameters.steps=4", "rng.samples_per_stream=4"} + settings)
        .said;
  };
  EXPECT_THAT(said({"run.samples=2e6"}), testing::HasSubstr("XORWOW's own flaw"));
  EXPECT_EQ(said({"run.samples=5e5"}), "");
  EXPECT_EQ(said({"run.samples=2e6", "rng.samples_per_stream=2048"}), "");
}

TEST_P(Seeding, PhiloxRaisesNoFalseAlarmAndItsPValuesAreConservative) {
  constexpr int seeds = 200;
  std::vector<double> least;
  for (int seed = 1; seed <= seeds; ++seed) {
    const mc::SeedingReport report = judge(Generator::philox, Scheme::subsequence, 64 << seed % 9, seed);
    EXPECT_TRUE(report.passed) << report.verdict;
    least.push_back(std::ranges::min(report.tests, {}, &mc::SeedingTest::p_value).p_value);
  }
  for (const double level : {0.01, 0.05, 0.2, 0.5}) {
    EXPECT_LE(std::ranges::count_if(least, [&](double p) { return p < level; }),
              seeds * level + 3 * std::sqrt(seeds * level * (1 - level)));
  }
}

TEST(SeedingCuda, CountsAreThoseOfTheCpu) {
  require_gpu();
  if (IsSkipped() || HasFailure()) return;
  for (int cell = 0; cell < 15; ++cell) {
    mc::SeedingOptions options{static_cast<Generator>(cell / 5), static_cast<Scheme>(cell % 5), 7, 100'003};
    const mc::SeedingReport gpu = mc::test_seeding(options);
    options.backend = mc::Backend::cpu;
    EXPECT_TRUE(std::ranges::equal(gpu.tests, mc::test_seeding(options).tests, {}, &mc::SeedingTest::worst,
                                   &mc::SeedingTest::worst))
        << gpu.subject;
  }
}

TEST(SeedingBattery, RefusesASchemeThatDoesNotExist) {
  mc::SeedingOptions options;
  options.scheme = static_cast<mc::Scheme>(99);
  EXPECT_THROW(mc::test_seeding(options), mc::InputError);
}

TEST(SeedingBattery, EachTestCatchesItsPlantedDefect) {
  using Word = std::uint32_t;
  constexpr std::size_t streams = 1 << 16, draws = 8;
  // Each gives the new word at draw 3 of stream k, where at(j) is that draw of stream j.
  using At = std::function<Word(std::size_t)>;
  const std::vector<std::pair<std::string, std::function<Word(std::size_t, const At&)>>> defects{
      {"correlation", [](auto k, const At& at) { return k % 10 == 0 ? at(k - 16) : at(k); }},
      {"high bits", [](auto k, const At& at) { return k % 16 == 0 ? at(k) | 1U << 30 : at(k); }},
      {"low bits", [](auto k, const At& at) { return k % 16 == 0 ? at(k) | 1U : at(k); }},
      {"pairs", [](auto k, const At& at) { return k % 8 == 1 ? (at(k) << 1 >> 1) | (at(k - 1) >> 28 << 31) : at(k); }},
      {"triples",
       [](auto k, const At& at) {
         return k % 3 == 2 ? (at(k) << 1 >> 1) | (at(k - 1) ^ at(k - 2)) >> 31 << 31 : at(k);
       }},
      {"bit differences",
       [](auto k, const At& at) { return k % 8 == 1 ? (at(k) & ~256U) | (at(k - 1) & 256U) : at(k); }},
      {"collisions", [](auto k, const At& at) { return k % 1000 == 999 ? at(k - 777) : at(k); }},
      {"birthday spacings", [](auto k, const At& /*at*/) { return static_cast<Word>(k * 2654435761U); }}};

  std::vector<Word> clean(streams * draws);
  std::ranges::generate(clean, std::mt19937(5));
  const auto failures_of = [&](const std::vector<Word>& words) {
    const auto give = [&](std::uint64_t k, Word* to) { std::copy_n(&words[k * draws], draws, to); };
    return failures(mc::test_seeding({.streams = streams, .draws = draws, .words = give}));
  };
  EXPECT_THAT(failures_of(clean), testing::IsEmpty());
  for (const auto& [name, plant] : defects) {
    std::vector<Word> words = clean;
    for (std::size_t k = 16; k < streams; ++k)
      words[k * draws + 3] = plant(k, [&](auto j) { return clean[j * draws + 3]; });
    EXPECT_THAT(failures_of(words), testing::Contains(name));
  }
  std::copy_n(&clean[60'000 * draws + 4], 4, &clean[123 * draws]);
  EXPECT_THAT(failures_of(clean), testing::ElementsAre("overlap"));
}

}  // namespace
}  // namespace test
