#include "identity.hpp"

#include <algorithm>
#include <cmath>

#include "../config/config.hpp"
#include "../system/carried_headers.hpp"

namespace mc::detail {
namespace {

/// The keys that do not change what a stream adds to this plan's sums. Every other key is taken to, so one that is
/// forgotten here can only keep runs apart, and never merges unlike ones.
std::vector<std::string> harmless_keys(const Plan& plan) {
  std::vector<std::string> keys{// When to stop.
                                "run.samples", "run.rel_error", "run.abs_error", "run.watch", "run.time_limit",
                                // Where to run.
                                "run.backend", "run.threads", "run.devices", "run.block_size", "run.blocks",
                                // What to show and write.
                                "run.checkpoint_every", "output.file", "output.quantiles", "output.keep_samples",
                                "output.differences",
                                // Which streams there are. Resuming and merging each have their own rule for it.
                                "rng.seed"};
  if (!plan.quasi()) keys.emplace_back("run.replicates");
  if (plan.kind != Kind::walk) keys.emplace_back("run.max_steps");
  if (!plan.chain()) keys.insert(keys.end(), {"run.chains", "run.warmup"});
  return keys;
}

/// The config of all that decides a plan's sums.
Setting identity(const Plan& plan) {
  Setting root = resolved_config(plan, true);
  const std::vector<std::string> harmless = harmless_keys(plan);
  for (Setting& table : root.items) {
    std::erase_if(table.items,
                  [&](const Setting& item) { return std::ranges::count(harmless, table.key + "." + item.key) > 0; });
  }
  root.set_path("output.histogram",
                Setting::of(keeps_histograms(plan.options) ? "kept, as quantiles need too" : "not kept"));
  if (!plan.source.empty()) root.set("model", Setting::of("a model file"));  // it may have moved
  return root;
}

/// Release 1.0 stored the built-in models that a model file included along with its text, unless they lay under /usr.
std::string without_built_ins(std::string source) {
  for (const auto& [path, text] : carried_headers()) {
    if (!path.starts_with("models/")) continue;
    const std::string section = "// " + std::filesystem::path(path).filename().string() + "\n" + std::string(text);
    if (const std::size_t at = source.find(section); at != std::string::npos) source.erase(at, section.size());
  }
  return source;
}

}  // namespace

std::string plan_difference(const Plan& was, const Plan& is) {
  const Setting before = identity(was), after = identity(is);
  // The model and the generator come first, since they decide which other keys apply.
  std::vector<std::string> tables{"model", "rng"};
  for (const Setting* root : {&before, &after}) {
    for (const Setting& table : root->items) {
      if (std::ranges::count(tables, table.key) == 0) tables.push_back(table.key);
    }
  }
  for (const std::string& key : tables) {
    const auto part = [&](const Setting& root) { return root.find(key) != nullptr ? *root.find(key) : Setting{}; };
    if (std::string found = first_difference(part(before), part(after), key); !found.empty()) return found;
  }
  if (without_built_ins(was.source) != without_built_ins(is.source)) return "the model's source has changed";
  const auto sizes = [](const Plan& plan) {
    return std::tie(plan.kind, plan.outputs, plan.controls, plan.state_bytes, plan.scratch_cells);
  };
  return sizes(was) == sizes(is) ? "" : "the model's outputs or state have changed";
}

std::string fingerprint_difference(const std::vector<double>& was, const std::vector<double>& is, bool single) {
  if (was.empty() || is.empty()) return "";
  // Other compiler flags may round differently.
  const double rounding = single ? 1e-5 : 1e-10;
  bool same = was.size() == is.size();
  for (std::size_t i = 0; same && i + 1 < was.size(); i += 2) {
    const double allowed = rounding * was[i + 1];
    same = !(std::abs(was[i] - is[i]) > allowed || std::abs(was[i + 1] - is[i + 1]) > allowed);
  }
  return same ? "" : "the model gives other values for the same draws, so its code or its data have changed";
}

}  // namespace mc::detail
