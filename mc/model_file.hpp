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
  double (ResultSet::*parameter)(std::size_t, const std::string&) const;
  std::string (ResultSet::*label)(std::size_t) const;
};

/// Makes the model with its default parameters.
using ModelMaker = Instance (*)();
/// The type of `mcsim_entry`, the one function that a compiled model file exports.
using ModelEntry = ModelMaker (*)(const HostFunctions*);

}  // namespace mc::detail

#ifdef MC_MODEL_FILE

/// A model file's globals are initialised before mcsim_entry can be called. A command line exports this one symbol, so
/// that there even those can run a model. In any other program its address is null.
extern "C" __attribute__((weak)) const mc::detail::HostFunctions mcsim_host_functions;

namespace mc::detail {

const HostFunctions* host_functions = &mcsim_host_functions;

std::unique_ptr<SessionBody> open_session(std::optional<void*> cuda_stream) {
  if (host_functions == nullptr)
    throw Error("in this program a model file cannot run a model to initialise a global; do that in prepare()");
  return host_functions->open_session(cuda_stream);
}

}  // namespace mc::detail

const mc::Output& mc::Result::output(const std::string& name) const {
  return (this->*detail::host_functions->output)(name);
}
double mc::ResultSet::parameter(std::size_t point, const std::string& name) const {
  return (this->*detail::host_functions->parameter)(point, name);
}
std::string mc::ResultSet::label(std::size_t point) const { return (this->*detail::host_functions->label)(point); }

#endif
