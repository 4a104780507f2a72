// Reading a model that has only a log density: its dimensions, bounds and start.
#pragma once

#include <vector>

#include "../../kernels/sampler/posterior.hpp"
#include "../settings/description.hpp"

namespace mc::detail {

/// Either bound may be infinite. A start that the model does not give is NaN.
struct Coordinate {
  double low, high, start;
};

/// A sampler of another kind may have a helper of that name.
template <class Own, class Real>
concept IsDensity =
    !SampleSampler<Own, Real> && !WalkSampler<Own, Real> && !ChainSampler<Own, Real> &&
    (HasDensity<Own, Coordinates<Real, 1>> || HasDensity<Own, Coordinates<Real, 1>, ContextOf<Own, Real>>);

/// 0 unless the type has them as a constant.
template <class T>
inline constexpr int constant_dimensions = [] {
  if constexpr (requires { requires std::is_pointer_v<decltype(&T::dimensions)>; }) return int{T::dimensions};
  return 0;
}();

/// The sampler that runs a model. `Own` is what its prepare() returns, or else the model itself.
template <class Model, class Own, class Real>
struct SamplerFor {
  using Type = Own;
};
template <class Model, class Own, class Real>
requires IsDensity<Own, Real>
struct SamplerFor<Model, Own, Real> {
  static_assert(
      constant_dimensions<Own> > 0 || requires(const Model& model) { int(model.dimensions); },
      "a model with a log_density() needs a member `dimensions`");
  static constexpr int dimensions =
      constant_dimensions<Model> > 0 ? constant_dimensions<Model> : constant_dimensions<Own>;
  static_assert(dimensions <= most_dimensions, "a posterior may have 100 dimensions at most");
  static_assert(!hints_of<Own>.weighted,
                "a posterior cannot have the hint `weighted`, since a chain's steps cannot have weights; add the "
                "weight's logarithm to log_density()");
  static_assert(!hints_of<Own>.team,
                "a posterior cannot have the hint `team`, since each of its chains runs in one thread; leave it out");
  using Type = Posterior<Own, Real, dimensions>;
};

template <class Own, class Model>
std::vector<Coordinate> coordinates_of(const Model& model) {
  long count = constant_dimensions<Own>;
  if constexpr (requires { model.dimensions; }) count = static_cast<long>(model.dimensions);
  if (count < 1 || count > most_dimensions)
    throw InputError("a posterior may have from 1 to 100 dimensions, and this one has " + std::to_string(count));
  std::vector<Coordinate> all(count, {-infinity, infinity, not_a_number});
  for (int i = 0; i < count; ++i) {
    if constexpr (requires { Range(model.bounds(i)); }) {
      all[i].low = Range(model.bounds(i)).low;
      all[i].high = Range(model.bounds(i)).high;
    } else {
      static_assert(
          !requires { &Model::bounds; } && !requires { &Own::bounds; },
          "give a posterior's bounds in its model, as `mc::Range bounds(int i) const`");
    }
    if constexpr (requires { double(model.start(i)); }) {
      all[i].start = model.start(i);
    } else {
      static_assert(
          !requires { &Model::start; } && !requires { &Own::start; },
          "give a posterior's start in its model, as `double start(int i) const`");
    }
  }
  return all;
}

}  // namespace mc::detail
