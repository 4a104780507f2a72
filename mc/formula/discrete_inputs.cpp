// The distributions of inputs that are counts, or values from a list.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "../settings/names.hpp"
#include "input_kinds.hpp"
#include "input_tables.hpp"

namespace mc::detail::input_kinds {
namespace {

/// A count whose likeliest value is `mode`, where ratio(k) = P(k) / P(k - 1). Values under 1e-20 as likely are left
/// out.
template <class Ratio>
InputDistribution counts_about(InputReader& in, double mode, const Ratio& ratio) {
  constexpr std::size_t most_values = 2'000'000;
  std::vector<double> values{mode}, weights{1};
  for (const double step : {-1.0, 1.0}) {
    double k = mode + step, weight = 1;
    while (k >= 0) {
      weight *= step > 0 ? ratio(k) : 1 / ratio(k + 1);
      if (!(weight > 1e-20)) break;
      if (values.size() == most_values)
        throw InputError(in.fields().path_of("distribution"),
                         "is spread over more than 2,000,000 values at these parameters");
      values.push_back(k);
      weights.push_back(weight);
      k += step;
    }
  }
  return stepped_input(values, weights);
}

InputDistribution equally_likely(InputReader& in) {
  std::vector<double> values = in.list("values");
  if (!in.repeated) return stepped_input(values, std::vector<double>(values.size(), 1));
  // A bootstrap draws many of these, and a row is found without a search.
  std::ranges::sort(values);
  return equal_rows(values);
}

}  // namespace

InputDistribution poisson(InputReader& in) {
  const double rate = in.number("rate", between(0, 1e9)), reach = 10 * std::sqrt(rate) + 20;
  // Weights from the mode outwards, by P(k) / P(k - 1) = rate / k.
  const double first = std::max(0.0, std::floor(rate - reach));
  std::vector<double> values(static_cast<std::size_t>(rate + reach - first)), weights(values.size(), 1);
  std::iota(values.begin(), values.end(), first);
  const auto mode = static_cast<std::size_t>(rate - first);
  for (std::size_t i = mode + 1; i < values.size(); ++i) weights[i] = weights[i - 1] * rate / values[i];
  for (std::size_t i = mode; i > 0; --i) weights[i - 1] = weights[i] * values[i] / rate;
  return stepped_input(values, weights);
}

InputDistribution bernoulli(InputReader& in) {
  const double p = in.number("p", between(0, 1));
  return {.draw = InputDistribution::Draw::normal,
          .code = "mc::select({x} > {a}, Real(1), Real(0))",
          .numbers = {normal_at({.below = 1 - p, .above = p})},
          .indicator = true,
          .usual_count = 1,
          .sd = std::sqrt(p * (1 - p))};
}

InputDistribution binomial(InputReader& in) {
  const double n = in.number("n", between(0, 1e9)), p = in.number("p", between(0, 1));
  if (n != std::floor(n)) throw FractionError(in.fields().path_of("n"), "must be a whole number");
  return counts_about(in, std::min(std::floor((n + 1) * p), n),
                      [&](double k) { return k > n ? 0 : (n - k + 1) / k * p / (1 - p); });
}

/// The failures before success number n, which need not be whole.
InputDistribution negative_binomial(InputReader& in) {
  double n = 0, p = 0;
  if (in.by_moments("n", "p")) {
    const double mean = in.number("mean", positive);
    const double sd = in.number("sd", {.low = std::sqrt(mean), .excludes_low = true});
    // The mean is n (1 - p) / p, and the variance is the mean over p.
    p = mean / (sd * sd);
    n = mean * p / (1 - p);
  } else {
    n = in.number("n", positive);
    p = in.number("p", {.low = 0, .high = 1, .excludes_low = true});
  }
  return counts_about(in, std::floor(std::max(n - 1, 0.0) * (1 - p) / p),
                      [&](double k) { return (k - 1 + n) / k * (1 - p); });
}

InputDistribution resampled(InputReader& in) {
  if (!in.has("row")) return equally_likely(in);
  InputDistribution input = equal_rows(in.list("values"));
  input.row = read_text(*in.fields().take("row"), in.fields().path_of("row"));
  require_identifier(input.row, in.fields().path_of("row"));
  return input;
}

InputDistribution discrete(InputReader& in) {
  if (!in.has("weights")) return equally_likely(in);
  const std::vector<double> values = in.list("values"), weights = in.list("weights", between(0, 1e300));
  if (weights.size() != values.size() || std::ranges::max(weights) == 0) {
    throw InputError(in.fields().path_of("weights"), "needs one for each value, and not all zero");
  }
  return stepped_input(values, weights);
}

}  // namespace mc::detail::input_kinds
