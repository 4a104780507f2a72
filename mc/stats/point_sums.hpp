// The sums of one sweep point, in the forms that the estimators read.
#pragma once

#include <optional>

#include "../plan/run.hpp"
#include "column_sums.hpp"
#include "regression.hpp"

namespace mc::detail {

class PointSums {
 public:
  /// `bare_job` is the plan's. It and the run must outlive this.
  PointSums(const Run& whole_run, const Job& bare_job, std::size_t sweep_point);
  PointSums(const PointSums&) = delete;
  PointSums& operator=(const PointSums&) = delete;

  /// Whether the samples are independent, so that their own scatter gives the error. Chains' steps are not, nor are
  /// the points of one Sobol replicate.
  [[nodiscard]] bool independent() const { return !plan.chain() && !plan.quasi(); }

  /// The centred sum of products that errors come from: over samples if those are independent, and else over batches.
  [[nodiscard]] double scatter(u32 a, u32 b) const;

  /// Student's 95% bound. It remembers the last, since a tally asks for the same one for each of its bins.
  [[nodiscard]] double bound(double degrees) const;

 private:
  /// Set if the point has a short last stream or chains, which are stored apart from its sums.
  std::optional<Partial> combined_;
  mutable double last_degrees_ = 0, last_bound_ = not_a_number;

 public:
  const Run& run;
  const Plan& plan;
  const Job& job;
  const Layout& layout;
  const std::size_t point;
  const Partial& partial;
  /// Of the finite samples, which values are averaged over; and of all the samples, which tallies are.
  const Batches batches, attempts;
  const ColumnSums columns;
  /// Of the outputs on the controls, by scatter().
  const Regression regression;
  /// Each control's mean less its known one.
  const std::vector<double> control_offsets;
};

}  // namespace mc::detail
