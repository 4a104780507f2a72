// A run under mpirun. Rank 0 runs the usual loop, with the other ranks as members of its pool.
#pragma once

#include "../campaign.hpp"
#include "../run/simulation.hpp"
#include "catalogue.hpp"
#include "ranks.hpp"

namespace mc::detail {

/// Unless the config names devices, gives this rank one of its node's GPUs.
void take_own_device(const Ranks& ranks, Options& options);

/// Rank 0's hold on the others. They are released when it goes.
class Cluster {
 public:
  explicit Cluster(Ranks& ranks) : ranks_(ranks) {}
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  /// Sends the others the plan, and makes them the simulation's helpers. Throws Error if one cannot run it, or was
  /// asked for something else. A later call only sends the plan again, for a run that has started afresh.
  void enlist(Simulation& simulation, const Config& config, const Storage& storage);

 private:
  Ranks& ranks_;
  bool enlisted_ = false;
};

/// The life of every other rank. It reads the config only once rank 0 has accepted it, and reports failures to rank 0.
void serve(Ranks& ranks, const Catalogue& catalogue, const std::function<std::pair<Config, Storage>()>& load);

}  // namespace mc::detail
