// Sources for samples that have a weight. Each wraps another source.
#pragma once

#include "block_source.hpp"
#include "conversions.hpp"

namespace mc::detail {

/// What a sample with a weight has done so far.
template <class V>
struct Weight {
  V value = 1;
  /// Its steered draws, and the highest normal that any uniform among them was made of.
  u32 draws = 0;
  V highest_uniform = 0;
};

/// Has the draws of the source that it wraps, and keeps the sample's weight.
template <class Source>
class Weighing : public Source {
 public:
  using Real = typename Source::Real;
  using Value = typename Source::Value;
  static constexpr bool weighs = true;

  /// With `in_order`, the model's first factor must come before its first score, which would otherwise miss it.
  MC_INLINE Weighing(const Source& source, const Weight<Value>& weight, bool in_order)
      : Source(source), weight_(weight), awaits_factor_(in_order) {}

  /// A factor that is negative or too late makes the weight NaN, which stops the run.
  MC_INLINE void multiply_weight(const Value& factor) {
    weight_.value = mc::select(factor >= 0 && !scored_early_, weight_.value * factor, Real(not_a_number));
    awaits_factor_ = false;
  }

  MC_INLINE Value weight_of_score() {
    scored_early_ = scored_early_ || awaits_factor_;
    return weight_.value;
  }

  [[nodiscard]] MC_INLINE const Weight<Value>& weight() const { return weight_; }

 protected:
  Weight<Value> weight_;

 private:
  bool awaits_factor_, scored_early_ = false;
};

/// Makes draw j of a sample from normals[j], which a proposal chose. Each kind of draw rises with its normal, and has
/// its usual distribution if that is a standard one. Past the last, normals come from the wrapped source, and so do
/// all draws of plain bits.
template <class Source, class Normals>
class Steered : public Weighing<Source> {
 public:
  using Real = typename Source::Real;
  using Value = typename Source::Value;
  static constexpr bool steers = true, unrolls = false, may_be_quasi = true, random_access = false;

  /// With `bridged`, paths are drawn as under Sobol points, whatever the generator. A pilot so sees the draws in the
  /// order that the run will have.
  MC_INLINE Steered(const Weighing<Source>& source, const Normals& normals, bool bridged)
      : Weighing<Source>(source), normals_(normals), bridged_(bridged) {}

  [[nodiscard]] MC_INLINE bool quasi() const { return bridged_; }

  MC_INLINE Value normal() {
    const u32 number = this->weight_.draws++;
    if (number >= normals_.size()) return Source::normal();
    if constexpr (ReportsDraws<Source>) this->report_normal(normals_[number]);
    return normals_[number];
  }

  /// Never 0 or 1. It keeps all its digits near 0.
  MC_INLINE Value uniform() {
    const Value z = normal(), tail = tail_beyond(z);
    this->weight_.highest_uniform = mc::max(this->weight_.highest_uniform, z);
    return mc::select(z < 0, tail, mc::min(1 - tail, Real(is_single<Real> ? 1 - 0x1p-24 : 1 - 0x1p-53)));
  }

  /// -log P(Z > z). Below 0 that probability is 1 - tail, and what it loses to rounding is added back.
  MC_INLINE Value exponential() {
    const Value z = normal(), tail = tail_beyond(z), rest = as_rounded<Value>(1 - tail);
    const Value lost = tail - as_rounded<Value>(1 - rest);
    return mc::select(z < 0, lost, 0) - plain_log(mc::select(z < 0, rest, tail));
  }

  MC_INLINE SinCos<Value> angle() {
    const Value turn = Real(6.283185307179586) * (uniform() - Real(0.5));
    return {mc::sin(turn), mc::cos(turn)};
  }

  /// A uniform as a fraction of 2^64, which keeps its digits at both ends. Its last bits are not random.
  MC_INLINE u64 ranked_bits() {
    const Real z = normal();
    const auto tail = static_cast<u64>(tail_beyond(z) * Real(0x1p64));
    return z < 0 ? tail : ~tail;
  }

 private:
  static MC_INLINE Value tail_beyond(const Value& z) {
    return mc::max(normal_tail(mc::abs(z)), Real(is_single<Real> ? 0x1p-126 : 0x1p-1022));
  }

  Normals normals_;
  bool bridged_;
};

}  // namespace mc::detail
