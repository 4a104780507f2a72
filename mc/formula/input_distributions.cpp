#include "input_distributions.hpp"

#include <algorithm>
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <numeric>
#include <optional>

#include "../expression/parser.hpp"
#include "../settings/fields.hpp"
#include "../settings/names.hpp"
#include "inputs.hpp"

namespace mc::detail {
namespace {

namespace math = boost::math;
namespace policies = boost::math::policies;
using Policy = policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>>;
using Draw = InputDistribution::Draw;

/// Below these the tables cannot follow the distribution.
constexpr Range shapes = between(0.05, 1e7), freedoms = between(0.5, 1e9);

double normal_density(double z) { return std::exp(-z * z / 2) * 0.3989422804014327; }

/// The z with this much probability below it and this much above; the smaller of the two is the accurate one.
double normal_at(double below, double above) {
  return std::copysign(std::sqrt(2.0) * math::erfc_inv(2 * std::min(below, above), Policy()), below - above);
}

class InputReader {
 public:
  InputReader(const Setting& table, const std::string& key, const NamedNumbers& parameters)
      : fields_(&table, key), parameters_(parameters) {}

  Fields& fields() { return fields_; }

  double number(const std::string& name, const Range& range, std::optional<double> usual = {}) {
    const Setting* given = usual ? fields_.take(name) : &fields_.need(name, "a number");
    return given != nullptr ? read_constant(*given, fields_.path_of(name), parameters_, range) : *usual;
  }

  std::pair<double, double> ends(std::optional<double> low, std::optional<double> high, bool infinite = false) {
    const double first = number("low", {.infinite = infinite}, low);
    return {first, number("high", {.low = first, .excludes_low = true, .infinite = infinite}, high)};
  }

  std::vector<double> list(const std::string& name, const Range& range = {}) {
    std::vector<double> values =
        read_reals(fields_.need(name, "a list, or { file = ..., column = ... }"), fields_.path_of(name), range);
    if (values.empty()) throw InputError(fields_.path_of(name), "is empty");
    return values;
  }

 private:
  Fields fields_;
  const NamedNumbers& parameters_;
};

/// offset + scale * x, where quantile(below, above) gives x, and x has this density.
template <class QuantileOf, class Density>
InputDistribution tabulate(double offset, double scale, const QuantileOf& quantile_of, const Density& density) {
  InputDistribution input{Draw::normal, "{a} + {b} * interpolate({t}, {x})", {offset, scale}};
  for (int knot = 0; knot < table_knots; ++knot) {
    const double z = static_cast<double>(knot) / knots_a_unit - table_reach;
    const double x = std::clamp(quantile_of(normal_probability(z), normal_probability(-z)), -1e36, 1e36);
    const double slope = normal_density(z) / density(x) / knots_a_unit;
    input.table.insert(input.table.end(), {x, slope < 1e36 ? slope : 0});
  }
  return input;
}

template <class Distribution>
InputDistribution tabulate(double offset, double scale, const Distribution& distribution) {
  const auto quantile_of = [&](double below, double above) {
    return below < above ? quantile(distribution, below) : quantile(complement(distribution, above));
  };
  const auto [first, last] = support(distribution);
  return tabulate(offset, scale, quantile_of, [&, low = first, high = last](double x) {
    return x > low && x < high ? pdf(distribution, x) : infinity;
  });
}

InputDistribution steps(const std::vector<double>& values, const std::vector<double>& weights) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return values[i]; });
  std::vector<double> above(values.size() + 1);
  for (std::size_t i = values.size(); i-- > 0;) above[i] = above[i + 1] + weights[order[i]];
  InputDistribution input{Draw::normal, "look_up({t}, {x})"};
  double below = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    below += weights[order[i]];
    input.table.insert(input.table.end(), {values[order[i]], normal_at(below / above[0], above[i + 1] / above[0])});
  }
  return input;
}

InputDistribution bounded(InputDistribution input) {
  input.bounded = true;
  return input;
}

InputDistribution uniform(InputReader& in) {
  const auto [low, high] = in.ends(0, 1);
  return bounded({Draw::uniform, "{a} + {b} * {x}", {low, high - low}});
}

InputDistribution normal(InputReader& in) {
  return {Draw::normal, "{a} + {b} * {x}", {in.number("mean", {}, 0), in.number("sd", non_negative, 1)}};
}

/// A normal between ends that are a tiny `width` of its sd apart, with their middle `middle` sds from its mean.
/// Differences of its probabilities would cancel. At t from 0 to 1 its density is exp(-rate t), to a part in width^2
/// / 8.
InputDistribution narrow_normal(double low, double high, double middle, double width) {
  const double rate = std::copysign(std::max(std::abs(middle * width), 1e-30), middle), mass = -std::expm1(-rate);
  const auto quantile_of = [&](double below, double /*above*/) { return -std::log1p(-below * mass) / rate; };
  return tabulate(low, high - low, quantile_of, [&](double t) { return rate * std::exp(-rate * t) / mass; });
}

