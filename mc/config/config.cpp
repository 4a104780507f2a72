#include "config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../plan/option_fields.hpp"
#include "../plan/sweep_table.hpp"
#include "../settings/names.hpp"
#include "../system/text_file.hpp"
#include "data_files.hpp"
#include "toml.hpp"

namespace mc::detail {

/// An error whose message starts with where its key was written.
class LocatedError : public InputError {
 public:
  LocatedError(const std::string& key, const std::string& message) : InputError(message) { set_key(key); }
};

namespace {

/// What a config from memory is called in errors.
constexpr const char* unnamed_config = "config";

/// Reads [run], [rng], [output] and the methods' tables from `root` into the config, and returns them as they then
/// stand.
Setting describe_tables(const Setting& root, Config& config) {
  Setting resolved;
  Fields run(root.find("run"), "run"), rng(root.find("rng"), "rng"), output(root.find("output"), "output");
  describe_run(config.options, run);
  Description(run).choice("precision", config.single, "of the model's numbers", {"double", "single"});
  describe_duration("checkpoint_every", config.checkpoint_every, "", run);
  resolved.set("run", run.finish());

  describe_rng(config.options, rng);
  resolved.set("rng", rng.finish());

  describe_output(config.options, output);
  Description(output).parameter("file", config.output_file, "");
  resolved.set("output", output.finish());

  for (const MethodTable& table : method_tables()) {
    const Setting* given = root.find(table.name);
    Fields fields(given, table.name);
    if (given != nullptr && given->items.empty()) fields.need(table.first_key, table.wanted);
    table.describe(config.options, fields);
    resolved.set(table.name, fields.finish());
  }
  return resolved;
}

void mark_overridden(Setting& setting) {
  setting.line = Setting::overridden;
  for (Setting& item : setting.items) mark_overridden(item);
}

void override_key(Config& config, const std::string& key, const Setting& value) {
  const std::size_t dot = key.find('.'), bracket = key.find('[');
  const std::string table = key.substr(0, dot), rest = key.substr(dot + 1);
  bool listed = bracket == std::string::npos;
  if (!listed) std::ignore = config.source.written.follow(key.substr(0, bracket), listed);
  const bool quoted = rest.size() > 2 && (rest.front() == '"' || rest.front() == '\'') && rest.back() == rest.front();
  if (table == "sweep" && (quoted || !listed)) {
    // A swept path is one key.
    Setting sweep = config.source.written.find("sweep") != nullptr ? *config.source.written.find("sweep") : Setting{};
    sweep.set(quoted ? rest.substr(1, rest.size() - 2) : rest, value);
    config.source.written.set("sweep", sweep);
  } else if (table == "parameters" && !listed) {
    config.into_defaults.emplace_back(rest, value);
  } else {
    config.source.written.set_path(key, value);
  }
}

void read_root(Config& config) {
  const Setting& root = config.source.written;
  Fields top(&root, "");
  for (const char* table : {"parameters", "run", "rng", "sweep", "output"}) top.take(table);
  for (const MethodTable& table : method_tables()) top.take(table.name);
  for (const char* section : formula_sections) top.take(section);
  config.model =
      read_text(top.need("model", R"(a model's name or file, as model = "asian", above the first table)"), "model");
  top.finish();
  config.inputs = {config.source.path, config.source.path.parent_path() / config.model};
  read_tables(root, config);

  const bool formula = is_formula(lower_case(config.model));
  if (const Setting* parameters = root.find("parameters")) config.parameters = read_table(*parameters, "parameters");
  for (Setting& item : config.parameters.items) load_data(item, "parameters." + item.key, config);
  for (const std::string section : formula_sections) {
    const Setting *table = root.find(section), *parameter = config.parameters.find(section);
    if (formula && parameter != nullptr && (table != nullptr || !parameter->is_number()))
      throw InputError("parameters." + section, "this name is kept for a table of its own");
    if (table == nullptr) continue;
    if (!formula) throw InputError(section, R"(is only for model = "formula")");
    Setting& copy = config.parameters.set(section, read_table(*table, section));
    for (Setting& item : copy.items) load_data(item, section + "." + item.key, config);
  }

  for (const std::string& key : config.sweep.keys) {
    bool given = false;
    if (config.parameters.follow(key, given).line == Setting::overridden && given) {
      throw InputError("parameters." + key,
                       fmt::format("is swept, so this would have no effect; set sweep.{} to a list", key));
    }
  }
  if (!config.output_file.empty()) config.output_file = resolve_path("", config.output_file, "output.file");
  bool given = false;
  config.random_seed = lower_case(root.follow("rng.seed", given).text) == "random";
}

}  // namespace

void read_tables(const Setting& root, Config& config) {
  describe_tables(root, config);
  if (const Setting* sweep = root.find("sweep")) read_sweep(*sweep, config.sweep);
}

InputError Config::located(const InputError& error) const {
  const std::string key = error.key();
  std::string message = error.what();
  bool whole = false;
  const Setting& written = source.written;
  int line = key.empty() ? 0 : written.follow(key, whole).line;
  if (const Setting* table = written.find("sweep")) {
    for (const std::string& swept : sweep.keys) {
      if (key != swept && key != "parameters." + swept && key != "sweep." + swept) continue;
      line = table->find(swept) != nullptr ? table->find(swept)->line : table->follow(swept, whole).line;
      message = "sweep." + swept + std::string(error.what()).substr(key.size());
    }
  }
  std::string place;
  if (line == Setting::overridden) {
    if (!source.override_name.empty()) place = source.override_name + " ";
  } else if (line > 0) {
    place = fmt::format("{}:{}: ", source.path.empty() ? unnamed_config : source.path.string(), line);
  } else if (!source.path.empty()) {
    place = source.path.string() + ": ";
  }
  return LocatedError(key, place + message);
}

ConfigSource config_in_file(const std::filesystem::path& path) {
  return {.written = parse_toml(read_text_file(path, most_config_bytes), path.string()), .path = path};
}

ConfigSource config_in_text(const std::string& text) {
  if (text.size() > most_config_bytes)
    throw InputError(fmt::format("the config is larger than the limit of {} MiB", most_config_bytes >> 20));
  return {.written = parse_toml(text, unnamed_config)};
}

ConfigSource config_with(const std::string& model, const Options& options, bool single) {
  Config config;
  config.options = options;
  config.single = single;
  ConfigSource source{.written = describe_tables({}, config)};
  // A ladder that is not in use has no key, and an empty table is refused.
  std::erase_if(source.written.items, [](const Setting& table) { return table.items.empty(); });
  source.written.set("model", Setting::of(model));
  return source;
}

Override parse_override(const std::string& assignment, const std::string& name) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos)
    throw InputError(fmt::format("{} needs KEY=VALUE, as run.samples=1e6, not {}", name, in_quotes(assignment)));
  return {assignment.substr(0, equals), parse_value(assignment.substr(equals + 1))};
}

