// The jobs with options switched on, for both back ends.
#pragma once

#include "../models/photon.hpp"
#include "jobs.hpp"

namespace bench {

/// The price alone, with the final price as its control.
template <class Real>
struct ControlledEuropean {
  struct Sampler {
    static constexpr mc::Hints hints{.lanes = true};
    Terms<Real> t{1};
    MC_HD auto operator()(auto& s) const {
      const auto final_price = t.spot * mc::exp(t.drift + t.shock * s.normal());
      return mc::values(mc::max(final_price - t.strike, Real(0))).with_controls(final_price);
    }
  };
  static Sampler prepare(mc::Setup& setup) {
    setup.control("final_price", 100);
    return {};
  }
};

inline mc::Options options_for(Option option) {
  mc::Options options;
  options.control = option == Option::control;
  options.antithetic = option == Option::antithetic;
  if (option == Option::quantile) options.quantiles = {quantile_level};
  return options;
}

/// configs/photon.toml, or the same with so many bins on each axis.
template <class Real>
mc::models::Photon<Real> photon_job(int bins = 0) {
  return {.layers = {{0.05, 3, 100, 0.8, 1.45}, {0.25, 1, 60, 0.85, 1.37}},
          .max_depth = 0.3,
          .max_radius = 0.4,
          .depth_bins = bins > 0 ? bins : 30,
          .radius_bins = bins > 0 ? bins : 40};
}

/// Samples a second of a warm session. It checks the first output, and the call's quantile if that is asked for.
template <class Model>
double rate_of(const std::string& what, const Exact& exact, const Model& model, mc::Options options,
               double least = 0.3) {
  mc::Session session;
  const auto run = [&](double samples) {
    options.samples = static_cast<std::uint64_t>(samples);
    const mc::Result result = session.run(model, options);
    for (const mc::Quantile& found : result.outputs.front().elements.front().quantiles) {
      if (samples > 1e5)
        check(what + ", its quantile", {samples, found.value, (found.high - found.low) / 4}, exact_quantile);
    }
    return answer_of(result);
  };
  return rate(what, exact, run, least);
}

}  // namespace bench
