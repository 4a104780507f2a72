// A model that the package translated from Python: its generated code, and the values of its sampler's members.
#pragma once

#include "../../mc/campaign/catalogue.hpp"

namespace mc::detail {

/// A key that the package always sends.
const Setting& part(const Setting& table, const std::string& key);

/// What Python keeps at {address, items} for as long as the request lasts.
template <class T>
std::span<const T> borrowed(const Setting& memory) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address comes as a number
  return {reinterpret_cast<const T*>(part(memory, "address").integer),
          static_cast<std::size_t>(part(memory, "items").integer)};
}

/// The run wants a parameter at a value that the package has not prepared, having offered only the usual ones.
class NeedsAllMoves : public Error {
  using Error::Error;
};

/// Compiles the sampler. `description` is what Sampler.description() gives in _translate/sampler.py, and must outlive
/// the model.
FoundModel translated_model(const Setting& description, const Config& config, ModelUse use);

}  // namespace mc::detail
