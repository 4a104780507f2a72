#include "result.hpp"

#include "settings/names.hpp"
#include "settings/schema.hpp"

namespace mc {

Axis Axis::bins(std::string name, double low, double high, std::size_t bins) {
  if (bins < 1 || bins > detail::most_tally_bins) {
    throw InputError("the axis " + name + " needs from 1 to " + std::to_string(detail::most_tally_bins) + " bins");
  }
  Axis axis{std::move(name), {}};
  for (std::size_t i = 0; i < bins; ++i)
    axis.values.push_back(low + (high - low) * static_cast<double>(i) / static_cast<double>(bins));
  axis.values.push_back(high);
  return axis;
}

const Output& Result::output(const std::string& name) const {
  std::vector<std::string> names;
  for (const Output& candidate : outputs) {
    if (candidate.name == name) return candidate;
    names.push_back(candidate.name);
  }
  throw InputError(detail::unknown_name("output", name, names));
}

const Estimate& Result::operator[](const std::string& name) const {
  const Output& found = output(name);
  if (!found.axes.empty()) throw InputError(name + " is an array; use output(\"" + name + "\").elements");
  return found.elements.front();
}

}  // namespace mc
