// The Ising model by a team. A step is a Metropolis sweep of a checkerboard's black sites, and then of its white ones.
#pragma once

#include <cmath>
#include <cstdint>

#include "ising_lattice.hpp"

namespace mc::models {

template <class Real>
struct IsingMetropolis {
  int size;
  double beta;

  /// Eight sites of one colour in a row, with four bits for each. So a sum of such words counts for all eight at once.
  using Word = std::uint32_t;
  static constexpr Word ones = 0x11111111;

  /// The bonds whose spins differ, and the spins that are not as they all began.
  struct Counts {
    int broken, turned;
  };

  struct Sampler {
    static constexpr Hints hints{.lanes = false,
                                 .long_samples = false,
                                 .gpu_only = false,
                                 .contiguous_scratch = true,
                                 .weighted = false,
                                 .team = true};
    int size, words_a_row;
    /// 2^31 / words_a_row, rounded up. Multiplying by it divides exactly, and is far quicker.
    Word to_rows;
    double beta;
    /// Out of 2^31: the chance to flip a spin that differs from 0 of its neighbours, from 1, and from more.
    Word chance[3];
    /// [colour][row][word].
    Scratch<Word> spins;

    MC_HD Counts init(auto& /*s*/) const { return {0, 0}; }

    MC_HD void step(Counts& counts, auto& s) const {
      const int words = size * words_a_row;
      s.for_each(words, [&](int word, auto& item) { update(0, word, item); });
      // Every bond has one white end, and every black word lies beside one white word.
      const std::uint64_t both = s.sum(words, [&](int word, auto& item) {
        const Counts own = update(1, word, item);
        return static_cast<std::uint64_t>(own.broken) << 32 | static_cast<Word>(own.turned);
      });
      counts = {static_cast<int>(both >> 32), static_cast<int>(both & 0xffffffff)};
    }

    MC_HD auto measure(const Counts& counts, auto& /*s*/) const {
      return ising_values<Real>(agreement(counts), size * size - 2 * counts.turned, size * size);
    }

    MC_HD double log_weight(const Counts& counts, auto& /*s*/) const { return beta * agreement(counts); }

    [[nodiscard]] MC_HD int agreement(const Counts& counts) const { return 2 * (size * size - counts.broken); }

    /// Returns the counts of the word's bonds afterwards, and of its spins and those beside them.
    MC_HD Counts update(int colour, int word, auto& s) const {
      const auto all = s.scratch(spins);
      const int words = size * words_a_row,
                row = static_cast<int>(std::uint64_t{to_rows} * static_cast<Word>(word) >> 31);
      const int column = word - row * words_a_row;
      const auto other = [&](int index) { return all[(1 - colour) * words + index]; };
      const int last = words_a_row - 1, sites_in_last = size / 2 - 8 * last;
      const int sites = column < last ? 8 : sites_in_last;
      const Word used = ones >> (32 - 4 * sites);

      // Site j has the other colour's site j above, below and beside it. Its fourth neighbour is j + 1 or j - 1.
      const Word above = other(row > 0 ? word - words_a_row : word - words_a_row + words);
      const Word below = other(row + 1 < size ? word + words_a_row : column), beside = other(word);
      const Word next = other(column < last ? word + 1 : word - last) & 1;
      const Word previous = column > 0 ? other(word - 1) >> 28 : other(word + last) >> (4 * sites_in_last - 4);
      const Word fourth =
          (row + colour) % 2 == 1 ? beside >> 4 | next << (4 * sites - 4) : (beside << 4 | previous) & used;

      Word& own = all[colour * words + word];
      const Word differing = (own ^ above) + (own ^ below) + (own ^ beside) + (own ^ fourth);
      const Word flips = (differing + draw_ease(s)) >> 3 & used, flipped = 15 * flips;
      own ^= flips;
      return {total((differing & ~flipped) | ((4 * used - differing) & flipped)), total(own + beside)};
    }

    /// For each site, 8 less the differing neighbours that it needs to flip; or 0.
    MC_HD Word draw_ease(auto& s) const {
      // Both numbers have 31 bits, so the top bit of their difference says which is less.
      const auto below = [&](Word draw, int differing) { return (draw - chance[differing]) >> 31; };
      const auto ease = [&](Word draw) { return below(draw, 0) + below(draw, 1) + 6 * below(draw, 2); };
      const auto two = [&] {
        const std::uint64_t bits = s.integer(std::uint64_t{1} << 63);
        return ease(static_cast<Word>(bits >> 32)) | ease(bits & 0x7fffffff) << 4;
      };
      const Word first = two(), second = two(), third = two(), fourth = two();
      return first | second << 8 | third << 16 | fourth << 24;
    }

    /// Of a word's eight counts, each of which is 4 at most.
    static MC_HD int total(Word counts) {
      return static_cast<int>(((counts + (counts >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24);
    }
  };

  Sampler prepare(Setup& setup) const {
    setup.require(size % 2 == 0, "size", R"(must be even for update = "metropolis", which sweeps a checkerboard)");
    derive_ising_outputs(setup);
    // If every flip that lowers no weight were certain, sweeps would go round some states for ever. So all are 15 / 16
    // as likely.
    const auto chance = [&](double rise) {
      return static_cast<Word>(std::round(0x1p31 * 15 / 16 * std::exp(-beta * rise)));
    };
    const int words_a_row = (size / 2 + 7) / 8;
    return {size,
            words_a_row,
            0x7fffffffU / words_a_row + 1,
            beta,
            {chance(8), chance(4), chance(0)},
            setup.scratch<Word>(std::size_t{2} * size * words_a_row)};
  }
};

}  // namespace mc::models
