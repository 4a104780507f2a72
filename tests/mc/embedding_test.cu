// The public API from a .cu file.
#include <dlfcn.h>

#include <atomic>
#include <mc/campaign.hpp>
#include <mc/curand.hpp>
#include <thread>

#include "../support/folder.hpp"
#include "../support/simulate.hpp"
#include "coin.hpp"

namespace {
std::atomic<int> allocations = 0;
}

// The linker sends every call of cudaMalloc here.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" cudaError_t __real_cudaMalloc(void** memory, std::size_t bytes);
extern "C" cudaError_t __wrap_cudaMalloc(void** memory, std::size_t bytes) {
  ++allocations;
  return __real_cudaMalloc(memory, bytes);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace test {

__device__ float old_code(curandState* state) { return curand_uniform(state) + curand_normal(state); }
__device__ double first_word(curandStateMRG32k3a_t* state) { return curand(state); }

template <class State>
__global__ void first_words(double* words) {
  State state;
  curand_init(9, blockIdx.x, 0, &state);
  words[blockIdx.x] = curand(&state);
}

/// nvcc 12.0 would ignore designated initialisers that skip a member.
mc::Options options_on(mc::Backend backend, std::uint64_t samples = 1'000'000) {
  mc::Options options{.samples = samples};
  options.backend = backend;
  return options;
}

struct Resample {
  static constexpr mc::Hints hints{.lanes = false, .long_samples = false, .gpu_only = true};
  mc::Array<float> data;
  MC_HD float operator()(auto& s) const { return data[s.integer(data.size())]; }
};

/// A normal of unit variance about a mean that only the GPU can read.
struct AboutDeviceData {
  static constexpr mc::Hints hints{.lanes = false, .long_samples = false, .gpu_only = true};
  static constexpr int dimensions = 1;
  const float* mean;
  MC_HD double log_density(const auto& x) const { return -0.5 * (x[0] - *mean) * (x[0] - *mean); }
};

__global__ void fill_late(float* data, float value) {
  for (const long long start = clock64(); clock64() - start < 50'000'000;) continue;
  data[threadIdx.x] = value;
}

__global__ void spin(const volatile int* stop) {
  for (const long long start = clock64(); *stop == 0 && clock64() - start < 20'000'000'000;) continue;
}

struct Greedy {
  std::size_t cells;
  struct Sampler {
    mc::Scratch<double> memory;
    MC_HD double operator()(auto& s) const { return s.scratch(memory)[memory.size - 1] = s.uniform(); }
  };
  Sampler prepare(mc::Setup& setup) const { return {setup.scratch<double>(cells)}; }
};

/// Each of its outputs is the sum of its scratch: by index, and through a pointer.
template <bool Hinted>
struct PointsIntoScratch {
  struct Sampler {
    static constexpr mc::Hints hints{false, true, false, Hinted};
    mc::Scratch<float> memory;
    MC_HD auto operator()(auto& s) const {
      const auto x = s.scratch(memory);
      double indexed = 0, by_pointer = 0;
      for (int i = 0; i < 7; ++i) indexed += x[i] = static_cast<float>(s.uniform());
      for (const float* item = &x[0]; item != &x[0] + 7; ++item) by_pointer += *item;
      return mc::values(indexed, by_pointer);
    }
  };
  static Sampler prepare(mc::Setup& setup) { return {setup.scratch<float>(7)}; }
};

/// Writes and reads its scratch only through a pointer, so nothing is wrong until a neighbour writes there too.
struct OnlyPoints {
  struct Sampler {
    mc::Scratch<double> memory;
    MC_HD double operator()(auto& s) const {
      volatile double* items = &s.scratch(memory)[0];
      for (int i = 0; i < 4; ++i) items[i] = i + s.uniform();
      return items[1];
    }
  };
  static Sampler prepare(mc::Setup& setup) { return {setup.scratch<double>(4)}; }
};

/// A chain that counts its steps in the last of its scratch, through a pointer, and measures that by index.
struct CountsByPointer {
  struct Sampler {
    mc::Scratch<double> memory;
    MC_HD int init(auto& /*s*/) const { return 0; }
    MC_HD void step(int& /*state*/, auto& s) const { *(&s.scratch(memory)[0] + 4) += 1; }
    MC_HD double measure(const int& /*state*/, auto& s) const { return s.scratch(memory)[4]; }
  };
  static Sampler prepare(mc::Setup& setup) { return {setup.scratch<double>(5)}; }
};

struct NeverHits {
  MC_HD auto operator()(auto& s) const { return mc::values(s.uniform() < 1e-15, s.uniform() < 1e-15 ? 5.0 : 0.0); }
};

ON_EACH_BACKEND(Embedded);

TEST_P(Embedded, PointersIntoScratchAreRight) {
  mc::Options options = options_on(on_gpu() ? mc::Backend::cuda : mc::Backend::cpu, 100'000);
  options.chains = 100;
  options.warmup = 0;
  for (const mc::Result& result :
       {mc::run(PointsIntoScratch<false>{}, options), mc::run(PointsIntoScratch<true>{}, options)}) {
    EXPECT_TRUE(agrees(result["value0"], 3.5));
    EXPECT_EQ(result["value1"].mean, result["value0"].mean);
  }
  EXPECT_TRUE(agrees(mc::run(OnlyPoints{}, options_on(options.backend, 10'000'000))["value"], 1.5));
  // The checks of a goal make several slices, between which the chains are put away.
  mc::Options sliced = options;
  sliced.abs_error = 1e-9;
  EXPECT_EQ(mc::run(CountsByPointer{}, sliced).mean(), 500.5);
}

TEST_P(Embedded, ABoolWithoutAHitIsBounded) {
  const mc::Result result = mc::run(NeverHits{}, options_on(on_gpu() ? mc::Backend::cuda : mc::Backend::cpu));
  EXPECT_NEAR(result["value0"].high, 1 - std::pow(0.025, 1e-6), 1e-15);
  EXPECT_THAT(result["value1"].doubts, testing::ElementsAre("constant"));
}

class EmbeddedCuda : public testing::Test {
  void SetUp() override { require_gpu(); }
};

/// A chain with a tally, whose `position` is no parameter.
struct Visitor {
  double position = 0.25;
  struct Sampler {
    double position;
    mc::Tally<1> bins;
    MC_HD double init(auto& /*s*/) const { return 0; }
    MC_HD void step(double& x, auto& s) const { x = s.normal(); }
    MC_HD double measure(const double& x, auto& s) const {
      s.score(bins, position, x);
      return x;
    }
  };
  Sampler prepare(mc::Setup& setup) const { return {position, setup.tally("bins", "", mc::Axis::bins("x", 0, 1, 2))}; }
};

TEST_F(EmbeddedCuda, AChainIsResumedUnlessItsTallyHasChanged) {
  const Folder folder;
  const mc::Storage storage{.file = folder / "a.h5", .resume = true};
  mc::Campaign::from_model(Visitor{}, {.samples = 2560}).run(storage);
  EXPECT_THROW(mc::Campaign::from_model(Visitor{.position = 0.75}, {.samples = 5120}).run(storage), mc::InputError);
  EXPECT_EQ(mc::Campaign::from_model(Visitor{}, {.samples = 5120}).run(storage)[0].mean(),
            mc::run(Visitor{}, {.samples = 5120}).mean());
}

struct Shifted {
  double shift = 0, hidden = 0;
  void describe(mc::Description& d) { d.parameter("shift", shift, ""); }
  MC_HD double operator()(auto& s) const { return shift + hidden + s.normal(); }
};

TEST_F(EmbeddedCuda, ASweepIsSavedAndResumedOnEitherBackEnd) {
  const Folder folder;
  const mc::Storage storage{.file = folder / "a.h5", .resume = true};
  const auto campaign = [](const Shifted& model, std::uint64_t samples) {
    return mc::Campaign::from_model(model, {.samples = samples}).set("sweep.shift", {1, 5});
  };
  mc::save(mc::Session().sweep(Shifted{}, {{"shift", {1, 5}}}, {.samples = 1'000'003}), storage.file);
  EXPECT_THROW(campaign({.shift = 0, .hidden = 1e-6}, 3'000'000).run(storage), mc::InputError);

  const mc::ResultSet resumed = campaign({}, 3'000'000).run(storage);
  const mc::Result alone = mc::run(Shifted{.shift = 5}, {.samples = 3'000'000});
  EXPECT_EQ(resumed[1].backend, "cuda");
  EXPECT_EQ(std::pair(resumed[1].mean(), resumed[1].error()), std::pair(alone.mean(), alone.error()));

  const mc::ResultSet mixed = campaign({}, 4'000'000).set("run.backend", "cpu").run(storage);
  EXPECT_TRUE(agrees(mixed[1]["value"], 5));
  EXPECT_THAT(mixed.warnings, testing::ElementsAre(testing::HasSubstr("this run began on cuda")));
}

TEST_F(EmbeddedCuda, AModelInBothKindsOfFileKeepsBothVersions) {
  const mc::Result gpu = mc::run(Coin{}), cpu = run_coin_from_cpp();
  EXPECT_EQ(gpu.backend, "cuda");
  EXPECT_EQ(cpu.backend, "cpu");
  EXPECT_EQ(gpu.mean(), cpu.mean()) << "both use the same words";
  EXPECT_EQ(mc::run(Coin{}, options_on(mc::Backend::cpu)).mean(), cpu.mean());
}

TEST_F(EmbeddedCuda, ExistingCurandCodeRunsUnchanged) {
  const mc::Estimate value = mc::run(mc::CurandModel<old_code>{}, {.samples = 100'000'001})["value"];
  EXPECT_TRUE(agrees(value, 0.5));
  EXPECT_NEAR(value.variance, 13.0 / 12, 1e-3);
  EXPECT_THROW(mc::run(mc::CurandModel<old_code>{}, options_on(mc::Backend::cpu)), mc::InputError);

  std::vector<double> expected(70'000);
  double* words = nullptr;
  ASSERT_EQ(cudaMalloc(&words, expected.size() * sizeof(double)), cudaSuccess);
  first_words<curandStateMRG32k3a_t><<<expected.size(), 1>>>(words);
  ASSERT_EQ(cudaMemcpy(expected.data(), words, expected.size() * sizeof(double), cudaMemcpyDefault), cudaSuccess);
  cudaFree(words);
  mc::Options options{.samples = 70'000, .seed = 9};
  options.keep_samples = 70'000;
  options.samples_per_stream = 1;
  EXPECT_TRUE(mc::run(mc::CurandModel<first_word>{}, options)["value"].samples == expected);
}

TEST_F(EmbeddedCuda, ASessionFollowsTheCallersStreamAndWaitsForNoOther) {
  cudaStream_t stream = nullptr, other = nullptr;
  float* data = nullptr;
  int* stop = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&data, 32 * sizeof(float)), cudaSuccess);
  ASSERT_EQ(cudaMallocHost(&stop, sizeof(int)), cudaSuccess);
  {
    mc::Session session(stream);
    fill_late<<<1, 32, 0, stream>>>(data, 3);
    EXPECT_EQ(session.run(Resample{{data, 32}}).mean(), 3);

    // Freeing memory or synchronising the device would wait for this kernel.
    const int before = allocations;
    *stop = 0;
    spin<<<1, 1, 0, other>>>(stop);

    fill_late<<<1, 32, 0, stream>>>(data, 5);
    EXPECT_EQ(session.run(Resample{{data, 32}}).mean(), 5);

    EXPECT_EQ(cudaStreamQuery(other), cudaErrorNotReady);
    EXPECT_GT(before, 0);
    EXPECT_EQ(allocations, before);
    *stop = 1;
  }
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  cudaFreeHost(stop);
  cudaFree(data);
  cudaStreamDestroy(other);
  cudaStreamDestroy(stream);
}

TEST_F(EmbeddedCuda, APosteriorMayReadDeviceMemory) {
  float* mean = nullptr;
  ASSERT_EQ(cudaMalloc(&mean, sizeof(float)), cudaSuccess);
  fill_late<<<1, 1>>>(mean, 3);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  const mc::Result result = mc::run(AboutDeviceData{mean}, options_on(mc::Backend::automatic));
  EXPECT_NEAR(result.mean(), 3, 4 * result.error());
  EXPECT_LT(result.error(), 0.01);
  EXPECT_THROW(mc::run(AboutDeviceData{mean}, options_on(mc::Backend::cpu)), mc::InputError);
  cudaFree(mean);
}

TEST_F(EmbeddedCuda, TheHostsStaleErrorIsNotOurs) {
  const mc::Options options = options_on(mc::Backend::cuda);
  const double expected = mc::run(Greedy{2}, options).mean();
  ASSERT_NE(cudaSetDevice(9999), cudaSuccess);
  EXPECT_EQ(mc::run(Greedy{2}, options).mean(), expected);
  cudaGetLastError();
}

/// Restoring "device 0" would make a context there, which on another GPU than ours is not allowed.
TEST_F(EmbeddedCuda, AThreadWithoutAContextIsLeftWithoutOne) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto current_context = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  mc::Options options = options_on(mc::Backend::cuda);
  options.devices.push_back(0);
  void* context = &context;
  std::thread([&] {
    mc::run(Greedy{2}, options);
    current_context(&context);
  }).join();
  EXPECT_EQ(context, nullptr);
  dlclose(driver);
}

TEST_F(EmbeddedCuda, PortableArithmeticNamesTheFlagsThatItNeeds) {
  mc::Options options;
  options.arithmetic = mc::Arithmetic::portable;
  EXPECT_THAT([&] { mc::run(Greedy{2}, options); },
              testing::ThrowsMessage<mc::InputError>(testing::HasSubstr("-DMC_PORTABLE --fmad=false")));
  options.backend = mc::Backend::cpu;
  EXPECT_TRUE(agrees(mc::run(Greedy{2}, options)["value"], 0.5));
}

TEST_F(EmbeddedCuda, TheGridShrinksToFitScratchOrTheRunIsRefused) {
  mc::Options options{.samples = 100'000};
  options.samples_per_stream = 4;
  EXPECT_TRUE(agrees(mc::run(Greedy{1 << 18}, options)["value"], 0.5));
  options.block_size = 512;
  EXPECT_THROW(mc::run(Greedy{1 << 25}, options), mc::InputError);
}

}  // namespace test
