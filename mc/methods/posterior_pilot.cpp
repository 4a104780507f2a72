// The pilot goes in rounds. In each, some chains find a size for their walks, and then leave snapshots of where they
// are. The snapshots' mean and covariance are the next round's proposal. So a direction in which the posterior is far
// wider than the proposal widens several times over in every round, until two rounds agree.
#include "posterior_pilot.hpp"

#include <algorithm>
#include <cmath>

#include "../pilot/pilot.hpp"
#include "posterior_shape.hpp"

namespace mc::detail {
namespace {

decltype(Point::sampler) tuned_sampler(const Point& untuned, PosteriorTuning tuning) {
  if (tuning.mean.empty()) return untuned.sampler;
  return [inner = untuned.sampler, tuning = std::move(tuning)](const Placer& place) {
    SamplerBytes sampler = inner(place);
    tuning.set_rules(place, sampler);
    return sampler;
  };
}

/// What the pilot's chains did in one go.
struct ChainTrial {
  /// Their z, as rows: every chain's first snapshot, then every chain's second, and so on.
  Matrix snapshots;
  /// At the last.
  Numbers log_densities;
  /// The shares that were accepted.
  double walks = 0, independent_draws = 0;
};

class PosteriorPilot {
 public:
  PosteriorPilot(const Plan& plan, std::size_t point, const Job& untuned, Executor& executor,
                 const std::atomic<bool>& cancel)
      : dimensions_(plan.dimensions),
        chains_(64 * divide_up<Index>(dimensions_, 20)),
        where_(plan.sweep.at(point)),
        untuned_(untuned.points[point]),
        job_(brief_job(trial_job(plan, untuned.kernels, untuned_), 1, 1)),
        executor_(executor),
        cancel_(cancel),
        tuning_(PosteriorTuning::untuned(plan.dimensions)),
        places_(Matrix::Zero(chains_, dimensions_)) {
    job_.rules.pace.warmup = ~u64{0} / 2;  // nothing is measured
  }

  /// It means nothing if the pilot was cancelled.
  PosteriorTuning run() && {
    constexpr int most_rounds = 60, kept_starts = 64;
    find_density();
    tuning_.independent_share = 0.2;
    // A short round that agrees with the last is followed by a long one, which must agree too.
    int agreements = 0;
    for (int round = 0; round < most_rounds && agreements < 2 && !cancel_; ++round) {
      size_walks();
      const ChainTrial last = go(agreements == 0 ? 8 : 32, 12 + 3 * dimensions_);
      const PosteriorShape shape(last.snapshots);
      agreements = shape.is_near_unit() ? agreements + 1 : 0;
      if (agreements < 2) replace_laggards(last.log_densities);
      if (shape.is_usable()) adopt(shape);
    }
    tuning_.settled = agreements == 2;
    size_walks();
    tuning_.independent_share = std::clamp(2 * go(1, 64).independent_draws, 0.1, 0.8);
    tuning_.starts = by_rows(places_.topRows(kept_starts));
    return std::move(tuning_);
  }

 private:
  /// Takes every chain on from its place, on new streams.
  ChainTrial go(Index snapshots, Index steps_between) {
    tuning_.starts = by_rows(places_);
    job_.points.front().sampler = tuned_sampler(untuned_, tuning_);
    executor_.load(job_);
    Streams streams = job_.streams;
    streams.offset = chains_ * trials_++;
    const u32 size = job_.chain_cells().size;
    std::vector<u64> cells(chains_ * size);
    ChainTrial trial{Matrix::Zero(snapshots * chains_, dimensions_), Numbers::Zero(chains_)};
    for (Index i = 0; i < snapshots && !cancel_; ++i) {
      executor_.inspect(0, streams, Work::of_chains(0, chains_, i * steps_between, (i + 1) * steps_between), cells,
                        cancel_);
      for (Index chain = 0; chain < chains_; ++chain) {
        const u64* z = &cells[chain * size + ChainCells::state + sizeof(PosteriorTrack) / sizeof(u64)];
        for (Index j = 0; j < dimensions_; ++j) trial.snapshots(i * chains_ + chain, j) = bit_copy<double>(z[j]);
      }
    }
    places_ = trial.snapshots.bottomRows(chains_);
    tuning_.evaluations += chains_ * (snapshots * steps_between + 1);

    double tried[2]{}, accepted[2]{};
    for (Index chain = 0; chain < chains_; ++chain) {
      PosteriorTrack track{};
      std::memcpy(&track, &cells[chain * size + ChainCells::state], sizeof track);
      if (track.log_density == infinity) throw InputError("the log density is infinite at some point" + where_);
      trial.log_densities[chain] = track.log_density;
      for (const int move : {PosteriorTrack::independent, PosteriorTrack::walk}) {
        tried[move] += track.tried[move];
        accepted[move] += track.accepted[move];
      }
    }
    const auto share = [&](int move) { return accepted[move] / std::max(tried[move], 1.0); };
    trial.independent_draws = share(PosteriorTrack::independent);
    trial.walks = share(PosteriorTrack::walk);
    return trial;
  }

