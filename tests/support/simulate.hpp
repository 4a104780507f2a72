// Running configs inside the test program, on each back end.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <mc/mc.hpp>
#include <string>
#include <vector>

namespace mc::detail {
struct Catalogue;
struct Config;
}  // namespace mc::detail

namespace test {

using Settings = std::vector<std::string>;
Settings operator+(Settings a, const Settings& b);
/// "key=value".
std::string set(const std::string& key, double value);
/// "key=[...]".
std::string set(const std::string& key, const std::vector<double>& values);

/// The built-in models and the tests' own.
const mc::detail::Catalogue& catalogue();
/// `config` is a model's name, or a config's text. `settings` are as for --set.
mc::detail::Config config_of(const std::string& config, const Settings& settings = {});

/// Skips the test if there is no GPU, or fails it where MCSIM_REQUIRE_GPU=1.
void require_gpu();

struct Outcome : mc::Result {
  std::vector<mc::Result> points;
  /// Everything under "results" in the JSON, for comparing bits.
  std::string bits;
  /// All the warnings.
  std::string said;
  /// Of the first output's last point, if the config asks for differences.
  double difference = 0, difference_error = 0;
  /// The kind of kernel that ran, and why a network was not compiled.
  std::string kernel{}, why_interpreted{};
};

/// A run may be kept from its summing kernel, or from compiling its network.
enum class Way { usual, recorded, interpreted };

/// Its parameter is "cpu" or "cuda".
class OnBackend : public testing::TestWithParam<const char*> {
 public:
  /// Its first two arguments are as for config_of.
  static Outcome simulate(const std::string& config, const Settings& settings = {}, Way way = Way::usual);

 protected:
  void SetUp() override;
  static bool on_gpu() { return std::string(GetParam()) == "cuda"; }
  /// The message of the error that the run ends with.
  static std::string refusal(const std::string& config, const Settings& settings = {});
  /// For each of the seeds 1 ... `seeds`, whether each interval holds its truth. Fails any that covers under 93%.
  static void expect_coverage(const std::string& config, const Settings& settings, int seeds,
                              const std::function<std::vector<bool>(const Outcome&)>& holds);
};

#define ON_EACH_BACKEND(SUITE)                                      \
  using SUITE = test::OnBackend;                                    \
  INSTANTIATE_TEST_SUITE_P(, SUITE, testing::Values("cpu", "cuda"), \
                           [](const auto& each) { return std::string(each.param); })

/// Within 4.5 standard errors and the slack.
testing::AssertionResult agrees(const mc::Estimate& estimate, double truth, double slack = 0);

template <class Interval>
bool holds(const Interval& interval, double truth) {
  return interval.low <= truth && truth <= interval.high;
}

/// The p-value of Pearson's test of values against a distribution function, over cells that end at `edges`.
double fit(const std::vector<double>& values, const std::vector<double>& edges,
           const std::function<double(double)>& at_most);

}  // namespace test
