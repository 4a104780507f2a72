#include "schemes.hpp"

#include <utility>

#include "jumps.hpp"
#include "streams.hpp"

namespace mc::detail {

WordStream::WordStream(Generator kind, const CurandArguments& arguments)
    : generator(kind), state(Streams{kind, Seeding::subsequence, arguments.seed}.state(arguments.subsequence)) {
  if (generator == Generator::philox) {
    Philox::skip(state, arguments.offset / 4);
    place = arguments.offset % 4;
    block = Philox::peek(state);
  } else if (arguments.offset > 0) {
    state = skip_words(generator, state, arguments.offset);
  }
}

u32 WordStream::next() {
  switch (generator) {
    case Generator::xorwow:
      return Xorwow::next(state);
    case Generator::mrg32k3a:
      return Mrg32k3a::next(state);
    case Generator::philox:
    case Generator::sobol:
      break;
  }
  const u32 word = block.word[place++];
  if (place == 4) {
    place = 0;
    Philox::skip(state, 1);
    block = Philox::peek(state);
  }
  return word;
}

WordStream StreamWalk::next() {
  if (!std::exchange(started_, true)) return current_;
  const CurandArguments arguments = streams_.arguments(++number_);
  if (arguments.offset > 0) {
    current_.next();
  } else if (arguments.subsequence > 0 && is_recurrence(streams_.generator)) {
    current_.state = Streams{streams_.generator}.state_after(current_.state, 1, number_);
  } else {
    current_ = WordStream(streams_.generator, arguments);
  }
  return current_;
}

}  // namespace mc::detail
