// Running a stream on the CPU while listening to its draws.
#pragma once

#include "executor.hpp"

namespace mc::detail {

/// `bits` are those of a uniform, or a whole variate itself.
using DrawListener = std::function<void(Heard what, u64 bits, double value)>;

/// As Executor::inspect, on the job's own streams.
RawSamples trace(const Job& job, std::size_t point, const Work& work, DrawListener listener);

}  // namespace mc::detail
