// The shield and the basket of configs/, beside their textbook kernels.
#include "../example_terms.hpp"
#include "../option_jobs.hpp"
#include "gpu.hpp"

// Each model file defines `Model`.
namespace shield {
#include "../../configs/shield.hpp"
}
namespace local_vol {
#include "../../configs/local_vol.hpp"
}

namespace bench {
namespace {

local_vol::Model<float> basket_model() {
  const BasketTerms terms;
  const auto list = [](const auto& numbers) { return std::vector<double>(std::begin(numbers), std::end(numbers)); };
  local_vol::Model<float> model;
  model.volatility = {list(terms.time), list(terms.price), {}};
  for (const auto& row : terms.volatility) model.volatility.values.push_back(list(row));
  for (const auto& row : terms.correlations) model.correlations.push_back(list(row));
  return model;
}

}  // namespace

void example_rates() {
  heading("Examples, single, 1e9 a second", "mcsim", "Textbook");
  const auto compare = [](const std::string& name, const Exact& exact, const auto& model, mc::Generator generator,
                          const std::vector<Textbook>& kernels) {
    mc::Options options;
    options.generator = generator;
    const double ours = rate_of(name, exact, model, options) / 1e9, theirs = fastest_rate(kernels, exact) / 1e9;
    row(name, ours, theirs, ours / theirs, 1);
  };
  compare("shield.toml", exact_shield, shield::Model<float>(), mc::Generator::philox, textbook_shield());
  compare("local_vol.toml, Sobol", exact_basket, basket_model(), mc::Generator::sobol, {textbook_sobol_basket()});
  compare("local_vol.toml, Philox", exact_basket, basket_model(), mc::Generator::philox, {textbook_basket()});
}

}  // namespace bench
