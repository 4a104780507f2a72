// States by subsequence: mcsim's bulk jumps beside curand_init.
#include <curand_kernel.h>

#include <cstring>

#include "../../kernels/cuda/states.hpp"
#include "gpu.hpp"

namespace bench {
namespace {

using mc::detail::State;

constexpr unsigned count = 1'081'344;

/// Stores only the six words that mcsim does.
template <class CurandState>
__global__ void init(State* states) {
  const unsigned k = blockIdx.x * blockDim.x + threadIdx.x;
  CurandState s;
  curand_init(1, k, 0, &s);
  if constexpr (std::is_same_v<CurandState, curandState>) {
    states[k] = {{s.v[0], s.v[1], s.v[2], s.v[3], s.v[4], s.d}};
  } else {
    states[k] = {{s.s1[0], s.s1[1], s.s1[2], s.s2[0], s.s2[1], s.s2[2]}};
  }
}

template <class CurandState>
void compare(const char* name, mc::Generator generator, double target) {
  const mc::detail::CudaStream stream(nullptr);
  mc::detail::StateMaker maker;
  mc::detail::DeviceBuffer buffer;
  auto* theirs = buffer.reserve<State>(count);
  const State* ours = nullptr;
  const double our_time = median_seconds(21, [&] {
    ours = maker.make({generator}, 0, count, stream);
    stream.wait();
  });
  const double their_time = median_seconds(21, [&] {
    init<CurandState><<<count / 256, 256, 0, stream>>>(theirs);
    stream.wait();
  });
  mc::detail::PinnedBuffer first, second;
  const int difference =
      std::memcmp(first.fetch(ours, count, stream), second.fetch(theirs, count, stream), count * sizeof(State));
  check("comparing the states", {count, 1.0 * difference, 0}, {0, 0});
  row(name, 1e3 * our_time, 1e3 * their_time, their_time / our_time, target);
}

}  // namespace

void state_setup() {
  heading("1,081,344 states by subsequence, ms", "mcsim", "curand_init");
  compare<curandState>("XORWOW", mc::Generator::xorwow, 8);
  compare<curandStateMRG32k3a_t>("MRG32k3a", mc::Generator::mrg32k3a, 0);
}

}  // namespace bench
