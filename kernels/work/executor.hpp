// An executor turns a range of streams into partials. A GPU, the CPU's threads, several GPUs and a cluster are each
// one.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "partial.hpp"

namespace mc::detail {

/// Named facts about hardware or a launch plan, in the order in which to show them.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// Choices that change speed only. Zero means automatic.
struct Tuning {
  int threads = 0, block_size = 0, blocks = 0;
  bool operator==(const Tuning&) const = default;
};

/// Samples as the model gave them.
struct RawSamples {
  /// [sample][column], as recorded. Chains come one after another.
  std::vector<double> values;
  /// Layout::sampled().
  u32 columns = 0;
  u64 blocks_used = 0;
  /// The returned outputs, of the first 32, that every sample gave as a bool or a comparison, as bits.
  u32 truths = ~0U;
  /// On the GPU, of the last chain.
  TeamNotes team;

  [[nodiscard]] std::size_t rows() const { return columns > 0 ? values.size() / columns : 0; }
  [[nodiscard]] std::span<const double> row(std::size_t sample) const {
    return {values.data() + sample * columns, columns};
  }
  [[nodiscard]] std::vector<double> column(u32 number) const {
    std::vector<double> all(rows());
    for (std::size_t sample = 0; sample < all.size(); ++sample) all[sample] = row(sample)[number];
    return all;
  }
};

/// For work that nothing cancels.
inline constexpr std::atomic<bool> never = false;

class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// Places the job's samplers. The job must outlive the calls that follow, and be loaded again if it changes.
  virtual void load(const Job& job) = 0;

  /// Adds `work` to a partial for each of its points. Chains are taken from these partials, and put back, further on.
  /// Returns false, leaving the partials unfit for use, if `cancel` was raised before the end.
  virtual bool run(const Work& work, std::span<Partial> partials, const std::atomic<bool>& cancel) = 0;

  /// Runs `work` for one point on these streams, scoring no tallies. Chains are taken from `chains`, [chain][cell], and
  /// put back further on; if that is empty, they start from their first step. All is unfit for use if `cancel` was
  /// raised.
  virtual RawSamples inspect(std::size_t point, const Streams& streams, const Work& work, std::span<u64> chains,
                             const std::atomic<bool>& cancel) = 0;

  /// How many streams keep all the hardware busy, for the loaded job.
  virtual u64 width() = 0;
  /// How many streams of one point it takes side by side, so that fewer would be no quicker.
  [[nodiscard]] virtual u64 lanes() const { return 1; }

  /// With fewer chains than this, it is mostly idle. 0 if it makes no such demand.
  virtual u64 enough_chains() { return 0; }

  /// A cautious guess at the random words that it gets through in a second.
  [[nodiscard]] virtual double nominal_speed() const = 0;

  /// The hardware and the plan for the loaded job.
  virtual Facts facts() = 0;
};

/// The cores that this process may use.
int usable_cores();
/// The cores' worth of time that its control groups allow it, or infinity. `root` is where to find proc and sys.
double cpu_quota(const std::string& root);
Facts cpu_facts();
std::unique_ptr<Executor> make_cpu_executor(const Tuning& tuning);

/// How many CUDA devices there are; if none, `why_none` says why.
int cuda_device_count(std::string& why_none);
int current_cuda_device();
Facts cuda_device_facts(int device);
/// The device's compute capability, as 90 for 9.0.
int cuda_architecture(int device);
/// Why the device cannot load the library's kernels, or the model's if they are given; empty if it can.
std::string cuda_obstacle(int device, const KernelTable* kernels);
/// That of the NVRTC whose kernels this build can load, or 0 if it can load none.
int nvrtc_major_version();
/// Adds the kernel named mcsim_kernel in this machine code or PTX to a table. The device is one that will run it.
void load_cubin(int device, const std::string& cubin, const Variant& variant, KernelTable& table);
/// `stream` is the caller's cudaStream_t, or null for one of the executor's own.
std::unique_ptr<Executor> make_cuda_executor(int device, const Tuning& tuning, void* const* stream);

/// Hands out pieces of each call to its members, as each becomes free.
std::shared_ptr<Executor> make_pool(std::vector<std::shared_ptr<Executor>> members);

/// As many empty partials for a piece of `whole`, holding copies of that piece's chains.
std::vector<Partial> split_off(const Job& job, std::span<const Partial> partials, const Work& whole, const Work& piece);
/// Merges a finished piece back, and puts its chains in their place.
void rejoin(const Job& job, std::span<Partial> partials, const Work& whole, const Work& piece,
            std::span<const Partial> done);

}  // namespace mc::detail
