// What a model's prepare() is given, to make the handles that its sampler holds.
//
// prepare() is called once for each device and once more to learn the outputs, so it must do the same each time.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "declarer.hpp"

namespace mc {

class Setup {
 public:
  explicit Setup(detail::Declarer& declarer) : declarer_(declarer) {}

  /// Refuses the run, naming a parameter, unless `holds`.
  void require(bool holds, const std::string& parameter, const std::string& message) {
    if (!holds) declarer_.refuse(parameter, message);
  }

  /// Lets the run go on, but with a warning that names a parameter, unless `holds`.
  void warn_unless(bool holds, const std::string& parameter, const std::string& message) {
    if (!holds) declarer_.warn(parameter, message);
  }

  /// A copy of `items` where the sampler runs.
  template <class T>
  Array<T> array(const std::vector<T>& items) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16, "an array holds plain data");
    return {static_cast<const T*>(declarer_.place(items.data(), items.size() * sizeof(T))), items.size()};
  }

  /// The same, converted: array<Real>(doubles).
  template <class T, class From>
  requires(!std::is_same_v<T, From>) Array<T> array(const std::vector<From>& items) {
    return array(std::vector<T>(items.begin(), items.end()));
  }

  template <class T>
  Scratch<T> scratch(std::size_t size) {
    return {declarer_.reserve(size, sizeof(T), true), static_cast<detail::u32>(size)};
  }

  /// An output that the sampler writes with s.set(): a scalar, or an array with an element at each of the axis' values.
  Outputs output(const std::string& name, const std::string& help = "") {
    return {declarer_.add_output({.name = name, .help = help}), 1};
  }
  Outputs output(const std::string& name, const std::string& help, const Axis& axis) {
    return {declarer_.add_output({name, help, Output::Kind::value, {axis}}),
            static_cast<detail::u32>(axis.values.size())};
  }

  /// The axes' values are the edges of the bins.
  Tally<1> tally(const std::string& name, const std::string& help, const Axis& axis) {
    const detail::u32 first_bin = declarer_.add_output({name, help, Output::Kind::tally, {axis}});
    return {{declarer_.place_edges(axis)}, first_bin};
  }
  Tally<2> tally(const std::string& name, const std::string& help, const Axis& first, const Axis& second) {
    const detail::u32 first_bin = declarer_.add_output({name, help, Output::Kind::tally, {first, second}});
    return {{declarer_.place_edges(first), declarer_.place_edges(second)}, first_bin};
  }

  /// A function of means, with a jackknife error. The formula may name scalar outputs and numeric parameters.
  void derived(const std::string& name, const std::string& help, const std::string& formula) {
    declarer_.add_output({name, help, Output::Kind::derived, {}, 0, formula});
  }

  /// Names the next value in with_controls(), and gives its exact mean.
  void control(const std::string& name, double mean) { declarer_.add_control(name, mean); }

  /// For s.discrete(). The weights need not add up to 1.
  Discrete discrete(const std::vector<double>& weights) { return {array(declarer_.discrete_ends(weights))}; }

  /// A formula that the user wrote in `parameter`, for the sampler to evaluate.
  Formula formula(const std::string& parameter, const std::string& text, const std::vector<std::string>& variables,
                  const NamedNumbers& constants = {}) {
    return Formula(array(declarer_.parse(parameter, text, variables, constants)));
  }

  template <class Real, int Factors = 1>
  Brownian<Real, Factors> brownian(int steps) {
    if (!declarer_.quasi() || steps < 1) return {steps, {}, {}};
    const std::size_t size = (static_cast<std::size_t>(steps) + 1) * Factors;
    const Scratch<Real> path{declarer_.reserve(size, sizeof(Real), false), static_cast<detail::u32>(size)};
    std::vector<detail::BridgeSplit<Real>> bridge;
    for (const auto& split : declarer_.bridge(steps))
      bridge.push_back({split.first_step, split.normal, Real(split.share), Real(split.sd)});
    return {steps, array(bridge), path};
  }

  /// About how many draws a sample takes. It spares the trial run that would find out.
  void draws_per_sample(double draws) { declarer_.expect_draws(draws); }

 private:
  detail::Declarer& declarer_;
};

}  // namespace mc
