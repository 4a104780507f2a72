// Quantiles and their intervals.
#pragma once

#include "distribution.hpp"

namespace mc::detail {

/// The value that `rank` of all the values are below. It is one that can occur, as far as that is known.
double value_at(const Distribution& distribution, double rank);

/// Whether the value at a rank is known to be an atom, and not only to lie in its bin.
bool on_sure_atom(const Distribution& distribution, double rank);
/// The same, taking the neighbouring bins' word for what is spread beside the atom. They can give it only if they are
/// narrow.
bool on_likely_atom(const Distribution& distribution, double rank);

Quantile quantile_of(const Distribution& distribution, double p);

}  // namespace mc::detail
