// Antithetic pairs: a sample is evaluated twice, the second time on the mirror image of its draws.
#pragma once

#include "base/portability.hpp"

namespace mc::detail {

/// Wraps a source, so that it can give 1 - u for each uniform and -z for each normal.
template <class Source>
class Mirrorable : public Source {
 public:
  using Source::Source;
  static constexpr bool mirrors = true;

  MC_INLINE void mirror(bool on) { mirrored_ = on; }
  [[nodiscard]] MC_INLINE bool mirrored() const { return mirrored_; }

  MC_INLINE auto bits() {
    const auto draw = Source::bits();
    return mirrored_ ? ~draw : draw;
  }
  MC_INLINE auto normal() { return signed_as_mirrored(Source::normal()); }
  [[nodiscard]] MC_INLINE auto normal_at(u32 dimension) const {
    return signed_as_mirrored(Source::normal_at(dimension));
  }

 private:
  template <class V>
  [[nodiscard]] MC_INLINE V signed_as_mirrored(const V& z) const {
    return mirrored_ ? -z : z;
  }

  bool mirrored_ = false;
};

/// Moves a source through a pair. The halves may take different numbers of draws, so the stream goes on from the
/// further end, and no draw serves two pairs.
template <class Source>
class Pairing {
 public:
  MC_INLINE void start(Source& source) {
    source.keep();
    mark_ = source.mark();
  }

  MC_INLINE void go_back(Source& source) {
    const typename Source::Mark first_end = source.mark();
    source.go_to(mark_);
    mark_ = first_end;
    source.mirror(true);
  }

  MC_INLINE void finish(Source& source) {
    if (mark_.position() > source.mark().position()) source.go_to(mark_);
    source.mirror(false);
  }

 private:
  typename Source::Mark mark_{};
};

}  // namespace mc::detail
