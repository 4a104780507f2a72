// How a compiled model file reaches the library that loaded it, which need not export any symbol.
//
// Description, Setup and DrawBuffer reach it through virtual functions. The public functions here have no such object,
// so the library hands over their addresses when it loads the model.
#pragma once

#include "model_list.hpp"

namespace mc::detail {

struct HostFunctions {
  std::unique_ptr<SessionBody> (*open_session)(std::optional<void*>);
  const Output& (Result::*output)(const std::string&) const;
};

/// Makes the model with its default parameters.
using ModelMaker = Instance (*)();
/// The type of `mcsim_entry`, the one function that a compiled model file exports.
using ModelEntry = ModelMaker (*)(const HostFunctions*);

}  // namespace mc::detail

#ifdef MC_MODEL_FILE

namespace mc::detail {

HostFunctions host_functions{};

std::unique_ptr<SessionBody> open_session(std::optional<void*> cuda_stream) {
  if (host_functions.open_session == nullptr)
    throw Error("a model file cannot run a model to initialise a global; do that in prepare()");
  return host_functions.open_session(cuda_stream);
}

}  // namespace mc::detail

const mc::Output& mc::Result::output(const std::string& name) const {
  return (this->*detail::host_functions.output)(name);
}

#endif
