// The chain sampler for a model that has only a log density: Metropolis and Hastings, with a proposal that a pilot has
// tuned and frozen.
//
// A point has three sets of coordinates. The model's x lie within its bounds; y are free of those, by a logarithm or a
// logit; and y = origin + unit (mean + factor z), where z has about the unit covariance. A step is one of three moves:
//  - an independent draw of Student's t in z, which a nearly normal posterior mostly accepts;
//  - a walk to z + size * normals;
//  - a slide of one y alone, by a size that varies over decades. That gets into the neck of a funnel, and out again.
#pragma once

#include "sampler.hpp"

namespace mc::detail {

inline constexpr int most_dimensions = 100;

/// Either bound may be infinite. The origin is the y of the model's start, and the unit a guess at its scale.
struct FreeCoordinate {
  double low, high, origin, unit;
};

/// The first of the sampler's bytes, which the planner fills in. The model's own follow.
struct alignas(16) PosteriorRules {
  const FreeCoordinate* coordinates;
  /// The factor is a lower triangle, row by row. Chain k starts from point k mod start_count, which is given as z.
  const double *mean, *factor, *starts;
  int dimensions;
  u32 start_count;
  /// A walk's median size, and the share of the steps that are independent draws. Half of the others are walks.
  double walk_size, independent_share;
};

/// How a chain's state starts, for the pilot to read. Its z follows.
struct PosteriorTrack {
  /// Of y, with the Jacobian; minus infinity where the model has none.
  double log_density;
  enum Move { independent, walk };
  u32 tried[2], accepted[2];
  /// The steps after the warm-up that began so near a bound that x had few digits left to tell it from that.
  u64 steps_near_bound;
};

/// The x that a model is given.
template <class Real, int Room>
struct Coordinates {
  Real item[Room];
  int count;

  MC_INLINE const Real& operator[](std::size_t i) const {
    check_index(i, count, "its coordinates");
    return item[i];
  }
  [[nodiscard]] MC_INLINE std::size_t size() const { return count; }
  [[nodiscard]] MC_INLINE const Real* begin() const { return item; }
  [[nodiscard]] MC_INLINE const Real* end() const { return item + count; }
};

template <class Density, class X, class... Context>
concept HasDensity = requires(const Density& density, const X& x, Context&... s) {
  density.log_density(x, s...);
};
template <class Density, class X, class... Context>
concept HasMeasure = requires(const Density& density, const X& x, Context&... s) {
  density.measure(x, s...);
};

/// With `Dimensions` 0, their number is known only at run time.
template <class Density, class Real, int Dimensions>
struct Posterior {
  static constexpr int room = Dimensions > 0 ? Dimensions : most_dimensions;
  using X = Coordinates<Real, room>;
  using AnyContext = ContextOf<Density, Real>;
  /// Without a measure(), the coordinates are the first run-time outputs.
  static constexpr bool measures = HasMeasure<Density, X> || HasMeasure<Density, X, AnyContext>;
  static constexpr Hints hints{.lanes = false,
                               .long_samples = false,
                               .gpu_only = hints_of<Density>.gpu_only,
                               .contiguous_scratch = hints_of<Density>.contiguous_scratch};

  struct State {
    PosteriorTrack track;
    double z[room];
    X x;
  };

  PosteriorRules rules;
  Density density;

  template <class Source>
  MC_INLINE State init(Context<Source>& s) const {
    State state{};
    const double* start = rules.starts + s.index() % rules.start_count * dimensions();
    for (int i = 0; i < dimensions(); ++i) state.z[i] = start[i];
    state.track.log_density = log_density_at(state.z, state.x, s);
    return state;
  }

  template <class Source>
  MC_INLINE void step(State& state, Context<Source>& s) const {
    if (!driver_of(s).around().warming && is_near_bound(state.x)) ++state.track.steps_near_bound;
    const double choice = s.uniform();
    const bool independent = choice < rules.independent_share;
    const bool slides = choice > (1 + rules.independent_share) / 2;
    const int move = independent ? PosteriorTrack::independent : PosteriorTrack::walk;
    double z[room];
    if (slides) {
      slide(state.z, z, s);
    } else {
      const double size = independent ? mc::sqrt(degrees() / (2 * s.gamma(Real(degrees() / 2))))
                                      : rules.walk_size * mc::exp(Real(0.5) * s.normal());
      MC_NO_UNROLL
      for (int i = 0; i < dimensions(); ++i) z[i] = (independent ? 0 : state.z[i]) + size * s.normal();
    }
    X x;
    const double there = log_density_at(z, x, s), here = state.track.log_density;
    const double correction = independent ? log_of_t(state.z) - log_of_t(z) : 0;
    // A pilot's chain that starts where there is no density wanders until it finds some.
    const bool accepts = there - here + correction > -s.exponential() || here == -infinity;
    if (!slides) ++state.track.tried[move];
    if (!accepts) return;
    if (!slides) ++state.track.accepted[move];
    state.track.log_density = there;
    state.x.count = x.count;
    for (int i = 0; i < dimensions(); ++i) {
      state.z[i] = z[i];
      state.x.item[i] = x.item[i];
    }
  }

