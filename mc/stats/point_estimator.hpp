// The estimates of one sweep point. docs/statistics.md derives them.
#pragma once

#include <optional>

#include "../plan/run.hpp"
#include "column_sums.hpp"
#include "regression.hpp"

namespace mc::detail {

/// A reason to distrust an error bar.
struct Doubt {
  std::string output, reason;
  /// A goal may not stop the run while this stands.
  bool blocks_goal = false;
};

inline constexpr const char* one_stream =
    "this error bar needs several streams or chains; raise samples or chains, or lower rng.samples_per_stream";

class PointEstimator {
 public:
  /// `outline` is the plan's.
  PointEstimator(const Run& run, const Job& outline, std::size_t point);
  PointEstimator(const PointEstimator&) = delete;
  PointEstimator& operator=(const PointEstimator&) = delete;

  /// With `distributions`, also the quantiles, histogram and raw samples that the plan asks for.
  Output output(const OutputInfo& info, bool distributions);
  /// Batch means of one element, for differences between points.
  [[nodiscard]] Series series(const OutputInfo& info, std::size_t element) const;
  [[nodiscard]] std::vector<double> covariance() const;

  [[nodiscard]] const Partial& partial() const { return partial_; }
  [[nodiscard]] const Batches& batches() const { return batches_; }
  [[nodiscard]] const Batches& attempts() const { return attempts_; }
  /// Found by the calls of output() so far.
  [[nodiscard]] const std::vector<Doubt>& doubts() const { return doubts_; }

 private:
  Estimate value(u32 column, const std::string& name);
  void add_distribution(Estimate& estimate, u32 column, const std::string& name);
  void examine(Estimate& estimate, u32 column, const std::string& name);
  void examine_controls(const std::string& name);
  Estimate from_batches(const Series& series, const Batches& batches);
  double bound(double degrees);

  /// Samples are independent, so their own scatter gives the error.
  [[nodiscard]] bool independent() const { return !plan_.chain() && !plan_.quasi(); }
  /// The sum of products that errors come from: over samples, or else over batches.
  [[nodiscard]] double scatter(u32 a, u32 b) const;
  /// The covariance of single evaluations of the model.
  [[nodiscard]] double plain_covariance(u32 a, u32 b) const;
  [[nodiscard]] Series column_series(u32 column) const;
  [[nodiscard]] Series tally_series(u32 bin) const;

  const Run& run_;
  const Plan& plan_;
  const Job& outline_;
  const Layout& layout_;
  std::size_t point_;
  std::optional<Partial> combined_;
  const Partial& partial_;
  Batches batches_, attempts_;
  ColumnSums sums_;
  Regression regression_;
  /// Each control's mean less its known one.
  std::vector<double> control_errors_;
  std::vector<Doubt> doubts_;
  double last_degrees_ = 0, last_bound_ = not_a_number;
};

}  // namespace mc::detail