InputDistribution truncated_normal(InputReader& in) {
  const double mean = in.number("mean", {}, 0), sd = in.number("sd", positive, 1);
  const auto [low, high] = in.ends(-infinity, infinity, true);
  const double a = (low - mean) / sd, b = (high - mean) / sd;
  const double width = (high - low) / sd;
  if (width < 1e-4 && std::abs(a) < 35) return bounded(narrow_normal(low, high, a + width / 2, width));
  const double mass =
      a > 0 ? normal_probability(-a) - normal_probability(-b) : normal_probability(b) - normal_probability(a);
  if (!(mass > 1e-280))
    throw InputError(in.fields().path_of("low"), "the normal has no probability left between low and high");
  // The table starts from the likeliest value, since one far from the mean would lose its digits in single precision.
  const double mode = std::clamp(0.0, a, b);
  const auto quantile_of = [&](double below, double above) {
    return std::clamp(normal_at(normal_probability(a) + below * mass, normal_probability(-b) + above * mass), a, b) -
           mode;
  };
  InputDistribution input =
      tabulate(std::clamp(mean, low, high), sd, quantile_of, [&](double x) { return normal_density(x + mode) / mass; });
  input.bounded = std::isfinite(width);
  return input;
}

InputDistribution lognormal(InputReader& in) {
  return {Draw::normal, "mc::exp({a} + {b} * {x})", {in.number("mu", {}, 0), in.number("sigma", non_negative, 1)}};
}

InputDistribution exponential(InputReader& in) {
  return {Draw::exponential, "{a} * {x}", {1 / in.number("rate", positive, 1)}};
}

InputDistribution gamma(InputReader& in) {
  const double shape = in.number("shape", shapes);
  return tabulate(0, in.number("scale", positive, 1), math::gamma_distribution<double, Policy>(shape));
}

InputDistribution beta(InputReader& in) {
  const double a = in.number("alpha", shapes), b = in.number("beta", shapes);
  const auto [low, high] = in.ends(0, 1);
  return bounded(tabulate(low, high - low, math::beta_distribution<double, Policy>(a, b)));
}

InputDistribution triangle(InputReader& in) {
  const auto [low, high] = in.ends(0, 1);
  return bounded({Draw::uniform,
                  "triangular({x}, {a}, {b}, {c})",
                  {low, in.number("mode", between(low, high), (low + high) / 2), high}});
}

InputDistribution arcsine(InputReader& in) {
  const auto [low, high] = in.ends(0, 1);
  return bounded(
      {Draw::uniform, "{a} - {b} * mc::cos(Real(3.141592653589793) * {x})", {(low + high) / 2, (high - low) / 2}});
}

InputDistribution student_t(InputReader& in) {
  const double freedom = in.number("df", freedoms), mean = in.number("mean", {}, 0);
  return tabulate(mean, in.number("scale", positive, 1), math::students_t_distribution<double, Policy>(freedom));
}

InputDistribution weibull(InputReader& in) {
  return {Draw::exponential,
          "{b} * mc::exp(mc::log({x}) * {a})",
          {1 / in.number("shape", positive), in.number("scale", positive, 1)}};
}

InputDistribution poisson(InputReader& in) {
  const double rate = in.number("rate", between(0, 1e9)), reach = 10 * std::sqrt(rate) + 20;
  // Weights from the mode outwards, by P(k) / P(k - 1) = rate / k.
  const double first = std::max(0.0, std::floor(rate - reach));
  std::vector<double> values(static_cast<std::size_t>(rate + reach - first)), weights(values.size(), 1);
  std::iota(values.begin(), values.end(), first);
  const auto mode = static_cast<std::size_t>(rate - first);
  for (std::size_t i = mode + 1; i < values.size(); ++i) weights[i] = weights[i - 1] * rate / values[i];
  for (std::size_t i = mode; i > 0; --i) weights[i - 1] = weights[i] * values[i] / rate;
  return steps(values, weights);
}

InputDistribution resampled(InputReader& in) {
  const std::vector<double> values = in.list("values");
  return steps(values, std::vector<double>(values.size(), 1));
}

InputDistribution discrete(InputReader& in) {
  if (in.fields().take("weights") == nullptr) return resampled(in);
  const std::vector<double> values = in.list("values"), weights = in.list("weights", between(0, 1e300));
  if (weights.size() != values.size() || std::ranges::max(weights) == 0) {
    throw InputError(in.fields().path_of("weights"), "needs one for each value, and not all zero");
  }
  return steps(values, weights);
}

constexpr std::pair<const char*, InputDistribution (*)(InputReader&)> readers[] = {
    {"uniform", uniform},     {"normal", normal},           {"truncated_normal", truncated_normal},
    {"lognormal", lognormal}, {"exponential", exponential}, {"gamma", gamma},
    {"beta", beta},           {"triangular", triangle},     {"arcsine", arcsine},
    {"student_t", student_t}, {"weibull", weibull},         {"poisson", poisson},
    {"discrete", discrete},   {"data", resampled}};

}  // namespace

double read_constant(const Setting& setting, const std::string& key, const NamedNumbers& parameters,
                     const Range& range) {
  if (setting.type != Setting::Type::text) return read_real(setting, key, range);
  return read_real(Setting::of(parse_formula(setting.text, key, {}, parameters).evaluate({})), key, range);
}

InputDistribution read_input(const Setting& table, const std::string& key, const NamedNumbers& parameters) {
  InputReader reader(table, key, parameters);
  std::vector<std::string> names;
  for (const auto& [name, read] : readers) names.emplace_back(name);
  std::size_t chosen = 0;
  reader.fields().need("distribution", R"(one, as distribution = "normal")");
  Description(reader.fields()).choice("distribution", chosen, "", names);
  InputDistribution input;
  try {
    input = readers[chosen].second(reader);
  } catch (const math::evaluation_error&) {
    throw InputError(key, "its quantiles cannot be computed at these parameters");
  }
  reader.fields().finish();
  return input;
}

}  // namespace mc::detail
