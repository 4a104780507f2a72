// Makes the tables in which inputs.hpp looks up an input that has no quantile in closed form.
#pragma once

#include <functional>
#include <vector>

#include "../../rng/special_functions.hpp"
#include "input_distributions.hpp"

namespace mc::detail {

InputDistribution with_sd(double sd, InputDistribution input);

/// offset + scale * x, where x is continuous and has this quantile and this density. The quantile is asked for
/// at each knot in turn, from the lowest.
InputDistribution tabulated_input(double offset, double scale, const std::function<double(Tails)>& quantile,
                                  const std::function<double(double)>& density);

/// One of these values, with probabilities in proportion to the weights.
InputDistribution stepped_input(const std::vector<double>& values, const std::vector<double>& weights);

/// One of these values, each as likely, by its row.
InputDistribution equal_rows(const std::vector<double>& values);

}  // namespace mc::detail
