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

/// The standard deviation of values that have these weights.
double sd_of(const std::vector<double>& values, const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double mean = 0, variance = 0;
  for (std::size_t i = 0; i < values.size(); ++i) mean += weights[i] / total * values[i];
  for (std::size_t i = 0; i < values.size(); ++i) variance += weights[i] / total * std::pow(values[i] - mean, 2);
  return std::sqrt(variance);
}

InputDistribution with_sd(double sd, InputDistribution input) {
  input.sd = sd;
  return input;
}

InputDistribution equal_rows(const std::vector<double>& values) {
  return with_sd(sd_of(values, std::vector<double>(values.size(), 1)), {Draw::row, "at_row({t}, {x})", {}, values});
}

class InputReader {
 public:
  InputReader(const Setting& table, const std::string& key, const NamedNumbers& parameters)
      : fields_(&table, key), parameters_(parameters) {}

  Fields& fields() { return fields_; }
  bool has(const std::string& name) { return fields_.take(name) != nullptr; }

  /// Whether the distribution is given by its mean and sd, in place of these keys.
  bool by_moments(const std::string& first, const std::string& second) {
    const bool own = has(first) || has(second), moments = has("mean") || has("sd");
    if (own && moments)
      throw InputError(fields_.path_of("mean"), "give mean and sd, or " + first + " and " + second + ", not both");
    return moments;
  }

  /// Whether the input is drawn anew for each term of a sum.
  bool repeated = false;

  double number(const std::string& name, const Range& range, std::optional<double> usual = {}) {
    const Setting* given = usual ? fields_.take(name) : &fields_.need(name, "a number");
    return given != nullptr ? read_constant(*given, fields_.path_of(name), parameters_, range) : *usual;
  }

  std::pair<double, double> ends(std::optional<double> low, std::optional<double> high, bool infinite = false) {
    const double first = number("low", {.infinite = infinite}, low);
    return {first, number("high", {.low = first, .infinite = infinite}, high)};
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
  std::vector<double> values, weights;
  for (int knot = 0; knot < table_knots; ++knot) {
    const double z = static_cast<double>(knot) / knots_a_unit - table_reach;
    const double x = std::clamp(quantile_of(normal_probability(z), normal_probability(-z)), -1e36, 1e36);
    const double slope = normal_density(z) / density(x) / knots_a_unit;
    input.table.insert(input.table.end(), {x, slope < 1e36 ? slope : 0});
    values.push_back(x);
    weights.push_back(normal_density(z));
  }
  return with_sd(scale * sd_of(values, weights), std::move(input));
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
    if (below < above[0] / 2) input.usual_count = values[order[i]];
    below += weights[order[i]];
    input.table.insert(input.table.end(), {values[order[i]], normal_at(below / above[0], above[i + 1] / above[0])});
  }
  return with_sd(sd_of(values, weights), std::move(input));
}

InputDistribution bounded(InputDistribution input) {
  input.bounded = true;
  return input;
}

InputDistribution uniform(InputReader& in) {
  const auto [low, high] = in.ends(0, 1);
  return bounded(with_sd((high - low) / std::sqrt(12), {Draw::uniform, "{a} + {b} * {x}", {low, high - low}}));
}

InputDistribution normal(InputReader& in) {
  const double mean = in.number("mean", {}, 0), sd = in.number("sd", non_negative, 1);
  return with_sd(sd, {Draw::normal, "{a} + {b} * {x}", {mean, sd}});
}

/// A normal between ends that are a tiny `width` of its sd apart, with their middle `middle` sds from its mean.
/// Differences of its probabilities would cancel. At t from 0 to 1 its density is exp(-rate t), to a part in width^2
/// / 8.
InputDistribution narrow_normal(double low, double high, double middle, double width) {
  const double rate = std::copysign(std::max(std::abs(middle * width), 1e-30), middle), mass = -std::expm1(-rate);
  const auto quantile_of = [&](double below, double /*above*/) { return -std::log1p(-below * mass) / rate; };
  return tabulate(low, high - low, quantile_of, [&](double t) { return rate * std::exp(-rate * t) / mass; });
}

/// A normal cut off `near` sds from its mean, where that is 35 or more and its probabilities underflow, and again
/// `width` sds further out. `side` is 1 above the mean and -1 below.
InputDistribution far_normal(double near_end, double sd, double side, double near, double width) {
  // Mills' ratio, of the probability beyond x to the density at x, by its asymptotic series.
  const auto mills = [](double x) { return polynomial(1 / (x * x), 1, -1, 3, -15, 105, -945) / x; };
  // Less the log of the share of the tail that lies more than t past its start. Its slope is 1 / mills(near + t).
  const auto decay = [&](double t) { return t * (near + t / 2) - std::log(mills(near + t) / mills(near)); };
  const double cut = width < infinity ? decay(width) : infinity, mass = -std::expm1(-cut);
  const auto quantile_of = [&](double below, double above) {
    const double nearer = side > 0 ? below : above, further = side > 0 ? above : below;
    const double wanted = nearer < 0.5 ? -std::log1p(-nearer * mass) : -std::log(std::exp(-cut) + further * mass);
    double t = 0;
    for (int newton = 0; newton < 8; ++newton) t -= (decay(t) - wanted) * mills(near + t);
    return side * std::clamp(t, 0.0, width);
  };
  return tabulate(near_end, sd, quantile_of, [&](double x) {
    const double t = side * x;
    return std::exp(-decay(t)) / mills(near + t) / mass;
  });
}

