// A validated run, as plain data: enough to interpret its sums without the model's code.
#pragma once

#include "../../kernels/work/executor.hpp"
#include "../options.hpp"
#include "../settings/schema.hpp"
#include "../settings/setting.hpp"
#include "../settings/value_traits.hpp"
#include "asked.hpp"
#include "draw_groups.hpp"
#include "histogram_core.hpp"
#include "legs.hpp"
#include "pilot_progress.hpp"
#include "posterior_tuning.hpp"
#include "support.hpp"
#include "warning.hpp"
#include "weighting.hpp"

namespace mc::detail {

/// A sweep's points. On a grid they are every combination of the keys' values, the last key fastest.
struct Sweep {
  std::vector<std::string> keys;
  /// [key][value]. In a list of points, each key has a value for each point.
  std::vector<std::vector<Setting>> values;
  bool grid = true;
  /// The keys whose values are a logarithmic range, which is rounded if the model takes whole numbers there.
  std::vector<std::string> logarithmic{};

  [[nodiscard]] std::size_t size() const;
  /// The dimensions that a sweep adds to every result.
  [[nodiscard]] std::vector<std::size_t> shape() const;
  [[nodiscard]] const Setting& value(std::size_t key, std::size_t point) const;
  /// As "strike = 90, volatility = 0.1".
  [[nodiscard]] std::string label(std::size_t point) const;
  /// " at " and the label, for a message; empty without a sweep.
  [[nodiscard]] std::string at(std::size_t point) const { return keys.empty() ? "" : " at " + label(point); }
};

/// What a user asks of a model, before it is checked against that model.
struct Request {
  Options options;
  /// Those that were given, with the numbers of data files in place of their names.
  Setting parameters;
  Sweep sweep;
  /// Values for paths such as layers[0].g, into parameters that are otherwise left at their defaults.
  std::vector<std::pair<std::string, Setting>> into_defaults;
};

/// What a pilot on Sobol points saw of one output value.
struct SobolLook {
  /// About how far the sum of a replicate's values moves when one point falls otherwise.
  double leap = 0;
  /// From the least value to the greatest.
  double range = 0;
};

/// What differs between points, beside the swept parameters.
struct PlanPoint {
  std::vector<double> control_means;
  /// From the pilot: the controls' rough slopes, [output][control], and where each output's histogram lies.
  std::vector<double> slopes{};
  std::vector<HistogramCore> histogram_cores{};
  /// One for each output value, or none if that pilot has not run.
  std::vector<Support> supports{};
  std::vector<SobolLook> sobol_looks{};
  /// The tally bins whose scores a pilot found heavy-tailed, in rising order.
  std::vector<u32> heavy_bins{};
  /// By output, the sizes that the model gave a tally's bins. A point that has the first point's leaves this empty.
  std::vector<std::vector<double>> bin_sizes{};
  /// If samples have weights. The axes are one for each output value, or none.
  Training training{};
  std::vector<WeightedAxis> weighted_axes{};
  /// For sensitivity indices: one for each group, and once the pilot has run, one for each indexed value.
  std::vector<double> input_sds{};
  std::vector<Centring> centrings{};
  PosteriorTuning tuning{};
};

struct Plan {
  /// The model's name or file, and a model file's text.
  std::string model, source;
  Kind kind = Kind::sample;
  bool single = false;
  /// With samples rounded, samples_per_stream chosen, and the generator that really runs.
  Options options;
  /// Those of the first point.
  Setting parameters;
  Sweep sweep;
  Legs legs;
  /// One for each leg of each sweep point, as legs.hpp numbers them.
  std::vector<PlanPoint> points;
  /// The method's pilot stages that are still to take. They come before the pilot of cores and slopes.
  u64 stages_left = 0;
  PilotProgress pilot;
  /// Whether samples have weights. Under importance sampling, the inputs that a sample's first draws are for; and for
  /// sensitivity indices, all the model's inputs.
  bool weighted = false;
  std::vector<std::string> draw_names;
  /// The groups of draws that sensitivity indices are of.
  std::vector<std::string> groups;

