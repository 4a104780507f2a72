#include "warning_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mc::detail {

void WarningList::add(const std::string& output, std::size_t point, const Warning& reason) {
  constexpr std::size_t most_named = 4;
  Places& places = places_[reason.text];
  if (places.count == 0) reasons_.push_back(reason);
  ++places.count;
  if (places.count > most_named) return;
  const bool swept = !sweep_.keys.empty();
  places.named.push_back(output.empty() && swept ? "at " + sweep_.label(point) : output + sweep_.at(point));
}

void WarningList::append_to(std::vector<Warning>& warnings) const {
  for (const Warning& reason : reasons_) {
    const Places& places = places_.at(reason.text);
    // A point's label has commas of its own.
    std::string where = fmt::format("{}", fmt::join(places.named, sweep_.keys.empty() ? ", " : "; "));
    if (places.count > places.named.size()) where += fmt::format(" and {} more", places.count - places.named.size());
    warnings.push_back({reason.code, where.empty() ? reason.text : where + ": " + reason.text});
  }
}

}  // namespace mc::detail
