// The larger examples in configs/, each against an answer that is found another way.
#include <boost/math/quadrature/gauss.hpp>
#include <numeric>

#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(Examples);

/// With its files named in full, since a config from memory has no folder.
std::string example(const std::string& name) {
  std::string text = read(source_folder() / "configs" / (name + ".toml"));
  const std::string folder = source_folder() / "configs/";
  for (std::size_t at = 0; (at = text.find('"' + name + ".", at)) != std::string::npos; at += folder.size())
    text.insert(at + 1, folder);
  return text;
}

struct SlabAnswer {
  double transmitted = 0, reflected = 0;
  /// The collisions in each cell.
  std::vector<double> collisions;
};

/// The transport equation by discrete ordinates: 30 Gauss angles each way, a level source in each of 1,000 cells, and
/// one more scattering in each round.
SlabAnswer discrete_ordinates(double thickness, double albedo) {
  using Gauss = boost::math::quadrature::gauss<double, 30>;
  constexpr std::size_t cells = 1000;
  const double width = thickness / cells;
  std::vector<double> latest(cells);
  for (std::size_t i = 0; i < cells; ++i) latest[i] = std::exp(-width * static_cast<double>(i)) * -std::expm1(-width);
  SlabAnswer answer{std::exp(-thickness), 0, latest};
  for (int round = 0; round < 100; ++round) {
    std::vector<double> next(cells);
    for (std::size_t node = 0; node < 60; ++node) {
      const bool inwards = node < 30;
      const double cosine = (1 + (node % 2 == 0 ? 1 : -1) * Gauss::abscissa()[node % 30 / 2]) / 2;
      const double share = albedo * Gauss::weights()[node % 30 / 2] / 4;
      const double passes = std::exp(-width / cosine), escapes = (1 - passes) * cosine / width;
      double current = 0;
      for (std::size_t step = 0; step < cells; ++step) {
        const std::size_t i = inwards ? step : cells - 1 - step;
        next[i] += current * (1 - passes) + share * latest[i] * (1 - escapes);
        current = current * passes + share * latest[i] * escapes;
      }
      (inwards ? answer.transmitted : answer.reflected) += current;
    }
    for (std::size_t i = 0; i < cells; ++i) answer.collisions[i] += next[i];
    latest = next;
  }
  return answer;
}

TEST_P(Examples, TheShieldAgreesWithTheTransportEquation) {
  const SlabAnswer exact = discrete_ordinates(20, 0.8);
  const Outcome outcome = simulate(example("shield"), {"parameters.half_width=500", "parameters.mesh=[2, 1, 20]",
                                                       on_gpu() ? "run.samples=1e8" : "run.samples=1e6"});
  // The cells' width costs the reference up to 0.2% at the back.
  EXPECT_TRUE(agrees(outcome["transmitted"], exact.transmitted, 2e-3 * exact.transmitted));
  EXPECT_LT(outcome["transmitted"].error, 0.006 * exact.transmitted);
  EXPECT_TRUE(agrees(outcome["reflected"], exact.reflected, 1e-4));
  EXPECT_THAT(outcome["transmitted"].doubts, testing::IsEmpty());
  for (std::size_t depth = 0; depth < 20; ++depth) {
    // The beam itself runs up the edge x = 0, which belongs to the second bin, so the first has half of all the rest.
    const auto first = exact.collisions.begin() + static_cast<std::ptrdiff_t>(50 * depth);
    const double scattered = std::reduce(first, first + 50) - std::exp(-static_cast<double>(depth)) * -std::expm1(-1);
    const double density = scattered / 2 / (500 * 1000);
    EXPECT_TRUE(agrees(outcome.output("flux").elements[depth], density, 2e-3 * density)) << depth;
  }
}

TEST_P(Examples, TheShieldsMeshIsInTheFileTheTableAndThePage) {
  const Folder folder;
  folder.write("a.toml", example("shield"));
  const std::string run =
      std::string("mcsim run a.toml --set run.samples=2e4 --set 'parameters.mesh=[2, 3, 4]' --set run.backend=") +
      GetParam();
  const Json flux = json_of(folder, run)["points"][0]["results"]["flux"];
  EXPECT_EQ(flux["mean"].size() * 100 + flux["mean"][0].size() * 10 + flux["mean"][0][0].size(), 234);
  EXPECT_TRUE(flux["outside"].contains("depth_nan"));
  const std::string csv = folder.shell("mcsim show a.h5 --csv").out;
  EXPECT_THAT(csv, testing::StartsWith("output,x,y,z,mean,"));
  EXPECT_THAT(csv, HasSubstr("\nflux,4.5,0,7.5," + flux["mean"][1][1][1].dump().substr(0, 6)));
  EXPECT_THAT(csv, HasSubstr("\nflux.depth_nan,,,,0,"));
  if (folder.shell("gnuplot --version").status != 0) return;
  ASSERT_TRUE(ends(folder.shell("mcsim report a.h5"), 0));
  EXPECT_THAT(read(folder / "a.html"), HasSubstr("at depth from 15 to 20"));
}

