// From models and options to a plan and its job.
#pragma once

#include "../methods/method.hpp"
#include "../model/declarations.hpp"
#include "../model/instance.hpp"
#include "../plan/plan.hpp"
#include "../settings/fields.hpp"

namespace mc::detail {

/// An instance whose parameters have been read and checked.
struct BoundModel {
  Instance instance;
  Setting parameters;
  std::string summary;
  /// What describe() named.
  std::vector<OutputInfo> outputs;
  /// Of the first of those, if the model's text shows any.
  std::vector<ValueTraits> traits{};
  /// As Plan has it.
  bool faults_stop = false;
  std::vector<std::string> draw_names{};
};

/// Sets the model's parameters from `given`, which may be null.
BoundModel bind_model(Instance instance, const Setting* given);

class Planner {
 public:
  Planner(const Options& options, Sweep sweep);

  /// Adds the next sweep point.
  void add(const BoundModel& model);

  /// Takes what the pilot would find from the plan of the run that this one carries on.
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

 private:
  void start_plan(const BoundModel& model, const Declarations& declared);
  void add_scratch(const Declarations& declared);
  void add_warnings(const std::vector<std::string>& sentences);
  void choose_scratch_layout(Executor& executor);
  void find_words(Executor& executor);
  void warn_if_out_of_step(Executor& executor);
  void update_job();

  /// The model's own code. The job has that which wraps it for the method.
  const KernelTable* model_ = nullptr;
  double draws_per_sample_ = 0;
  bool inherited_ = false;
};

}  // namespace mc::detail
