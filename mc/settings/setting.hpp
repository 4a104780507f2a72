// A tree of values as a config gives them: TOML's data, in the order written, without the parser.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace mc::detail {

struct Setting {
  enum class Type { table, list, boolean, integer, real, text };

  Type type = Type::table;
  /// Its key in a table.
  std::string key;
  std::int64_t integer = 0;
  double real = 0;
  std::string text;
  std::vector<Setting> items;
  /// Where it was written; 0 if nowhere, and `overridden` if it was given apart from the config.
  int line = 0;
  std::string help;
  /// Set in a copy of a parameter's default, which is given only so that a path can lead into it.
  bool from_default = false;
  /// Set in a parameter that was added to its model later, and has the value that leaves the model as it was.
  bool unused = false;

  static constexpr int overridden = -1;

  template <class T>
  static Setting of(const T& value) {
    Setting made;
    if constexpr (std::is_same_v<T, bool>) {
      made.type = Type::boolean;
      made.integer = value ? 1 : 0;
    } else if constexpr (std::is_floating_point_v<T>) {
      made.type = Type::real;
      made.real = value;
    } else if constexpr (std::is_integral_v<T>) {
      // TOML's integers end at 2^63.
      if (value > 0 && static_cast<std::int64_t>(value) < 0) return of(std::to_string(value));
      made.type = Type::integer;
      made.integer = static_cast<std::int64_t>(value);
    } else if constexpr (std::is_convertible_v<T, std::string> || std::is_convertible_v<T, std::string_view>) {
      made.type = Type::text;
      made.text = std::string(value);
    } else {
      made.type = Type::list;
      for (const auto& item : value) made.items.push_back(of(item));
    }
    return made;
  }
  static Setting of(const Setting& value) { return value; }

  [[nodiscard]] bool is_number() const { return type == Type::integer || type == Type::real; }
  [[nodiscard]] double number() const { return type == Type::integer ? static_cast<double>(integer) : real; }

  /// A table's item, or null.
  [[nodiscard]] const Setting* find(const std::string& name) const;
  /// Adds an item to a table, or replaces it.
  Setting& set(const std::string& name, Setting value);

  /// The deepest setting on the way to a path such as `layers[0].g`; `whole` says if it is the end of the path.
  [[nodiscard]] const Setting& follow(const std::string& path, bool& whole) const;
  /// Sets the value at a path, making tables on the way. Throws InputError if the path leads nowhere.
  void set_path(const std::string& path, Setting value);

  /// As an inline TOML value.
  [[nodiscard]] std::string to_string() const;
  /// As to_string, cut short for a message.
  [[nodiscard]] std::string brief() const;
};

/// Without the items that are unused, at any depth.
Setting without_unused(Setting setting);

/// As a TOML key.
std::string key_text(const std::string& key);

/// The path and both values of the first difference; empty if there is none. 1 equals 1.0.
std::string first_difference(const Setting& was, const Setting& is, const std::string& path);

}  // namespace mc::detail
