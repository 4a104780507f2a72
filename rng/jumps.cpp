#include "jumps.hpp"

#include <stdexcept>

namespace mc::detail {
namespace {

/// The matrix of a linear map on states, found from what it does to each unit vector.
template <class Map>
void tabulate(const Map& map, XorwowJump& jump) {
  for (int bit = 0; bit < 160; ++bit) {
    State unit{};
    unit.word[bit / 32] = 1U << (bit % 32);
    const State image = map(unit);
    const int value = 1 << (bit % 4);
    for (int word = 0; word < 5; ++word) {
      auto& row = jump.image[bit / 4][word];
      for (int lower = 0; lower < value; ++lower) row[value + lower] = row[lower] ^ image.word[word];
    }
  }
}

template <class Map>
void tabulate(const Map& map, MrgJump& jump) {
  for (int column = 0; column < 3; ++column) {
    State unit{};
    unit.word[column] = unit.word[3 + column] = 1;
    const State image = map(unit);
    for (int row = 0; row < 6; ++row) jump.matrix[row][column] = image.word[row];
  }
}

template <class Engine, class Jump>
std::vector<Jump> powers_of_two(int log2_subsequence) {
  Jump jump{};
  tabulate(
      [](State state) {
        Engine::next(state);
        return state;
      },
      jump);
  std::vector<Jump> jumps;
  jumps.reserve(64);
  for (int power = 0; power < log2_subsequence + 64; ++power) {
    if (power >= log2_subsequence) jumps.push_back(jump);
    tabulate([half = jump](const State& state) { return half.apply(half.apply(state)); }, jump);
  }
  return jumps;
}

}  // namespace

const std::vector<XorwowJump>& xorwow_jumps() {
  static const auto jumps = powers_of_two<Xorwow, XorwowJump>(67);
  return jumps;
}

const std::vector<MrgJump>& mrg_jumps() {
  static const auto jumps = powers_of_two<Mrg32k3a, MrgJump>(76);
  return jumps;
}

State skip_words(Generator generator, const State& state, u64 words) {
  switch (generator) {
    case Generator::mrg32k3a: {
      static const auto steps = powers_of_two<Mrg32k3a, MrgJump>(0);
      return skip_subsequences(steps.data(), state, words);
    }
    case Generator::xorwow: {
      static const auto steps = powers_of_two<Xorwow, XorwowJump>(0);
      State later = skip_subsequences(steps.data(), state, words);
      later.word[5] += Xorwow::counter_step * low_half(words);
      return later;
    }
    case Generator::philox:
    case Generator::sobol:
      break;
  }
  throw std::logic_error("only a recurrence skips by jumps");
}

}  // namespace mc::detail
