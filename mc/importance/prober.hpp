// A pilot's access to the model: it evaluates it at points of its own choosing, on the run's hardware.
#pragma once

#include "../../rng/draw_buffer.hpp"
#include "mixture.hpp"
#include "training.hpp"

namespace mc::detail {

/// The model at some points, which have nothing to do with a batch of streams. Where it gave NaN or infinity, the value
/// is 0 and the score is infinite. A hit is a point whose value is not 0.
struct Batch {
  Matrix points;
  /// The size of the trained output times the model's own weight; and the score, or 0 if there is none.
  Numbers values, scores;
  /// If they were drawn: the standard normal's density over that which they came from, and their number. Some of
  /// value 0 may have been dropped since.
  Numbers weights{};
  double drawn = 0;

  [[nodiscard]] Index size() const { return points.rows(); }
  [[nodiscard]] Index hits() const { return (values > 0).count(); }
  /// Only the points, values and scores.
  [[nodiscard]] Batch rows(const Rows& chosen) const;
  /// Adds those of another drawn batch that have a value.
  void add_hits(const Batch& other);
};

/// Thrown when the run is cancelled.
struct PilotStopped {};

class Prober {
 public:
  Prober(const TrainingTask& task, u64 budget);

  [[nodiscard]] Index dimensions() const { return task_.dimensions; }
  [[nodiscard]] bool single() const { return task_.job.kernels->single; }
  [[nodiscard]] u64 spent() const { return spent_; }
  /// A part of the budget as a number of points, within what memory allows at once.
  [[nodiscard]] Index part_of_budget(double share) const;
  /// Whether so many more evaluations keep within this share of the budget.
  [[nodiscard]] bool affords(Index evaluations, double share = 1) const;

  /// The pilot's own random numbers, which follow from the run's seed.
  Matrix normals(Index count);
  Numbers exponentials(Index count);

  Batch evaluate(Matrix points);
  /// Draws points and evaluates them. Throws InputError if the score is plainly not that of the output.
  Batch sample(const Mixture& mixture, Index count);

  /// The highest of a point's normals that the model makes a uniform of, or 0.
  double highest_uniform_at(const Vector& point);
  [[nodiscard]] bool met_nonfinite() const { return met_nonfinite_; }
  /// Sets which of the other outputs the proposal serves, from all that was evaluated.
  void judge_outputs(Training& training) const;

 private:
  /// The size of an output value over that of the trained one, where either is not 0.
  struct Ratios {
    double greatest = 0, sum = 0, count = 0;
    bool always_equal = true;
  };

  RawSamples inspect(const double* points, u64 count, Probe::Shows shows);
  void fill_with_normals(double* numbers, Index count);
  void compare_outputs(const double* row);
  void compare_with_score(const RawSamples& raw, const Numbers& scores);

  const TrainingTask& task_;
  u64 budget_, spent_ = 0;
  Streams streams_;
  DrawBuffer<double> buffer_;
  bool met_nonfinite_ = false;
  std::vector<Ratios> ratios_;
  std::vector<u32> rising_, falling_;
};

}  // namespace mc::detail
