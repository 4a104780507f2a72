#include "launch_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>

#include "../../rng/base/error.hpp"

namespace mc::detail {
namespace {

/// Over all the points of a launch. Slots are counted in 32 bits, and so are the products of a few such counts.
constexpr u64 most_launched_streams = 1 << 24;

}  // namespace

StreamBytes stream_bytes(const Job& job, u32 samples) {
  const Layout& layout = job.rules.layout;
  const std::size_t cells = layout.chain ? 2 * job.chain_cells().size : layout.fields();
  const std::size_t value = job.kernels->single ? sizeof(float) : sizeof(double);
  return {sizeof(u64) * cells + sizeof(State), value * samples * layout.columns()};
}

std::size_t launch_budget(std::size_t memory) { return std::min(memory / 6, std::size_t{2} << 30); }

u64 streams_that_fit(std::size_t bytes_a_stream, u32 points, u32 batches, std::size_t memory) {
  const u64 least_bytes = batches * bytes_a_stream;
  if (least_bytes > memory / 3) {
    throw InputError(
        fmt::format("the least launch needs {} bytes of GPU memory and {} can be spared; lower rng.samples_per_stream "
                    "or the model's size",
                    least_bytes, memory / 3));
  }
  return std::max<u64>(std::min(launch_budget(memory) / bytes_a_stream, most_launched_streams) / points, batches);
}

u32 points_a_launch(u64 slots, std::size_t bytes, u64 width, std::size_t memory) {
  // More than a few waves of streams would only make the buffers slower to allocate.
  return low_half(std::clamp<u64>(std::min(launch_budget(memory) / bytes, 8 * width / slots), 1, 1024));
}

std::vector<Work> even_pieces(const Work& work, u64 most, u32 samples_per_stream) {
  std::vector<Work> pieces;
  if (work.streams == 0) return pieces;
  const u64 size = divide_up(work.streams, divide_up(work.streams, most));
  for (u64 begin = 0; begin < work.streams; begin += size)
    pieces.push_back(work.part(begin, std::min(begin + size, work.streams), samples_per_stream));
  return pieces;
}

Slots slots_for(const Work& piece, u32 batches) {
  assert(piece.streams > 0 && piece.streams <= most_launched_streams);
  const u32 streams = low_half(piece.streams);
  return {
      .first_stream = piece.first_stream, .streams = streams, .batches = batches, .rows = divide_up(streams, batches)};
}

u32 chain_steps_a_launch(const Layout& layout) {
  constexpr u32 most_values = 4096, most_steps = 256;
  return std::clamp<u32>(most_values / std::max(layout.columns(), 1U), 1, most_steps);
}

u64 streams_to_sum_ahead(const Work& work, u32 batches, u64 most) {
  const u64 streams = std::min(work.streams + work.streams_to_come, most) / batches * batches;
  return work.streams > 0 && streams >= 2 * work.streams ? streams : 0;
}

}  // namespace mc::detail
