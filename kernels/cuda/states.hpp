// What streams need on the device before they start. XORWOW and MRG32k3a states by subsequence are made in bulk: those
// of curand_init, at one jump each.
#pragma once

#include "../../rng/sobol_source.hpp"
#include "../../rng/streams.hpp"
#include "resources.hpp"

namespace mc::detail {

class StateMaker {
 public:
  /// The states of streams [first, first + count) on the current device, valid until the next call.
  /// Null when the streams' seeding takes no jumps.
  const State* make(const Streams& streams, u64 first, u32 count, const CudaStream& stream);

  /// The tables for these streams, valid until the next call. Empty unless the streams are Sobol's.
  SobolTables sobol_tables(const Streams& streams, const CudaStream& stream);

 private:
  DeviceBuffer states_, xorwow_buffer_, mrg_buffer_, nibble_buffer_, scrambles_;
  const u32* nibbles_ = nullptr;
  const void* xorwow_jumps_ = nullptr;
  const void* mrg_jumps_ = nullptr;
};

}  // namespace mc::detail
