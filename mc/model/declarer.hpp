// What a Setup does with each call. It is an interface, so that a model that was compiled at run time needs no symbol
// from the program that loaded it.
#pragma once

#include <string>
#include <vector>

#include "../../kernels/sampler/tally.hpp"
#include "../expression/program.hpp"
#include "../settings/description.hpp"
#include "../settings/schema.hpp"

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
    std::conditional_t<std::is_class_v<T>, std::vector<T>, const std::vector<T>&> cleared = items;
    if constexpr (std::is_class_v<T>) {
      for (T& item : cleared) clear_padding(item);
    }
    return static_cast<const T*>(place(cleared.data(), cleared.size() * sizeof(T)));
  }
  /// Zeroes the bytes between a struct's members, which would make equal samplers seem to differ. Clang cannot.
  template <class T>
  void clear_padding([[maybe_unused]] T& item) {
#if __has_builtin(__builtin_clear_padding) && !defined(__CUDA_ARCH__)
    __builtin_clear_padding(&item);
#else
    has_padding = has_padding || !(std::is_arithmetic_v<T> || std::has_unique_object_representations_v<T>);
#endif
  }
  /// Whether some bytes that the sampler is given may mean nothing.
  bool has_padding = false;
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
