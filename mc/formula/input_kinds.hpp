// A function for each distribution that an input may have. It reads the distribution's keys, and makes it.
#pragma once

#include "input_reader.hpp"

namespace mc::detail::input_kinds {

// In continuous_inputs.cpp.
InputDistribution uniform(InputReader& in);
InputDistribution normal(InputReader& in);
InputDistribution lognormal(InputReader& in);
InputDistribution loguniform(InputReader& in);
InputDistribution pareto(InputReader& in);
InputDistribution gumbel(InputReader& in);
InputDistribution exponential(InputReader& in);
InputDistribution gamma(InputReader& in);
InputDistribution beta(InputReader& in);
InputDistribution pert(InputReader& in);
InputDistribution triangle(InputReader& in);
InputDistribution arcsine(InputReader& in);
InputDistribution student_t(InputReader& in);
InputDistribution weibull(InputReader& in);

// In truncated_normal_input.cpp.
InputDistribution truncated_normal(InputReader& in);

// In discrete_inputs.cpp.
InputDistribution poisson(InputReader& in);
InputDistribution bernoulli(InputReader& in);
InputDistribution binomial(InputReader& in);
InputDistribution negative_binomial(InputReader& in);
InputDistribution resampled(InputReader& in);
InputDistribution discrete(InputReader& in);

}  // namespace mc::detail::input_kinds
