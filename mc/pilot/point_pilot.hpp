// The pilot that finds each point's histogram cores, control slopes and supports. It goes in small steps, so that it
// can stop and be carried on; what it finds does not depend on where it stopped.
#pragma once

#include "../plan/plan.hpp"

namespace mc::detail {

/// If the plan needs this pilot and has not had it, marks it as to do, and fills in stand-ins for what it finds.
void schedule_point_pilot(Plan& plan);

/// Gives the job the slopes and the histograms' edges of these points.
void adopt_findings(const std::vector<PlanPoint>& points, Job& job);

class PointPilot {
 public:
  /// The job has these points, which are the plan's or some of them, and is loaded in the executor. With
  /// `only_supports`, the cores and slopes that the points have are kept.
  PointPilot(const Plan& plan, const Job& job, std::vector<PlanPoint>& points, PilotProgress& progress,
             Executor& executor, bool only_supports);

  /// The streams, or the steps of its chains, in a step that only just fills the hardware.
  [[nodiscard]] u64 least_units() const;
  /// Draws at most so many more, and returns how many that was. If `cancel` is raised, none of them count.
  u64 step(u64 most_units, const std::atomic<bool>& cancel);

 private:
  [[nodiscard]] std::size_t point() const { return points_.size() - progress_.points_left; }
  void draw(u64 to, const std::atomic<bool>& cancel);
  bool conclude(PlanPoint& found) const;

  const Plan& plan_;
  const Job& job_;
  std::vector<PlanPoint>& points_;
  PilotProgress& progress_;
  Executor& executor_;
  bool only_supports_;
};

}  // namespace mc::detail
