// A model with its parameters set and its type erased.
#pragma once

#include <memory>
#include <optional>

#include "instantiate.hpp"
#include "network.hpp"
#include "posterior_model.hpp"
#include "setup.hpp"

namespace mc::detail {

struct Instance {
  const KernelTable* kernels = nullptr;
  /// Binds the model's parameters. Call it before prepare.
  std::function<void(Description&)> describe;
  /// Writes the sampler's bytes.
  std::function<void(Setup&, void* sampler)> prepare;
  /// Set for a model that is a reaction network.
  std::function<Network(Setup&)> network{};
  /// Set for a posterior; and whether its outputs are those coordinates.
  std::function<std::vector<Coordinate>()> coordinates{};
  bool shows_coordinates = false;
  /// Set for a model whose parameters may call for another sampler. It gives the instance that has that one.
  std::function<std::optional<Instance>()> other{};
};

template <class Model>
concept Prepares = requires(const Model& model, Setup& setup) {
  model.prepare(setup);
};

/// A model that only inherits network() may sample something else.
template <class Model>
concept GivesNetwork = std::is_same_v<decltype(&Model::network), Network (Model::*)(Setup&) const>;

/// What other_model() takes, so that a user's function of that name is never taken for it.
struct OtherModelTag {};

/// A model that only inherits other_model() is not replaced by what that gives.
template <class Model>
concept GivesOtherModel =
    std::is_same_v<decltype(&Model::other_model),
                   decltype(std::declval<const Model&>().other_model(OtherModelTag{})) (Model::*)(OtherModelTag) const>;

template <class Model>
auto sampler_of(const Model& model, [[maybe_unused]] Setup& setup) {
  if constexpr (Prepares<Model>) {
    return model.prepare(setup);
  } else {
    return model;
  }
}

/// A model's precision: its template's argument, or its `Real`, or else double.
template <class Model>
struct OwnReal {
  using Type = double;
};
template <template <class> class Model>
struct OwnReal<Model<float>> {
  using Type = float;
};
template <class Model>
struct ModelReal : OwnReal<Model> {};
template <class Model>
requires requires { typename Model::Real; }
struct ModelReal<Model> {
  using Type = typename Model::Real;
};

/// The precision that the caller asked for, or with void the model's own.
template <class Real, class Model>
using ChosenReal = std::conditional_t<std::is_void_v<Real>, typename ModelReal<Model>::Type, Real>;

template <class Real, unsigned Wanted, class Model>
Instance instance_of(const std::shared_ptr<Model>& model) {
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>, "a model's Real is float or double");
  static_assert(
      Prepares<Model> || !requires(Setup & setup) { model->prepare(setup); }, "prepare() must be const");
  using Own = decltype(sampler_of(*model, std::declval<Setup&>()));
  using Sampler = typename SamplerFor<Model, Own, Real>::Type;
  Instance instance{&kernel_table<Sampler, Real, Wanted>(),
                    [model]([[maybe_unused]] Description& description) {
                      if constexpr (requires { model->describe(description); }) model->describe(description);
                    },
                    [model](Setup& setup, void* bytes) {
                      const Own own = sampler_of(*model, setup);
                      const std::size_t before = IsDensity<Own, Real> ? sizeof(PosteriorRules) : 0;
                      store_sampler(setup, own, static_cast<char*>(bytes) + before);
                    }};
  if constexpr (GivesNetwork<Model>) instance.network = [model](Setup& setup) { return model->network(setup); };
  if constexpr (IsDensity<Own, Real>) {
    instance.coordinates = [model] { return coordinates_of<Own>(*model); };
    instance.shows_coordinates = !Sampler::measures;
  }
  if constexpr (GivesOtherModel<Model>) {
    instance.other = [model]() -> std::optional<Instance> {
      const auto other = model->other_model(OtherModelTag{});
      if (!other) return {};
      return instance_of<Real, Wanted>(std::make_shared<typename decltype(other)::value_type>(*other));
    };
  }
  return instance;
}

/// An object of the user's, whose members are its parameters' defaults.
struct EmbeddedModel {
  /// Text that has "Model = " and then the name of its type.
  std::string signature;
  /// Each instance has its own copy of the object.
  std::function<Instance()> make;
};

template <class Model>
const char* signature_of() {
  return __PRETTY_FUNCTION__;
}

template <class Real, unsigned Wanted, class Model>
EmbeddedModel embed(const Model& model) {
  return {signature_of<Model>(), [original = std::make_shared<const Model>(model)] {
            return instance_of<ChosenReal<Real, Model>, Wanted>(std::make_shared<Model>(*original));
          }};
}

}  // namespace mc::detail
