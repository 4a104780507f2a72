// What a run gives. Whatever is undefined, or was not asked for, is NaN or empty.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "../rng/base/error.hpp"
#include "../rng/base/portability.hpp"

namespace mc {

namespace detail {
inline constexpr std::size_t most_tally_bins = 250'000;
}

struct Quantile {
  double p, value;
  /// A 95% interval for the quantile.
  double low, high;
};

/// Equal bins, or logarithmic ones for a very skewed positive output, and the counts beyond them.
struct Histogram {
  std::vector<double> edges;
  std::vector<std::uint64_t> counts;
  std::uint64_t below = 0, above = 0;
  /// If samples have weights: the sums of those. The counts are the same, rounded.
  std::vector<double> weights{};
  double weight_below = 0, weight_above = 0;
};

struct Estimate {
  double mean = detail::not_a_number;
  /// The standard error of the mean, and a 95% interval for the mean.
  double error = detail::not_a_number, low = detail::not_a_number, high = detail::not_a_number;
  /// Of a single sample.
  double variance = detail::not_a_number;
  /// Chains: the steps that count as one independent sample, and the number of those. With weights, the latter is how
  /// many equal ones they are worth.
  double autocorrelation_time = detail::not_a_number, effective_samples = detail::not_a_number;
  /// How many times more evaluations of the model plain sampling would need for this error.
  double variance_reduction = detail::not_a_number;
  std::vector<Quantile> quantiles;
  Histogram histogram;
  /// The first raw values. With keep_chains, those of one chain after another.
  std::vector<double> samples;

  /// A number and its standard error, which includes any bias.
  struct Value {
    double mean = detail::not_a_number, error = detail::not_a_number;
  };
  /// In a sweep with `differences`: this mean less the first point's.
  Value difference{};

  /// Reasons not to trust this result, as the codes that docs/doubts.md explains. A sound result has none.
  std::vector<std::string> doubts{};
  /// Chains: split R-hat, which is near 1 if the chains and their halves agree.
  double r_hat = detail::not_a_number;

  /// The mean of the greatest 1 - p of the values, and its standard error.
  struct Shortfall {
    double p, value, error;
  };
  std::vector<Shortfall> expected_shortfall{};
  /// The shortest interval that holds a share p of the values.
  struct Interval {
    double p, low, high;
  };
  Interval shortest_interval{detail::not_a_number, detail::not_a_number, detail::not_a_number};

  /// Where a point stands in a sweep that is to minimize or maximize this output.
  struct Standing {
    /// How much worse its mean is than the best point's. The error is a paired one.
    Value behind{};
    /// Whether its mean is the best; and whether it is among the points that hold the true best, with 95% confidence.
    bool best = false, may_be_best = false;
  };
  Standing standing{};

  /// Of the mean, by each parameter.
  std::map<std::string, Value> derivatives{}, second_derivatives{};

  /// The Sobol' indices of an input, or of a group of them: the share of the variance that it explains alone, and that
  /// with all its interactions. `sd` is the input's own standard deviation.
  struct Indices {
    std::string input;
    Value first, total;
    double sd;
  };
  /// In the order of the inputs.
  std::vector<Indices> sensitivity{};

  /// If the mean is extrapolated: how far it may still be from the limit, which `error` includes; and the mean at each
  /// number of steps, with its change from the one before.
  double bias = detail::not_a_number;
  struct Level {
    std::uint64_t steps;
    Value value, change;
  };
  std::vector<Level> levels{};
};

/// The bins of a tally, given by their edges; or the coordinates of an array of outputs.
struct Axis {
  std::string name;
  std::vector<double> values;

  /// The edges of `bins` equal bins.
  static Axis bins(std::string name, double low, double high, std::size_t bins) {
    if (bins < 1 || bins > detail::most_tally_bins) {
      throw InputError("the axis " + name + " needs from 1 to " + std::to_string(detail::most_tally_bins) + " bins");
    }
    Axis axis{std::move(name), {}};
    for (std::size_t i = 0; i < bins; ++i)
      axis.values.push_back(low + (high - low) * static_cast<double>(i) / static_cast<double>(bins));
    axis.values.push_back(high);
    return axis;
  }

  /// The middles of the bins that have these edges, for an array of outputs with an element in each.
  [[nodiscard]] Axis centres() const {
    Axis axis{name, {}};
    for (std::size_t i = 1; i < values.size(); ++i) axis.values.push_back((values[i - 1] + values[i]) / 2);
    return axis;
  }

  bool operator==(const Axis&) const = default;
};

struct Output {
  /// Result files hold these by number, so a new one goes at the end.
  enum class Kind { value, tally, derived };

  std::string name, help;
  Kind kind = Kind::value;
  std::vector<Axis> axes;
  /// One for a scalar. With several axes, the last runs fastest. A tally's are weights a sample.
  std::vector<Estimate> elements;
  /// A tally's scores that were under, over or NaN on each axis in turn.
  std::vector<Estimate> outside;
  /// Of a tally that is given for each unit of size: what each bin's weight was divided by.
  std::vector<double> bin_sizes{};
  /// Under tempering the first axis is the ladder. Its values are those of the rungs, even in a tally, and `outside`
  /// has its scores rung by rung.
  bool tempered = false;
};

enum class StopReason { samples, precision, time_limit, interrupted };

struct Result {
  std::vector<Output> outputs;
  /// Between the elements of all the outputs of kind `value`, row by row.
  std::vector<double> covariance;
  /// The samples that count, and the non-finite ones that were left out.
  std::uint64_t samples = 0, skipped = 0;
  StopReason stop_reason = StopReason::samples;
  /// The doubts of all the estimates as sentences, and whatever else there is to know of the run. Read them.
  std::vector<std::string> warnings;
  /// "cuda" or "cpu".
  std::string backend;
  /// The time spent sampling.
  double seconds = 0;

  /// The calls of the model: with both halves of each pair, the chains' warm-up, and the pilots that train or fit.
  std::uint64_t evaluations = 0;
  /// If samples have weights: those of the raw samples that the estimates keep.
  std::vector<double> sample_weights{};

  /// Importance sampling: a draw that the proposal changes.
  struct Driver {
    /// A formula's input; or as "draw 0", for a sample's first.
    std::string input;
    /// Its part of all that change, and how many standard deviations its normal is moved.
    double share, shift;
  };
  /// The greatest share first.
  std::vector<Driver> drivers{};

  /// Tempering, after the warm-up: the share of the swaps that were accepted between each rung and the next; and how
  /// often a replica came back to the first rung from the last, over all chains.
  std::vector<double> swap_rates{};
  std::uint64_t round_trips = 0;

  /// Throws InputError if there is no such output.
  [[nodiscard]] const Output& output(const std::string& name) const;
  /// A scalar output's estimate.
  const Estimate& operator[](const std::string& name) const {
    const Output& found = output(name);
    if (!found.axes.empty()) throw InputError(name + " is an array; use output(\"" + name + "\").elements");
    return found.elements.front();
  }
  /// The first output's mean and standard error.
  [[nodiscard]] double mean() const { return outputs.at(0).elements.at(0).mean; }
  [[nodiscard]] double error() const { return outputs.at(0).elements.at(0).error; }
};

}  // namespace mc
