// Where in its bin a value lies. Values are taken as spread evenly, unless they are whole numbers or the bin has atoms.
#include <algorithm>
#include <cmath>

#include "distribution.hpp"

namespace mc::detail {

std::pair<double, double> Distribution::lattice_ends(u32 bin) const {
  const bool has_greatest = bin > histogram_bins || greatest_ < edges_[bin];
  return {std::ceil(lower_edge(bin) / step_) * step_ + 0.0,  // never -0
          has_greatest ? greatest_ : (std::ceil(upper_edge(bin) / step_) - 1) * step_};
}

double Distribution::on_lattice(double x, u32 bin) const {
  if (step_ == 0) return x;
  const auto [first, last] = lattice_ends(bin);
  return first <= last ? std::clamp(std::round(x / step_) * step_ + 0.0, first, last) : x;
}

bool Distribution::holds_one_value(u32 bin) const {
  return width(bin) == 0 || (step_ > 0 && lattice_ends(bin).first == lattice_ends(bin).second);
}

double Distribution::most_values(double in_pilot) const {
  // A chain's pilot counts for a sixteenth of its length.
  const double repeats = by_batch() ? 16 : 1;
  return (in_pilot + 3 * std::sqrt(in_pilot * repeats) + 6 * repeats) / pilot_samples() * total();
}

double Distribution::spread_density(u32 bin) const { return density(bin) > 0 && atoms(bin).empty() ? density(bin) : 0; }

std::optional<Atom> Distribution::unseen_atom(u32 bin) const {
  const bool has_least = before(bin) == 0, has_greatest = before(bin + 1) == total();
  if (!(has_least || has_greatest) || !std::isfinite(least_)) return {};
  const double spread = spread_density(has_least ? bin + 1 : bin - 1) * width(bin);
  // A steep density can fill a bin too. The pilot would have met an atom of this weight eight times, and so rules it
  // out.
  const bool ruled_out = (count(bin) - spread) / total() * pilot_samples() >= 8;
  if (count(bin) < 4 * spread + 10 || ruled_out) return {};
  const bool at_least = has_least && (!has_greatest || mean_ - least_ < greatest_ - mean_);
  return Atom{.value = at_least ? least_ : greatest_, .count = 1};
}

// What lies between the atoms is as dense as the neighbouring bin on that side, or as the pilot found it if that is
// more. The atoms share the rest as they did in the pilot.
std::vector<Stretch> Distribution::around_atoms(u32 bin, std::span<const Atom> inside) const {
  const double left = spread_density(bin - 1), right = spread_density(bin + 1);
  std::vector<Stretch> all;
  double spread = 0, in_pilot = 0;
  const auto add_gap = [&](double low, double high, double guide, u32 pilot_count) {
    const double by_pilot = pilot_count >= 3 ? pilot_count / pilot_samples() * total() : 0;
    const double values = low < high ? std::max(guide * (high - low), by_pilot) : 0;
    if (values > 0) all.push_back({low, high, values});
    spread += values;
  };
  for (std::size_t i = 0; i < inside.size(); ++i) {
    const Atom& atom = inside[i];
    if (i == 0) {
      add_gap(lower_edge(bin), atom.value, left, atom.below);
    } else {
      const Atom& previous = inside[i - 1];
      add_gap(previous.value, atom.value, std::min(left, right), atom.below - previous.below - previous.count);
    }
    all.push_back({atom.value, atom.value, static_cast<double>(atom.count)});
    in_pilot += atom.count;
  }
  add_gap(inside.back().value, upper_edge(bin), right, inside.back().above);

  const double on_atoms = count(bin) - spread;
  if (!(on_atoms > std::max(spread / 3, 4 * std::sqrt(spread)))) return {};
  for (Stretch& stretch : all) {
    if (stretch.atom()) stretch.count *= on_atoms / in_pilot;
  }
  return all;
}

std::vector<Stretch> Distribution::stretches(u32 bin) const {
  Stretch even{lower_edge(bin), upper_edge(bin), count(bin)};
  if (step_ > 0) {
    const auto [first, last] = lattice_ends(bin);
    if (first == last) return {{first, last, count(bin)}};
    // Each multiple stands for the half step on either side of it.
    if (first < last) even = {first - step_ / 2, last + step_ / 2, count(bin)};
  }
  std::vector<Stretch> found;
  if (!atoms(bin).empty()) {
    found = around_atoms(bin, atoms(bin));
  } else if (const std::optional<Atom> unseen = unseen_atom(bin)) {
    found = around_atoms(bin, {&*unseen, 1});
  }
  return found.empty() ? std::vector{even} : found;
}

}  // namespace mc::detail
