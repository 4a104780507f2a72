// A proposal of importance sampling, as a sampler draws from it.
//
// It is a mixture of Gaussians over the standard normals z behind a sample's draws. Component c has a share a_c, a mean
// m_c and a lower triangular factor L_c. Component 0 is the standard normal density f itself. A sample's weight is
//   f(z) / q(z) = 1 / (a_0 + sum over c > 0 of exp(k_c + (|z|^2 - |L_c^-1 (z - m_c)|^2) / 2)),
// where k_c = log(a_c / det L_c). So no weight is over 1 / a_0.
#pragma once

#include "../../rng/math/math.hpp"

namespace mc::detail {

/// The parts of one component in a table of numbers. A triangle is stored row by row, and is only its diagonal if the
/// dimensions are not correlated.
struct ComponentLayout {
  u32 dimensions;
  bool correlated;

  /// The sum of the shares up to and with this one; and k_c.
  static constexpr u32 share_end = 0, constant = 1;
  /// m_c and L_c; then L_c^-1 m_c and L_c^-1.
  static constexpr u32 mean = 2;
  [[nodiscard]] MC_INLINE u32 factor() const { return mean + dimensions; }
  [[nodiscard]] MC_INLINE u32 whitened_mean() const { return factor() + triangle(); }
  [[nodiscard]] MC_INLINE u32 inverse() const { return whitened_mean() + dimensions; }
  [[nodiscard]] MC_INLINE u32 size() const { return inverse() + triangle(); }

  [[nodiscard]] MC_INLINE u32 triangle() const { return correlated ? dimensions * (dimensions + 1) / 2 : dimensions; }
  [[nodiscard]] MC_INLINE u32 first_column(u32 row) const { return correlated ? 0 : row; }
  [[nodiscard]] MC_INLINE u32 entry(u32 row, u32 column) const {
    return correlated ? row * (row + 1) / 2 + column : row;
  }
};

struct ProposalView {
  /// [component][ComponentLayout], in the sampler's precision.
  const void* table = nullptr;
  u32 components = 0, dimensions = 0;
  bool correlated = false;
};

/// `Correlated` is the view's, so that the loops over a diagonal have no inner one.
template <class V, bool Correlated>
class ProposalDraw {
 public:
  using Real = RealOf<V>;

  /// `dimensions` are the view's. Where they are a constant, the loops unroll and the normals stay in registers.
  MC_INLINE ProposalDraw(const ProposalView& view, u32 dimensions)
      : table_(static_cast<const Real*>(view.table)), components_(view.components), layout_{dimensions, Correlated} {}

  /// Turns standard normals into a draw from the component that the uniform u picks: m + L z.
  template <class Normals>
  MC_INLINE void move(const V& u, Normals& z) const {
    V component = 0;
    MC_NO_UNROLL
    for (u32 c = 0; c + 1 < components_; ++c)
      component += mc::select(u > table_[c * layout_.size() + ComponentLayout::share_end], Real(1), Real(0));
    const Chosen chosen(table_, layout_.size(), component);
    // A row needs the earlier normals as they were, so the last goes first.
    MC_UNROLL
    for (u32 after = layout_.dimensions; after > 0; --after) {
      const u32 row = after - 1;
      V moved = chosen[ComponentLayout::mean + row];
      MC_UNROLL
      for (u32 column = layout_.first_column(row); column <= row; ++column)
        moved = multiply_add<V>(chosen[layout_.factor() + layout_.entry(row, column)], z[column], moved);
      z[row] = moved;
    }
  }

  template <class Normals>
  [[nodiscard]] MC_INLINE V weight(Normals& z) const {
    V length = 0, ratio = table_[ComponentLayout::share_end];
    MC_UNROLL
    for (u32 row = 0; row < layout_.dimensions; ++row) length = multiply_add<V>(z[row], z[row], length);
    MC_NO_UNROLL
    for (u32 c = 1; c < components_; ++c) {
      const Real* own = table_ + c * layout_.size();
      V distance = 0;
      MC_UNROLL
      for (u32 row = 0; row < layout_.dimensions; ++row) {
        V whitened = -own[layout_.whitened_mean() + row];
        MC_UNROLL
        for (u32 column = layout_.first_column(row); column <= row; ++column)
          whitened = multiply_add<V>(z[column], own[layout_.inverse() + layout_.entry(row, column)], whitened);
        distance = multiply_add(whitened, whitened, distance);
      }
      ratio += mc::exp(multiply_add<V>(length - distance, Real(0.5), own[ComponentLayout::constant]));
    }
    return mc::reciprocal(ratio);
  }

 private:
  /// The numbers of each lane's own component.
  class Chosen {
   public:
    MC_INLINE Chosen(const Real* table, u32 size, const V& component) {
      for (int lane = 0; lane < width; ++lane) first_[lane] = table + static_cast<u32>(lane_of(component, lane)) * size;
    }
    MC_INLINE V operator[](u32 place) const {
      return from_lanes<V>([&](int lane) { return first_[lane][place]; });
    }

   private:
    static constexpr int width = Traits<V>::width;
    const Real* first_[width];
  };

  const Real* table_;
  u32 components_;
  ComponentLayout layout_;
};

}  // namespace mc::detail