double normal_below(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

/// The mean of f(z) for a standard normal, by the midpoint rule.
double over_normal(int nodes, const std::function<double(double)>& f) {
  double sum = 0;
  for (int i = 0; i < nodes; ++i) {
    const double z = 16 * (i + 0.5) / nodes - 8;
    sum += f(z) * std::exp(-z * z / 2);
  }
  return sum * 16 / nodes / std::sqrt(2 * M_PI);
}

/// The mean of max(asset - strike, 0), for a lognormal asset.
double black(double forward, double strike, double sd) {
  if (strike <= 0) return forward - strike;
  const double d = std::log(forward / strike) / sd + sd / 2;
  return forward * normal_below(d) - strike * normal_below(d - sd);
}

TEST_P(Examples, TheBasketAgreesWithQuadrature) {
  // A volatility that depends on time alone leaves the assets lognormal. Given two of them, the third has Black's
  // price.
  double variance = 0;
  for (int step = 0; step < 8; ++step) variance += std::pow(0.1 + 0.3 * step / 8, 2) / 8;
  const double sd = std::sqrt(variance), tie = (0.45 - 0.6 * 0.3) / 0.8, own = std::sqrt(1 - 0.3 * 0.3 - tie * tie);
  const double lognormal = over_normal(100, [&](double a) {
    return over_normal(100, [&](double b) {
      const double two = 40 * std::exp(sd * a - variance / 2) + 35 * std::exp(sd * (0.6 * a + 0.8 * b) - variance / 2);
      return black(25 * std::exp(sd * (0.3 * a + tie * b) - variance * (1 - own * own) / 2),
                   100 * std::exp(-0.05) - two, sd * own);
    });
  });
  const mc::Estimate by_time =
      simulate(example("local_vol"),
               {"parameters.steps=8", "run.samples=262144",
                "parameters.volatility={ rows = [0, 1], columns = [1], values = [[0.1], [0.4]] }"})["price"];
  EXPECT_TRUE(agrees(by_time, lognormal));
  EXPECT_GT(by_time.variance_reduction, 100);

  // One asset in two steps on the example's own table, whose first step has a volatility of 0.2.
  const std::vector<double> prices{0.5, 0.7, 0.85, 0.95, 1, 1.05, 1.15, 1.4, 2},
      at_half{0.44, 0.34, 0.27, 0.235, 0.215, 0.2, 0.185, 0.195, 0.25};
  const double smiled = over_normal(4000, [&](double z) {
    const double price = std::exp(0.025 - 0.01 + 0.2 * std::sqrt(0.5) * z), within = std::clamp(price, 0.5, 1.9999999);
    const std::size_t i = std::ranges::upper_bound(prices, within) - prices.begin();
    const double volatility =
        std::lerp(at_half[i - 1], at_half[i], (within - prices[i - 1]) / (prices[i] - prices[i - 1]));
    return std::exp(-0.05) * black(100 * price * std::exp(0.025), 100, volatility * std::sqrt(0.5));
  });
  EXPECT_TRUE(agrees(simulate(example("local_vol"), {"parameters.steps=2", "parameters.holdings=[0, 0, 100]"})["price"],
                     smiled));
}

TEST_P(Examples, TheFluidHasNistsEnergyAndItsPairsGiveThatToo) {
  const Outcome outcome =
      simulate(example("lennard_jones"), on_gpu() ? Settings{"run.chains=256", "run.samples=102400", "run.warmup=600"}
                                                  : Settings{"run.chains=2", "run.samples=3000", "run.warmup=600"});
  EXPECT_TRUE(agrees(outcome["energy"], -5.5121, 2 * 0.0005));
  EXPECT_LT(outcome["energy"].error, 0.008);
  // U / N = 2 pi rho times the integral of u(r) g(r) r^2, and g is taken as 1 beyond the cutoff.
  const mc::Output& g = outcome.output("g");
  double energy = 8 * M_PI / 3 * 0.776 * (std::pow(3, -9) / 3 - std::pow(3, -3));
  for (std::size_t bin = 0; bin < g.elements.size(); ++bin) {
    const double r = (static_cast<double>(bin) + 0.5) * 0.025;
    energy += 2 * M_PI * 0.776 * 4 * (std::pow(r, -10) - std::pow(r, -4)) * g.elements[bin].mean * 0.025;
  }
  EXPECT_NEAR(energy, outcome["energy"].mean, 0.03) << "the bins' width allows this much";
}

}  // namespace
}  // namespace test
