// A sampler that wraps another, for Sobol' indices.
//
// A sample has two independent sets of draws, A and B. With G groups of draws, the model is evaluated G + 2 times: on
// each hybrid, which has one group from B and the rest from A; on B; and last on A, whose outputs and scores are the
// sample's. For each chosen value, whose evaluations less a centre are h, b and a, it then yields IndexColumns.
#pragma once

#include "sampler.hpp"

namespace mc::detail {

/// The columns of one chosen value.
struct IndexColumns {
  u32 groups;

  /// (a + b) / 2 and (a^2 + b^2) / 2, which give the variance.
  static constexpr u32 mean = 0, square = 1;
  /// b (h - a), whose mean is the variance that the group explains alone (Saltelli, 2010).
  static MC_INLINE constexpr u32 first(u32 group) { return 2 + 2 * group; }
  /// (h - a)^2 / 2, whose mean is the variance that is left when all other draws are known (Jansen, 1999).
  static MC_INLINE constexpr u32 total(u32 group) { return 3 + 2 * group; }
  [[nodiscard]] MC_INLINE constexpr u32 size() const { return first(groups); }
};

/// An output value, which counts as (value - centre) * scale.
struct ChosenValue {
  u32 value = 0;
  double centre = 0, scale = 1;
};

/// What a PickFreeze sampler holds, before the one that it wraps.
struct alignas(16) HybridRules {
  /// The group of each of a sample's first draws. The last of these stands for all later draws too.
  Array<u32> group_of_draw;
  Array<ChosenValue> chosen;
  /// The groups, and how many output values the model sets at run time.
  u32 groups = 0, set_values = 0;
};

/// The facts of PickFreeze<Sampler, Real, held>, from those of the sampler.
MC_INLINE constexpr SamplerFacts pick_freeze_facts(SamplerFacts facts, u32 held) {
  facts.outputs += held;
  facts.group = 1;
  facts.sampler_bytes = sizeof(HybridRules) + divide_up(facts.sampler_bytes, 16U) * 16;
  facts.fixed_draws = 0;
  return facts;
}

template <class Source>
concept SkipsDraws = Source::random_access;

/// The first draws of both sets, for a sampler that is known to take so many. They are made once, and stay in
/// registers.
template <class Source, u32 Count>
struct KeptDraws {
  using Bits = decltype(std::declval<Source&>().bits());
  Bits a[Count > 0 ? Count : 1], b[Count > 0 ? Count : 1];

  explicit MC_INLINE KeptDraws(Source& source) {
    MC_UNROLL
    for (int i = 0; i < static_cast<int>(Count); ++i) {
      a[i] = source.bits();
      b[i] = source.bits();
    }
  }
};

/// Draw j of an evaluation is draw 2j of the source in A, and 2j + 1 in B. A normal too is made from one draw, so that
/// this holds whichever kind each evaluation asks for. Those past the kept ones are made again for each evaluation.
template <class Source, u32 Kept>
class HybridSource {
 public:
  using Real = typename Source::Real;
  using Value = typename Source::Value;
  static constexpr bool unrolls = false, mirrors = false, may_be_quasi = false;

  /// Evaluation g is the hybrid of group g. Number `groups` is B, and the next is A.
  MC_INLINE HybridSource(Source& source, const KeptDraws<Source, Kept>& kept, const HybridRules& rules, u32 evaluation)
      : source_(&source), kept_(&kept), rules_(&rules), evaluation_(evaluation) {}

  MC_INLINE void fresh() {}
  MC_INLINE Value normal() { return normal_quantile(to_uniform<Value>(bits())); }

  MC_INLINE auto bits() {
    const u32 number = draws_++;
    const u32 group = rules_->group_of_draw[mc::min(number, low_half(rules_->group_of_draw.size() - 1))];
    const bool from_b = evaluation_ == group || evaluation_ == rules_->groups;
    if constexpr (Kept > 0) {
      if (number < Kept) {
        const auto a = kept_->a[number], b = kept_->b[number];
        return from_b ? b : a;
      }
    }
    if constexpr (SkipsDraws<Source>) {
      source_->reserve(from_b ? 1 : 0);
      const auto draw = source_->bits();
      source_->reserve(from_b ? 0 : 1);
      return draw;
    } else {
      const auto a = source_->bits();
      const auto b = source_->bits();
      return from_b ? b : a;
    }
  }

  [[nodiscard]] MC_INLINE u32 draws() const { return draws_; }

 private:
  Source* source_;
  const KeptDraws<Source, Kept>* kept_;
  const HybridRules* rules_;
  u32 evaluation_, draws_ = 0;
};

/// A sample's columns while they are worked out.
template <class V>
struct ColumnCells {
  RealOf<V>* first;
  std::size_t stride;

