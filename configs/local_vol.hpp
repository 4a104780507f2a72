// A call on a basket of three correlated assets, whose volatility is a table of the time and the price.
#include <mc/mc.hpp>

template <class Real>
struct Model {
  static constexpr int assets = 3;
  std::vector<double> holdings{40, 35, 25};
  std::vector<std::vector<double>> correlations;
  mc::Table volatility{{0}, {1}, {{0.2}}};
  double strike = 100, rate = 0.05, maturity = 1;
  int steps = 64;

  void describe(mc::Description& d) {
    d.summary("a call on three assets under local volatility");
    d.parameter("holdings", holdings, "the worth today of each asset in the basket");
    d.parameter("correlations", correlations, "between the assets; none if they are independent", mc::between(-1, 1));
    d.parameter("volatility", volatility, "by the time, and by an asset's price over today's", mc::non_negative);
    d.parameter("strike", strike, "strike price", mc::non_negative);
    d.parameter("rate", rate, "interest rate");
    d.parameter("maturity", maturity, "years", mc::positive);
    d.parameter("steps", steps, "of Euler's scheme for the log price", mc::between(1, 1e5));
    d.output("price", "discounted payoff");
  }

  struct Sampler {
    static constexpr mc::Hints hints{.lanes = true, .long_samples = true};
    mc::Brownian<Real, assets> motion;
    mc::Lookup<Real, 2> volatility;
    /// The holdings and the strike are discounted from maturity.
    Real holding[assets], strike, rate;

    MC_HD auto operator()(auto& s) const {
      mc::Value<decltype(s)> growth[assets] = {1, 1, 1};
      s.path(motion, [&](int i, auto a, auto b, auto c) {
        const auto step = motion.intervals[i];
        const auto smile = volatility.row(step.start);
        const auto advance = [&](auto& price, const auto& z) {
          const auto sd = smile(price) * step.sd;
          price *= mc::exp(rate * step.length + sd * (z - sd / 2));
        };
        advance(growth[0], a);
        advance(growth[1], b);
        advance(growth[2], c);
      });
      return mc::max(holding[0] * growth[0] + holding[1] * growth[1] + holding[2] * growth[2] - strike, Real(0));
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    setup.require(holdings.size() == assets, "holdings", "needs three numbers");
    std::vector<double> dates;
    for (int i = 1; i <= steps; ++i) dates.push_back(maturity * i / steps);
    const auto discounted = [&](double amount) { return Real(amount * mc::exp(-rate * maturity)); };
    return {setup.brownian<Real, assets>(dates, correlations),
            setup.lookup<Real>("volatility", volatility),
            {discounted(holdings[0]), discounted(holdings[1]), discounted(holdings[2])},
            discounted(strike),
            Real(rate)};
  }
};
