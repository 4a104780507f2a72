#include "simulate.hpp"

#include <fmt/format.h>

#include <boost/math/special_functions/gamma.hpp>
#include <mc/models.hpp>

#include "../../mc/campaign/model_source.hpp"
#include "../../mc/format/text_output.hpp"
#include "../../mc/run/engine.hpp"
#include "../../mc/run/run_loop.hpp"
#include "../../mc/system/process.hpp"
#include "folder.hpp"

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

Outcome OnBackend::simulate(const std::string& config, const Settings& settings, Way way) {
  static const Folder folder;
  static const detail::Program program = [] {
    detail::Program made{"mcsim", mc::built_in_models(), source_folder()};
    for (const mc::NamedModel& model : test_models()) made.models.push_back(model);
    return made;
  }();
  // One engine serves the tests in turn, as in a session. It outlives CUDA's own clean-up.
  static detail::Engine& engine = *new detail::Engine;

  folder.write("test.toml", config.find('=') == std::string::npos ? "model = '" + config + "'" : config);
  const detail::Config loaded =
      detail::load_config(folder / "test.toml", settings + Settings{std::string("run.backend=") + GetParam()});
  detail::ModelSource model = find_model(program, loaded);
  if (way == Way::interpreted) model.network_headers.clear();
  detail::Planner planner = plan_points(model, loaded);
  detail::KernelTable recording = *planner.job.kernels;
  for (detail::DeviceKernel& kernel : recording.device) {
    if (!kernel.variant.has(detail::Variant::recording)) kernel.address = nullptr;
  }
  if (way == Way::recorded) planner.job.kernels = &recording;
  detail::Executor& executor = engine.executor_for(loaded.options, *planner.job.kernels);
  planner.finish(executor);
  detail::Run run;
  run.plan = planner.plan;
  advance(run, planner.job, executor, {});

  const detail::Report report = estimate(run);
  Outcome outcome{report.points[0], report.points, json_text(run, report),
                  fmt::format("{}", fmt::join(report.warnings, "\n"))};
  outcome.bits.erase(0, outcome.bits.find("\"points\""));
  for (const auto& [name, value] : executor.facts()) outcome.kernel += name == "kernel" ? value : "";
  outcome.why_interpreted = planner.why_interpreted;
  if (!report.differences.empty()) {
    outcome.difference = report.differences.back()[0][0].mean;
    outcome.difference_error = report.differences.back()[0][0].error;
  }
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
