// A sampler that wraps another, and gives each of its samples a weight w: the product of the model's own factors, and
// under importance sampling of the proposal's.
//
// For a model with n output values y it yields 2n + 1: each w y, each w y^2, and w. Controls and scores are multiplied
// by w. The loops and the sums so need to know nothing of weights.
#pragma once

#include "proposal.hpp"
#include "sampler.hpp"
#include "weighted_bins.hpp"

namespace mc::detail {

/// What a weighted sampler holds, before the one that it wraps.
struct alignas(16) WeightRules {
  ProposalView proposal;
  /// One for each output value, or null.
  const WeightedBins* histograms = nullptr;
  /// How many output values the model sets at run time, and the first cell of scratch for the proposal's normals.
  u32 set_values = 0, first_cell = 0;
  bool bridged = false;
};

/// The columns that a weighted sampler yields for so many output values.
struct WeightedColumns {
  u32 values;

  [[nodiscard]] MC_INLINE constexpr u32 square(u32 value) const { return values + value; }
  [[nodiscard]] MC_INLINE constexpr u32 weight() const { return 2 * values; }
  [[nodiscard]] MC_INLINE constexpr u32 size() const { return weight() + 1; }
};

/// The facts of Weighted<Sampler, Real, steers>, from those of the sampler.
MC_INLINE constexpr SamplerFacts weighted_facts(SamplerFacts facts, bool steers) {
  facts.outputs = WeightedColumns{facts.outputs}.size();
  if (steers && facts.fixed_draws == 0) facts.group = 1;
  facts.sampler_bytes = sizeof(WeightRules) + divide_up(facts.sampler_bytes, 16U) * 16;
  if (facts.kind == Kind::walk) facts.state_bytes = (facts.single ? 16 : 32) + divide_up(facts.state_bytes, 16U) * 16;
  facts.weighs = false;
  facts.fixed_draws = 0;
  return facts;
}

/// A proposal's normals: in registers if the sampler says how many it takes, and otherwise in scratch.
template <class V, u32 Size>
struct HeldNormals {
  V item[Size];

  MC_INLINE HeldNormals(const WeightRules& /*rules*/, const ThreadScratch& /*scratch*/) {}
  MC_INLINE V& operator[](u32 i) { return item[i]; }
  static MC_INLINE u32 size() { return Size; }
};
template <class V>
struct HeldNormals<V, 0> : ScratchView<V> {
  MC_INLINE HeldNormals(const WeightRules& rules, const ThreadScratch& scratch)
      : ScratchView<V>(scratch.view<V>(rules.first_cell, rules.proposal.dimensions)) {}
};

template <class Sampler>
struct SameEngine {};
template <OwnsEngine Sampler>
struct SameEngine<Sampler> {
  using CurandEngine = typename Sampler::CurandEngine;
};

/// What weighted samples and walks share. Its members are public, since the host lays their bytes out.
template <class Sampler, class Real, bool Steers>
struct WeightedParts : SameEngine<Sampler> {
  static constexpr u32 fixed_draws_inside = fixed_draws_of<Sampler>;
  static constexpr Hints hints{.lanes = hints_of<Sampler>.lanes,
                               .long_samples = hints_of<Sampler>.long_samples || (Steers && fixed_draws_inside == 0),
                               .gpu_only = hints_of<Sampler>.gpu_only,
                               .contiguous_scratch = hints_of<Sampler>.contiguous_scratch,
                               .weighted = false,
                               .team = false};
  template <class V>
  using Normals = HeldNormals<V, fixed_draws_inside>;

  WeightRules rules;
  Sampler inner;

 protected:
  /// Starts a sample, and returns the proposal's weight.
  template <class Source, class V>
  MC_INLINE V begin(Driver<Source>& outer, Normals<V>& z) const {
    const Surroundings& around = outer.around();
    MC_NO_UNROLL
    for (u32 i = 0; i < rules.set_values; ++i) store_value(cell(around, returned + i), V(0));
    if constexpr (Steers) {
      if (around.probe.points == nullptr) return draw_point(outer, z);
      read_point(around, z);
    }
    return 1;
  }

