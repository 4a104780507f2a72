// Sweeps: the parameters to vary, and the results at every point.
#pragma once

#include <initializer_list>
#include <memory>

#include "result.hpp"
#include "settings/setting.hpp"

namespace mc {

namespace detail {
struct Run;
struct SweepAccess;
}  // namespace detail

/// A parameter, or a path into one, and the numbers, flags or texts that it takes: {"strike", {90, 100, 110}}.
class SweepKey {
 public:
  SweepKey(const std::string& name, std::initializer_list<double> values) : SweepKey(name, std::vector(values)) {}
  template <class T>
  SweepKey(const std::string& name, std::initializer_list<T> values) : SweepKey(name, std::vector<T>(values)) {}
  template <class T>
  SweepKey(const std::string& name, const std::vector<T>& values) : list_(detail::Setting::of(values)) {
    list_.key = name;
  }

 private:
  friend detail::SweepAccess;
  detail::Setting list_;
};

/// All that a result file holds: a Result for each point of a sweep, or just one without a sweep. It keeps the exact
/// sums behind them, which are what mc::save writes.
class ResultSet {
 public:
  /// Every combination of the swept values, with the last key running fastest.
  std::vector<Result> points;
  /// Reasons to doubt an error bar, at any point. Read them.
  std::vector<std::string> warnings;
  std::string model;
  std::uint64_t seed = 0;

  [[nodiscard]] std::size_t size() const { return points.size(); }
  const Result& operator[](std::size_t point) const { return points.at(point); }
  [[nodiscard]] auto begin() const { return points.begin(); }
  [[nodiscard]] auto end() const { return points.end(); }

  /// A numeric parameter at a point, swept or not. Throws InputError if there is none of that name.
  [[nodiscard]] double parameter(std::size_t point, const std::string& name) const;
  /// A point's swept values, as `strike = 90, type = "put"`.
  [[nodiscard]] std::string label(std::size_t point) const;

 private:
  friend detail::SweepAccess;
  std::shared_ptr<const detail::Run> run_;
};

}  // namespace mc
