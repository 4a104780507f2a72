// A call on a basket of assets, every two of which have the same correlation.
#include <mc/mc.hpp>

template <class Real>
struct Model {
  std::vector<double> weights{1}, spots{100}, volatilities{0.2};
  double correlation = 0.3, strike = 100, rate = 0.05, maturity = 1;

  void describe(mc::Description& d) {
    d.summary("a call on a basket of correlated assets");
    d.parameter("weights", weights, "of each asset");
    d.parameter("spots", spots, "prices today", mc::positive);
    d.parameter("volatilities", volatilities, "a year", mc::non_negative);
    d.parameter("correlation", correlation, "between any two assets", mc::between(0, 1));
    d.parameter("strike", strike, "strike price", mc::non_negative);
    d.parameter("rate", rate, "interest rate");
    d.parameter("maturity", maturity, "years", mc::positive);
    d.output("price", "discounted payoff");
  }

  /// Its discounted worth at maturity is scale * exp(shared * z0 + own * z).
  struct Asset {
    Real scale, shared, own;
  };

  struct Sampler {
    static constexpr mc::Hints hints{.lanes = true, .long_samples = true};
    mc::Array<Asset> assets;
    Real strike;

    MC_HD auto operator()(auto& s) const {
      const auto market = s.normal();
      mc::Value<decltype(s)> basket = 0;
      s.repeat(static_cast<int>(assets.size()), [&](int i) {
        basket += assets[i].scale * mc::exp(assets[i].shared * market + assets[i].own * s.normal());
      });
      return mc::values(mc::max(basket - strike, Real(0))).with_controls(basket);
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    setup.require(spots.size() == weights.size(), "spots", "needs one for each weight");
    setup.require(volatilities.size() == weights.size(), "volatilities", "needs one for each weight");
    std::vector<Asset> assets;
    double today = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double sd = volatilities[i] * std::sqrt(maturity);
      assets.push_back({Real(weights[i] * spots[i] * mc::exp(-sd * sd / 2)), Real(sd * std::sqrt(correlation)),
                        Real(sd * std::sqrt(1 - correlation))});
      today += weights[i] * spots[i];
    }
    setup.control("basket", today);
    return {setup.array(assets), Real(strike * mc::exp(-rate * maturity))};
  }
};
