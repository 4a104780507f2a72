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

class Declarer {
 public:
  virtual ~Declarer() = default;

  /// Throws InputError for a parameter.
  virtual void refuse(const std::string& parameter, const std::string& message) const = 0;
  virtual void warn(const std::string& parameter, const std::string& message) = 0;

  /// Copies bytes to where the sampler runs, and returns their address there.
  virtual const void* place(const void* data, std::size_t bytes) = 0;
  virtual AxisView place_edges(const Axis& axis) = 0;
  /// Returns the first cell of so many items of scratch. The GPU has none unless `on_gpu`.
  virtual u32 reserve(std::size_t size, std::size_t item_bytes, bool on_gpu) = 0;

  /// Checks an output's name and size and gives it its place, which it returns: a tally's first bin, or a value's
  /// number among those that the sampler sets.
  virtual u32 add_output(OutputInfo output) = 0;
  virtual void add_control(const std::string& name, double mean) = 0;
  virtual void expect_draws(double draws_per_sample) = 0;

  /// Where each outcome but the last ends, out of 2^63.
  [[nodiscard]] virtual std::vector<u64> discrete_ends(const std::vector<double>& weights) const = 0;
  [[nodiscard]] virtual std::vector<Instruction> parse(const std::string& parameter, const std::string& text,
                                                       const std::vector<std::string>& variables,
                                                       const NamedNumbers& constants) const = 0;
  /// Whether the run uses Sobol points. Its paths are then drawn by a Brownian bridge, which has these splits.
  [[nodiscard]] virtual bool quasi() const = 0;
  [[nodiscard]] virtual std::vector<BridgeSplit<double>> bridge(u32 steps) const = 0;
};

}  // namespace mc::detail