  std::vector<OutputInfo> outputs;
  /// Empty unless they are used.
  std::vector<std::string> controls;
  /// The values that the sampler returns, all the output values, and the sizes that Job has too.
  u32 returned = 0, values = 0, tally_bins = 0, state_bytes = 0, scratch_cells = 0;
  /// Those of a posterior; or 0.
  u32 dimensions = 0;
  /// Layout::blocks.
  u32 chain_blocks = 0;
  /// Of the first output values, as far as anything is known.
  std::vector<ValueTraits> traits;
  /// Random words a sample, or a chain's step.
  double words = 0;
  /// Of an embedded model, whose code no file can hold, and of any in portable arithmetic: what it gave for some fixed
  /// draws. See pilot/fingerprint.hpp.
  std::vector<double> fingerprint;
  /// In portable arithmetic: those of a PreparedDigest of every sweep point.
  u64 prepared_digest = 0, hidden_bytes = 0;
  std::vector<Warning> warnings;
  /// The reason of each Fault.
  std::vector<std::string> faults;
  /// Whether any Fault ends the run, as an exception would, even if no output shows it. No file keeps this.
  bool faults_stop = false;

  [[nodiscard]] bool portable() const { return options.arithmetic == Arithmetic::portable; }
  [[nodiscard]] bool chain() const { return kind == Kind::chain; }
  [[nodiscard]] Pace pace() const { return chain() ? Pace{options.warmup, options.thin} : Pace{}; }
  /// How many chains have raw samples. They lie along a dimension of their own if several were asked for.
  [[nodiscard]] u64 kept_chains() const { return chain() ? mc::min(options.keep_chains, options.chains) : 1; }
  [[nodiscard]] bool keeps_by_chain() const { return chain() && options.keep_chains > 1; }
  [[nodiscard]] bool quasi() const { return options.generator == Generator::sobol; }
  [[nodiscard]] u32 replicates() const {
    return finds_indices(options) ? options.sensitivity.replicates : options.replicates;
  }
  [[nodiscard]] bool has_goal() const { return detail::has_goal(options); }
  /// Whether what Sobol points may hide is covered by a wider error, in place of a doubt.
  [[nodiscard]] bool widens_sobol_errors() const {
    return quasi() && (has_goal() || has_legs(options) || finds_indices(options));
  }
  /// The streams or chains of the whole run.
  [[nodiscard]] u64 streams() const {
    return chain() ? options.chains : divide_up(options.samples, options.samples_per_stream);
  }
  /// As they were given, at a sweep point.
  [[nodiscard]] Setting parameters_at(std::size_t point) const;
  /// Of any of `points`: what its leg moves, the parameters that it so runs with, and where it is, as Sweep::at().
  [[nodiscard]] std::optional<Move> move_at(std::size_t point) const;
  [[nodiscard]] Setting moved_parameters(std::size_t point) const;
  [[nodiscard]] std::string at(std::size_t point) const;
  /// Without tempering there is one rung, number 0.
  [[nodiscard]] Setting parameters_on_rung(std::size_t point, u32 rung) const;
  [[nodiscard]] ValueTraits traits_of(u32 value) const { return value < traits.size() ? traits[value] : ValueTraits{}; }
  /// As "price", or "stock[3]" for an element of an array.
  [[nodiscard]] std::string value_name(u32 value) const;
  /// Whether an output gets the quantiles, tails and histogram that the options ask for.
  [[nodiscard]] bool keeps_spread(const OutputInfo& output) const;
  /// The values of those outputs, in rising order.
  [[nodiscard]] std::vector<u32> spread_values() const;
  /// Whether those are counted in equal bins. With weights they are scored in tally bins, after the model's own.
  [[nodiscard]] bool counts_values() const { return keeps_histograms(options) && !weighted; }
  /// The output values that have sensitivity indices, in rising order. Each has IndexColumns, after all the values.
  [[nodiscard]] std::vector<u32> indexed_values() const;
  /// The columns that the sampler yields as outputs.
  [[nodiscard]] u32 summed_values() const;
  /// The numbers that are kept of a raw sample: its output values, and then any weight.
  [[nodiscard]] u32 kept_values() const { return values + (weighted ? 1 : 0); }
  /// With every leg, rung, hybrid and mirror image.
  [[nodiscard]] u64 evaluations_a_sample() const {
    return legs.size() * outputs.front().rungs() * (groups.empty() ? 1 : groups.size() + 2) *
           (options.antithetic ? 2 : 1);
  }
  [[nodiscard]] bool has_pilot_left() const { return stages_left > 0 || pilot.points_left > 0; }
  /// What each of a tally's bins is divided by, on one rung; empty if it is given as weights.
  [[nodiscard]] std::vector<double> bin_sizes(std::size_t point, const OutputInfo& tally) const;
  /// A full stop and a sentence with the reason of a fault; or nothing.
  [[nodiscard]] std::string because_of(u32 fault) const;

  /// The job, without its kernels and points.
  [[nodiscard]] Job bare_job() const;
};

/// The numbers of a point's streams start this far after the last point's, when they are not shared.
inline constexpr u64 point_spacing = u64{1} << 36;

}  // namespace mc::detail
