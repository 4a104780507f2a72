// The one place that names each option for configs, validation and result files.
#pragma once

#include <span>

#include "../options.hpp"
#include "../settings/fields.hpp"

namespace mc::detail {

/// Counts stay exact as doubles.
inline constexpr double most_samples = 9e15;

/// Each of these reads one table of a config into the options, checks them, and records them in the fields.
void describe_run(Options& options, Fields& fields);
void describe_rng(Options& options, Fields& fields);
void describe_output(Options& options, Fields& fields);

/// The table of a method, which is off unless that has its first key.
struct MethodTable {
  const char *name, *first_key;
  /// What to give for that key.
  const char* wanted;
  void (*describe)(Options& options, Fields& fields);
  bool (*is_on)(const Options& options);
};
std::span<const MethodTable> method_tables();

/// A list, where one value counts as a list of one.
template <class T, class Read>
void describe_list(const std::string& name, std::vector<T>& values, const std::string& help, Fields& fields,
                   const Read& read) {
  const Setting* given = fields.take(name);
  Setting list = given != nullptr ? *given : Setting::of(values);
  if (list.type != Setting::Type::list) list = Setting::of(std::vector{list});
  if (list.items.size() > 1000) throw InputError(fields.path_of(name), "may have 1000 items at most");
  values.clear();
  for (const Setting& item : list.items) values.push_back(static_cast<T>(read(item, fields.path_of(name))));
  fields.record(name, Setting::of(values), help);
}

/// Seconds from a number, or from text such as "90s", "10m", "1h30m" or "1:30:00".
void describe_duration(const std::string& name, double& seconds, const std::string& help, Fields& fields);

/// Checks options that came from C++.
void validate(Options options);

}  // namespace mc::detail
