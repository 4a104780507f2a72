// Derivatives and extrapolation run the model several times at each sweep point, on the same streams, with a parameter
// moved. Each of those is a leg. A plan with P sweep points has leg k of point p as its point k P + p, so leg 0 is
// where a plain run has its only one: the model as it was given, or with the most steps.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../../rng/base/portability.hpp"
#include "../options.hpp"
#include "../settings/setting.hpp"
#include "asked.hpp"

namespace mc::detail {

/// A parameter's path, and another value for it.
struct Move {
  std::string key;
  Setting value;
};

/// A narrow bump serves first derivatives of outputs that never jump. A wide one serves all others.
enum class Width { narrow, wide };

/// How one parameter is moved at one sweep point.
struct Bump {
  /// The widest is this share of the scale.
  static constexpr double widest = 0.02;
  /// A narrower one would be lost in the rounding of the value.
  static constexpr u32 most_halvings(bool single) { return single ? 12 : 30; }
  /// The scales to try for a value: its size; and 1, if the value is smaller and may mean 0.
  static std::vector<double> scales_for(double value);

  double value = 0, scale = 1;
  u32 halvings = 0;
  /// 0 for both sides; or 1 or -1, if the model can only be moved up, or down.
  int side = 0;
  /// The output values that may jump as it moves, and those that bend too much even for this bump, in rising order.
  std::vector<u32> jumping{}, bending{};

  [[nodiscard]] double step(Width width, bool single) const;
  /// Where its legs lie, in steps from the value. A wide bump has six: its first four make a difference formula, and
  /// so do their doubles.
  [[nodiscard]] std::vector<int> offsets(Width width) const;
  [[nodiscard]] double moved(Width width, bool single, int offset) const {
    return value + offset * step(width, single);
  }
  bool operator==(const Bump&) const = default;
};

/// A parameter with derivatives, and the bumps that some output needs at some point.
struct Varied {
  std::string key;
  bool narrow = false, wide = false;
  bool operator==(const Varied&) const = default;
};

/// Frozen before the first sample, and stored. If a precision goal changes it, the run starts again.
struct Legs {
  static constexpr u32 most_levels = 10;

  std::vector<Varied> varied;
  /// [sweep point][varied parameter].
  std::vector<Bump> bumps;
  /// [sweep point][output value]: from the least to the greatest that the pilot saw. Empty for chains.
  std::vector<double> ranges;
  /// Of an extrapolation: its levels, and each sweep point's steps at the coarsest.
  u32 levels = 0;
  std::vector<u64> coarsest;
  /// For each sweep point, the evaluations of the pilot and of the samples that were dropped.
  std::vector<u64> spent;

  /// At each sweep point. It is 1 until they are chosen, and in a plain run.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] const Bump& bump(std::size_t point, std::size_t parameter) const {
    return bumps[point * varied.size() + parameter];
  }
  /// The first leg of a bump. The others follow in the order of its offsets.
  [[nodiscard]] std::size_t first_leg(std::size_t parameter, Width width) const;
  /// Level 0 is the coarsest.
  [[nodiscard]] std::size_t leg_of_level(u32 level) const { return levels - 1 - level; }
  [[nodiscard]] u64 steps(std::size_t point, u32 level) const { return coarsest[point] << level; }
  /// What sets a leg apart from the model as it was given.
  [[nodiscard]] std::optional<Move> move(std::size_t leg, std::size_t point, const Options& options, bool single) const;

  [[nodiscard]] bool same_as(const Legs& other) const;
  /// Whether what a file says has the sizes that its options call for.
  [[nodiscard]] bool fit(const Options& options, std::size_t points, u32 values) const;
};

/// Whether an output gets derivatives.
bool is_differentiated(const Options& options, const std::string& output);

/// The parameters that legs move, each once; or that of a ladder.
std::vector<std::string> moved_keys(const Options& options);

/// The number at a path among a model's parameters. Throws InputError for `asker` if there is none.
double number_at(const Setting& parameters, const std::string& key, const std::string& asker);

/// The values that a leg, a rung or a pilot could give such a parameter, for a model that must know them beforehand:
/// `all`, or the far fewer that most runs need.
std::vector<Setting> possible_moves(const Options& options, bool single, double value, bool all);

}  // namespace mc::detail
