// A run under mpirun. Rank 0 runs the usual loop, with the other ranks as members of its team.
#pragma once

#include "../run/simulation.hpp"
#include "catalogue.hpp"
#include "mpi_plugin.hpp"

namespace mc::detail {

/// Whether a launcher started this process as one of several ranks.
bool launched_as_rank();

/// Starts MPI, with the plug-in of the first of these installed prefixes that has one. Throws Error if none does.
std::unique_ptr<Ranks> start_ranks(const std::vector<std::filesystem::path>& prefixes);

/// Unless the config names devices, gives this rank one of its node's GPUs.
void take_own_device(const Ranks& ranks, Options& options);

/// Rank 0's hold on the others. They are released when it goes.
class Cluster {
 public:
  explicit Cluster(Ranks& ranks) : ranks_(ranks) {}
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  /// Sends the others the plan, and makes them the simulation's helpers. Throws Error if one cannot run it.
  void enlist(Simulation& simulation);

 private:
  Ranks& ranks_;
};

/// The life of every other rank. It reads the config only once rank 0 has accepted it, and reports failures to rank 0.
void serve(Ranks& ranks, const Catalogue& catalogue, const std::function<Config()>& load);

}  // namespace mc::detail
