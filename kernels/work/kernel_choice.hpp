// Which of a model's GPU kernels runs a job, and what it keeps in shared memory. It takes no device to work this out.
#pragma once

#include <string>

#include "job.hpp"

namespace mc::detail {

/// What of a run decides its kernel. It is known from the options alone, before a model is compiled.
struct Needs {
  Generator generator;
  /// Whether all streams have the same Philox key.
  bool one_key;
  bool antithetic, controls, histograms, covariance;
  Arithmetic arithmetic;
};

/// The summing kernel that has just what is needed.
Variant variant_for(const Needs& needs);

struct KernelChoice {
  /// Null if the job is recorded.
  const DeviceKernel* summing = nullptr;
  /// The summing kernel takes only streams of a multiple of this many samples.
  u32 unrolled = 1;
  /// Why this kernel, as a phrase.
  std::string reason;

  BinRange shared_bins;
  /// What the tallies take in shared memory, and what the summing kernel's histograms take.
  std::size_t tally_bytes = 0, histogram_bytes = 0;
};

/// `shared_bytes` is the most shared memory that a block can have.
KernelChoice choose_kernel(const Job& job, std::size_t shared_bytes);

/// Throws Error if the model was compiled without it.
const DeviceKernel& recording_kernel_for(const Job& job, Generator generator);

/// As "Philox, controls, histograms".
std::string describe_variant(const Variant& variant);

}  // namespace mc::detail
