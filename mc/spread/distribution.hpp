// An output's distribution, as its fine histogram and the pilot's support show it.
#pragma once

#include "../stats/point_sums.hpp"

namespace mc::detail {

/// So many values that are taken as spread evenly from `low` to `high`. With equal ends they are an atom.
struct Stretch {
  double low, high, count;

  [[nodiscard]] bool atom() const { return low == high; }
  /// The value that `inside` of them are below.
  [[nodiscard]] double at(double inside) const { return atom() ? low : low + inside / count * (high - low); }
};

/// Ranks count values from 1. The sums must outlive this.
class Distribution {
 public:
  Distribution(const PointSums& point_sums, u32 value);

  [[nodiscard]] double total() const { return before(histogram_size); }
  /// The values in all the bins before one, and in it.
  [[nodiscard]] double before(u32 bin) const { return static_cast<double>(before_[bin]); }
  [[nodiscard]] double count(u32 bin) const { return static_cast<double>(before_[bin + 1] - before_[bin]); }
  /// The bin of the value whose rank is this, rounded up.
  [[nodiscard]] u32 bin_of(double rank) const;

  /// A bin's edges, drawn in to the least and the greatest value.
  [[nodiscard]] double lower_edge(u32 bin) const;
  [[nodiscard]] double upper_edge(u32 bin) const;
  [[nodiscard]] double width(u32 bin) const { return upper_edge(bin) - lower_edge(bin); }
  [[nodiscard]] double least() const { return least_; }
  [[nodiscard]] double greatest() const { return greatest_; }

  /// Values for each unit of width; NaN for a bin past the least or the greatest.
  [[nodiscard]] double density(u32 bin) const;
  /// Whether a bin is over twice as dense as a neighbour, so that its values may lie anywhere in it.
  [[nodiscard]] bool rough(u32 bin) const;

  /// Whether the values are whole numbers, each with a bin to itself in the core.
  [[nodiscard]] bool counted_exactly() const { return unit_bins_ && step_ > 0; }
  /// The nearest value to x that can occur in a bin, if only multiples of some whole number do.
  [[nodiscard]] double on_lattice(double x, u32 bin) const;
  /// The pilot's atoms in a bin, and its samples in all.
  [[nodiscard]] std::span<const Atom> atoms(u32 bin) const;
  [[nodiscard]] double pilot_samples() const { return support_.samples; }
  /// The most values that can be of a kind of which the pilot met so many, short of a chance of about 1 in 400.
  [[nodiscard]] double most_values(double in_pilot) const;
  /// Whether only one value can occur in a bin.
  [[nodiscard]] bool holds_one_value(u32 bin) const;

  /// Where the values of a bin that is not empty lie, in rising order. Their counts add up to the bin's.
  [[nodiscard]] std::vector<Stretch> stretches(u32 bin) const;

  /// Whether each batch has a histogram of its own, as those of chains do.
  [[nodiscard]] bool by_batch() const { return by_batch_.size() > 1; }
  /// The batch means of something that has weights[i] in bin first + i, and 0 in the others.
  [[nodiscard]] Series series(u32 first, std::span<const double> weights) const;

  /// 64 bins over the part of the core that holds samples.
  [[nodiscard]] Histogram histogram() const;

  const PointSums& sums;
  const u32 column;

 private:
  /// The first and the last multiple of the step in a bin.
  [[nodiscard]] std::pair<double, double> lattice_ends(u32 bin) const;
  /// The density of what is spread in a bin, as a guide to that of its neighbour. 0 if it has an atom.
  [[nodiscard]] double spread_density(u32 bin) const;
  /// The least or the greatest value, if the bin holds it and is far too full to have no atom.
  [[nodiscard]] std::optional<Atom> unseen_atom(u32 bin) const;
  /// Empty if the atoms do not stand out from what is spread around them.
  [[nodiscard]] std::vector<Stretch> around_atoms(u32 bin, std::span<const Atom> inside) const;

  const Support& support_;
  std::vector<std::span<const unsigned long long>> by_batch_;
  std::vector<double> edges_;
  std::vector<u64> before_;
  double least_ = -infinity, greatest_ = infinity, mean_;
  bool unit_bins_;
  /// Every value is a multiple of this; 0 if they are not all whole.
  double step_ = 0;
};

}  // namespace mc::detail