  /// Leaves every chain where there is some density. If the start has none, they look ever further around it.
  void find_density() {
    for (tuning_.walk_size = 0x1p-10; tuning_.walk_size < 0x1p12 && !cancel_; tuning_.walk_size *= 2) {
      places_.setZero();
      const Numbers found = go(1, 8).log_densities;
      if (found.maxCoeff() == -infinity) continue;
      replace_below(found, std::numeric_limits<double>::lowest());
      tuning_.walk_size = usual_walk();
      return;
    }
    if (cancel_) return;
    throw InputError("the log density is NaN or minus infinity at the start" + where_ +
                     ", and wherever the pilot looked around it; give a start at which it is finite");
  }

  /// For a normal posterior that the proposal fits (Roberts, Gelman and Gilks, 1997).
  [[nodiscard]] double usual_walk() const { return 2.38 / std::sqrt(static_cast<double>(dimensions_)); }

  /// Until about a third of them are accepted.
  void size_walks() {
    for (int trial = 0; trial < 24 && !cancel_; ++trial) {
      const double accepted = go(1, 16).walks;
      if (accepted > 0.22 && accepted < 0.42) return;
      tuning_.walk_size *= accepted < 0.01 ? 0.1 : std::clamp(accepted / 0.31, 0.3, 3.0);
      if (tuning_.walk_size > 1e3) return;  // the covariance grows from here
    }
  }

  /// In a normal posterior the log density has a standard deviation of sqrt(dimensions / 2). A chain that is far
  /// further below the others is late, or on a peak of no account.
  void replace_laggards(const Numbers& log_densities) {
    const double median = ranked_value(log_densities, chains_ / 2);
    replace_below(log_densities, median - 20 - 5 * std::sqrt(static_cast<double>(dimensions_)));
  }

  void replace_below(const Numbers& log_densities, double least) {
    const Rows good = rows_where(chains_, [&](Index chain) { return log_densities[chain] >= least; });
    for (Index chain = 0; chain < chains_; ++chain) {
      if (log_densities[chain] < least) places_.row(chain) = places_.row(good[chain % good.size()]);
    }
  }

  void adopt(const PosteriorShape& shape) {
    shape.move(tuning_);
    places_ = shape.whitened(places_);
    tuning_.walk_size = usual_walk();
  }

  Index dimensions_, chains_;
  std::string where_;
  const Point& untuned_;
  Job job_;
  Executor& executor_;
  const std::atomic<bool>& cancel_;
  PosteriorTuning tuning_;
  /// Each chain's z.
  Matrix places_;
  u64 trials_ = 0;
};

class PosteriorMethod final : public Method {
 public:
  explicit PosteriorMethod(Job job) : untuned_(std::move(job)) {}

  [[nodiscard]] u64 stages(const Plan& plan) const override { return plan.points.size(); }

  void take_stage(Plan& plan, Executor& executor, const std::atomic<bool>& cancel) const override {
    const std::size_t point = plan.points.size() - plan.stages_left;
    PosteriorTuning tuning = PosteriorPilot(plan, point, untuned_, executor, cancel).run();
    if (cancel) return;
    plan.points[point].tuning = std::move(tuning);
    --plan.stages_left;
  }

  void adopt(const Plan& plan, Job& job) const override {
    for (std::size_t point = 0; point < job.points.size(); ++point)
      job.points[point].sampler = tuned_sampler(untuned_.points[point], plan.points[point].tuning);
  }

 private:
  Job untuned_;
};

}  // namespace

std::shared_ptr<const Method> tune_posterior(const Job& job) { return std::make_shared<PosteriorMethod>(job); }

}  // namespace mc::detail