Config read_config(ConfigSource source) {
  Config config;
  config.source = std::move(source);
  for (Override& each : config.source.overrides) {
    mark_overridden(each.value);
    override_key(config, each.key, each.value);
  }
  try {
    read_root(config);
  } catch (const InputError& error) {
    throw config.located(error);
  }
  return config;
}

Setting resolved_config(const Plan& plan, bool whole) {
  Setting root, parameters = plan.parameters;
  root.set("model", Setting::of(plan.model));
  root.set("parameters", {});
  for (const char* section : formula_sections) {
    if (!is_formula(plan.model) || parameters.find(section) == nullptr ||
        !is_formula_section(*parameters.find(section)))
      continue;
    root.set(section, *parameters.find(section));
    std::erase_if(parameters.items, [&](const Setting& item) { return item.key == section; });
  }
  root.set("parameters", parameters);
  root.set("sweep", sweep_table(plan.sweep));

  Config config, defaults;
  config.single = plan.single;
  config.options = plan.options;
  const Setting usual = describe_tables({}, defaults);
  for (Setting& table : describe_tables({}, config).items) {
    const auto method = std::ranges::find(method_tables(), table.key, &MethodTable::name);
    if (method != method_tables().end() && !method->is_on(plan.options)) continue;
    std::erase_if(table.items, [&](const Setting& item) {
      const bool always =
          item.key == "samples" || item.key == "precision" || (table.key == "rng" && item.key != "common");
      // A ladder's key is the user's, and has no default.
      const Setting* as_usual = usual.find(table.key)->find(item.key);
      return !whole && !always && as_usual != nullptr && item.to_string() == as_usual->to_string();
    });
    root.set(table.key, table);
  }
  return root;
}

}  // namespace mc::detail
