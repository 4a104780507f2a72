// Problems with exact answers: hard ones, whose error bars may be wrong if they are doubted, and sound ones.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "dependent.hpp"
#include "models.hpp"
#include "sought.hpp"

namespace honesty {

struct Problem {
  std::string name;
  std::variant<Samples, Chains, Sought, Dependent> model;
  mc::Options options;
  /// The exact value of the output's last element: its quantile, shortfall, derivative or first-order index if the
  /// options ask for one, and otherwise its mean.
  double exact;
  /// The error to stop at, in the run with a goal. That may spend `budget` times the samples.
  double goal;
  std::string output = "x";
  std::uint64_t budget = 20;
};

mc::Result run(mc::Session& session, const Problem& problem, const mc::Options& options);

std::vector<Problem> hard_problems();
std::vector<Problem> sound_problems();
/// Each of their runs has a pilot of its own.
std::vector<Problem> hard_importance_problems();
std::vector<Problem> sound_importance_problems();
/// Of derivatives, sensitivity indices and limits.
std::vector<Problem> hard_dependence_problems();
std::vector<Problem> sound_dependence_problems();

}  // namespace honesty
