// The sums of one sweep point, in the forms that the estimators read.
#pragma once

#include <map>
#include <optional>

#include "../plan/run.hpp"
#include "chains.hpp"
#include "column_sums.hpp"
#include "regression.hpp"

namespace mc::detail {

/// What the points of a run share. The run must outlive this.
struct RunSums {
  explicit RunSums(const Run& whole_run);

  const Run& run;
  const Job job;
  /// Differences between points need the same blocks of their chains. 0 lets each point choose its own.
  u64 block_length = 0;
};

class PointSums {
 public:
  /// `all` must outlive this.
  PointSums(const RunSums& all, std::size_t sweep_point);
  PointSums(const PointSums&) = delete;
  PointSums& operator=(const PointSums&) = delete;

  /// Whether the samples are independent, so that their own scatter gives the error. Chains' steps are not, nor are
  /// the points of one Sobol replicate.
  [[nodiscard]] bool independent() const { return !plan.chain() && !plan.quasi(); }

  /// The centred sum of products that errors come from: over samples if those are independent, and else over batches.
  [[nodiscard]] double scatter(u32 a, u32 b) const;

  /// The column whose scatter makes an output's error: its own, or with controls its residual.
  [[nodiscard]] u32 judged_column(u32 output) const {
    return layout.column(layout.controls > 0 ? Role::residual : Role::output, output);
  }

  /// Those of one of this sweep point's legs. They are made when first asked for.
  [[nodiscard]] const PointSums& leg(std::size_t number) const;

  /// Set for a chain model.
  const std::optional<ChainRecords> chains;

 private:
  /// Set if the point has a short last stream or chains, which are stored apart from its sums.
  std::optional<Partial> combined_;
  const RunSums& all_;
  mutable std::map<std::size_t, std::unique_ptr<const PointSums>> legs_;

 public:
  const Run& run;
  const Plan& plan;
  const Job& job;
  const Layout& layout;
  const std::size_t point;
  const Partial& partial;
  /// Of the finite samples, which values are averaged over; and of all the samples, which tallies are. With few chains
  /// the former are blocks.
  const Batches batches, attempts;
  const ColumnSums columns;
  /// Of the outputs on the controls, by scatter().
  const Regression regression;
  /// Each control's mean less its known one.
  const std::vector<double> control_offsets;
};

}  // namespace mc::detail
