#include "halves.hpp"

#include <algorithm>
#include <cmath>

#include "batches.hpp"

namespace mc::detail {

Halves::Halves(const ChainRecords& chains, u32 column) {
  if (chains.length() < 4 || chains.size() == 0) return;
  const auto count = static_cast<double>(chains.size()), length = static_cast<double>(chains.length());
  half_length = length / 2;
  const u64 middle =
      std::ranges::min(chains.cuts(), {}, [&](u64 cut) { return std::abs(static_cast<double>(cut) - half_length); });
  const auto early = static_cast<double>(middle);

  const std::vector<double> wholes = chains.means(column, 0, chains.length()), firsts = chains.means(column, 0, middle),
                            seconds = chains.means(column, middle, chains.length());
  const double mean = mean_of(wholes);
  // The sums of squares: of the chains' means, of the steps from one half to the other, and inside the chains.
  double between = 0, along = 0, inside = 0;
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    const double offset = wholes[chain] - mean, step = firsts[chain] - seconds[chain];
    between += length * offset * offset;
    along += early * (length - early) / length * step * step;
    inside += chains.squares(chain, column);
  }
  within = std::max(inside - along, 0.0) / (count * (length - 2));
  between_halves = (between + along) / (2 * count - 1);
  between_chains = count > 1 ? between / (count - 1) : not_a_number;
  along_chains = along / count;
}

double Halves::r_hat() const { return std::sqrt((half_length - 1 + between_halves / within) / half_length); }

}  // namespace mc::detail
