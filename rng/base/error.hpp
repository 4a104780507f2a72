// What the library throws.
#pragma once

#include <stdexcept>
#include <string>

namespace mc {

namespace detail {
class LocatedError;
}

/// A run that could not be finished: a device fault, a non-finite sample, a failed write.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Options, parameters or files that were refused before any work was done.
class InputError : public Error {
 public:
  explicit InputError(const std::string& message) : Error(message) {}
  InputError(const std::string& key, const std::string& message) : Error(key + ": " + message), key_(key) {}

  /// The config key at fault, such as "run.samples"; empty when there is none.
  [[nodiscard]] std::string key() const { return key_.what(); }

 private:
  friend detail::LocatedError;
  /// For a message that does not start with its key.
  void set_key(const std::string& key) { key_ = std::runtime_error(key); }

  /// Unlike a string, this is copied without throwing.
  std::runtime_error key_{""};
};

}  // namespace mc
