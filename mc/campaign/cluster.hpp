// A run under mpirun. Rank 0 runs the usual loop, with the other ranks as members of its team.
#pragma once

#include "../config/config.hpp"
#include "../plan/run.hpp"
#include "mpi_plugin.hpp"
#include "program.hpp"

namespace mc::detail {

/// Null unless a launcher started this process as one of several ranks.
std::unique_ptr<Ranks> start_ranks(const Program& program);

/// Unless the config names devices, gives this rank one of its node's GPUs.
void take_own_device(const Ranks& ranks, Options& options);

/// Rank 0's hold on the others. They are released when it goes.
class Cluster {
 public:
  explicit Cluster(Ranks& ranks) : ranks_(ranks) {}
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  /// Sends the others the plan, and returns an executor over all the ranks. Throws Error if one cannot run it.
  std::unique_ptr<Executor> enlist(const Run& run, std::unique_ptr<Executor> own);

 private:
  Ranks& ranks_;
};

/// The life of every other rank. It reads the config only once rank 0 has accepted it, and reports failures to rank 0.
void serve(Ranks& ranks, const Program& program, const std::function<Config()>& load);

}  // namespace mc::detail
