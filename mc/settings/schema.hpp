// The outputs that a model declares, and the limits on them.
#pragma once

#include "../../rng/base/error.hpp"
#include "../result.hpp"

namespace mc::detail {

inline constexpr std::size_t most_output_values = 10'000;

/// Whether an output has bins: it is a tally, or is derived from tallies bin by bin.
template <class AnyOutput>
bool binned(const AnyOutput& output) {
  return output.kind != Output::Kind::value && output.axes.size() > (output.tempered ? 1 : 0);
}

/// Whether the values of this axis are the edges of bins. Those of a ladder never are.
template <class AnyOutput>
bool has_edges(const AnyOutput& output, std::size_t axis) {
  return binned(output) && !(output.tempered && axis == 0);
}

/// The elements along an axis.
template <class AnyOutput>
std::size_t length_of(const AnyOutput& output, std::size_t axis) {
  return output.axes[axis].values.size() - (has_edges(output, axis) ? 1 : 0);
}

struct OutputInfo {
  std::string name, help;
  Output::Kind kind = Output::Kind::value;
  std::vector<Axis> axes{};
  /// Its first column, or its first tally bin.
  u32 first = 0;
  /// Of a derived output.
  std::string formula{};
  /// Of a tally: whether each bin's weight is divided by its size.
  bool per_size = false;
  /// As Output has it. The rungs' columns, or their bins, follow each other.
  bool tempered = false;
  /// Of what on_rung() gives.
  u32 rung = 0;

  [[nodiscard]] std::size_t size() const {
    std::size_t elements = 1;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) elements *= length_of(*this, axis);
    return elements;
  }
  /// As "price", or "stock[3]" for an element of an array.
  [[nodiscard]] std::string indexed_name(std::size_t element) const {
    return axes.empty() ? name : name + "[" + std::to_string(element) + "]";
  }
  [[nodiscard]] u32 rungs() const { return tempered ? static_cast<u32>(axes.front().values.size()) : 1; }
  /// Its columns; or its tally bins, with the three for what falls outside each axis on each rung.
  [[nodiscard]] u32 places() const {
    const std::size_t own_axes = axes.size() - (tempered ? 1 : 0);
    return static_cast<u32>(size() + (kind == Output::Kind::tally ? 3 * own_axes * rungs() : 0));
  }
  /// The output of one rung, as if there were no ladder.
  [[nodiscard]] OutputInfo on_rung(u32 number) const {
    OutputInfo own = *this;
    if (!tempered) return own;
    own.axes.erase(own.axes.begin());
    own.tempered = false;
    own.rung = number;
    own.first += kind == Output::Kind::derived ? 0 : number * own.places();
    return own;
  }
  bool operator==(const OutputInfo&) const = default;
};

inline std::vector<OutputInfo> on_rung(std::vector<OutputInfo> outputs, u32 rung) {
  for (OutputInfo& output : outputs) output = output.on_rung(rung);
  return outputs;
}

}  // namespace mc::detail