  [[nodiscard]] MC_INLINE V get(u32 column) const { return load_value<V>(first + column * stride); }
  MC_INLINE void put(u32 column, const V& value) const { store_value(first + column * stride, value); }
};

/// The index columns follow the model's values. If `Held` is their number, they are returned, so that a summing kernel
/// can keep them. With 0 they are written as run-time outputs, and may be any number.
template <class Sampler, class Real, u32 Held>
struct PickFreeze {
  static constexpr Hints hints{.lanes = hints_of<Sampler>.lanes,
                               .long_samples = true,
                               .gpu_only = hints_of<Sampler>.gpu_only,
                               .contiguous_scratch = hints_of<Sampler>.contiguous_scratch,
                               .weighted = false,
                               .team = false};
  using Returned = typename Signature<Sampler, Real>::Returned;
  static constexpr u32 returned = Returned::outputs;

  /// These are public, since the host lays their bytes out.
  HybridRules rules;
  Sampler inner;

  template <class Source>
  MC_INLINE auto operator()(Context<Source>& s) const {
    using V = typename Source::Value;
    constexpr std::size_t width = Traits<V>::width;
    Driver<Source>& outer = driver_of(s);
    const Surroundings& around = outer.around();
    Real held[Held > 0 ? (returned + Held) * width : 1];
    ColumnCells<V> cells{held, width};
    if constexpr (Held == 0)
      cells = {static_cast<Real*>(around.outputs) - returned * around.output_stride, around.output_stride};

    Values<V, returned + Held, Returned::controls> columns{};
    const u32 draws = evaluate_all(outer, cells, columns);
    MC_NO_UNROLL
    for (u32 i = 0; i < rules.chosen.size(); ++i) combine(i, cells);
    if (around.probe.shows == Probe::Shows::draws) cells.put(first_column(0), V(static_cast<Real>(draws)));
    MC_UNROLL
    for (u32 i = 0; i < returned + Held; ++i) columns.item[i] = cells.get(i);
    return columns;
  }

 private:
  [[nodiscard]] MC_INLINE u32 first_column(u32 chosen) const {
    return returned + rules.set_values + chosen * IndexColumns{rules.groups}.size();
  }

  /// Leaves each hybrid's values in its group's column `first`, those of B in `square`, and A's in their own columns.
  /// Returns the draws that A took.
  template <class Source, class V, class Columns>
  MC_INLINE u32 evaluate_all(Driver<Source>& outer, const ColumnCells<V>& cells, Columns& columns) const {
    Source& source = outer.source();
    source.keep();
    const KeptDraws<Source, fixed_draws_of<Sampler>> kept(source);
    const auto start = source.mark();
    auto furthest = start;
    u32 draws = 0;
    MC_NO_UNROLL
    for (u32 evaluation = 0; evaluation < rules.groups + 2; ++evaluation) {
      source.go_to(start);
      source.fresh();
      Driver<HybridSource<Source, fixed_draws_of<Sampler>>> driver({source, kept, rules, evaluation});
      driver.around() = outer.around();
      if (evaluation <= rules.groups) driver.around().scores = {{}, {}, outer.around().scores.counters};
      MC_NO_UNROLL
      for (u32 i = 0; Held == 0 && i < rules.set_values; ++i) cells.put(returned + i, V(0));

      const auto values = evaluate(inner, driver.context());
      MC_UNROLL
      for (int i = 0; i < Returned::outputs; ++i) cells.put(i, V(values.item[i]));
      MC_UNROLL
      for (int i = 0; i < Returned::controls; ++i) columns.item[returned + Held + i] = V(values.item[returned + i]);
      columns.truths = values.truths;
      draws = driver.source().draws();
      if (source.mark().position() > furthest.position()) furthest = source.mark();

      const u32 column = evaluation < rules.groups ? IndexColumns::first(evaluation) : IndexColumns::square;
      MC_NO_UNROLL
      for (u32 i = 0; evaluation <= rules.groups && i < rules.chosen.size(); ++i)
        cells.put(first_column(i) + column, cells.get(rules.chosen[i].value));
    }
    // Evaluations may take different numbers of draws, and no draw may serve two samples.
    source.go_to(furthest);
    return draws;
  }

  template <class V>
  MC_INLINE void combine(u32 chosen, const ColumnCells<V>& cells) const {
    const ChosenValue& value = rules.chosen[chosen];
    const auto centre = static_cast<Real>(value.centre), scale = static_cast<Real>(value.scale);
    const auto centred = [&](u32 column) -> V { return (cells.get(column) - centre) * scale; };
    const u32 first = first_column(chosen);
    const V a = centred(value.value), b = centred(first + IndexColumns::square);
    cells.put(first + IndexColumns::mean, (a + b) * Real(0.5));
    cells.put(first + IndexColumns::square, (a * a + b * b) * Real(0.5));
    MC_NO_UNROLL
    for (u32 group = 0; group < rules.groups; ++group) {
      const V change = centred(first + IndexColumns::first(group)) - a;
      cells.put(first + IndexColumns::first(group), b * change);
      cells.put(first + IndexColumns::total(group), change * change * Real(0.5));
    }
  }
};

}  // namespace mc::detail