  /// Returns call(s), where s is the wrapped sampler's context, and brings `weight` up to date.
  template <class Source, class V, class Call>
  MC_INLINE auto within(Driver<Source>& outer, const Normals<V>& z, Weight<V>& weight, const Call& call) const {
    const Weighing<Source> weighing(outer.source(), weight, kind_of<Sampler, Real> == Kind::sample);
    const auto source = [&] {
      if constexpr (Steers) {
        return Steered<Source, Normals<V>>(weighing, z, rules.bridged);
      } else {
        return weighing;
      }
    };
    Driver<decltype(source())> driver(source());
    driver.around() = outer.around();
    if (rules.set_values > 0) driver.around().outputs = cell(outer.around(), returned);
    auto result = call(driver.context());
    outer.source() = static_cast<const Source&>(driver.source());
    weight = driver.source().weight();
    return result;
  }

  /// The weighted columns of a sample that has ended.
  template <class V, class Returned>
  [[nodiscard]] MC_INLINE auto finish(const Surroundings& around, const Returned& values,
                                      const Weight<V>& weight) const {
    const V w = weight.value;
    Values<V, yielded, Returned::controls> columns{};
    if (rules.set_values == 0) {
      constexpr WeightedColumns places{returned};
      MC_UNROLL
      for (int i = 0; i < Returned::outputs; ++i)
        weigh(around, i, V(values.item[i]), w, columns.item[i], columns.item[places.square(i)]);
      columns.item[places.weight()] = w;
    } else {
      weigh_in_memory(around, values, w);
      MC_UNROLL
      for (u32 i = 0; i < yielded; ++i) columns.item[i] = load_value<V>(cell(around, i));
    }
    MC_UNROLL
    for (int i = 0; i < Returned::controls; ++i) {
      const V control = values.item[Returned::outputs + i];
      columns.item[yielded + i] = around.probe.shows == Probe::Shows::sums ? w * control : control;
    }
    if (around.probe.shows == Probe::Shows::draws) {
      columns.item[0] = fixed_draws_inside > 0 ? fixed_draws_inside : weight.draws;
      if constexpr (yielded > 1) columns.item[1] = weight.highest_uniform;
      if (yielded == 1 && rules.set_values > 0) store_value(cell(around, 1), weight.highest_uniform);
    }
    return columns;
  }

 private:
  static constexpr u32 returned = Signature<Sampler, Real>::Returned::outputs;
  static constexpr u32 yielded = WeightedColumns{returned}.size();

  /// A column of the sample in hand. Only a recorded sample has them in memory, as one with run-time outputs is.
  static MC_INLINE Real* cell(const Surroundings& around, u32 column) {
    return static_cast<Real*>(around.outputs) - yielded * around.output_stride + column * around.output_stride;
  }

  /// Each lane has the next point, and spare lanes the last.
  template <class V>
  MC_INLINE void read_point(const Surroundings& around, Normals<V>& z) const {
    const Probe& probe = around.probe;
    const u64 first = around.index - probe.first_sample;
    MC_UNROLL
    for (u32 i = 0; i < z.size(); ++i) {
      z[i] = from_lanes<V>([&](int lane) {
        return static_cast<Real>(probe.points[i * probe.count + mc::min(first + lane, probe.count - 1)]);
      });
    }
  }

  /// It takes a uniform, which picks the component, and then a normal for each dimension.
  template <class Source, class V>
  MC_INLINE V draw_point(Driver<Source>& outer, Normals<V>& z) const {
    if constexpr (ReportsDraws<Source>) outer.source().be_heard(false);
    const V u = outer.uniform();
    MC_UNROLL
    for (u32 i = 0; i < z.size(); ++i) z[i] = outer.normal();
    if constexpr (ReportsDraws<Source>) outer.source().be_heard(true);
    const auto move_and_weigh = [&](const auto& proposal) {
      proposal.move(u, z);
      return proposal.weight(z);
    };
    if (rules.proposal.correlated) return move_and_weigh(ProposalDraw<V, true>(rules.proposal, z.size()));
    return move_and_weigh(ProposalDraw<V, false>(rules.proposal, z.size()));
  }

