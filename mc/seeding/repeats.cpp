// The tests that look for things which happen twice: words, spacings, runs of words, seeds, and a linear recurrence.
#include <fmt/format.h>

#include <cmath>
#include <mutex>

#include "../../kernels/work/executor.hpp"
#include "../../kernels/work/parallel.hpp"
#include "family.hpp"
#include "p_values.hpp"

namespace mc::detail {
namespace {

/// Sorts, and counts the items that equal the one before.
template <class Iterator>
double repeats_in(Iterator first, Iterator last) {
  std::sort(first, last);
  double repeats = 0;
  for (auto item = first; item != last && item + 1 != last; ++item) repeats += *item == item[1] ? 1 : 0;
  return repeats;
}

struct Repeats {
  double seen = 0, expected = 0;
};

/// Marsaglia's test: n birthdays in a year of 2^32 days have n^3 / 2^34 repeated spacings on average.
Repeats repeated_spacings(std::vector<u32> words) {
  const auto group = std::min<std::ptrdiff_t>(std::ssize(words), 2048);
  Repeats repeats;
  for (auto first = words.begin(); words.end() - first >= group; first += group) {
    std::sort(first, first + group);
    // Each birthday becomes the spacing to the next, and the last wraps round the year.
    const u32 earliest = *first;
    for (auto day = first; day != first + group; ++day) *day = (day + 1 != first + group ? day[1] : earliest) - *day;
    repeats.seen += repeats_in(first, first + group);
    repeats.expected += std::pow(group, 3) / 0x1p34;
  }
  return repeats;
}

/// Of n words among m = 2^32, n (n - 1) / 2m (1 - (n - 2) / 3m) repeat on average, to second order in 1 / m.
Repeats collisions(std::vector<u32> words) {
  const auto count = static_cast<double>(words.size());
  return {repeats_in(words.begin(), words.end()), count * (count - 1) / 0x1p33 * (1 - (count - 2) / 3 / 0x1p32)};
}

void judge(Family& family, const Repeats& repeats, std::size_t draw, const char* what) {
  const double p =
      2 * std::min(poisson_at_least(repeats.seen, repeats.expected), poisson_at_most(repeats.seen, repeats.expected));
  family.add(p, repeats.seen, [&] {
    return fmt::format("at draw {}, {:.0f} {} repeat, where {:.3g} are expected", draw, repeats.seen, what,
                       repeats.expected);
  });
}

}  // namespace

std::vector<Family> judge_repeats(Census& census, u32 draws) {
  std::vector<Repeats> words(draws), spacings(draws);
  std::mutex lock;
  parallel_for(draws, std::min(usable_cores(), 16), [&](std::size_t draw) {
    std::unique_lock guard(lock);
    const std::vector<u32> row = census.row(low_half(draw));
    guard.unlock();
    words[draw] = collisions(row);
    spacings[draw] = repeated_spacings(row);
  });
  std::vector<Family> families{{"collisions"}, {"birthday spacings"}};
  for (u32 draw = 0; draw < draws; ++draw) {
    judge(families[0], words[draw], draw, "words");
    judge(families[1], spacings[draw], draw, "spacings");
  }
  return families;
}

Family judge_overlaps(const Overlaps& found, u64 streams, u32 draws) {
  Family family{"overlap"};
  if (draws < 3) return family;
  // Each of a stream's draws - 2 runs of three words matches the start of another with probability 2^-96.
  const double expected = std::pow(streams, 2) * (draws - 2) / 0x1p96;
  family.add(poisson_at_least(static_cast<double>(found.count), expected), 0, [&] {
    if (found.count == 0) return std::string("no stream runs into another");
    const u64 stream = found.first >> 36, other = (found.first >> 8) & 0xfffffff, draw = found.first & 255;
    return fmt::format("streams repeat each other at {} places: from draw {}{}, stream {} gives the words of stream {}",
                       found.count, draw, draw == 255 ? " or later" : "", stream, other);
  });
  return family;
}

Family judge_seeds(std::vector<u64> seeds) {
  Family family{"duplicate seeds"};
  const double repeats = repeats_in(seeds.begin(), seeds.end());
  // Equal seeds give equal streams, by whatever chance they came to be equal.
  family.add(repeats > 0 ? 0 : 1, 0,
             [&] { return fmt::format("{:.0f} of {} seeds repeat an earlier one", repeats, seeds.size()); });
  return family;
}

Family judge_linearity(std::span<const u32> words) {
  // Berlekamp and Massey's shortest recurrence.
  const std::size_t count = words.size();
  std::vector<u32> recurrence(count + 1), earlier(count + 1);
  recurrence[0] = earlier[0] = 1;
  std::size_t length = 0;
  for (std::size_t at = 0, since = 1; at < count; ++at, ++since) {
    u32 miss = 0;
    for (std::size_t i = 0; i <= length; ++i) miss ^= recurrence[i] & words[at - i];
    if (miss == 0) continue;
    const std::vector<u32> before = recurrence;
    for (std::size_t i = since; i <= count; ++i) recurrence[i] ^= earlier[i - since];
    if (2 * length > at) continue;
    length = at + 1 - length;
    earlier = before;
    since = 0;
  }
  // Fewer than 2^(2 length) sequences have a recurrence that short.
  Family family{"linearity"};
  family.add(std::exp2(2.0 * static_cast<double>(length) - static_cast<double>(count)), 0, [&] {
    return fmt::format(
        "the lowest bit of {} words of a stream follows a recurrence of length {}; chance gives about {}", count,
        length, count / 2);
  });
  return family;
}

}  // namespace mc::detail
