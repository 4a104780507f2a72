// A partial as a row of 64-bit words: plain, for files and MPI, or packed.
#include <algorithm>

#include "../../rng/base/error.hpp"
#include "partial.hpp"

namespace mc::detail {
namespace {

/// Three counters share a word, which in the first release held only the first: bad weights in the lowest 16 bits, the
/// fault in the next 16, and overflows in the rest.
u64 rare_events_word(const Counters& counters) {
  return std::min(counters.bad_weights, 0xffffULL) | u64{counters.fault} << 16 |
         std::min(counters.overflows, 0xffffffffULL) << 32;
}

void set_rare_events(u64 word, Counters& counters) {
  counters.bad_weights = word & 0xffff;
  counters.fault = word >> 16 & 0xffff;
  counters.overflows = word >> 32;
}

/// Visits every number of a partial but its tallies and chains, in the order in which they are stored.
template <class P, class Visit>
void for_each_number(P& partial, const Visit& visit) {
  const auto all = [&](auto& numbers) { std::ranges::for_each(numbers, visit); };
  all(partial.attempts);
  all(partial.counts);
  for (auto* sums : {&partial.sums, &partial.products}) {
    for (auto& sum : *sums) {
      visit(sum.top);
      all(sum.digit);
    }
  }
  all(partial.low);
  all(partial.high);
  visit(partial.first_nonfinite);
  visit(partial.counters.capped_walks);
  u64 rare = rare_events_word(partial.counters);
  visit(rare);
  if constexpr (!std::is_const_v<P>) set_rare_events(rare, partial.counters);
  visit(partial.counters.tiny_weights);
  all(partial.histograms);
}

template <class Put>
void put_words(const Partial& partial, const Put& put) {
  for_each_number(partial, [&]<class T>(const T& number) {
    if constexpr (std::is_same_v<T, double>) {
      put(bit_copy<u64>(number));
    } else {
      put(static_cast<u64>(number));
      if constexpr (sizeof(T) == 16) put(static_cast<u64>(number >> 64));
    }
  });
  for (std::size_t i = 0; i < partial.tallies.size(); i += 2) put(join(partial.tallies[i], partial.tallies[i + 1]));
  put(partial.chains.size());
  for (const u64 cell : partial.chains) put(cell);
}

template <class Take>
Partial take_words(const Shape& shape, const Take& take) {
  Partial partial(shape);
  for_each_number(partial, [&]<class T>(T& number) {
    const u64 word = take();
    if constexpr (std::is_same_v<T, double>) {
      number = bit_copy<double>(word);
    } else if constexpr (sizeof(T) == 16) {
      number = static_cast<T>(static_cast<unsigned __int128>(take()) << 64 | word);
    } else {
      number = static_cast<T>(word);
    }
  });
  for (std::size_t i = 0; i < partial.tallies.size(); i += 2) {
    const u64 word = take();
    partial.tallies[i] = low_half(word);
    partial.tallies[i + 1] = high_half(word);
  }
  for (u64 cells = take(); cells > 0; --cells) partial.chains.push_back(take());
  partial.chains.shrink_to_fit();
  return partial;
}

}  // namespace

void Partial::write(std::vector<u64>& words) const {
  put_words(*this, [&](u64 word) { words.push_back(word); });
}

Partial Partial::read(const Shape& shape, std::span<const u64>& words) {
  std::size_t at = 0;
  Partial partial = take_words(shape, [&] {
    if (at == words.size()) throw InputError("the stored sums end too soon");
    return words[at++];
  });
  words = words.subspan(at);
  return partial;
}

// The bytes hold numbers, seven bits at a time from the lowest, with the eighth set if more follow. The numbers are in
// pairs: how many words are zero, and the next word. That is doubled, and inverted if it is negative as a signed
// number, so that the high words of negative digits are short too.
PackedPartial::PackedPartial(const Partial& partial) {
  const auto add = [this](u64 number) {
    for (; number >= 128; number >>= 7) bytes_.push_back(number % 128 + 128);
    bytes_.push_back(number);
  };
  u64 zeros = 0;
  put_words(partial, [&](u64 word) {
    if (word == 0) {
      ++zeros;
    } else {
      add(zeros);
      add(word >> 63 == 0 ? word << 1 : ~(word << 1));
      zeros = 0;
    }
  });
  add(zeros);
  bytes_.shrink_to_fit();
}

Partial PackedPartial::unpack(const Shape& shape) const {
  std::size_t at = 0;
  const auto next = [&] {
    u64 number = 0;
    for (int shift = 0;; shift += 7) {
      const u64 byte = bytes_[at++];
      number |= byte % 128 << shift;
      if (byte < 128) return number;
    }
  };
  u64 zeros = next();
  return take_words(shape, [&]() -> u64 {
    if (zeros > 0) {
      --zeros;
      return 0;
    }
    const u64 doubled = next();
    zeros = next();
    return doubled % 2 == 0 ? doubled >> 1 : ~(doubled >> 1);
  });
}

}  // namespace mc::detail