InputDistribution truncated_normal(InputReader& in) {
  const double mean = in.number("mean", {}, 0), sd = in.number("sd", non_negative, 1);
  const auto [low, high] = in.ends(-infinity, infinity, true);
  if (low == infinity || high == -infinity)
    throw InputError(in.fields().path_of("low"), "there is no number between low and high");
  if (sd == 0 || low == high)
    return bounded(narrow_normal(std::clamp(mean, low, high), std::clamp(mean, low, high), 0, 0));
  const double a = (low - mean) / sd, b = (high - mean) / sd;
  const double width = (high - low) / sd;
  if (width < 1e-4 && std::abs(a) < 35) return bounded(narrow_normal(low, high, a + width / 2, width));
  const double mass =
      a > 0 ? normal_probability(-a) - normal_probability(-b) : normal_probability(b) - normal_probability(a);
  if (!(mass > 1e-280)) {
    if (std::min(std::abs(a), std::abs(b)) > 1e150)
      throw InputError(in.fields().path_of("low"), "the normal has no probability left between low and high");
    InputDistribution input = a > 0 ? far_normal(low, sd, 1, a, width) : far_normal(high, sd, -1, -b, width);
    input.bounded = std::isfinite(width);
    return input;
  }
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
  const auto of_logarithm = [](double mu, double sigma) {
    const double sd = std::exp(mu + sigma * sigma / 2) * std::sqrt(std::expm1(sigma * sigma));
    return with_sd(sd, {Draw::normal, "mc::exp({a} + {b} * {x})", {mu, sigma}});
  };
  if (!in.by_moments("mu", "sigma")) {
    const double mu = in.number("mu", {}, 0);
    return of_logarithm(mu, in.number("sigma", non_negative, 1));
  }
  const double mean = in.number("mean", positive),
               variance = std::log1p(std::pow(in.number("sd", non_negative) / mean, 2));
  return of_logarithm(std::log(mean) - variance / 2, std::sqrt(variance));
}

InputDistribution loguniform(InputReader& in) {
  const double low = in.number("low", positive), high = in.number("high", {.low = low});
  const double width = std::log(high) - std::log(low), mean = (high - low) / width;
  const double sd = width > 1e-4 ? std::sqrt(mean * ((high + low) / 2 - mean)) : (high - low) / std::sqrt(12);
  return bounded(with_sd(sd, {Draw::uniform, "{a} * mc::exp({b} * {x})", {low, width}}));
}

InputDistribution pareto(InputReader& in) {
  const double shape = in.number("shape", positive), scale = in.number("scale", positive, 1);
  return with_sd(shape > 2 ? scale / (shape - 1) * std::sqrt(shape / (shape - 2)) : infinity,
                 {Draw::exponential, "{b} * mc::exp({a} * {x})", {1 / shape, scale}});
}

/// Of the largest of many: P(X <= x) = exp(-exp(-x)).
InputDistribution gumbel(InputReader& in) {
  const double location = in.number("location", {}, 0);
  const auto quantile_of = [](double below, double above) {
    return -std::log(below < above ? -std::log(below) : -std::log1p(-above));
  };
  return tabulate(location, in.number("scale", non_negative, 1), quantile_of,
                  [](double x) { return std::exp(-x - std::exp(-x)); });
}

