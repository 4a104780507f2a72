// Finding a bin, and adding to one, against a plain search and against integers of any length.
#include <boost/multiprecision/cpp_int.hpp>
#include <random>

#include "../../kernels/cpu/worker.hpp"
#include "../../kernels/work/axes.hpp"
#include "../../mc/plan/plan.hpp"
#include "../support/simulate.hpp"

namespace test {
namespace {

namespace detail = mc::detail;

/// Each edge, its neighbours, and the ends of the number line.
template <class X>
std::vector<X> around(const std::vector<double>& edges) {
  constexpr X most = std::numeric_limits<X>::max(), endless = std::numeric_limits<X>::infinity();
  std::vector<X> values{0, most, -most, endless, -endless};
  for (const double edge : edges) {
    const auto x = static_cast<X>(std::clamp<double>(edge, -most, most));
    values.insert(values.end(), {std::nextafter(x, -endless), x, std::nextafter(x, endless)});
  }
  return values;
}

std::ptrdiff_t edges_up_to(const std::vector<double>& edges, double x) {
  return std::ranges::upper_bound(edges, x) - edges.begin();
}

TEST(Bins, AFloatOrADoubleLandsWhereTheEdgesSay) {
  for (const std::vector<double>& edges :
       {mc::Axis::bins("x", 0, 0.3, 30).values, mc::Axis::bins("x", 1e9, 1e9 + 1, 400).values,
        std::vector{-1e300, -1e-50, 0.0, 1e-50, 0.1, 7.0, 1e39}, std::vector{-HUGE_VAL, 1.0, HUGE_VAL}}) {
    detail::HostMemory memory;
    const detail::AxisView axis = detail::place_axis(edges, memory.placer());
    for (const float x : around<float>(edges)) EXPECT_EQ(axis.cell(x), edges_up_to(edges, x)) << x;
    for (const double x : around<double>(edges)) EXPECT_EQ(axis.cell(x), edges_up_to(edges, x)) << x;
    EXPECT_EQ(axis.bin(std::nanf("")), axis.bins + 2);
  }
}

TEST(Bins, AHistogramsValueLandsWhereTheEdgesSay) {
  for (const auto& [low, width] : {std::pair{-64.0, 0.0625}, {-1000.5, 1.0}, {0x1p40, 0x1p-8}, {-20.0, -0x1p-5}}) {
    const std::vector<double> edges = detail::HistogramCore{low, std::abs(width), width < 0}.edges();
    detail::Job job;
    job.histograms = {0};
    job.points.emplace_back().histogram_edges = {std::make_shared<const std::vector<double>>(edges)};
    detail::HostMemory memory;
    const detail::HistogramAxis axis = *detail::place_analyses(job, memory.placer()).front().histograms;
    EXPECT_EQ(axis.logarithmic, width < 0);
    EXPECT_EQ(axis.single_core.scale != 0, width > 0 && low < 0) << "a float cannot tell these bins apart";
    for (const double x : around<double>(edges)) ASSERT_EQ(axis.place(x), edges_up_to(edges, x)) << x;
  }
}

template <class Weight>
void expect_exact_sums() {
  using Integer = boost::multiprecision::int256_t;
  std::mt19937_64 engine(1);
  for (int trial = 0; trial < 300; ++trial) {
    detail::u32 limbs[detail::TallyBin::limbs]{};
    Integer expected = 0;
    // Weights of one size cancel and carry, and those of many sizes reach every limb.
    const int lowest = -104 + static_cast<int>(engine() % 167), spread = 1 + static_cast<int>(engine() % (63 - lowest));
    for (int i = 0; i < 100; ++i) {
      const auto fraction = static_cast<Weight>(std::uniform_real_distribution(1.0, 1.999)(engine));
      const Weight size = std::ldexp(fraction, lowest + static_cast<int>(engine() % spread));
      const Weight weight = engine() % 2 == 0 ? size : -size;
      detail::TallyBin{limbs, 1}.add(weight);
      expected += Integer(std::trunc(std::ldexp(static_cast<double>(weight), 128)));
    }
    Integer found = static_cast<int>(limbs[7]);
    for (int limb = 6; limb >= 0; --limb) found = found * (detail::u64{1} << 32) + limbs[limb];
    ASSERT_TRUE(found == expected) << "trial " << trial;
  }
}

TEST(Bins, WeightsOfEitherSignAndAnySizeAddUpExactly) {
  expect_exact_sums<float>();
  expect_exact_sums<double>();
}

ON_EACH_BACKEND(Tallies);

TEST_P(Tallies, FloatsScoreAsTheSameNumbersInDoubleWouldInMeshesOfAnySize) {
  for (const int bins : {10, 1000, 20'000}) {
    const Settings run{"run.precision=single",      "run.samples=200000",    "parameters.weight=1",
                       "parameters.position=-0.1",  "parameters.spread=1.2", "parameters.offset=0.5",
                       set("parameters.bins", bins)};
    const Outcome floats = simulate("scripted", run + Settings{"parameters.scoring=floats"});
    EXPECT_TRUE(floats.bits.substr(floats.bits.find("\"results\"")) ==
                [&](const std::string& bits) {
                  return bits.substr(bits.find("\"results\""));
                }(simulate("scripted", run + Settings{"parameters.scoring=widened"}).bits))
        << bins;
    for (const char* name : {"line", "plane"}) {
      double total = 0;
      for (const mc::Estimate& bin : floats.output(name).elements) total += bin.mean;
      for (const mc::Estimate& bin : floats.output(name).outside) total += bin.mean;
      EXPECT_NEAR(total, floats["x"].mean, 1e-6) << name << " of " << bins;
    }
  }
}

}  // namespace
}  // namespace test
