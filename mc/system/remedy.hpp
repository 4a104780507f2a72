// Refusals that the caller can get round by asking in another way.
#pragma once

#include "../../rng/base/error.hpp"

namespace mc::detail {

/// The library's message says what to do. A front end may add how, in its own terms.
enum class Remedy { choose_another_file, start_afresh, resume };

class RemediableError : public InputError {
 public:
  RemediableError(const std::string& message, Remedy way) : InputError(message), remedy(way) {}
  Remedy remedy;
};

}  // namespace mc::detail
