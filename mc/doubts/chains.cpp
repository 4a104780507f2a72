// Doubts of what Markov chains give.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "../../rng/special_functions.hpp"
#include "../stats/blocking.hpp"
#include "../stats/halves.hpp"
#include "../stats/ladder.hpp"
#include "rules.hpp"

namespace mc::detail {
namespace {

/// Over the chains: the mean over [begin, end) less the mean over all that follows.
struct Drift {
  Drift(const ChainRecords& chains, u32 column, u64 begin, u64 end) {
    const auto count = static_cast<double>(chains.size());
    const std::vector<double> early = chains.means(column, begin, end),
                              late = chains.means(column, end, chains.length());
    double sum = 0, squares = 0;
    for (std::size_t chain = 0; chain < chains.size(); ++chain) {
      const double difference = early[chain] - late[chain];
      sum += difference;
      squares += difference * difference;
    }
    mean = sum / count;
    error = std::sqrt(std::max(squares - sum * mean, 0.0) / (count - 1) / count);
  }

  double mean, error;
};

// A t test across the chains, for each of several lengths of "early", which share the chance of a false alarm. A skewed
// output whose early means are low by chance also has them close together, so the error is at least that of the next
// window.
Verdict still_warming(const ChainRecords& chains, u32 column, double comparisons) {
  if (chains.length() == 1) {
    return Warning{codes::measured_once,
                   "each chain was measured only once, so a warm-up that is too short would not show; raise samples"};
  }
  constexpr u32 lengths = Layout::snapshots - 1;
  const double bound = student_bound(static_cast<double>(chains.size()) - 1, 0.005 / lengths / comparisons);
  u64 early = std::bit_floor(chains.length()) / 2;
  for (u32 i = 0; i < lengths && std::ranges::binary_search(chains.cuts(), early); ++i, early /= 2) {
    const Drift first(chains, column, 0, early);
    if (!(std::abs(first.mean) > bound * first.error)) continue;
    const double next_error = 4 * early <= chains.length() ? Drift(chains, column, early, 2 * early).error : 0;
    if (!(std::abs(first.mean) > bound * next_error)) continue;
    return Warning{
        codes::warming_up,
        "early and late means differ, so the chains were still warming up and the result is biased; raise warmup"};
  }
  return {};
}

/// Whether chains differ from each other more than each does from itself. R-hat misses a small lasting difference under
/// a large quick scatter; this does not, since the halves' means have averaged that away.
bool chains_stay_apart(const Halves& halves, double chains, double comparisons) {
  const double ratio = halves.between_chains / halves.along_chains;
  if (!(ratio > 1.5)) return false;
  // The ratio is Fisher's F, with chains - 1 and chains degrees of freedom.
  const double odds = ratio * (chains - 1) / chains;
  return std::isinf(ratio) ||
         BetaDistribution((chains - 1) / 2, chains / 2).tails_at_odds(odds).above < 0.002 / comparisons;
}

Verdict unmixed(const ChainRecords& chains, u32 column, double comparisons) {
  const Halves halves(chains, column);
  if (!(halves.r_hat() > 1.1) && !chains_stay_apart(halves, static_cast<double>(chains.size()), comparisons)) return {};
  return Warning{
      codes::unmixed,
      "the chains, or their halves, disagree (see r_hat), so they have not mixed and the result may depend on "
      "where they started; make each chain longer, or change its moves"};
}

Verdict too_short(const ChainRecords& chains, u32 column) {
  const auto measurements = static_cast<double>(chains.size() * chains.length());
  if (chains.size() >= enough_batches || !(measurements < 30 * slowest_time(chains, column, 8))) return {};
  return Warning{
      codes::short_chains,
      "the run is under 30 autocorrelation times long, too short to measure that time or the error; raise samples"};
}

}  // namespace

Doubts examine_mixing(const PointSums& sums, u32 column) {
  Doubts doubts;
  if (!sums.chains || sums.columns.constant(column)) return doubts;
  // A posterior's coordinates, and a ladder's rungs, are many values that are read together.
  const double comparisons = sums.plan.dimensions > 0 ? sums.plan.values : sums.plan.outputs.front().rungs();
  note(doubts, still_warming(*sums.chains, column, comparisons));
  Verdict verdict = unmixed(*sums.chains, column, comparisons);
  note(doubts, verdict ? std::move(verdict) : too_short(*sums.chains, column));
  return doubts;
}

Verdict broken_ladder(const PointSums& sums) {
  if (!tempers(sums.plan.options) || !sums.chains || sums.chains->length() == 0) return {};
  const LadderTraffic traffic(sums);
  const auto& [parameter, values] = sums.plan.options.tempering;
  const std::size_t pair =
      std::ranges::find_if(traffic.swap_rates, [](double rate) { return rate < 0.01; }) - traffic.swap_rates.begin();
  if (pair < traffic.swap_rates.size()) {
    return Warning{
        codes::broken_ladder,
        fmt::format("under 1% of the swaps between {} = {:g} and {:g} were accepted, so the ladder is broken "
                    "there and the chains may be stuck; put more rungs between them",
                    parameter, values[pair], values[pair + 1])};
  }
  if (traffic.trips.early + traffic.trips.measured >= sums.chains->size()) return {};
  return Warning{codes::broken_ladder,
                 "the chains have made under one round trip of the ladder each, so they may still be stuck where they "
                 "started; make each chain longer, or put more rungs where swaps are rarest"};
}

Verdict untuned_posterior(const PointSums& sums) {
  if (sums.plan.points[sums.point].tuning.settled) return {};
  return Warning{codes::untuned,
                 "the pilot's chains never settled on a shape for the posterior, so the result may be far off; check "
                 "that the density has a finite integral, or start nearer its peak"};
}

// What rounds onto a bound is lost. For a density like x^(a - 1), that is 1 / (16^a - 1) times the share that is within
// 16 units in the last place. So the latter is held to a tenth of the least error that a share could have.
Verdict posterior_near_bound(const PointSums& sums) {
  if (sums.plan.dimensions == 0 || !sums.chains || sums.chains->length() == 0) return {};
  double near_bound = 0;
  for (std::size_t chain = 0; chain < sums.chains->size(); ++chain) {
    PosteriorTrack track{};
    std::memcpy(&track, sums.chains->state(chain), sizeof track);
    near_bound += static_cast<double>(track.steps_near_bound) / static_cast<double>(sums.plan.options.thin);
  }
  if (near_bound < 0.1 * std::sqrt(sums.batches.total())) return {};
  return Warning{
      codes::rounding,
      "some of the posterior lies so near a bound that it rounds onto it, and is lost; check that the density "
      "has a finite integral there, and take the logarithm of the gap as the coordinate"};
}

// A long excursion is many samples but one hit. With h equal hits, the mean is sqrt(h) errors from the value that the
// rest have. Means of light-tailed hits have a skewness of at most about three times their sd over that distance.
Verdict carried_by_few_excursions(const PointSums& sums, u32 column) {
  if (!sums.chains) return {};
  const u32 judged = sums.judged_column(column);
  const Series series = sums.columns.series(judged);
  const double distance = std::min(series.mean - sums.partial.low[judged], sums.partial.high[judged] - series.mean);
  // This error is from sixteen blocks or more, since the result's own may be from as few as four.
  const double error =
      std::sqrt(slowest_time(*sums.chains, judged, 16) * sums.columns.product(judged, judged)) / sums.batches.total();
  const double relative_error = error / distance;
  if (relative_error > 0.15) {
    return Warning{
        codes::few_hits,
        "a few excursions of the chains carry the mean, so the error bar may be too small; use more samples"};
  }
  const double allowance = std::min(3 * relative_error * std::sqrt(sums.batches.degrees() + 1), 2.3);
  if (!sums.batches.skewed(series, allowance, 0.01)) return {};
  return Warning{
      codes::heavy_tails,
      "a few chains or blocks carry most of the scatter, so the error bar may be too small; use more samples"};
}

}  // namespace mc::detail
