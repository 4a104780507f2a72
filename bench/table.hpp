// Timing, and the table that every benchmark prints.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>
#include <vector>

namespace bench {

inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <class Body>
double seconds_of(const Body& body) {
  const double start = now();
  body();
  return now() - start;
}

template <class Body>
double median_seconds(int repeats, const Body& body) {
  std::vector<double> times(repeats);
  for (double& time : times) time = seconds_of(body);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

struct Answer {
  double samples, mean, error;
};

struct Exact {
  double value;
  /// Room for single precision's rounding, or for the digits of the reference.
  double slack;
};

/// Reports an answer that is wrong, and makes the benchmark fail at its end.
void check(const std::string& what, const Answer& answer, const Exact& exact);

/// Samples a second: the median of three warm calls of run(samples), each of at least `least` seconds.
template <class Run>
double rate(const std::string& what, const Exact& exact, const Run& run, double least = 0.3) {
  double samples = 1e4;
  Answer answer = run(samples);
  double took = seconds_of([&] { answer = run(samples); });
  while (took < least) {
    samples = answer.samples * std::min(1.2 * least / std::max(took, 1e-9), 30.0);
    took = seconds_of([&] { answer = run(samples); });
  }
  took = median_seconds(3, [&] { answer = run(samples); });
  check(what, answer, exact);
  return answer.samples / took;
}

/// Runs the sections that the arguments name, or all of them, and returns the exit status.
int run_sections(int argc, char** argv, const std::vector<std::pair<std::string, void (*)()>>& sections);

void heading(const std::string& title, const std::string& ours, const std::string& other);

/// A target of 0 is none. `ratio` is better when larger.
void row(const std::string& job, double ours, double other, double ratio, double target);

}  // namespace bench
