// What a model's prepare() is given, to make the handles that its sampler holds.
//
// prepare() is called many times: for each sweep point, rung, leg and trial of a bump; and, if it makes arrays,
// whenever a back end loads the job. So it must do the same each time for the same parameters.
#pragma once

#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#include "../../kernels/sampler/containers.hpp"
#include "knots.hpp"

namespace mc {
class Setup;
namespace detail {
struct Network;
class SamplerPacker;
/// Copies a sampler, or one of its members, to where its bytes are kept.
template <class T>
void store_sampler(Setup& setup, const T& sampler, void* bytes);
}  // namespace detail

class Setup {
 public:
  friend detail::Network;
  friend detail::SamplerPacker;
  template <class T>
  friend void detail::store_sampler(Setup& setup, const T& sampler, void* bytes);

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
    return {declarer_.place_all(items), items.size()};
  }

  /// The same, converted: array<Real>(doubles).
  template <class T, class From>
  requires(!std::is_same_v<T, From>) Array<T> array(const std::vector<From>& items) {
    return array(std::vector<T>(items.begin(), items.end()));
  }

  /// A copy of a matrix, whose rows are all of one length: matrix<Real>(rows).
  template <class T, class From>
  Array2<T> matrix(const std::vector<std::vector<From>>& rows) {
    const std::size_t columns = rows.empty() ? 0 : rows.front().size();
    std::vector<T> items;
    for (const std::vector<From>& row : rows) {
      if (row.size() != columns) throw InputError("the rows of a matrix must all be of one length");
      items.insert(items.end(), row.begin(), row.end());
    }
    return {array(items).begin(), static_cast<detail::u32>(rows.size()), static_cast<detail::u32>(columns)};
  }

  /// The function that is y[i] at x[i], linear between, and level beyond the ends. A refusal names `parameter`.
  template <class Real>
  Lookup<Real> lookup(const std::string& parameter, const std::vector<double>& x, const std::vector<double>& y) {
    require(x.size() == y.size(), parameter, "needs as many values as coordinates");
    const detail::Knots<Real> knots = detail::place_knots<Real>(x, parameter, declarer_);
    std::vector<typename Lookup<Real>::Piece> pieces;
    pieces.reserve(pieces_along(x));
    for (std::size_t i = 0; i < pieces_along(x); ++i) pieces.push_back({Real(y[i]), Real(y[after(i, x)] - y[i])});
    return {knots, declarer_.place_all(pieces)};
  }

  /// The same for two variables, linear in each.
  template <class Real>
  Lookup<Real, 2> lookup(const std::string& parameter, const Table& table) {
    const auto& [x, y, values] = table;
    bool fits = values.size() == x.size();
    for (const std::vector<double>& row : values) fits = fits && row.size() == y.size();
    require(fits, parameter, "needs a value for each row and column");
    Lookup<Real, 2> made;
    made.rows = detail::place_knots<Real>(x, parameter, declarer_);
    made.columns = detail::place_knots<Real>(y, parameter, declarer_);
    std::vector<typename Lookup<Real, 2>::Piece> pieces;
    for (std::size_t i = 0; i < pieces_along(x); ++i) {
      const std::vector<double>&top = values[i], &bottom = values[after(i, x)];
      for (std::size_t j = 0; j < pieces_along(y); ++j) {
        const double across = top[after(j, y)] - top[j], across_bottom = bottom[after(j, y)] - bottom[j];
        pieces.push_back({Real(top[j]), Real(bottom[j] - top[j]), Real(across), Real(across_bottom - across)});
      }
    }
    made.pieces = declarer_.place_all(pieces);
    made.pieces_a_row = static_cast<detail::u32>(pieces_along(y));
    return made;
  }

  template <class T>
  Scratch<T> scratch(std::size_t size) {
    return reserve<T>(size, detail::ScratchUse::general);
  }

