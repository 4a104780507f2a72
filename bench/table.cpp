#include "table.hpp"

#include <fmt/format.h>

namespace bench {

namespace {
int wrong_answers = 0;
}

void check(const std::string& what, const Answer& answer, const Exact& exact) {
  if (std::abs(answer.mean - exact.value) <= 4.5 * answer.error + exact.slack) return;
  fmt::print("WRONG ANSWER: {} gave {:.9g} +- {:.2g}, not {:.9g}\n", what, answer.mean, answer.error, exact.value);
  ++wrong_answers;
}

int run_sections(int argc, char** argv, const std::vector<std::pair<std::string, void (*)()>>& sections) {
  try {
    for (const auto& [name, run] : sections) {
      if (argc == 1 || std::find(argv + 1, argv + argc, name) != argv + argc) run();
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
  return wrong_answers > 0 ? 1 : 0;
}

void heading(const std::string& title, const std::string& ours, const std::string& other) {
  fmt::print("\n| {:<46} | {:>10} | {:>10} | {:>8} | {:<14} |\n", title, ours, other, "Ratio", "Target");
  fmt::print("|{0:-<48}|{0:->11}:|{0:->11}:|{0:->9}:|{0:-<16}|\n", "");
}

void row(const std::string& job, double ours, double other, double ratio, double target) {
  const std::string verdict = target > 0 ? fmt::format("{:g}{}", target, ratio >= target ? "" : ", missed") : "";
  fmt::print("| {:<46} | {:>10.4g} | {:>10.4g} | {:>8.2f} | {:<14} |\n", job, ours, other, ratio, verdict);
  std::fflush(stdout);
}

}  // namespace bench
