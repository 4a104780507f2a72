// What a model's describe() is given. One call names a parameter for the config, validation, help and the result file.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../rng/base/portability.hpp"

namespace mc {

/// The values that a number may take. NaN is never among them, and infinity only if `infinite` is set.
struct Range {
  double low = -detail::infinity, high = detail::infinity;
  bool excludes_low = false, excludes_high = false, infinite = false;
};

inline constexpr Range positive{.low = 0, .high = detail::infinity, .excludes_low = true};
inline constexpr Range non_negative{.low = 0};
/// With both ends.
constexpr Range between(double low, double high) { return {low, high}; }

/// A table whose keys are the user's own names, in the order written.
using NamedNumbers = std::vector<std::pair<std::string, double>>;
/// The same for formulas. A number is taken as its text.
using NamedFormulas = std::vector<std::pair<std::string, std::string>>;

/// A function of two variables: values[i][j] is its value at rows[i] and columns[j], both of which rise.
struct Table {
  std::vector<double> rows, columns;
  std::vector<std::vector<double>> values;
};

class Description;

namespace detail {

/// What a Description does with each call. It is an interface, so that a model that was compiled at run time needs no
/// symbol from the program that loaded it.
class Describer {
 public:
  virtual ~Describer() = default;

  virtual void set_summary(const std::string& text) = 0;
  virtual void add_output(const std::string& name, const std::string& help) = 0;
  virtual void mark_added_later() = 0;

  /// Each of these checks a parameter, and sets it if the config gives it.
  virtual void flag(const std::string& name, bool& value, const std::string& help) = 0;
  /// For an integer type of so many bits.
  virtual void whole(const std::string& name, std::int64_t& value, const std::string& help, Range range, int bits,
                     bool is_signed) = 0;
  virtual void real(const std::string& name, double& value, const std::string& help, Range range) = 0;
  virtual void text(const std::string& name, std::string& value, const std::string& help) = 0;
  virtual void reals(const std::string& name, std::vector<double>& values, const std::string& help, Range range) = 0;
  virtual void named_reals(const std::string& name, NamedNumbers& values, const std::string& help, Range range) = 0;
  virtual void wholes(const std::string& name, std::vector<std::int64_t>& values, const std::string& help, Range range,
                      int bits, bool is_signed) = 0;
  virtual void texts(const std::string& name, std::vector<std::string>& values, const std::string& help) = 0;
  virtual void named_formulas(const std::string& name, NamedFormulas& values, const std::string& help) = 0;
  virtual void matrix(const std::string& name, std::vector<std::vector<double>>& values, const std::string& help,
                      Range range) = 0;
  virtual void table(const std::string& name, Table& value, const std::string& help, Range range) = 0;
  /// Returns the number of the choice.
  virtual std::size_t choose(const std::string& name, std::size_t value, const std::string& help,
                             const std::vector<std::string>& names) = 0;
  /// A list of `size` tables, unless the config gives another.
  virtual void list(const std::string& name, std::size_t size, const std::string& help,
                    const std::function<void(std::size_t)>& resize,
                    const std::function<void(std::size_t, Description&)>& describe) = 0;
};

}  // namespace detail

class Description {
 public:
  explicit Description(detail::Describer& describer) : describer_(describer) {}

  /// One line on what the model computes.
  void summary(const std::string& text) { describer_.set_summary(text); }

  /// `value` holds the default, and receives what the config says. Integer types accept whole numbers only.
  template <class Number>
  requires std::is_arithmetic_v<Number>
  void parameter(const std::string& name, Number& value, const std::string& help, Range range = {}) {
    static_assert(!std::is_const_v<Number>, "describe() sets its parameters, so neither may be const");
    if constexpr (std::is_same_v<Number, bool>) {
      describer_.flag(name, value, help);
    } else if constexpr (std::is_integral_v<Number>) {
      auto wide = static_cast<std::int64_t>(value);
      describer_.whole(name, wide, help, range, 8 * sizeof(Number), std::is_signed_v<Number>);
      value = static_cast<Number>(wide);
    } else {
      double wide = value;
      describer_.real(name, wide, help, range);
      value = static_cast<Number>(wide);
    }
  }
  void parameter(const std::string& name, std::string& value, const std::string& help) {
    describer_.text(name, value, help);
  }
  void parameter(const std::string& name, std::vector<double>& values, const std::string& help, Range range = {}) {
    describer_.reals(name, values, help, range);
  }
  void parameter(const std::string& name, NamedNumbers& values, const std::string& help, Range range = {}) {
    describer_.named_reals(name, values, help, range);
  }

  template <class Whole>
  requires(std::is_integral_v<Whole> &&
           !std::is_same_v<Whole, bool>) void parameter(const std::string& name, std::vector<Whole>& values,
                                                        const std::string& help, Range range = {}) {
    std::vector<std::int64_t> wide(values.begin(), values.end());
    describer_.wholes(name, wide, help, range, 8 * sizeof(Whole), std::is_signed_v<Whole>);
    values.assign(wide.begin(), wide.end());
  }
  void parameter(const std::string& name, std::vector<std::string>& values, const std::string& help) {
    describer_.texts(name, values, help);
  }
  void parameter(const std::string& name, NamedFormulas& values, const std::string& help) {
    describer_.named_formulas(name, values, help);
  }
  /// A matrix, whose rows are all of one length.
  void parameter(const std::string& name, std::vector<std::vector<double>>& values, const std::string& help,
                 Range range = {}) {
    describer_.matrix(name, values, help, range);
  }
  /// The range is that of its values.
  void parameter(const std::string& name, Table& value, const std::string& help, Range range = {}) {
    describer_.table(name, value, help, range);
  }

  /// A list of tables, each of which has a describe() of its own.
  template <class Item>
  requires(!std::is_arithmetic_v<Item>) void parameter(const std::string& name, std::vector<Item>& items,
                                                       const std::string& help) {
    describer_.list(
        name, items.size(), help, [&](std::size_t size) { items.assign(size, Item{}); },
        [&](std::size_t i, Description& description) { items[i].describe(description); });
  }

  /// An enumeration, whose values count from 0 in the order of `names`.
  template <class Enum>
  void choice(const std::string& name, Enum& value, const std::string& help, const std::vector<std::string>& names) {
    value = static_cast<Enum>(describer_.choose(name, static_cast<std::size_t>(value), help, names));
  }

  /// The parameters after this call were added to a model that already had result files. While one is 0, false, empty
  /// or its first choice it is left out of a result, so those files still resume and merge.
  void added_later() { describer_.mark_added_later(); }

  /// Names the next value that the sampler returns.
  void output(const std::string& name, const std::string& help = "") { describer_.add_output(name, help); }

 private:
  detail::Describer& describer_;
};

}  // namespace mc
