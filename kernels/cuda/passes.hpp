// The GPU's work around a model's kernel, compiled once for all models.
#pragma once

#include <span>

#include "../sums/summarise.hpp"
#include "../work/partial.hpp"
#include "resources.hpp"

namespace mc::detail {

/// Summarises what the recording kernel wrote. `chains` is the run's number of chains. A stream counts its values into
/// the histograms' copy of its batch, modulo the copies.
template <Arithmetic>
void summarise_streams(const Launch& launch, u32 points, bool single, u64 chains, const CudaStream& stream);
template <>
void summarise_streams<Arithmetic::fast>(const Launch& launch, u32 points, bool single, u64 chains,
                                         const CudaStream& stream);
template <>
void summarise_streams<Arithmetic::portable>(const Launch& launch, u32 points, bool single, u64 chains,
                                             const CudaStream& stream);

/// Copies chains between the host's order, [chain][cell], and the launch's, [cell][slot].
void transpose_chains(const Launch& launch, u64* by_chain, bool to_slots, const CudaStream& stream);

/// Adds a launch's records exactly, with Thrust.
class Reducer {
 public:
  /// Adds to a partial for each point, unless some stream is unfit: then it adds nothing and returns false.
  bool reduce(const Launch& launch, const ColumnPair* pairs, std::span<Partial> partials, const CudaStream& stream);

  /// The device memory that one point needs at least.
  static std::size_t bytes_a_point(const Layout& layout, u32 batches);
  /// The address of a kernel that every run needs.
  static const void* kernel();

 private:
  DeviceBuffer segments_, totals_;
  PinnedBuffer results_;
  DeviceArena temporaries_;
};

}  // namespace mc::detail
