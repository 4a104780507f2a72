// What a run's options ask for.
#pragma once

#include <string>

#include "../options.hpp"

namespace mc::detail {

inline bool has_goal(const Options& options) { return options.rel_error > 0 || options.abs_error > 0; }

/// Quantiles and what follows from them come from the same fine histograms.
inline bool keeps_histograms(const Options& options) {
  return options.histogram || !options.quantiles.empty() || !options.expected_shortfall.empty() ||
         options.shortest_interval > 0;
}

inline bool steers_draws(const Options& options) { return !options.importance.output.empty(); }

/// The output whose best point is wanted, or "".
inline const std::string& ranked_output(const Options& options) {
  return options.minimize.empty() ? options.maximize : options.minimize;
}

/// Whether points are compared batch by batch.
inline bool pairs_points(const Options& options) { return options.differences || !ranked_output(options).empty(); }

inline bool differentiates(const Options& options) {
  return !options.derivatives.parameters.empty() || !options.derivatives.second.empty();
}
inline bool extrapolates(const Options& options) { return !options.extrapolate.parameter.empty(); }
inline bool tempers(const Options& options) { return !options.tempering.parameter.empty(); }
inline bool has_legs(const Options& options) { return differentiates(options) || extrapolates(options); }

inline bool finds_indices(const Options& options) { return !options.sensitivity.outputs.empty(); }

}  // namespace mc::detail
