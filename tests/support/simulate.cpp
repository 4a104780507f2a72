#include "simulate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/math/special_functions/gamma.hpp>
#include <mc/models.hpp>

#include "../../mc/campaign/catalogue.hpp"
#include "../../mc/format/text_output.hpp"
#include "../../mc/run/simulation.hpp"
#include "../../mc/system/process.hpp"

namespace test {

namespace detail = mc::detail;
std::vector<mc::NamedModel> test_models();

Settings operator+(Settings a, const Settings& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

std::string set(const std::string& key, double value) { return fmt::format("{}={}", key, value); }

std::string set(const std::string& key, const std::vector<double>& values) {
  return key + "=" + detail::Setting::of(values).to_string();
}

void require_gpu() {
  std::string why;
  if (detail::cuda_device_count(why) > 0) return;
  if (detail::environment("MCSIM_REQUIRE_GPU") == "1") FAIL() << "MCSIM_REQUIRE_GPU=1, but " << why;
  GTEST_SKIP() << "no GPU: " << why;
}

void OnBackend::SetUp() {
  if (on_gpu()) require_gpu();
}

const detail::Catalogue& catalogue() {
  static const detail::Catalogue all = [] {
    detail::Catalogue made{mc::built_in_models()};
    for (const mc::NamedModel& model : test_models()) made.named.push_back(model);
    return made;
  }();
  return all;
}

detail::Config config_of(const std::string& config, const Settings& settings) {
  detail::ConfigSource source =
      detail::config_in_text(config.find('=') == std::string::npos ? "model = '" + config + "'" : config);
  for (const std::string& setting : settings) source.overrides.push_back(detail::parse_override(setting, "a setting"));
  return read_config(std::move(source));
}

Outcome OnBackend::simulate(const std::string& config, const Settings& settings, Way way) {
  // The same hardware serves the tests in turn, as in a session. It outlives CUDA's own clean-up.
  static detail::Hardware& hardware = *new detail::Hardware;

  detail::PlannedConfig planned =
      plan_config(catalogue(), config_of(config, settings + Settings{std::string("run.backend=") + GetParam()}),
                  way == Way::interpreted ? detail::ModelUse::interpret : detail::ModelUse::run);
  detail::KernelTable recording = *planned.planner.job.kernels;
  for (detail::DeviceKernel& kernel : recording.device) {
    if (!kernel.variant.has(detail::Variant::recording)) kernel.address = nullptr;
  }
  if (way == Way::recorded) planned.planner.job.kernels = &recording;
  detail::Simulation simulation(std::move(planned.planner), hardware);
  simulation.advance();

  const detail::Report report = simulation.estimates();
  Outcome outcome{report.points[0], report.points, json_text(simulation.run(), report),
                  fmt::format("{}", fmt::join(texts_of(report.warnings), "\n"))};
  outcome.bits.erase(0, outcome.bits.find("\"points\""));
  for (const auto& [name, value] : simulation.record_facts()) outcome.kernel += name == "kernel" ? value : "";
  outcome.why_interpreted = planned.why_interpreted;
  outcome.difference = report.points.back().outputs[0].elements[0].difference.mean;
  outcome.difference_error = report.points.back().outputs[0].elements[0].difference.error;
  return outcome;
}

std::string OnBackend::refusal(const std::string& config, const Settings& settings) {
  try {
    simulate(config, settings);
  } catch (const mc::Error& error) {
    return error.what();
  }
  return "(it ran)";
}

void OnBackend::expect_coverage(const std::string& config, const Settings& settings, int seeds,
                                const std::function<std::vector<bool>(const Outcome&)>& holds) {
  std::vector<double> shares;
  for (int seed = 1; seed <= seeds; ++seed) {
    const std::vector<bool> held = holds(simulate(config, settings + Settings{set("rng.seed", seed)}));
    shares.resize(held.size());
    for (std::size_t i = 0; i < held.size(); ++i) shares[i] += held[i] ? 1 : 0;
  }
  for (double& share : shares) share /= seeds;
  fmt::print("coverage over {} seeds: {:.3f}\n", seeds, fmt::join(shares, " "));
  EXPECT_THAT(shares, testing::Each(testing::Ge(0.93)));
}

testing::AssertionResult agrees(const mc::Estimate& estimate, double truth, double slack) {
  if (std::abs(estimate.mean - truth) <= 4.5 * estimate.error + slack) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format("{} +- {} is not {}", estimate.mean, estimate.error, truth);
}

double fit(const std::vector<double>& values, const std::vector<double>& edges,
           const std::function<double(double)>& at_most) {
  std::vector<double> counts(edges.size() + 1);
  for (const double value : values) ++counts[std::ranges::lower_bound(edges, value) - edges.begin()];
  double statistic = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double share = (i < edges.size() ? at_most(edges[i]) : 1) - (i > 0 ? at_most(edges[i - 1]) : 0);
    const double expected = share * static_cast<double>(values.size());
    statistic += counts[i] == expected ? 0 : std::pow(counts[i] - expected, 2) / expected;
  }
  return std::isfinite(statistic) ? boost::math::gamma_q(static_cast<double>(edges.size()) / 2, statistic / 2) : 0;
}

}  // namespace test
