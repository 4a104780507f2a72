#include "result.hpp"

#include "settings/names.hpp"

namespace mc {

const Output& Result::output(const std::string& name) const {
  std::vector<std::string> names;
  for (const Output& candidate : outputs) {
    if (candidate.name == name) return candidate;
    names.push_back(candidate.name);
  }
  throw InputError(detail::unknown_name("output", name, names));
}

}  // namespace mc
