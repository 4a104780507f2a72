// Samplers that are generated from a config: compiled networks, and the compilers that need no standard headers.
#include "../../kernels/work/executor.hpp"
#include "../../mc/compile/nvrtc.hpp"
#include "../../mc/config/toml.hpp"
#include "../../mc/formula/network_translation.hpp"
#include "../../mc/formula/translation.hpp"
#include "../../mc/system/process.hpp"
#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(Networks);

/// It has mass action up to third order, a Hill term with a constant's exponent, and a propensity that reaches 0
/// exactly.
const std::string network = R"(model = 'reactions'
run.samples = 2000
output.histogram = true
[parameters]
species = { A = 30, B = 0, C = 5 }
constants = { n = 2, room = 30, flow = 4 }
times = [0, 0.5, 3]
reactions = [
  { equation = '-> B', propensity = 'flow / (1 + (B / 3)^n)' },
  { equation = 'A -> 2 A', propensity = 'A * (1 - A / room)' },
  { equation = '2 A + B -> C', rate = 0.002 },
  { equation = 'C -> A', propensity = 'if(A < room, 2, 0)' },
])";

TEST_P(Networks, CompiledOnesFollowTheInterpretersHistories) {
  for (const Settings& settings : std::vector<Settings>{{},
                                                        {"run.precision=single", "run.antithetic=true"},
                                                        {"rng.generator=xorwow", "run.max_steps=9"},
                                                        {"rng.generator=sobol"},
                                                        {R"(sweep."constants.n"=[1, 2.5, 3, 4])"},
                                                        {"parameters.constants.flow=0"},
                                                        {"parameters.constants.room=49", "parameters.species.A=49"},
                                                        {"parameters.constants.room=0", "run.on_nonfinite=skip"},
                                                        {"parameters.constants.room=29", "run.on_nonfinite=skip"}}) {
    const std::string label = testing::PrintToString(settings);
    const Outcome compiled = simulate(network, settings), interpreted = simulate(network, settings, Way::interpreted);
    ASSERT_EQ(compiled.why_interpreted, "") << label;
    EXPECT_TRUE(compiled.bits == interpreted.bits) << label;
    EXPECT_EQ(compiled.said, interpreted.said) << label;
  }
}

TEST_P(Networks, StopWhenNothingIsLeftToReact) {
  const std::string dimers = R"(model = 'reactions'
run.samples = 100
parameters = { species = { A = 10, B = 0 }, times = [1e6], reactions = [{ equation = '2 A -> B', rate = 1 }] })";
  for (const char* setting : {"run.antithetic=false", "run.antithetic=true"}) {
    const Outcome outcome = simulate(dimers, {setting});
    ASSERT_EQ(outcome.why_interpreted, "");
    EXPECT_EQ(outcome.output("A").elements[0].mean, 0);
    EXPECT_EQ(outcome.output("B").elements[0].mean, 5);
  }
}

TEST_P(Networks, ASweepOverEquationsIsInterpreted) {
  const Outcome outcome =
      simulate("model = 'reactions'\nrun.samples = 100\n[sweep]\n'reactions[0].equation' = ['2 X -> X', 'X -> 2 X']");
  EXPECT_THAT(outcome.why_interpreted, HasSubstr("the sweep changes its equations"));
  EXPECT_LT(outcome.points[0].output("X").elements[3].mean, outcome.points[1].output("X").elements[3].mean);
}

TEST(NetworkCommand, WithoutACompilerItSaysSoAndResumesACompiledRun) {
  const Folder folder;
  folder.write("a.toml", network);
  const std::string run = "mcsim run a.toml --set run.backend=cpu", longer = run + " --set run.samples=3000";
  const std::string bare = "MCSIM_CXX=no-such-c++ ";
  const Ended compiled = folder.shell(run);
  ASSERT_TRUE(ends(compiled, 0));
  EXPECT_THAT(compiled.err, testing::Not(HasSubstr("interpreted")));
  EXPECT_TRUE(ends(folder.shell(bare + longer + " --resume"), 0, "the network is interpreted"));
  EXPECT_EQ(bits_of(folder, "mcsim show a.h5"), bits_of(folder, longer + " -o whole.h5"));
}

