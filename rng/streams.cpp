#include "streams.hpp"

#include "jumps.hpp"

namespace mc::detail {

State Streams::state(u64 stream) const { return state_after(seeded_state(generator, seed), offset + stream, stream); }

State Streams::state_after(const State& earlier, u64 step, u64 stream) const {
  if (given != nullptr) return given[stream];
  if (seeding == Seeding::seed) return direct_state(stream);
  switch (generator) {
    case Generator::xorwow:
      return skip_subsequences(xorwow_jumps().data(), earlier, step);
    case Generator::mrg32k3a:
      return skip_subsequences(mrg_jumps().data(), earlier, step);
    case Generator::philox:
    case Generator::sobol:
      break;
  }
  return direct_state(stream);
}

}  // namespace mc::detail
