// What a model's prepare() is given, to make the handles that its sampler holds.
//
// prepare() is called once for each device and once more to learn the outputs, so it must do the same each time.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "../../kernels/sampler/tally.hpp"
#include "../expression/program.hpp"
#include "../result.hpp"
#include "../settings/description.hpp"

namespace mc {

namespace detail {
struct Declarations;
/// The splits of a Brownian bridge over unit times, as cross_bridge() takes them.
std::vector<BridgeSplit<double>> bridge_splits(u32 steps);
}  // namespace detail

class Setup {
 public:
  explicit Setup(detail::Declarations& declarations) : declarations_(declarations) {}

  /// Refuses the run, naming a parameter, unless `holds`.
  void require(bool holds, const std::string& parameter, const std::string& message);

  /// A copy of `items` where the sampler runs.
  template <class T>
  Array<T> array(const std::vector<T>& items) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16, "an array holds plain data");
    return {static_cast<const T*>(place(items.data(), items.size() * sizeof(T))), items.size()};
  }

  /// The same, converted: array<Real>(doubles).
  template <class T, class From>
  requires(!std::is_same_v<T, From>) Array<T> array(const std::vector<From>& items) {
    return array(std::vector<T>(items.begin(), items.end()));
  }

  template <class T>
  Scratch<T> scratch(std::size_t size) {
    return {reserve(size, sizeof(T)), static_cast<detail::u32>(size)};
  }

  /// An output that the sampler writes with s.set(): a scalar, or an array with an element at each of the axis' values.
  Outputs output(const std::string& name, const std::string& help = "");
  Outputs output(const std::string& name, const std::string& help, const Axis& axis);

  /// The axes' values are the edges of the bins.
  Tally<1> tally(const std::string& name, const std::string& help, const Axis& axis);
  Tally<2> tally(const std::string& name, const std::string& help, const Axis& first, const Axis& second);

  /// A function of means, with a jackknife error. The formula may name scalar outputs and numeric parameters.
  void derived(const std::string& name, const std::string& help, const std::string& formula);

  /// Names the next value in with_controls(), and gives its exact mean.
  void control(const std::string& name, double mean);

  /// For s.discrete(). The weights need not add up to 1.
  Discrete discrete(const std::vector<double>& weights);

  /// A formula that the user wrote in `parameter`, for the sampler to evaluate.
  Formula formula(const std::string& parameter, const std::string& text, const std::vector<std::string>& variables,
                  const NamedNumbers& constants = {});

  template <class Real, int Factors = 1>
  Brownian<Real, Factors> brownian(int steps) {
    if (!quasi() || steps < 1) return {steps, {}, {}};
    const std::size_t size = (static_cast<std::size_t>(steps) + 1) * Factors;
    const Scratch<Real> path{reserve_for_cpu(size, sizeof(Real)), static_cast<detail::u32>(size)};
    std::vector<detail::BridgeSplit<Real>> bridge;
    for (const auto& split : detail::bridge_splits(steps))
      bridge.push_back({split.first_step, split.normal, Real(split.share), Real(split.sd)});
    return {steps, array(bridge), path};
  }

  /// About how many draws a sample takes. It spares the trial run that would find out.
  void draws_per_sample(double draws);

 private:
  const void* place(const void* data, std::size_t bytes) const;
  detail::u32 reserve(std::size_t size, std::size_t item_bytes);
  detail::u32 reserve_for_cpu(std::size_t size, std::size_t item_bytes);
  [[nodiscard]] detail::AxisView view(const Axis& axis) const;
  [[nodiscard]] bool quasi() const;

  detail::Declarations& declarations_;
};

}  // namespace mc
