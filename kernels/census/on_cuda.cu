#include <curand_kernel.h>

#include "../cuda/resources.hpp"
#include "census.hpp"

namespace mc::detail {
namespace {

constexpr u32 block_size = 256;

/// With a list of seeds, `streams.seeds` starts at the chunk's first.
template <class CurandState>
__global__ void generate_words(SchemeStreams streams, u64 first, u32 count, u32 draws, u32* words) {
  const u32 k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k >= count) return;
  const CurandArguments arguments = streams.arguments(streams.seeds != nullptr ? k : first + k);
  CurandState state;
  curand_init(arguments.seed, arguments.subsequence, arguments.offset, &state);
  MC_NO_UNROLL
  for (u32 draw = 0; draw < draws; ++draw) words[std::size_t{draw} * count + k] = curand(&state);
}

auto generating_kernel(Generator generator) {
  switch (generator) {
    case Generator::philox:
      return &generate_words<curandStatePhilox4_32_10_t>;
    case Generator::xorwow:
      return &generate_words<curandStateXORWOW_t>;
    case Generator::mrg32k3a:
      return &generate_words<curandStateMRG32k3a_t>;
    case Generator::sobol:
      break;
  }
  throw Error("only pseudo-random streams are counted");
}

/// blockIdx.y is the draw.
__global__ void count_words(const u32* words, u32 count, DrawCounts* counts) {
  __shared__ u32 cells[DrawCounts::size];
  for (u32 i = threadIdx.x; i < DrawCounts::size; i += blockDim.x) cells[i] = 0;
  __syncthreads();
  i64 products[DrawCounts::lag_count]{};
  for (u32 k = blockIdx.x * blockDim.x + threadIdx.x; k < count; k += gridDim.x * blockDim.x) {
    count_word(
        words + std::size_t{blockIdx.y} * count, k, count, [](u32 cell) { atomicAdd(&cells[cell], 1); }, products);
  }
  __syncthreads();
  DrawCounts& total = counts[blockIdx.y];
  for (u32 i = threadIdx.x; i < DrawCounts::size; i += blockDim.x) atomicAdd(&total.cells[i], cells[i]);
  for (int i = 0; i < DrawCounts::lag_count; ++i) {
    atomicAdd(reinterpret_cast<unsigned long long*>(&total.products[i]), static_cast<unsigned long long>(products[i]));
  }
}

/// blockIdx.y is the draw.
__global__ void count_words_along(const u32* words, u32 count, AlongCounts* counts) {
  __shared__ u32 cells[AlongCounts::size];
  for (u32 i = threadIdx.x; i < AlongCounts::size; i += blockDim.x) cells[i] = 0;
  __syncthreads();
  const u32* row = words + std::size_t{blockIdx.y} * count;
  for (u32 k = blockIdx.x * blockDim.x + threadIdx.x; k < count; k += gridDim.x * blockDim.x)
    count_along(row + k, count, gridDim.y - 1 - blockIdx.y, [](u32 cell) { atomicAdd(&cells[cell], 1); });
  __syncthreads();
  for (u32 i = threadIdx.x; i < AlongCounts::size; i += blockDim.x) atomicAdd(&counts[blockIdx.y].cells[i], cells[i]);
}

__global__ void insert_words(HeadTable heads, const u32* words, u64 first, u32 count) {
  const u32 k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k < count) heads.insert(words + k, count, first + k);
}

__global__ void look_up_words(HeadTable heads, const u32* words, u64 first, u32 count, u32 draws, Overlaps* found) {
  const u32 k = blockIdx.x * blockDim.x + threadIdx.x;
  Overlaps own;
  for (u32 draw = 0; k < count && draw + 2 < draws; ++draw) {
    heads.look_up(words + std::size_t{draw} * count + k, count, first + k, draw, own);
  }
  if (own.count == 0) return;
  atomicAdd(&found->count, own.count);
  atomicMin(&found->first, own.first);
}

/// The device is current for as long as this lives.
class CudaCensus final : public Census {
 public:
  explicit CudaCensus(int device) : guard_(device), stream_(nullptr) {}

  void generate(const SchemeStreams& streams, u64 first, u32 count, u32 draws) override {
    hold(first, count, draws);
    SchemeStreams on_device = streams;
    if (streams.seeds != nullptr) on_device.seeds = seeds_.assign(streams.seeds + first, count, stream_);
    const auto kernel = generating_kernel(streams.generator);
    kernel<<<blocks(), block_size, 0, stream_>>>(on_device, first, count, draws, words_);
    check(cudaGetLastError(), "drawing words");
  }

  void take(std::span<const u32> words, u64 first, u32 count) override {
    hold(first, count, low_half(words.size() / count));
    stream_.copy(words_, words.data(), words.size_bytes());
    stream_.wait();
  }

  std::vector<u32> row(u32 draw) override {
    std::vector<u32> words(count_);
    download(words.data(), words_ + std::size_t{draw} * count_, count_);
    return words;
  }

  void count(std::span<DrawCounts> counts) override {
    DrawCounts* totals = totals_.assign(counts.data(), counts.size(), stream_);
    count_words<<<dim3(divide_up(blocks(), 128U), draws_), block_size, 0, stream_>>>(words_, count_, totals);
    download(counts.data(), totals, counts.size());
  }

  void count(std::span<AlongCounts> counts) override {
    AlongCounts* totals = totals_.assign(counts.data(), counts.size(), stream_);
    count_words_along<<<dim3(divide_up(blocks(), 128U), draws_), block_size, 0, stream_>>>(words_, count_, totals);
    download(counts.data(), totals, counts.size());
  }

  void clear_heads(u32 size, u32 passes, u32 pass) override {
    heads_ = {slots_.reserve<HeadTable::Slot>(size), size, passes, pass};
    check(cudaMemsetAsync(heads_.slots, 0xff, size * sizeof(HeadTable::Slot), stream_), "clearing memory");
  }

  void insert_heads() override {
    insert_words<<<blocks(), block_size, 0, stream_>>>(heads_, words_, first_, count_);
    check(cudaGetLastError(), "counting words");
  }

  void look_up(Overlaps& found) override {
    Overlaps* total = totals_.assign(&found, 1, stream_);
    look_up_words<<<blocks(), block_size, 0, stream_>>>(heads_, words_, first_, count_, draws_, total);
    download(&found, total, 1);
  }

 private:
  void hold(u64 first, u32 count, u32 draws) {
    first_ = first;
    count_ = count;
    draws_ = draws;
    words_ = memory_.reserve<u32>(std::size_t{count} * draws);
  }

  template <class T>
  void download(T* to, const T* from, std::size_t count) {
    check(cudaGetLastError(), "counting words");
    stream_.copy(to, from, count * sizeof(T));
    stream_.wait();
  }

  [[nodiscard]] u32 blocks() const { return divide_up(count_, block_size); }

  DeviceGuard guard_;
  CudaStream stream_;
  DeviceBuffer memory_, seeds_, totals_, slots_;
  u32* words_ = nullptr;
  u64 first_ = 0;
  u32 count_ = 0, draws_ = 0;
  HeadTable heads_{};
};

}  // namespace

std::unique_ptr<Census> make_cuda_census(int device) { return std::make_unique<CudaCensus>(device); }

}  // namespace mc::detail
