// Runs the hard and the sound problems over many seeds, and prints the tables of docs/statistics.md.
//
//   honesty SEEDS cpu|cuda [PART OF A NAME]
//
// It fails if a problem misses its 95% interval with no doubt in over 7% of runs, or if a sound one is doubted in over
// 5%. A rate from so many seeds is itself unsure, so it fails only when a rate is more than three of its errors past
// its limit. The problems for derivatives, indices and limits take longer, and get one seed in 5; those for importance
// sampling get one in 20.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <thread>

#include "problems.hpp"

namespace honesty {
namespace {

constexpr double most_silent_misses = 0.07, most_false_alarms = 0.05;

/// Shares of the runs.
struct Rates {
  double missed = 0, missed_in_silence = 0, doubted = 0, stopped = 0;

  void add(const Rates& counts, double share) {
    missed += share * counts.missed;
    missed_in_silence += share * counts.missed_in_silence;
    doubted += share * counts.doubted;
    stopped += share * counts.stopped;
  }
};

bool holds(const mc::Estimate& estimate, double exact) {
  const auto near = [&](const mc::Estimate::Value& value) {
    return std::abs(value.mean - exact) <= 1.96 * value.error;
  };
  if (!estimate.derivatives.empty()) return near(estimate.derivatives.begin()->second);
  if (!estimate.second_derivatives.empty()) return near(estimate.second_derivatives.begin()->second);
  if (!estimate.sensitivity.empty()) return near(estimate.sensitivity.front().first);
  if (!estimate.expected_shortfall.empty()) {
    const auto [p, value, error] = estimate.expected_shortfall.front();
    return near({value, error});
  }
  if (estimate.quantiles.empty()) return estimate.low <= exact && exact <= estimate.high;
  return estimate.quantiles.front().low <= exact && exact <= estimate.quantiles.front().high;
}

/// Each rate is 0 or 1.
Rates run_once(mc::Session& session, const Problem& problem, bool with_goal, mc::Backend backend, std::uint64_t seed) {
  mc::Options options = problem.options;
  options.seed = seed;
  options.backend = backend;
  options.threads = 1;
  if (with_goal) {
    options.abs_error = problem.goal;
    options.watch = {problem.output};
    options.samples *= problem.budget;
  }
  const mc::Result result = run(session, problem, options);
  const mc::Estimate& estimate = result.output(problem.output).elements.back();
  const bool missed = !holds(estimate, problem.exact), doubted = !estimate.doubts.empty();
  const bool stopped = result.stop_reason == mc::StopReason::precision;
  if (stopped && doubted) throw mc::Error(problem.name + " stopped at its goal with a doubt");
  return {missed ? 1.0 : 0, missed && !doubted ? 1.0 : 0, doubted ? 1.0 : 0, stopped ? 1.0 : 0};
}

class Suite {
 public:
  Suite(std::uint64_t seeds, mc::Backend backend, std::string filter)
      : seeds_(seeds), backend_(backend), filter_(std::move(filter)) {}

  /// Prints a row for each problem, in percent. Returns whether all are within their limits.
  [[nodiscard]] bool run(std::vector<Problem> problems, bool sound) const {
    std::erase_if(problems, [&](const Problem& problem) { return problem.name.find(filter_) == std::string::npos; });
    if (problems.empty()) return true;
    const std::vector<Rates> rates = measure_all(problems);
    fmt::print(
        "\n| {} problem | Misses | Doubted | Misses in silence | With a goal: stops | Doubted | Misses in silence |\n"
        "|---|--:|--:|--:|--:|--:|--:|\n",
        sound ? "Sound" : "Hard");
    bool all_pass = true;
    for (std::size_t i = 0; i < problems.size(); ++i) {
      const Rates &plain = rates[2 * i], &goal = rates[2 * i + 1];
      const bool passes = within_limits(plain, sound) && within_limits(goal, sound);
      const std::string with_goal = problems[i].goal == 0
                                        ? " | |"
                                        : fmt::format("{:.1f} | {:.1f} | {:.1f}", 100 * goal.stopped,
                                                      100 * goal.doubted, 100 * goal.missed_in_silence);
      fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {} |{}\n", problems[i].name, 100 * plain.missed,
                 100 * plain.doubted, 100 * plain.missed_in_silence, with_goal, passes ? "" : " FAILS");
      all_pass = all_pass && passes;
    }
    std::fflush(stdout);
    return all_pass;
  }

 private:
  [[nodiscard]] bool within_limits(const Rates& rates, bool sound) const {
    const auto within = [&](double rate, double limit) {
      return rate <= limit + 3 * std::sqrt(limit * (1 - limit) / static_cast<double>(seeds_));
    };
    return within(rates.missed_in_silence, most_silent_misses) && (!sound || within(rates.doubted, most_false_alarms));
  }

  /// For each problem, the rates without its goal and then with it.
  [[nodiscard]] std::vector<Rates> measure_all(const std::vector<Problem>& problems) const {
    std::vector<Rates> runs(2 * problems.size() * seeds_);
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      mc::Session session;
      for (std::size_t i = next++; i < runs.size(); i = next++) {
        const Problem& problem = problems[i / seeds_ / 2];
        const bool with_goal = i / seeds_ % 2 == 1;
        if (!with_goal || problem.goal > 0) runs[i] = run_once(session, problem, with_goal, backend_, i % seeds_ + 1);
      }
    };
    // A run of few chains keeps little of a GPU busy, so many go side by side.
    std::vector<std::future<void>> workers(
        backend_ == mc::Backend::cuda ? 64 : std::max(std::thread::hardware_concurrency(), 1U));
    for (auto& worker : workers) worker = std::async(std::launch::async, work);
    for (auto& worker : workers) worker.get();

    std::vector<Rates> rates(2 * problems.size());
    for (std::size_t i = 0; i < runs.size(); ++i) rates[i / seeds_].add(runs[i], 1 / static_cast<double>(seeds_));
    return rates;
  }

  std::uint64_t seeds_;
  mc::Backend backend_;
  std::string filter_;
};

}  // namespace
}  // namespace honesty

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() < 2 || (arguments[1] != "cpu" && arguments[1] != "cuda"))
    throw mc::InputError("usage: honesty SEEDS cpu|cuda [PART OF A NAME]");
  const std::uint64_t seeds = std::stoull(arguments[0]);
  const mc::Backend backend = arguments[1] == "cpu" ? mc::Backend::cpu : mc::Backend::cuda;
  const std::string filter = arguments.size() > 2 ? arguments[2] : "";
  const honesty::Suite suite(seeds, backend, filter),
      slower_suite(std::max<std::uint64_t>(seeds / 5, 1), backend, filter),
      slowest_suite(std::max<std::uint64_t>(seeds / 20, 1), backend, filter);
  const bool passed[] = {suite.run(honesty::hard_problems(), false),
                         suite.run(honesty::sound_problems(), true),
                         slower_suite.run(honesty::hard_dependence_problems(), false),
                         slower_suite.run(honesty::sound_dependence_problems(), true),
                         slowest_suite.run(honesty::hard_importance_problems(), false),
                         slowest_suite.run(honesty::sound_importance_problems(), true)};
  return std::ranges::count(passed, false) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "honesty: %s\n", error.what());
  return 2;
}
