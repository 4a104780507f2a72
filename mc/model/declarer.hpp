// What a Setup does with each call. It is an interface, so that a model that was compiled at run time needs no symbol
// from the program that loaded it.
#pragma once

#include <string>
#include <vector>

#include "../../kernels/sampler/tally.hpp"
#include "../expression/program.hpp"
#include "../settings/description.hpp"
#include "../settings/schema.hpp"
#include "padding.hpp"

namespace mc::detail {

enum class ScratchUse {
  general,
  /// The GPU needs none.
  cpu_only,
  /// The stack of a walk's secondaries.
  secondaries
};

/// How a Brownian motion is drawn.
struct BridgePlan {
  /// Empty if it is drawn step by step.
  std::vector<BridgeSplit<double>> splits;
  /// As Brownian has it.
  u32 finest_steps = 0;
  /// That of the scratch for its normals.
  ScratchUse use = ScratchUse::cpu_only;
};

class Declarer {
 public:
  virtual ~Declarer() = default;

  /// Throws InputError for a parameter.
  virtual void refuse(const std::string& parameter, const std::string& message) const = 0;
  virtual void warn(const std::string& parameter, const std::string& message) = 0;

  /// Copies bytes to where the sampler runs, and returns their address there.
  virtual const void* place(const void* data, std::size_t bytes) = 0;
  template <class T>
  const T* place_all(const std::vector<T>& items) {
    if (!for_digest) return static_cast<const T*>(place(items.data(), items.size() * sizeof(T)));
    std::vector<T> copy = items;
    clear_padding(copy.data(), copy.size(), sizeof(T), member_bits<T>());
    return static_cast<const T*>(place(copy.data(), copy.size() * sizeof(T)));
  }
  /// Set if the sampler will only be compared with another, and so must have no padding.
  bool for_digest = false;
  /// Leaves so many items only their member_bits(); or nothing, if those are not known.
  virtual void clear_padding(void* items, std::size_t count, std::size_t item_bytes,
                             const std::vector<unsigned char>& member_bits) = 0;
  virtual AxisView place_edges(const Axis& axis) = 0;
  /// Returns the first cell of so many items of scratch.
  virtual u32 reserve(std::size_t size, std::size_t item_bytes, std::size_t alignment, ScratchUse use) = 0;

  /// Checks an output's name and size and gives it its place, which it returns: a tally's first bin, or a value's
  /// number among those that the sampler sets.
  virtual u32 add_output(OutputInfo output) = 0;
  /// Has the tally with this first bin reported for each unit of these sizes, or with none of its bins' own.
  virtual void divide_tally(u32 first_bin, const std::vector<double>* sizes) = 0;
  virtual Fault add_fault(const std::string& reason) = 0;
  virtual void add_control(const std::string& name, double mean) = 0;
  virtual void expect_draws(double draws_per_sample) = 0;

  /// Where each outcome but the last ends, out of 2^63.
  [[nodiscard]] virtual std::vector<u64> discrete_ends(const std::vector<double>& weights) const = 0;
  [[nodiscard]] virtual std::vector<Instruction> parse(const std::string& parameter, const std::string& text,
                                                       const std::vector<std::string>& variables,
                                                       const NamedNumbers& constants) const = 0;
  /// The steps end at `dates`, or with none are equal.
  virtual BridgePlan add_motion(u32 steps, const std::vector<double>& dates) = 0;
  /// As Brownian::mixing.
  [[nodiscard]] virtual std::vector<double> mixing(const std::vector<std::vector<double>>& correlations,
                                                   u32 factors) const = 0;
};

}  // namespace mc::detail