  template <class V>
  MC_INLINE void weigh(const Surroundings& around, u32 value, const V& y, const V& w, V& product, V& square) const {
    product = around.probe.shows == Probe::Shows::sums ? w * y : y;
    square = product * y;
    if (rules.histograms == nullptr || rules.histograms[value].edges == nullptr) return;
    for (int lane = 0; lane < (is_lanes<V> ? around.lanes_wanted : 1); ++lane)
      count_weighted(around.scores, rules.histograms[value], lane_of(y, lane), lane_of(w, lane));
  }

  template <class V, class Returned>
  MC_INLINE void weigh_in_memory(const Surroundings& around, const Returned& values, const V& w) const {
    const WeightedColumns places{returned + rules.set_values};
    MC_UNROLL
    for (int i = 0; i < Returned::outputs; ++i) store_value(cell(around, i), V(values.item[i]));
    MC_NO_UNROLL
    for (u32 i = 0; i < places.values; ++i) {
      V product = 0, square = 0;
      weigh(around, i, load_value<V>(cell(around, i)), w, product, square);
      store_value(cell(around, i), product);
      store_value(cell(around, places.square(i)), square);
    }
    store_value(cell(around, places.weight()), w);
  }
};

/// With `Steers`, the sampler's draws come from a proposal.
template <class Sampler, class Real, bool Steers, Kind = kind_of<Sampler, Real>>
struct Weighted;

template <class Sampler, class Real, bool Steers>
struct Weighted<Sampler, Real, Steers, Kind::sample> : WeightedParts<Sampler, Real, Steers> {
  template <class Source>
  MC_INLINE auto operator()(Context<Source>& s) const {
    using V = typename Source::Value;
    Driver<Source>& outer = driver_of(s);
    HeldNormals<V, fixed_draws_of<Sampler>> z(this->rules, outer.around().scratch);
    Weight<V> weight{this->begin(outer, z)};
    const auto values = this->within(outer, z, weight, [&](auto& inside) { return evaluate(this->inner, inside); });
    return this->finish(outer.around(), values, weight);
  }
};

/// A history has one weight, so it cannot have secondaries.
template <class Sampler, class Real, bool Steers>
struct Weighted<Sampler, Real, Steers, Kind::walk> : WeightedParts<Sampler, Real, Steers> {
  struct WeightedState {
    alignas(16) Weight<Real> weight;
    alignas(16) typename Signature<Sampler, Real>::State walker;
  };

  template <class Source>
  MC_INLINE WeightedState start(Context<Source>& s) const {
    HeldNormals<Real, 0> z(this->rules, driver_of(s).around().scratch);
    Weight<Real> weight{this->begin(driver_of(s), z)};
    const auto walker = carry_on(s, weight, [&](auto& inside) { return this->inner.start(inside); });
    return {weight, walker};
  }

  template <class Source>
  MC_INLINE bool step(WeightedState& state, Context<Source>& s) const {
    return carry_on(s, state.weight, [&](auto& inside) -> bool { return this->inner.step(state.walker, inside); });
  }

  template <class Source>
  MC_INLINE auto measure(WeightedState& state, Context<Source>& s) const {
    const auto values =
        carry_on(s, state.weight, [&](auto& inside) { return evaluate(this->inner, inside, state.walker); });
    return this->finish(driver_of(s).around(), values, state.weight);
  }

 private:
  template <class Source, class Call>
  MC_INLINE auto carry_on(Context<Source>& s, Weight<Real>& weight, const Call& call) const {
    return this->within(driver_of(s), HeldNormals<Real, 0>(this->rules, driver_of(s).around().scratch), weight, call);
  }
};

}  // namespace mc::detail
