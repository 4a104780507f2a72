// Models by name, for a command line or a campaign.
#pragma once

// As in mc.hpp, a model file may include a second copy.
#ifndef MC_MODEL_LIST_HPP
#define MC_MODEL_LIST_HPP

#include "mc.hpp"

namespace mc {

namespace detail {

/// Makes a model with its default parameters, in single or double precision.
using Factory = Instance (*)(bool single);

template <class Real, unsigned Build, class Model>
Instance default_instance() {
  return instance_of<Real, Build>(std::make_shared<Model>());
}
/// A model is a template on Real, or a plain type that serves both precisions.
template <class Real, unsigned Build, template <class> class Model>
Instance default_instance() {
  return default_instance<Real, Build, Model<Real>>();
}

}  // namespace detail

struct NamedModel {
  std::string name;
  detail::Factory factory;
};

/// An entry in a list of models: mc::named<Asian>("asian"). It compiles the model in both precisions.
template <template <class> class Model, unsigned Build = detail::default_build | detail::build_traced>
NamedModel named(std::string name) {
  return {std::move(name), [](bool single) {
            return single ? detail::default_instance<float, Build, Model>()
                          : detail::default_instance<double, Build, Model>();
          }};
}
template <class Model, unsigned Build = detail::default_build | detail::build_traced>
NamedModel named(std::string name) {
  return {std::move(name), [](bool single) {
            return single ? detail::default_instance<float, Build, Model>()
                          : detail::default_instance<double, Build, Model>();
          }};
}

}  // namespace mc

#endif
