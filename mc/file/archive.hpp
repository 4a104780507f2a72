// Plain structs to settings and back.
//
// A struct lists its members once, in a function members(archive, value), for an archive that either stores or loads.
// `archive.required(name, member)` is for what every file has, and `archive(name, member)` for the rest: in a file from
// before it was added, such a member keeps its default. Names that a loader does not know are passed over.
#pragma once

#include <cstdlib>

#include "../plan/enum_names.hpp"
#include "../settings/fields.hpp"

namespace mc::detail {

template <class T>
concept StoredAsList = std::is_same_v<T, std::vector<typename T::value_type>>;

class Storer {
 public:
  static constexpr bool loads = false;

  template <class T>
  static Setting store(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Setting>) {
      return Setting::of(value);
    } else if constexpr (std::is_enum_v<T>) {
      return Setting::of(static_cast<int>(value));
    } else if constexpr (StoredAsList<T>) {
      Setting list = Setting::of(std::vector<int>());
      for (const auto& item : value) list.items.push_back(store(item));
      return list;
    } else {
      Storer storer;
      members(storer, const_cast<T&>(value));  // a storer only reads
      return std::move(storer.table_);
    }
  }

  template <class T>
  void operator()(const char* name, const T& member) {
    table_.set(name, store(member));
  }
  template <class T>
  void required(const char* name, const T& member) {
    (*this)(name, member);
  }

 private:
  Setting table_;
};

/// Throws InputError for a member that is required and missing, or out of its range.
class Loader {
 public:
  static constexpr bool loads = true;

  explicit Loader(const Setting& table) : table_(table) {}

  template <class T>
  void operator()(const char* name, T& member) {
    if (const Setting* found = table_.find(name)) load(*found, member);
  }
  template <class T>
  void required(const char* name, T& member) {
    if (table_.find(name) == nullptr) throw InputError(name, "is missing");
    (*this)(name, member);
  }

 private:
  template <class T>
  static void load(const Setting& setting, T& value) {
    if constexpr (std::is_same_v<T, Setting>) {
      value = setting;
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = read_text(setting, setting.key);
    } else if constexpr (std::is_floating_point_v<T>) {
      value = setting.number();
    } else if constexpr (std::is_enum_v<T>) {
      const auto last = static_cast<double>(names_of<T>().size() - 1);
      value = static_cast<T>(read_whole(setting, setting.key, between(0, last)));
    } else if constexpr (std::is_integral_v<T>) {
      // A number past TOML's integers is stored as text.
      const bool text = setting.type == Setting::Type::text;
      value = static_cast<T>(text ? std::strtoull(setting.text.c_str(), nullptr, 10) : setting.integer);
    } else if constexpr (StoredAsList<T>) {
      value.clear();
      for (const Setting& item : setting.items) load(item, value.emplace_back());
    } else {
      Loader loader(setting);
      members(loader, value);
    }
  }

  const Setting& table_;
};

}  // namespace mc::detail
