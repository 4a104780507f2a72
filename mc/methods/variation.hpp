// A method that runs the model in several legs at each sweep point, as plan/legs.hpp describes. It needs no kernels of
// its own, so a Method that wraps the sampler can be used beside it.
#pragma once

#include "../plan/bound_model.hpp"
#include "../plan/run.hpp"

namespace mc::detail {

/// What the planner does for such a method.
class LegPreparer {
 public:
  virtual ~LegPreparer() = default;

  /// A parameter at a sweep point, as the model read it. Throws InputError for `asker` if it is no number.
  [[nodiscard]] virtual double value(std::size_t point, const std::string& key, const std::string& asker) const = 0;
  /// The model at a sweep point. Throws InputError if it refuses the move, or then has other outputs.
  [[nodiscard]] virtual PreparedModel prepare(std::size_t point, const std::optional<Move>& move,
                                              const Coupling& coupling) const = 0;
  /// A job of that one point, to inspect.
  [[nodiscard]] virtual Job trial_job(const PreparedModel& model) const = 0;
};

class Variation {
 public:
  Variation() = default;
  Variation(const Variation&) = delete;
  Variation& operator=(const Variation&) = delete;
  virtual ~Variation() = default;

  /// The legs of a new run. The executor must then load a job before it is used.
  [[nodiscard]] virtual Legs choose_legs(const Plan& plan, const LegPreparer& preparer, Executor& executor) const = 0;

  /// The model in each of the plan's legs at a sweep point. It adds to the plan's warnings.
  [[nodiscard]] virtual std::vector<PreparedModel> prepare_legs(Plan& plan, std::size_t point,
                                                                const LegPreparer& preparer) const = 0;

  /// Other legs, if these leave a bias that keeps the run from its precision goal.
  [[nodiscard]] virtual std::optional<Legs> refined(const Run& run) const = 0;
};

/// Both are in files of their own.
const Variation& differentiation();
const Variation& extrapolation();

/// Null if the options ask for neither.
inline const Variation* variation_for(const Options& options) {
  if (extrapolates(options)) return &extrapolation();
  return differentiates(options) ? &differentiation() : nullptr;
}

/// A bias may have this share of a goal, which leaves as much for chance.
inline constexpr double share_for_bias = 0.7071;

}  // namespace mc::detail
