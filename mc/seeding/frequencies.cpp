// The tests that compare counts with their expectations.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "family.hpp"
#include "p_values.hpp"

namespace mc::detail {
namespace {

/// A cell must expect this many for chi-square to hold at the p-values that matter.
constexpr double least_expected = 16;

template <class Count>
double total_of(const Count* cells, u32 size) {
  return std::accumulate(cells, cells + size, 0.0);
}

/// Tests `size` equally likely cells, merged by coarse(cell) into `merged`.
template <class Count, class Coarse>
void test_cells(Family& family, const Count* cells, u32 size, u32 merged, const Coarse& coarse,
                const std::string& what) {
  if (total_of(cells, size) < least_expected * merged) return;
  std::vector<double> counts(merged);
  for (u32 cell = 0; cell < size; ++cell) counts[coarse(cell)] += cells[cell];
  const Fit fit = fit_p(counts);
  family.add(fit.p, 0, [&] { return what + (fit.too_even ? " are spread too evenly" : " are not uniform"); });
}

/// Tests one bit of words whose bytes were counted. `form` takes the bit and its share.
void test_bit(Family& family, const u32* bytes, u32 bit, std::size_t draw, const char* form) {
  const u32* cells = bytes + std::size_t{bit / 8} * 256;
  double set = 0;
  for (u32 value = 0; value < 256; ++value) set += (value >> (bit % 8) & 1) != 0 ? cells[value] : 0;
  const double total = total_of(cells, 256);
  family.add(coin_p(set, total), std::abs(set / total - 0.5), [&] {
    return fmt::format("at draw {}, ", draw) + fmt::format(fmt::runtime(form), bit, 100 * set / total);
  });
}

void test_correlations(Family& family, const DrawCounts& counts, std::size_t draw, std::span<const double> pairs) {
  // That of centred(word), which is uniform on the odd numbers from -65535 to 65535.
  constexpr double variance = (65536.0 * 65536 - 1) / 3;
  for (int i = 0; i < DrawCounts::lag_count && pairs[i] >= 16; ++i) {
    const double r = static_cast<double>(counts.products[i]) / pairs[i] / variance;
    family.add(correlation_p(r, pairs[i]), std::abs(r), [&] {
      return fmt::format("at draw {}, streams at lag {} have a correlation of {:.2g}", draw, DrawCounts::lag(i),
                         std::clamp(r, -1.0, 1.0));
    });
  }
}

void test_uniformity(Family& high, Family& low, const DrawCounts& counts, std::size_t draw) {
  const u32* bytes = counts.cells + DrawCounts::bytes;
  for (u32 bit = 0; bit < 32; ++bit)
    test_bit(bit < 16 ? low : high, bytes, bit, draw, "bit {} is set in {:.3g}% of streams");
  const u32* top_byte = bytes + std::size_t{3} * 256;
  for (const u32 bits : {2, 4, 8}) {
    test_cells(
        high, top_byte, 256, 1U << bits, [&](u32 cell) { return cell >> (8 - bits); },
        fmt::format("at draw {}, the top {} bits", draw, bits));
    test_cells(
        low, bytes, 256, 1U << bits, [&](u32 cell) { return cell % (1U << bits); },
        fmt::format("at draw {}, the lowest {} bits", draw, bits));
  }
}

/// `members` words share the 12 bits of a cell. `where` and `tuples` say which words those are.
template <class Count>
void test_tuples(Family& family, const Count* cells, u32 members, const std::string& where, const std::string& tuples) {
  const u32 width = 12 / members;
  for (u32 bits = 1; bits <= width; ++bits) {
    const auto coarse = [&](u32 cell) {
      u32 merged = 0;
      for (u32 i = 0; i < members; ++i) {
        const u32 member = (cell >> (width * i)) % (1U << width);
        merged = (merged << bits) | (member >> (width - bits));
      }
      return merged;
    };
    test_cells(family, cells, 4096, 1U << (bits * members), coarse,
               fmt::format("{}, the top {} bits of {}", where, bits, tuples));
  }
}

void test_flips(Family& family, const DrawCounts& counts, std::size_t draw) {
  for (u32 bit = 0; bit < 32; ++bit) {
    test_bit(family, counts.cells + DrawCounts::flips, bit, draw, "bit {} differs between {:.3g}% of neighbours");
  }
  // The number that differ is binomial. Its tails are pooled until each cell expects enough.
  const u32* weights = counts.cells + DrawCounts::weights;
  const double least = least_expected / total_of(weights, 33);
  std::vector<double> seen{0}, probabilities{0};
  double probability = 0x1p-32, left = 1;
  for (u32 weight = 0; weight <= 32; ++weight) {
    if (probabilities.back() >= least && left >= least) {
      seen.push_back(0);
      probabilities.push_back(0);
    }
    seen.back() += weights[weight];
    probabilities.back() += probability;
    left -= probability;
    probability *= (32.0 - weight) / (weight + 1);
  }
  if (seen.size() < 2) return;
  family.add(fit_p(seen, probabilities).p, 0, [&] {
    return fmt::format("at draw {}, the number of bits that differ between neighbours is not binomial", draw);
  });
}

/// Each place in the streams alone, for a flaw of the first draws; and all the places that share no word together, for
/// a slight flaw that is everywhere.
Family test_along(std::span<const AlongCounts> counts, u32 first_cell, u32 members, const std::string& name,
                  bool pool) {
  Family family{name + " along"};
  const std::string tuples = name + " of successive words";
  std::vector<std::vector<double>> pooled(members, std::vector<double>(4096));
  for (std::size_t draw = 0; draw + members <= counts.size(); ++draw) {
    const u32* cells = counts[draw].cells + first_cell;
    test_tuples(family, cells, members, fmt::format("from draw {}", draw), tuples);
    for (u32 cell = 0; pool && cell < 4096; ++cell) pooled[draw % members][cell] += cells[cell];
  }
  for (const std::vector<double>& cells : pooled) test_tuples(family, cells.data(), members, "over all draws", tuples);
  return family;
}

}  // namespace

std::vector<Family> judge_along(std::span<const AlongCounts> counts, bool disjoint) {
  return {test_along(counts, AlongCounts::pairs, 2, "pairs", disjoint),
          test_along(counts, AlongCounts::triples, 3, "triples", disjoint)};
}

std::vector<Family> judge_counts(std::span<const DrawCounts> counts, std::span<const double> pairs) {
  Family correlation{"correlation"}, high{"high bits"}, low{"low bits"}, twos{"pairs"}, threes{"triples"},
      flips{"bit differences"};
  for (std::size_t draw = 0; draw < counts.size(); ++draw) {
    test_correlations(correlation, counts[draw], draw, pairs);
    test_uniformity(high, low, counts[draw], draw);
    const std::string where = fmt::format("at draw {}", draw);
    test_tuples(twos, counts[draw].cells + DrawCounts::pairs, 2, where, "pairs of neighbours");
    test_tuples(threes, counts[draw].cells + DrawCounts::triples, 3, where, "triples of neighbours");
    test_flips(flips, counts[draw], draw);
  }
  return {correlation, high, low, twos, threes, flips};
}

}  // namespace mc::detail
