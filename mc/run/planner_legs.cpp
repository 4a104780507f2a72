// The planner's part in a method that has legs.
#include <fmt/format.h>

#include <algorithm>

#include "../pilot/pilot.hpp"
#include "plan_checks.hpp"
#include "planner.hpp"

namespace mc::detail {
namespace {

/// An output that gets no derivatives may have other coordinates.
bool same_outputs(const Plan& plan, const std::vector<OutputInfo>& outputs) {
  return std::ranges::equal(plan.outputs, outputs, [&](const OutputInfo& given, const OutputInfo& moved) {
    const bool compared = extrapolates(plan.options) || is_differentiated(plan.options, given.name);
    return compared ? given == moved : given.name == moved.name && given.size() == moved.size();
  });
}

}  // namespace

class Planner::LegMaker final : public LegPreparer {
 public:
  explicit LegMaker(const Planner& planner) : planner_(planner), plan_(planner.plan) {}

  [[nodiscard]] double value(std::size_t point, const std::string& key, const std::string& asker) const override {
    return number_at(planner_.bind_again(point, {}).parameters, key, asker);
  }

  [[nodiscard]] PreparedModel prepare(std::size_t point, const std::optional<Move>& move,
                                      const Coupling& coupling) const override {
    const BoundModel model = planner_.bind_again(point, move);
    PreparedModel prepared = planner_.prepare(model, coupling);
    if (model.instance.kernels != planner_.model_) throw InputError("the model is then another one");
    if (!same_outputs(plan_, prepared.declared.outputs)) {
      throw InputError(std::string("the model then has other outputs, or other axes") +
                       (differentiates(plan_.options) ? "; derivatives.outputs can leave those out" : ""));
    }
    if (plan_.chain() && prepared.declared.scratch_cells > plan_.scratch_cells)
      throw InputError("a chain then needs more scratch memory");
    if (planner_.substitute) prepared.point.sampler = planner_.substitute(model);
    return prepared;
  }

  [[nodiscard]] Job trial_job(const PreparedModel& model) const override {
    Plan small = plan_of_one_point();
    small.scratch_cells = std::max(small.scratch_cells, 2 * divide_up(model.declared.scratch_cells, 2U));
    Job trial = detail::trial_job(small, planner_.job.kernels, model.point);
    wrap_job(small, *planner_.model_, {}, trial);
    return trial;
  }

 private:
  /// A sweep's plan is too large to copy for each trial.
  [[nodiscard]] const Plan& plan_of_one_point() const {
    if (!small_) {
      small_ = plan_;
      small_->sweep = {};
      small_->points.resize(1);
    }
    return *small_;
  }

  const Planner& planner_;
  const Plan& plan_;
  mutable std::optional<Plan> small_;
};

/// Puts every leg of every sweep point in the place of the points that were added.
void Planner::lay_out_legs(const Variation& variation, Executor& executor) {
  const LegMaker preparer(*this);
  if (plan.legs.size() == 1) {
    // This sizes the method's pilot.
    const Job job_of_first = preparer.trial_job(preparer.prepare(0, {}, {}));
    executor.load(job_of_first);
    plan.words = pilot_words(job_of_first, executor);
    plan.legs = variation.choose_legs(plan, preparer, executor);
  }
  check_memory(plan, plan.bare_job());

  std::vector<std::vector<PreparedModel>> by_point;
  by_point.reserve(plan.sweep.size());
  for (std::size_t point = 0; point < plan.sweep.size(); ++point)
    by_point.push_back(variation.prepare_legs(plan, point, preparer));
  draws_per_sample_ = by_point.front().front().declared.draws_per_sample;
  plan.points.clear();
  job.points.clear();
  for (std::size_t leg = 0; leg < plan.legs.size(); ++leg) {
    for (std::vector<PreparedModel>& legs : by_point) {
      job.couples_paths = job.couples_paths || legs[leg].declared.couples_paths;
      add_point(std::move(legs[leg]));
    }
  }
}

}  // namespace mc::detail
