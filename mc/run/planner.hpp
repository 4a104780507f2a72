// From models and options to a plan and its job.
#pragma once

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

  /// Refuses what makes no sense, runs the pilots, and leaves the job loaded in the executor.
  void finish(Executor& executor);

  Plan plan;
  Job job;
  /// Set if a reaction network could not be compiled.
  std::string why_interpreted;

 private:
  void choose_stream_length(Executor& executor);
  void outline_job();

  double draws_per_sample_ = 0;
  bool inherited_ = false;
};

/// Refuses options that make no sense together, or for this model, and adds warnings about the seeding.
void check_combination(Plan& plan, const KernelTable& kernels, std::size_t declared_controls);
/// Refuses a plan that is past a limit, once its sizes are known.
void check_sizes(const Plan& plan, const Job& job);

/// The random words that a sample takes, from a few samples of a fixed stream.
double pilot_words(const Job& job, Executor& executor);
/// Histogram cores and control slopes, from a fixed sample that every shard draws alike.
void pilot_point(const Job& job, std::size_t point, Executor& executor, PlanPoint& found);

}  // namespace mc::detail
