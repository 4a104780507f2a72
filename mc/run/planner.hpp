// From models and options to a plan and its job.
#pragma once

#include "../methods/method.hpp"
#include "../methods/variation.hpp"
#include "../settings/fields.hpp"

namespace mc::detail {

class Planner {
 public:
  Planner(const Options& options, Sweep sweep);

  /// Adds the next sweep point.
  void add(const BoundModel& model);

  /// Takes what the pilots would find from the plan of the run that this one carries on. If that has no points, it
  /// takes only the legs and the length of a stream.
  void inherit(const Plan& earlier);

  /// Rounds the samples up to whole steps of every chain, or whole Sobol replicates. finish() does this too.
  void round_samples();

  /// Refuses what is past a limit, and runs the brief pilots on the executor. That must then load a job before it is
  /// used. The method's stages, and the pilot of cores and slopes, are left to do.
  void finish(Executor& executor, bool on_gpu);

  Plan plan;
  Job job;
  /// Set by finish().
  std::shared_ptr<const Method> method;
  bool wants_fingerprint = false, follows_secondaries = false;

  /// For legs: makes the model at a sweep point, with a parameter moved.
  std::function<BoundModel(std::size_t point, const std::optional<Move>&)> bind_again;
  /// Set if the job's kernels are not the model's. It gives their sampler for a model, or throws InputError.
  std::function<decltype(Point::sampler)(const BoundModel&)> substitute;

 private:
  class LegMaker;

  [[nodiscard]] PreparedModel prepare(const BoundModel& model, const Coupling& coupling, Rung rung = {}) const;
  [[nodiscard]] PreparedModel prepare_ladder(const BoundModel& model) const;
  void add_point(PreparedModel prepared);
  void lay_out_legs(const Variation& variation, Executor& executor);
  [[nodiscard]] u64 stream_length(Executor& executor);
  void start_plan(const BoundModel& model, const Declarations& declared);
  void add_scratch(const Declarations& declared);
  void add_warnings(const std::vector<std::string>& sentences);
  void choose_scratch_layout(Executor& executor);
  void size_teams(Executor& executor);
  void find_words(Executor& executor);
  void warn_if_out_of_step(Executor& executor);
  void update_job();

  /// The model's own code. The job has that which wraps it for the method.
  const KernelTable* model_ = nullptr;
  double draws_per_sample_ = 0;
  DrawGroups groups_;
  /// Empty unless they were inherited.
  std::vector<PlanPoint> earlier_points_;
};

}  // namespace mc::detail
