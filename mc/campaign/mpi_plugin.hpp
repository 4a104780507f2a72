// What a cluster needs of MPI. It is a plug-in, so that a plain run neither needs nor loads an MPI library.
#pragma once

#include <cstdint>
#include <vector>

namespace mc::detail {

/// Made by the plug-in's `mcsim_start_mpi`. Its functions may be called from any thread, and throw on failure.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  /// Finalises MPI.
  virtual ~Ranks() = default;

  virtual void send(int to, const std::vector<std::uint64_t>& words) = 0;
  virtual std::vector<std::uint64_t> receive(int from) = 0;
  /// Ends every rank.
  virtual void abort(int status) = 0;

  int rank = 0, size = 1;
  /// Among the ranks on this node.
  int local_rank = 0;
};

}  // namespace mc::detail