TEST(NetworkCommand, NvccCompilesWhatIsGeneratedToo) {
  const Folder folder;
  if (folder.shell("nvcc --version").status != 0) GTEST_SKIP() << "needs nvcc";
  const mc::detail::Network decay{{"X"}, {10}, {{{1}, {-1}, 0, "X^k / k"}}, {{"k", 1}}, {1}};
  folder.write("a.cu", kernel_source(translate_network(decay, false, mc::Arithmetic::fast).sampler,
                                     mc::detail::Variant().recorded()));
  EXPECT_TRUE(ends(folder.shell("nvcc -std=c++20 -arch=sm_75 -ptx a.cu -I'" + source_folder().string() + "'"), 0));
}

TEST(Nvrtc, CompilesTheDeviceHeadersWithoutAGpu) {
  namespace detail = mc::detail;
  const auto nvrtc = detail::Nvrtc::find();
  if (nvrtc == nullptr) {
    ASSERT_FALSE(detail::nvrtc_major_version() > 0 && detail::environment("CI") == "true") << "CI must have NVRTC";
    GTEST_SKIP() << "needs NVRTC, and a build with CUDA 12.8 or later";
  }
  const auto expect_compiles = [&](const detail::GeneratedSampler& sampler, const detail::Variant& variant,
                                   detail::Wrapping wrapping = {}) {
    const std::string cubin =
        nvrtc->compile(kernel_source(sampler, variant, wrapping), source_folder(), 90, variant.arithmetic);
    EXPECT_THAT(cubin, testing::StartsWith("\177ELF"));
    EXPECT_TRUE(cubin.find("mcsim_kernel") != std::string::npos);
  };
  const detail::Setting config = detail::parse_toml(R"(
inputs = { x = { distribution = 'gamma', shape = 2, scale = 1 }, k = { distribution = 'poisson', rate = 3 } }
formulas.a = 'abs(x) + sqrt(x) + exp(x) + log(x) + sin(x) + cos(x) + tan(x) + asin(x) + acos(x) + atan(x) + x^k'
formulas.b = 'sinh(x) + cosh(x) + tanh(x) + expm1(x) + log1p(x) + erf(x) + erfc(x) + floor(x) + ceil(x) + round(x)'
formulas.c = 'atan2(x, k) + hypot(x, k) + mod(x, k) + if(x < k, min(x, k), max(x, k))'
controls.x = 2)",
                                                    "formula");
  const detail::Network decay{{"X"}, {10}, {{{1}, {-1}, 0, "k * X"}}, {{"k", 1}}, {1}};
  constexpr unsigned all = detail::Variant::antithetic | detail::Variant::controls | detail::Variant::histograms |
                           detail::Variant::covariance;
  detail::InputCache cache;
  for (const bool single : {true, false}) {
    const detail::GeneratedSampler formula = translate(config, single, cache).sampler;
    expect_compiles(formula, {single ? detail::EngineKind::philox : detail::EngineKind::sobol, all});
    expect_compiles(formula,
                    {single ? detail::EngineKind::xorwow : detail::EngineKind::mrg32k3a, detail::Variant::recording});
    expect_compiles(formula,
                    {single ? detail::EngineKind::sobol : detail::EngineKind::philox, all, mc::Arithmetic::portable});
    expect_compiles(formula, single ? detail::Variant() : detail::Variant().recorded(), {detail::build_steered});
    expect_compiles(formula, single ? detail::Variant().recorded() : detail::Variant(),
                    {detail::build_pick_freeze, single ? 0U : 6U});
    expect_compiles(translate_network(decay, single, mc::Arithmetic::fast).sampler, detail::Variant().recorded());
  }
  EXPECT_THAT(
      nvrtc->compile("extern \"C\" __global__ void mcsim_kernel() {}", source_folder(), 990, mc::Arithmetic::fast),
      HasSubstr(".entry mcsim_kernel"))
      << "a GPU from the future gets PTX";
  EXPECT_EQ(detail::nearest_architecture(nvrtc->architectures(), 20), 0);
  try {
    static_cast<void>(nvrtc->compile("int x = y;", source_folder(), 90, mc::Arithmetic::fast));
    ADD_FAILURE() << "it compiled";
  } catch (const mc::InputError& error) {
    EXPECT_THAT(error.what(), HasSubstr("\"y\" is undefined"));
  }
}

}  // namespace
}  // namespace test
