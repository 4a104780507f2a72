// One run, from its pilots to its estimates. Sessions, campaigns, replays, MPI ranks and the seeding lab all drive
// this.
#pragma once

#include "../../kernels/work/replay.hpp"
#include "../estimate/estimate.hpp"
#include "hardware.hpp"
#include "planner.hpp"
#include "run_loop.hpp"

namespace mc::detail {

/// One sample, drawn again.
struct ReplayedSample {
  SamplePlace place;
  /// In the columns that Layout::sampled() counts. Outputs and controls are without their weight.
  std::vector<double> values;
};

class Simulation {
 public:
  /// Finishes the plan on the hardware that its options choose, and loads its job there. `start` may hold a shard, and
  /// the progress of an earlier run whose plan the planner has inherited.
  Simulation(Planner planner, Hardware& hardware, Run start = {});
  /// The executor and the schedule point into this.
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// Runs the pilot, then samples until the run is finished, out of time or stopped. It may be called again,
  /// unless it threw.
  void advance(const Supervision& supervision = {});

  /// Takes the method's stages that are left, as advance() would. A replay needs them.
  void take_stages();

  /// These need advance() to have been called, or an earlier run to start from.
  [[nodiscard]] Report estimates() const { return estimate(run_); }
  [[nodiscard]] const Run& run() const { return run_; }
  /// Ends the simulation, and hands its state over.
  Run take_run() && { return std::move(run_); }

  [[nodiscard]] const Plan& plan() const { return run_.plan; }
  [[nodiscard]] const Job& job() const { return job_; }
  /// Unless the run has it already.
  void add_warning(Warning warning);

  /// Asks for the hardware, the launch plan and the compiler, and keeps them with the run.
  const Facts& record_facts();

  /// The seconds that the rest of the run would take, from timing a little of it. Nothing of that is kept.
  double seconds_to_finish();

  /// Drops all progress, and gives stream k states[k] in place of its seeding.
  void restart_with(std::vector<State> states);

  /// Draws one sample again on the CPU, and tells the listener of its draws. The model must be compiled for tracing.
  /// With `from_start`, it hears the earlier draws of that stream or chain too.
  [[nodiscard]] ReplayedSample replay(std::size_t point, u64 sample, const DrawListener& listener,
                                      bool from_start = false) const;

  /// From now on these share the work. Each must have the same plan.
  void add_helpers(std::vector<std::shared_ptr<Executor>> helpers);
  /// A helper's side of that: the threads that it has, and doing a piece as Executor::run does.
  u64 width() { return executor_->width(); }
  void help(const Work& work, std::vector<Partial>& partials) { executor_->run(work, partials, never); }
  /// Drops all progress, and takes the legs of another plan for the same run, with what its pilots have found. A goal
  /// can change the legs, and helpers must then follow.
  void start_again(const Plan& other);

 private:
  void adopt(Planner planner);
  void begin_or_reopen();
  std::optional<Legs> sample(const Supervision& supervision, double deadline);
  bool finish_stages(const Supervision& supervision, double deadline);
  bool finish_pilot(const Supervision& supervision, double deadline);
  void keep_samples(const std::atomic<bool>& cancel);
  void look_at_sobol_points(bool all);
  void find_indicators();
  std::string advice_on_chains();
  std::string nonfinite_values(const NonfiniteSample& error);

  Run run_;
  Job job_;
  std::shared_ptr<const Method> method_;
  bool follows_secondaries_ = false;
  std::unique_ptr<Schedule> schedule_;
  /// This process's own, and the one that samples: that again, or a pool with its helpers.
  std::shared_ptr<Executor> own_executor_, executor_;
  /// If the run has legs, the planner as it was before it finished.
  std::optional<Planner> unfinished_;
  std::vector<State> given_states_;
};

}  // namespace mc::detail
