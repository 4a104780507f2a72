// How to run a model. Each member is the config key of the same name; docs/config.md describes them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "../rng/generators.hpp"
#include "../rng/math/policy.hpp"

namespace mc {

enum class Backend { automatic, cpu, cuda };
enum class OnNonfinite { stop, skip };

/// How a run stands. The estimate is that of the first output.
struct Progress {
  std::uint64_t samples = 0;
  /// The share of the work that is done, from 0 to 1.
  double fraction = 0;
  double seconds = 0;
  double mean = 0, error = 0;
};

/// Importance sampling, as docs/importance.md describes it. It is off unless an output is named.
struct Importance {
  /// The output that the proposal is trained for; and for a rare event, one that is 0 or less where that counts.
  std::string output{}, score{};
  /// The most evaluations that training may take at each sweep point. 0 chooses them from the model's size.
  std::uint64_t pilot = 0;
};

// docs/dependence.md describes the next three. Each is off until its first member is set.

struct Derivatives {
  /// The parameters for first derivatives, and for second ones, as paths like those of a sweep.
  std::vector<std::string> parameters{}, second{};
  /// Empty means all.
  std::vector<std::string> outputs{};
};

struct Sensitivity {
  /// Inputs that count as one. A member is a formula's input, or numbers of a sample's draws: "3", "0-7" or "8-".
  struct Group {
    std::string name;
    std::vector<std::string> members;
  };

  std::vector<std::string> outputs{};
  std::vector<Group> groups{};
  /// With Sobol points, in place of Options::replicates. Indices gain much from longer sequences.
  int replicates = 8;
};

struct Extrapolate {
  /// A number of steps, whose bias is in proportion to 1 / steps^order.
  std::string parameter{};
  double order = 1;
  /// How many numbers of steps to run, each twice the last. A precision goal may add more.
  int levels = 3;
};

/// Replica exchange, as docs/chains.md describes it. It is off unless a parameter is named.
struct Tempering {
  /// A path like those of a sweep, and its value on each rung of the ladder.
  std::string parameter{};
  std::vector<double> values{};
};

/// Designated initialisers follow this order, so new members only ever go at the end.
struct Options {
  std::uint64_t samples = 1'000'000;
  std::uint64_t seed = 1;
  Generator generator = Generator::philox;
  Seeding seeding = Seeding::subsequence;
  Backend backend = Backend::automatic;

  /// Stop once every watched output's standard error is within either. 0 means no such goal.
  double rel_error = 0, abs_error = 0;
  std::vector<std::string> watch{};
  /// Seconds; 0 means none.
  double time_limit = 0;

  bool antithetic = false, control = false;
  int replicates = 32;

  std::uint64_t chains = 256, warmup = 1000;
  std::uint64_t max_steps = 1'000'000;
  OnNonfinite on_nonfinite = OnNonfinite::stop;

  std::vector<double> quantiles{};
  bool histogram = false, covariance = false;
  std::uint64_t keep_samples = 0;

  /// 0 chooses it from the draws that a sample takes.
  std::uint64_t samples_per_stream = 0;

  /// These change speed only. 0 or empty means automatic.
  int threads = 0;
  std::vector<int> devices{};
  int block_size = 0, blocks = 0;

  /// Called about ten times a second on the calling thread. Return false to stop with what has been done.
  std::function<bool(const Progress&)> progress{};

  /// Sweeps: whether the points share their random numbers, and whether to give each point less the first.
  bool common = true, differences = false;

  /// The mean of the values beyond each of these quantiles.
  std::vector<double> expected_shortfall{};
  /// The share of the values that the shortest interval is to hold. 0 asks for none.
  double shortest_interval = 0;
  /// The outputs that get quantiles, tails and histograms. Empty means all.
  std::vector<std::string> spread_of{};

  /// Sweeps: one of these may name a scalar output, to find the point at which its mean is least, or greatest.
  std::string minimize{}, maximize{};

  Importance importance{};
  Derivatives derivatives{};
  Sensitivity sensitivity{};
  Extrapolate extrapolate{};

  /// Chains: the steps from one measurement to the next, and how many chains keep_samples is for.
  std::uint64_t thin = 1, keep_chains = 1;
  Tempering tempering{};

  Arithmetic arithmetic = Arithmetic::fast;
};

}  // namespace mc
