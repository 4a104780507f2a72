#include "team_pilot.hpp"

#include <algorithm>
#include <bit>

#include "pilot.hpp"

namespace mc::detail {
namespace {

/// The second step of a few chains, whose first has left them a whole team again.
struct TeamTrial {
  TeamTrial(const Job& job, std::size_t point, Executor& executor) : cells(chains * job.chain_cells().size) {
    executor.load(job);
    cycles = executor.inspect(point, job.streams, Work::of_chains(0, chains, 0, 1), cells, never).team.cycles;
    raw = executor.inspect(point, job.streams, Work::of_chains(0, chains, 1, 2), cells, never);
    cycles = std::min(cycles, raw.team.cycles);
  }

  [[nodiscard]] bool same_bits(const TeamTrial& other) const {
    return cells == other.cells &&
           std::ranges::equal(std::as_bytes(std::span(raw.values)), std::as_bytes(std::span(other.raw.values)));
  }

  static constexpr u64 chains = 2;
  std::vector<u64> cells;
  RawSamples raw;
  /// Of the quicker step. The host's clock would count the wait for a GPU that is shared, and so skip the race's trial.
  i64 cycles = 0;
};

}  // namespace

bool fit_team(Job& job, Executor& executor) {
  // A step that would take one thread longer than this, which is about half a second, is not tried with one.
  constexpr i64 most_cycles = 1'000'000'000;
  Job brief = brief_job(job, 2, 1);
  brief.team_threads = Team::largest;
  brief.chains = TeamTrial::chains;
  const TeamTrial first(brief, 0, executor);
  TeamNotes seen = first.raw.team;
  if (brief.points.size() > 1) seen.items = std::max(seen.items, TeamTrial(brief, 1, executor).raw.team.items);

  job.team_threads = std::bit_ceil(std::clamp(seen.items, +Team::warp, +Team::largest));
  if (seen.threads == Team::warp && job.team_threads > Team::warp) {
    job.team_threads = Team::warp;
    job.team_reason = ", since it indexes scratch outside its items; get() and set() would allow more";
  }
  if (first.cycles * std::min(seen.items, seen.threads) > most_cycles) return true;
  brief.team_threads = 1;
  if (TeamTrial(brief, 0, executor).same_bits(first)) return true;
  job.team_threads = 1;
  job.team_reason = ", since its items race with each other";
  return false;
}

}  // namespace mc::detail
