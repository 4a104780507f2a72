#include "run_text.hpp"

#include <algorithm>

#include "../config/config.hpp"
#include "../config/toml.hpp"
#include "../settings/fields.hpp"

namespace mc::detail {
namespace {

// Each type lists its members once, for an archive that either stores or loads them.
void members(auto& a, Axis& axis) { a("name", axis.name)("values", axis.values); }
void members(auto& a, OutputInfo& o) {
  a("name", o.name)("help", o.help)("kind", o.kind)("axes", o.axes)("first", o.first)("formula", o.formula);
}
void members(auto& a, PlanPoint& p) {
  a("control_means", p.control_means)("slopes", p.slopes)("histogram_cores", p.histogram_cores);
}
void members(auto& a, Span& span) {
  a("seed", span.seed)("first", span.first)("end", span.end)("short_last", span.short_last);
}
void members(auto& a, Look& look) { a("samples", look.samples)("means", look.means)("errors", look.errors); }
void members(auto& a, Shard& shard) { a("index", shard.index)("count", shard.count); }
void members(auto& a, Facts::value_type& fact) { a("name", fact.first)("value", fact.second); }
void members(auto& a, Plan& p) {
  a("model", p.model)("kind", p.kind)("parameters", p.parameters)("points", p.points)("outputs", p.outputs);
  a("controls", p.controls)("returned", p.returned)("values", p.values)("tally_bins", p.tally_bins);
  a("state_bytes", p.state_bytes)("scratch_cells", p.scratch_cells)("words", p.words)("warnings", p.warnings);
}
void members(auto& a, Run& r) {
  a("shard", r.shard)("spans", r.spans)("steps", r.steps)("history", r.history)("stop_reason", r.stop_reason);
  a("goal_missed", r.goal_missed)("seconds", r.seconds)("backend", r.backend)("facts", r.facts)("warnings", r.warnings);
}

template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;
template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Setting>;

struct Storer {
  Setting table;

  template <class T>
  Storer& operator()(const char* name, const T& value) {
    table.set(name, store(value));
    return *this;
  }

  template <class T>
  static Setting store(const T& value) {
    if constexpr (Plain<T>) {
      return Setting::of(value);
    } else if constexpr (std::is_enum_v<T>) {
      return Setting::of(static_cast<int>(value));
    } else if constexpr (List<T>) {
      Setting list = Setting::of(std::vector<int>());
      for (const auto& item : value) list.items.push_back(store(item));
      return list;
    } else {
      Storer storer;
      members(storer, const_cast<T&>(value));  // a storer only reads
      return std::move(storer.table);
    }
  }
};

struct Loader {
  const Setting& table;

  template <class T>
  Loader& operator()(const char* name, T& value) {
    const Setting* found = table.find(name);
    if (found == nullptr) throw InputError(name, "is missing");
    load(*found, value);
    return *this;
  }

  template <class T>
  static void load(const Setting& setting, T& value) {
    if constexpr (std::is_same_v<T, Setting>) {
      value = setting;
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = read_text(setting, setting.key);
    } else if constexpr (std::is_floating_point_v<T>) {
      value = setting.number();
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(read_whole(setting, setting.key, between(0, std::is_same_v<T, StopReason> ? 3 : 2)));
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(setting.type == Setting::Type::text ? std::strtoull(setting.text.c_str(), nullptr, 10)
                                                                 : setting.integer);
    } else if constexpr (List<T>) {
      for (const Setting& item : setting.items) load(item, value.emplace_back());
    } else {
      Loader loader{setting};
      members(loader, value);
    }
  }
};

/// Text that was edited, or written by something else, must not send the estimators outside their arrays.
void check_fit(const Run& run) {
  const Plan& plan = run.plan;
  bool fits = plan.points.size() == plan.sweep.size() && !plan.outputs.empty() && plan.options.samples_per_stream > 0 &&
              plan.values <= most_output_values && plan.tally_bins <= 2 * most_tally_bins &&
              plan.controls.size() <= 1000 && run.shard.index < run.shard.count &&
              (!plan.options.covariance || plan.values <= 1000);
  for (const OutputInfo& output : plan.outputs) {
    const bool tally = output.kind == Output::Kind::tally;
    fits = fits && output.axes.size() <= 2 &&
           std::ranges::all_of(output.axes, [&](const Axis& axis) { return axis.values.size() > (tally ? 1U : 0U); });
    if (!fits || output.kind == Output::Kind::derived) continue;
    fits = output.first + output.size() + (tally ? TallyBins::outside : 0) <= (tally ? plan.tally_bins : plan.values);
  }
  const std::size_t cores = fits && plan.outline().histograms ? 2 * plan.values : 0;
  for (const PlanPoint& point : plan.points) {
    fits = fits && point.control_means.size() == plan.controls.size() && point.histogram_cores.size() == cores &&
           point.slopes.size() == plan.controls.size() * plan.values;
  }
  if (!fits) throw InputError("the stored plan does not fit together");
}

/// What decides a plan's sums.
Setting identity(const Plan& plan) {
  Setting root = resolved_config(plan, true);
  Setting run, rng = *root.find("rng"), output;
  for (const char* key : {"precision", "antithetic", "control", "on_nonfinite"})
    run.set(key, *root.find("run")->find(key));
  if (plan.quasi()) run.set("replicates", Setting::of(plan.options.replicates));
  if (plan.kind == Kind::walk) run.set("max_steps", Setting::of(plan.options.max_steps));
  if (plan.chain()) run.set("chains", Setting::of(plan.options.chains));
  if (plan.chain()) run.set("warmup", Setting::of(plan.options.warmup));
  rng.set("seed", {});
  output.set("histogram", Setting::of(plan.outline().histograms ? "kept, as quantiles need too" : "not kept"));
  output.set("covariance", Setting::of(plan.options.covariance));
  if (!plan.source.empty()) root.set("model", Setting::of("a model file"));  // it may have moved
  root.set("run", run);
  root.set("rng", rng);
  root.set("output", output);
  return root;
}

}  // namespace

std::string write_run(const Run& run) {
  Setting root;
  for (const Setting& table : resolved_config(run.plan, true).items) {
    if (table.key == "run" || table.key == "rng" || table.key == "output" || table.key == "sweep")
      root.set(table.key, table);
  }
  root.set("plan", Storer::store(run.plan));
  root.set("state", Storer::store(run));
  return write_toml(root);
}

Run read_run(const std::string& text) {
  const Setting root = parse_toml(text, "the stored plan");
  Run run;
  Loader{root}("plan", run.plan)("state", run);
  Config config;
  read_tables(root, config);
  run.plan.single = config.single;
  run.plan.options = config.options;
  run.plan.sweep = config.sweep;
  check_fit(run);
  return run;
}

std::string plan_difference(const Plan& was, const Plan& is) {
  const Setting before = identity(was), after = identity(is);
  // Generators are compared ahead of the keys that apply to only some of them.
  for (const char* key :
       {"model", "rng", "parameters", "inputs", "correlations", "formulas", "controls", "sweep", "run", "output"}) {
    const auto part = [&](const Setting& root) { return root.find(key) != nullptr ? *root.find(key) : Setting{}; };
    if (std::string found = first_difference(part(before), part(after), key); !found.empty()) return found;
  }
  if (was.source != is.source) return "the model's source has changed";
  const auto sizes = [](const Plan& plan) {
    return std::tie(plan.kind, plan.outputs, plan.controls, plan.state_bytes, plan.scratch_cells);
  };
  return sizes(was) == sizes(is) ? "" : "the model's outputs or state have changed";
}

}  // namespace mc::detail
