// Configs with exact derivatives, indices and limits.
#pragma once

#include <cmath>

#include "../support/command.hpp"

namespace test {

inline testing::AssertionResult agrees(const mc::Estimate::Value& value, double truth) {
  mc::Estimate estimate;
  estimate.mean = value.mean;
  estimate.error = value.error;
  return agrees(estimate, truth);
}

/// The built-in options' usual market is spot 100, rate 5%, volatility 20% and one year, with a call of strike 100.
inline const Settings down_and_out{"parameters.kind='down-and-out'", "parameters.barrier=90", "parameters.steps=16"};

/// Ishigami's function, f, with a constant added.
inline std::string ishigami_config() {
  return R"toml(model = 'formula'
parameters.offset = 0
inputs.x1 = { distribution = 'uniform', low = '-pi', high = 'pi' }
inputs.x2 = { distribution = 'uniform', low = '-pi', high = 'pi' }
inputs.x3 = { distribution = 'uniform', low = '-pi', high = 'pi' }
formulas.f = 'offset + sin(x1) + 7 * sin(x2)^2 + 0.1 * x3^4 * sin(x1)'
sensitivity.outputs = ['f']
)toml";
}
inline constexpr double ishigami_first[] = {0.31390519114781146, 0.4424111447900409, 0};
inline constexpr double ishigami_total[] = {0.5575888552099592, 0.4424111447900409, 0.24368366406214767};

}  // namespace test