  template <class Source>
  MC_INLINE auto measure(const State& state, Context<Source>& s) const {
    if constexpr (HasMeasure<Density, X, AnyContext>) {
      return density.measure(state.x, s);
    } else if constexpr (measures) {
      return density.measure(state.x);
    } else {
      const auto count = static_cast<u32>(dimensions());
      for (u32 i = 0; i < count; ++i) s.set({0, count}, i, state.x.item[i]);
    }
  }

 private:
  [[nodiscard]] MC_INLINE int dimensions() const { return Dimensions > 0 ? Dimensions : rules.dimensions; }

  [[nodiscard]] MC_INLINE bool is_near_bound(const X& x) const {
    // 16 units in the last place; and near 0, about where the numbers end.
    constexpr double share = is_single<Real> ? 0x1p-19 : 0x1p-48, least = is_single<Real> ? 1e-36 : 1e-300;
    bool near_bound = false;
    for (int i = 0; i < dimensions(); ++i) {
      const double gap = mc::min(x.item[i] - rules.coordinates[i].low, rules.coordinates[i].high - x.item[i]);
      near_bound = near_bound || gap < share * mc::abs(x.item[i]) + least;
    }
    return near_bound;
  }

  /// Four sums do not wait for each other.
  static MC_INLINE double dot(const double* a, const double* b, int count) {
    double sums[4]{};
    int i = 0;
    for (; i + 4 <= count; i += 4) {
      MC_ALWAYS_UNROLL
      for (int j = 0; j < 4; ++j) sums[j] += a[i + j] * b[i + j];
    }
    for (; i < count; ++i) sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  /// Along the u for which factor u is an axis of y. A step of length 1 in z is that y's standard deviation, given the
  /// others.
  template <class Source>
  MC_INLINE void slide(const double* from, double* z, Context<Source>& s) const {
    const int axis = s.integer(dimensions());
    const double* row = rules.factor;
    for (int i = 0; i < dimensions(); row += ++i) z[i] = i <= axis ? (i == axis ? 1 : 0) : -dot(row, z, i) / row[i];
    const double size = mc::exp(2 * s.normal());
    const double length = size * s.normal() / mc::sqrt(dot(z, z, dimensions()));
    for (int i = 0; i < dimensions(); ++i) z[i] = from[i] + length * z[i];
  }

  /// Of the independent draws' t. It grows with the dimensions, or their radius would spread far wider than a normal's.
  [[nodiscard]] MC_INLINE double degrees() const { return dimensions() + 3; }

  [[nodiscard]] MC_INLINE double log_of_t(const double* z) const {
    return -(degrees() + dimensions()) / 2 * mc::log(1 + dot(z, z, dimensions()) / degrees());
  }

  /// Returns x for a y, and adds log(dx / dy), less a constant, to `jacobian`.
  static MC_INLINE double bounded(double y, const FreeCoordinate& bounds, double& jacobian) {
    const bool below = bounds.low > -infinity, above = bounds.high < infinity;
    if (!below && !above) return y;
    if (below != above) {
      jacobian += y;
      return below ? bounds.low + mc::exp(y) : bounds.high - mc::exp(y);
    }
    // From the nearer end, which keeps the digits there.
    const double odds = mc::exp(-mc::abs(y)), gap = (bounds.high - bounds.low) * odds / (1 + odds);
    jacobian -= mc::abs(y) + 2 * mc::log(1 + odds);
    return y < 0 ? bounds.low + gap : bounds.high - gap;
  }

  /// Sets x too. The model is never asked on a bound or past it, and its NaN counts as no density.
  template <class Source>
  MC_INLINE double log_density_at(const double* z, X& x, [[maybe_unused]] Context<Source>& s) const {
    double total = 0;
    bool inside = true;
    const double* row = rules.factor;
    x.count = dimensions();
    for (int i = 0; i < dimensions(); row += ++i) {
      const FreeCoordinate own = rules.coordinates[i];
      x.item[i] = Real(bounded(own.origin + own.unit * (rules.mean[i] + dot(row, z, i + 1)), own, total));
      inside = inside && x.item[i] > own.low && x.item[i] < own.high;
    }
    if (!inside) return -infinity;
    if constexpr (HasDensity<Density, X>) {
      total += density.log_density(static_cast<const X&>(x));
    } else {
      // A proposal is no sample, so it scores nothing.
      Scoreboard& scores = driver_of(s).around().scores;
      const Scoreboard of_samples = scores;
      scores = {{}, {}, of_samples.counters};
      total += density.log_density(static_cast<const X&>(x), s);
      scores = of_samples;
    }
    return total > -infinity ? total : -infinity;
  }
};

}  // namespace mc::detail