  /// Room for so many of a walk's states to wait at once, for s.push().
  template <class State>
  Secondaries<State> secondaries(std::size_t size) {
    return {reserve<State>(size, detail::ScratchUse::secondaries)};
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
  Tally<3> tally(const std::string& name, const std::string& help, const Axis& first, const Axis& second,
                 const Axis& third) {
    const detail::u32 first_bin = declarer_.add_output({name, help, Output::Kind::tally, {first, second, third}});
    return {{declarer_.place_edges(first), declarer_.place_edges(second), declarer_.place_edges(third)}, first_bin};
  }

  /// Has a tally reported for each unit of its bins' widths, areas or volumes, and returns it.
  template <int Axes>
  Tally<Axes> per_size(const Tally<Axes>& bins) {
    declarer_.divide_tally(bins.first_bin, nullptr);
    return bins;
  }
  /// The same with a size for each bin, the last axis running fastest.
  template <int Axes>
  Tally<Axes> per_size(const Tally<Axes>& bins, const std::vector<double>& sizes) {
    declarer_.divide_tally(bins.first_bin, &sizes);
    return bins;
  }

  /// A function of means, with a jackknife error. The formula may name scalar outputs and numeric parameters, and use
  /// sum(tally) and quantile(tally, p). If it names a tally by itself, it is worked out for each bin.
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

  /// Brownian motions over equal steps. Without a matrix of correlations they are independent.
  template <class Real, int Factors = 1>
  Brownian<Real, Factors> brownian(int steps, const std::vector<std::vector<double>>& correlations = {}) {
    return motion<Real, Factors>(steps, {}, correlations);
  }

  /// The same from time 0, with a step that ends at each of these dates.
  template <class Real, int Factors = 1>
  Brownian<Real, Factors> brownian(const std::vector<double>& dates,
                                   const std::vector<std::vector<double>>& correlations = {}) {
    std::vector<typename Brownian<Real, Factors>::Interval> intervals;
    double start = 0;
    for (const double date : dates) {
      if (!(date >= start && date < detail::infinity))
        throw InputError("the dates of a Brownian motion must be finite, and rise from 0");
      intervals.push_back({Real(start), Real(date - start), Real(std::sqrt(date - start))});
      start = date;
    }
    Brownian<Real, Factors> made = motion<Real, Factors>(static_cast<int>(dates.size()), dates, correlations);
    made.intervals = array(intervals);
    return made;
  }

  /// So that {0.5} is one date. A whole number in braces, as {2}, is a number of steps.
  template <class Real, int Factors = 1, class Date>
  requires std::is_floating_point_v<Date> Brownian<Real, Factors> brownian(
      std::initializer_list<Date> dates, const std::vector<std::vector<double>>& correlations = {}) {
    return brownian<Real, Factors>(std::vector<double>(dates.begin(), dates.end()), correlations);
  }

  /// For s.fail(). The reason ends the sentence "some failed because ...".
  Fault fault(const std::string& reason) { return declarer_.add_fault(reason); }

  /// About how many draws a sample takes. It spares the trial run that would find out.
  void draws_per_sample(double draws) { declarer_.expect_draws(draws); }

 private:
  template <class T>
  Scratch<T> reserve(std::size_t size, detail::ScratchUse use) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16, "scratch holds plain data");
    return {declarer_.reserve(size, sizeof(T), alignof(T), use), static_cast<detail::u32>(size)};
  }

  template <class Real, int Factors>
  Brownian<Real, Factors> motion(int steps, const std::vector<double>& dates,
                                 const std::vector<std::vector<double>>& correlations) {
    static_assert(Factors >= 1 && Factors <= 16, "a path has from 1 to 16 factors");
    Brownian<Real, Factors> made;
    made.steps = steps;
    if (!correlations.empty()) {
      const std::vector<double> mixing = declarer_.mixing(correlations, Factors);
      for (std::size_t i = 0; i < mixing.size(); ++i) made.mixing[i] = Real(mixing[i]);
    }
    const detail::BridgePlan plan = declarer_.add_motion(steps > 0 ? steps : 0, dates);
    if (plan.splits.empty()) return made;
    made.finest_steps = plan.finest_steps;
    made.path = reserve<Real>((static_cast<std::size_t>(steps) + 1) * Factors, plan.use);
    std::vector<detail::BridgeSplit<Real>> bridge;
    bridge.reserve(plan.splits.size());
    for (const auto& split : plan.splits)
      bridge.push_back({split.first_step, split.normal, Real(split.before), Real(split.after)});
    made.bridge = array(bridge);
    return made;
  }

  /// A table with one coordinate has one piece, which is level.
  static std::size_t pieces_along(const std::vector<double>& coordinates) {
    return coordinates.size() > 1 ? coordinates.size() - 1 : 1;
  }
  static std::size_t after(std::size_t i, const std::vector<double>& coordinates) {
    return coordinates.size() > 1 ? i + 1 : i;
  }

  detail::Declarer& declarer_;
};

template <class T>
void detail::store_sampler(Setup& setup, const T& sampler, void* bytes) {
  __builtin_memcpy(bytes, static_cast<const void*>(&sampler), sizeof sampler);
  if (setup.declarer_.for_digest) setup.declarer_.clear_padding(bytes, 1, sizeof sampler, member_bits<T>());
}

}  // namespace mc
