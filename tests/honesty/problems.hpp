// Problems with exact answers: hard ones, whose error bars may be wrong if they are doubted, and sound ones.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "models.hpp"
#include "sought.hpp"

namespace honesty {

struct Problem {
  std::string name;
  std::variant<Samples, Chains, Sought> model;
  mc::Options options;
  /// The exact value of the output's last element: its quantile or its shortfall if the options ask for one, and
  /// otherwise its mean.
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

}  // namespace honesty
