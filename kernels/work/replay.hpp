// Running a stream on the CPU while listening to its draws.
#pragma once

#include "executor.hpp"

namespace mc::detail {

/// Hears a normal's value, or a draw's bits and its value as a uniform.
using DrawListener = std::function<void(bool normal, u64 bits, double value)>;

/// As Executor::inspect, on the job's own streams.
RawSamples trace(const Job& job, std::size_t point, const Work& work, DrawListener listener);

}  // namespace mc::detail