InputDistribution exponential(InputReader& in) {
  const double mean = 1 / in.number("rate", positive, 1);
  return with_sd(mean, {Draw::exponential, "{a} * {x}", {mean}});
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

/// The beta with this mode whose mean is (low + 4 mode + high) / 6.
InputDistribution pert(InputReader& in) {
  const auto [low, high] = in.ends(0, 1);
  const double mode = in.number("mode", between(low, high), (low + high) / 2);
  const double share = high > low ? (mode - low) / (high - low) : 0.5;
  return bounded(tabulate(low, high - low, math::beta_distribution<double, Policy>(1 + 4 * share, 5 - 4 * share)));
}

InputDistribution triangle(InputReader& in) {
  const auto [low, high] = in.ends(0, 1);
  const double mode = in.number("mode", between(low, high), (low + high) / 2);
  return bounded(with_sd(std::hypot(high - low, mode - low, high - mode) / 6,
                         {Draw::uniform, "triangular({x}, {a}, {b}, {c})", {low, mode, high}}));
}

InputDistribution arcsine(InputReader& in) {
  const auto [low, high] = in.ends(0, 1);
  return bounded(with_sd(
      (high - low) / std::sqrt(8),
      {Draw::uniform, "{a} - {b} * mc::cos(Real(3.141592653589793) * {x})", {(low + high) / 2, (high - low) / 2}}));
}

InputDistribution student_t(InputReader& in) {
  const double freedom = in.number("df", freedoms), mean = in.number("mean", {}, 0);
  const double scale = in.number("scale", positive, 1);
  return with_sd(freedom > 2 ? scale * std::sqrt(freedom / (freedom - 2)) : infinity,
                 tabulate(mean, scale, math::students_t_distribution<double, Policy>(freedom)));
}

InputDistribution weibull(InputReader& in) {
  const double power = 1 / in.number("shape", positive), scale = in.number("scale", positive, 1);
  return with_sd(scale * std::sqrt(std::tgamma(1 + 2 * power) - std::pow(std::tgamma(1 + power), 2)),
                 {Draw::exponential, "{b} * mc::exp(mc::log({x}) * {a})", {power, scale}});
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

/// A count whose likeliest value is `mode`, where ratio(k) = P(k) / P(k - 1). Values under 1e-20 as likely are left
/// out.
template <class Ratio>
InputDistribution counts_about(InputReader& in, double mode, const Ratio& ratio) {
  constexpr std::size_t most_values = 2'000'000;
  std::vector<double> values{mode}, weights{1};
  for (const double step : {-1.0, 1.0}) {
    double k = mode + step, weight = 1;
    while (k >= 0 && (weight *= step > 0 ? ratio(k) : 1 / ratio(k + 1)) > 1e-20) {
      if (values.size() == most_values)
        throw InputError(in.fields().path_of("distribution"),
                         "is spread over more than 2,000,000 values at these parameters");
      values.push_back(k);
      weights.push_back(weight);
      k += step;
    }
  }
  return steps(values, weights);
}

InputDistribution bernoulli(InputReader& in) {
  const double p = in.number("p", between(0, 1));
  InputDistribution input{Draw::normal, "mc::select({x} > {a}, Real(1), Real(0))", {normal_at(1 - p, p)}};
  input.indicator = true;
  input.usual_count = 1;
  input.sd = std::sqrt(p * (1 - p));
  return input;
}

InputDistribution binomial(InputReader& in) {
  const double n = in.number("n", between(0, 1e9)), p = in.number("p", between(0, 1));
  if (n != std::floor(n)) throw InputError(in.fields().path_of("n"), "must be a whole number");
  return counts_about(in, std::min(std::floor((n + 1) * p), n),
                      [&](double k) { return k > n ? 0 : (n - k + 1) / k * p / (1 - p); });
}

/// The failures before success number n, which need not be whole.
InputDistribution negative_binomial(InputReader& in) {
  double n = 0, p = 0;
  if (in.by_moments("n", "p")) {
    const double mean = in.number("mean", positive);
    const double sd = in.number("sd", {.low = std::sqrt(mean), .excludes_low = true});
    p = mean / (sd * sd);
    n = mean * p / (1 - p);
  } else {
    n = in.number("n", positive);
    p = in.number("p", {.low = 0, .high = 1, .excludes_low = true});
  }
  return counts_about(in, std::floor(std::max(n - 1, 0.0) * (1 - p) / p),
                      [&](double k) { return (k - 1 + n) / k * (1 - p); });
}

InputDistribution equally_likely(InputReader& in) {
  std::vector<double> values = in.list("values");
  if (!in.repeated) return steps(values, std::vector<double>(values.size(), 1));
  // A bootstrap draws many of these, and a row is found without a search.
  std::ranges::sort(values);
  return equal_rows(values);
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
  return steps(values, weights);
}

constexpr std::pair<const char*, InputDistribution (*)(InputReader&)> readers[] = {
    {"uniform", uniform},     {"normal", normal},           {"truncated_normal", truncated_normal},
    {"lognormal", lognormal}, {"exponential", exponential}, {"gamma", gamma},
    {"beta", beta},           {"triangular", triangle},     {"arcsine", arcsine},
    {"student_t", student_t}, {"weibull", weibull},         {"poisson", poisson},
    {"discrete", discrete},   {"data", resampled},          {"pert", pert},
    {"pareto", pareto},       {"gumbel", gumbel},           {"loguniform", loguniform},
    {"bernoulli", bernoulli}, {"binomial", binomial},       {"negative_binomial", negative_binomial}};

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
  Description(reader.fields()).parameter("repeated", reader.repeated, "");
  InputDistribution input;
  try {
    input = readers[chosen].second(reader);
  } catch (const math::evaluation_error&) {
    throw InputError(key, "its quantiles cannot be computed at these parameters");
  }
  reader.fields().finish();
  input.repeated = reader.repeated;
  return input;
}

}  // namespace mc::detail
