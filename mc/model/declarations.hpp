// What a call of prepare() declared.
#pragma once

#include "../../kernels/work/job.hpp"
#include "declarer.hpp"

namespace mc::detail {

/// A stream's scratch, or a chain's.
inline constexpr std::size_t most_scratch_bytes = std::size_t{256} << 20;

/// The splits of a Brownian bridge, as cross_bridge() takes them. The steps end at `dates`, or with none are equal.
/// With `doublings`, the first normals are those of the same motion with half the steps, and so on that many times.
std::vector<BridgeSplit<double>> bridge_splits(u32 steps, const std::vector<double>& dates = {}, u32 doublings = 0);

/// Where a sampler stands among some whose paths differ by doubling their steps, and share their draws.
struct Coupling {
  /// For each Brownian motion in turn, its steps in the coarsest sampler; or 0 if it is not coupled.
  std::vector<u32> coarsest_steps;
  /// From the coarsest to this one, and to the finest.
  u32 doublings = 0, most_doublings = 0;
};

/// Where a sampler stands on a ladder. Its outputs are declared as if it were alone, but their handles are those of its
/// places among all the rungs'.
struct Rung {
  u32 number = 0, count = 1;
};

class Declarations final : public Declarer {
 public:
  /// `quasi` is for Sobol points.
  Declarations(Placer placer, bool quasi, Coupling coupling = {}, Rung rung = {})
      : placer_(std::move(placer)), quasi_(quasi), coupling_(std::move(coupling)), rung_(rung) {}

  /// Adds the next of the values that the sampler returns. These come before all other outputs.
  void add_returned(OutputInfo output);

  void refuse(const std::string& parameter, const std::string& message) const override;
  void warn(const std::string& parameter, const std::string& message) override {
    warnings.push_back("parameters." + parameter + ": " + message);
  }
  const void* place(const void* data, std::size_t bytes) override;
  void clear_padding(void* items, std::size_t count, std::size_t item_bytes,
                     const std::vector<unsigned char>& member_bits) override;
  AxisView place_edges(const Axis& axis) override;
  u32 reserve(std::size_t size, std::size_t item_bytes, std::size_t alignment, ScratchUse use) override;
  u32 add_output(OutputInfo output) override;
  void divide_tally(u32 first_bin, const std::vector<double>* sizes) override;
  Fault add_fault(const std::string& reason) override;
  void add_control(const std::string& name, double mean) override;
  void expect_draws(double draws) override { draws_per_sample = draws; }
  [[nodiscard]] std::vector<u64> discrete_ends(const std::vector<double>& weights) const override;
  [[nodiscard]] std::vector<Instruction> parse(const std::string& parameter, const std::string& text,
                                               const std::vector<std::string>& variables,
                                               const NamedNumbers& constants) const override;
  BridgePlan add_motion(u32 steps, const std::vector<double>& dates) override;
  [[nodiscard]] std::vector<double> mixing(const std::vector<std::vector<double>>& correlations,
                                           u32 factors) const override;

  std::vector<OutputInfo> outputs;
  u32 values = 0, tally_bins = 0, scratch_cells = 0;
  bool gpu_needs_scratch = false;
  /// Whether some scratch must lie at a multiple of 16 bytes, which is an even cell.
  bool aligned_scratch = false;
  std::vector<StructRun> struct_runs;
  /// The size of a secondary's state, or 0.
  std::size_t secondary_bytes = 0;
  /// As PlanPoint has them.
  std::vector<std::vector<double>> bin_sizes;
  std::vector<std::string> faults;
  std::vector<std::string> controls;
  std::vector<double> control_means;
  std::vector<std::string> warnings;
  /// The steps of each Brownian motion, and whether any is coupled.
  std::vector<u32> motions;
  bool couples_paths = false;
  /// 0 if the model did not say.
  double draws_per_sample = 0;
  /// Those of a posterior; or 0.
  u32 dimensions = 0;
  /// The bytes that clear_padding() could not tell from padding.
  u64 hidden_bytes = 0;

 private:
  [[nodiscard]] u32 handle_of(const OutputInfo& output) const;

  Placer placer_;
  bool quasi_;
  Coupling coupling_;
  Rung rung_;
  u32 returned_ = 0;
};

}  // namespace mc::detail
