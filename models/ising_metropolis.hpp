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

  /// Up to 32 sites of one colour in a row, with a bit for each.
  using Word = std::uint32_t;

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
    /// Out of 2^32: the chance to flip a spin that differs from 0 of its neighbours, from 1, and from more.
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
      const int words = size * words_a_row;
      const int row = static_cast<int>(std::uint64_t{to_rows} * static_cast<Word>(word) >> 31);
      const int column = word - row * words_a_row;
      const auto other = [&](int index) { return all[(1 - colour) * words + index]; };
      const int last = words_a_row - 1, sites_in_last = size / 2 - 32 * last;
      const int sites = column < last ? 32 : sites_in_last;
      const Word used = ~Word{0} >> (32 - sites);

      // Site j has the other colour's site j above, below and beside it. Its fourth neighbour is j + 1 or j - 1.
      const Word above = other(row > 0 ? word - words_a_row : word - words_a_row + words);
      const Word below = other(row + 1 < size ? word + words_a_row : column), beside = other(word);
      const Word next = other(column < last ? word + 1 : word - last) & 1;
      const Word previous = other(column > 0 ? word - 1 : word + last) >> (column > 0 ? 31 : sites_in_last - 1);
      const Word fourth = (row + colour) % 2 == 1 ? beside >> 1 | next << (sites - 1) : (beside << 1 | previous) & used;

      Word& stored = all[colour * words + word];
      const Word a = stored ^ above, b = stored ^ below, c = stored ^ beside, d = stored ^ fourth;
      const Word flips = draw_flips(used, a | b | c | d, (a & b) | (c & d) | ((a | b) & (c | d)), s);
      stored ^= flips;
      const auto ones = [](Word bits) { return static_cast<int>(detail::bits_set(bits)); };
      return {ones(a ^ flips) + ones(b ^ flips) + ones(c ^ flips) + ones(d ^ flips), ones(stored) + ones(beside)};
    }

    /// A site flips if its uniform is below its chance. Those are compared a binary digit at a time, for all the sites
    /// at once, and the first digits that differ decide. So a word needs a dozen random words, not one for each site.
    MC_HD Word draw_flips(Word undecided, Word one_differs, Word two_differ, auto& s) const {
      Word flips = 0, digits[3] = {chance[0], chance[1], chance[2]};
      const auto next_digit = [&](int differing) {
        const Word everywhere = -(digits[differing] >> 31);
        digits[differing] <<= 1;
        return everywhere;
      };
      const auto compare = [&](Word random) {
        const Word own = pick(two_differ, next_digit(2), pick(one_differs, next_digit(1), next_digit(0)));
        flips |= undecided & own & ~random;
        undecided &= ~(own ^ random);
      };
      const auto compare_four = [&] {
        const std::uint64_t first = s.integer(~std::uint64_t{0}), second = s.integer(~std::uint64_t{0});
        compare(static_cast<Word>(first >> 32));
        compare(static_cast<Word>(first));
        compare(static_cast<Word>(second >> 32));
        compare(static_cast<Word>(second));
      };
      // Some word of a warp's nearly always needs twelve, and without a test between them they overlap.
      compare_four();
      compare_four();
      compare_four();
      for (int digit = 12; digit < 32 && undecided != 0; digit += 4) compare_four();
      return flips;
    }

    /// Each bit from `a` where `mask` has a 1, and otherwise from `b`.
    static MC_HD Word pick(Word mask, Word a, Word b) { return (mask & a) | (~mask & b); }
  };

  Sampler prepare(Setup& setup) const {
    setup.require(size % 2 == 0, "size", R"(must be even for update = "metropolis", which sweeps a checkerboard)");
    derive_ising_outputs(setup);
    // If every flip that lowers no weight were certain, sweeps would go round some states for ever. So all are 15 / 16
    // as likely.
    const auto chance = [&](double rise) {
      return static_cast<Word>(std::round(0x1p32 * 15 / 16 * detail::portable::exp(-beta * rise)));
    };
    const int words_a_row = (size / 2 + 31) / 32;
    return {size,
            words_a_row,
            0x7fffffffU / words_a_row + 1,
            beta,
            {chance(8), chance(4), chance(0)},
            setup.scratch<Word>(std::size_t{2} * size * words_a_row)};
  }
};

}  // namespace mc::models
