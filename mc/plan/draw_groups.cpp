#include "draw_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "../../kernels/sampler/pick_freeze.hpp"
#include "../../rng/base/error.hpp"
#include "../settings/names.hpp"

namespace mc::detail {
namespace {

constexpr u32 most_numbered_draws = 100'000, most_named_groups = 500;
/// More columns than this would spill from a GPU thread's registers.
constexpr u32 most_held_columns = 48;

std::string key_of(const Sensitivity::Group& group) { return "sensitivity.groups." + group.name; }

/// Draws from `first` to `last`, or with no last all that follow.
struct DrawRange {
  u32 first = 0;
  std::optional<u32> last;
};

DrawRange parse_draws(const std::string& text, const std::string& key) {
  DrawRange range;
  const char* end = text.data() + text.size();
  auto parsed = std::from_chars(text.data(), end, range.first);
  range.last = range.first;
  if (parsed.ec == std::errc() && parsed.ptr != end && *parsed.ptr == '-') {
    if (++parsed.ptr == end) {
      range.last.reset();
    } else {
      parsed = std::from_chars(parsed.ptr, end, *range.last);
    }
  }
  const u32 last = range.last.value_or(range.first);
  if (parsed.ec == std::errc() && parsed.ptr == end && range.first <= last && last < most_numbered_draws) return range;
  throw InputError(key,
                   fmt::format(R"(this model has no named inputs, so give the numbers of a sample's draws, from 0 )"
                               R"(to {}, as "3", "0-7" or "8-"; not {})",
                               most_numbered_draws - 1, in_quotes(text.substr(0, 80))));
}

DrawGroups numbered_groups(const Sensitivity& asked) {
  if (asked.groups.empty()) {
    throw InputError("sensitivity.groups",
                     R"(is missing. This model has no named inputs, so name groups of a sample's )"
                     R"(draws, as groups = { early = "0-7", late = "8-" })");
  }
  DrawGroups groups{.names = {}, .of_draw = {DrawGroups::none}, .sds = {}};
  for (const Sensitivity::Group& group : asked.groups) {
    for (const std::string& member : group.members) {
      const auto [first, last] = parse_draws(member, key_of(group));
      const u32 later = groups.of_draw.back();
      groups.of_draw.resize(std::max<std::size_t>(groups.of_draw.size(), last.value_or(first) + 2), later);
      for (u32 draw = first; draw <= last.value_or(groups.of_draw.size() - 1); ++draw) {
        if (groups.of_draw[draw] != DrawGroups::none)
          throw InputError(key_of(group), fmt::format("draw {} is named twice; it can be in one group only", draw));
        groups.of_draw[draw] = low_half(groups.names.size());
      }
    }
    groups.names.push_back(group.name);
    groups.sds.push_back(not_a_number);
  }
  return groups;
}

class InputGrouper {
 public:
  explicit InputGrouper(const std::vector<DrawnInput>& inputs) : inputs_(inputs), named_(inputs.size()) {
    // The last draw stands for all later ones, which only repeated inputs take.
    u32 last = 0;
    for (const DrawnInput& input : inputs) {
      if (input.correlated) {
        throw InputError("sensitivity",
                         fmt::format("{} is correlated with another input. Sobol' indices split the variance among "
                                     "independent inputs, and no such split exists here; write the common cause as an "
                                     "input of its own",
                                     input.name));
      }
      if (input.draw) last = std::max(last, *input.draw + (input.repeated ? 0 : 1));
    }
    groups_.of_draw.assign(last + 1, DrawGroups::none);
  }

  void add_named(const Sensitivity::Group& group) {
    std::vector<std::string> names(inputs_.size());
    std::ranges::transform(inputs_, names.begin(), &DrawnInput::name);
    const u32 number = low_half(groups_.names.size());
    for (const std::string& member : group.members) {
      const std::size_t i = std::ranges::find(names, member) - names.begin();
      if (i == names.size()) throw InputError(key_of(group), unknown_name("input", member, names));
      const u32 earlier = group_of(inputs_[i]);
      if (named_[i] || (earlier != DrawGroups::none && earlier != number))
        throw InputError(key_of(group), member + ", or an input that shares its draws, is in a group already");
      named_[i] = true;
      if (const std::optional<u32> draw = inputs_[i].draw) groups_.of_draw[*draw] = number;
      if (group.members.size() == 1) groups_.sds.push_back(inputs_[i].sd);
    }
    groups_.names.push_back(group.name);
    groups_.sds.resize(groups_.names.size(), not_a_number);
  }

  /// Gives each other input a group. One that shares its draws with another joins that one's.
  DrawGroups finish() {
    const std::size_t named_groups = groups_.names.size();
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (named_[i]) continue;
      const DrawnInput& input = inputs_[i];
      if (const u32 shared = group_of(input); shared != DrawGroups::none) {
        if (shared >= named_groups) groups_.names[shared] += "+" + input.name;
        groups_.sds[shared] = not_a_number;
        continue;
      }
      if (std::ranges::count(groups_.names, input.name) > 0)
        throw InputError("sensitivity.groups." + input.name, "has the name of an input that is not in it");
      if (input.draw) groups_.of_draw[*input.draw] = low_half(groups_.names.size());
      groups_.names.push_back(input.name);
      groups_.sds.push_back(input.sd);
    }
    return std::move(groups_);
  }

 private:
  [[nodiscard]] u32 group_of(const DrawnInput& input) const {
    return input.draw ? groups_.of_draw[*input.draw] : DrawGroups::none;
  }

  const std::vector<DrawnInput>& inputs_;
  std::vector<bool> named_;
  DrawGroups groups_;
};

}  // namespace

DrawGroups group_draws(const Sensitivity& asked, const std::vector<DrawnInput>& inputs) {
  if (asked.groups.size() > most_named_groups)
    throw InputError("sensitivity.groups", fmt::format("may have {} at most", most_named_groups));
  if (inputs.empty()) return numbered_groups(asked);
  InputGrouper grouper(inputs);
  for (const Sensitivity::Group& group : asked.groups) grouper.add_named(group);
  DrawGroups groups = grouper.finish();
  if (groups.names.size() > most_draw_groups) {
    throw InputError("sensitivity",
                     fmt::format("these inputs make {} groups, and the limit is {}; join some of them in "
                                 "sensitivity.groups",
                                 groups.names.size(), most_draw_groups));
  }
  return groups;
}

u32 held_index_columns(const Options& options, const std::vector<DrawnInput>& inputs,
                       const std::vector<std::string>& returned) {
  const Sensitivity& asked = options.sensitivity;
  const auto is_returned = [&](const std::string& name) { return std::ranges::count(returned, name) > 0; };
  if (!finds_indices(options) || !std::ranges::all_of(asked.outputs, is_returned)) return 0;
  const u32 groups = low_half(group_draws(asked, inputs).names.size());
  const u32 columns = low_half(asked.outputs.size()) * IndexColumns{groups}.size();
  return columns <= most_held_columns ? columns : 0;
}

}  // namespace mc::detail
