// Results as JSON. docs/config.md gives the fields.
#include <nlohmann/json.hpp>

#include "../file/output_fields.hpp"
#include "../formula/sections.hpp"
#include "../plan/enum_names.hpp"
#include "text_output.hpp"

namespace mc::detail {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json to_json(const Setting& setting) {
  if (setting.type == Setting::Type::boolean) return setting.integer != 0;
  if (setting.type == Setting::Type::integer) return setting.integer;
  if (setting.type == Setting::Type::text) return setting.text;
  if (setting.type == Setting::Type::real)
    return std::isfinite(setting.real) ? Json(setting.real) : Json(setting.to_string());
  Json all = setting.type == Setting::Type::list ? Json::array() : Json::object();
  for (const Setting& item : setting.items) {
    Json& place = all.is_array() ? all.emplace_back() : all[item.key];
    place = to_json(item);
  }
  return all;
}

/// get(element) for a scalar; a list of those for one axis; a list of lists for two, and so on.
Json shaped(const Output& output, const std::function<Json(std::size_t)>& get, std::size_t axis = 0,
            std::size_t outer = 0) {
  if (axis == output.axes.size()) return get(outer);
  const std::size_t size = length_of(output, axis);
  Json all = Json::array();
  for (std::size_t i = 0; i < size; ++i) all.push_back(shaped(output, get, axis + 1, outer * size + i));
  return all;
}

void add_field(const Output& output, const char* name, const std::function<Json(const Estimate&)>& get, Json& json) {
  json[name] = shaped(output, [&](std::size_t i) { return get(output.elements[i]); });
}

/// What was asked for of an output's distribution.
void add_spread(const Output& output, Json& json) {
  const auto add = [&](const char* name, const auto& get) { add_field(output, name, get, json); };
  const Estimate& first = output.elements.front();
  if (!first.quantiles.empty()) {
    add("quantiles", [](const Estimate& e) {
      Json list;
      for (const Quantile& q : e.quantiles)
        list.push_back({{"p", q.p}, {"value", q.value}, {"low", q.low}, {"high", q.high}});
      return list;
    });
  }
  if (!first.expected_shortfall.empty()) {
    add("expected_shortfall", [](const Estimate& e) {
      Json list;
      for (const auto& [p, value, error] : e.expected_shortfall)
        list.push_back({{"p", p}, {"value", value}, {"stderr", error}});
      return list;
    });
  }
  if (first.shortest_interval.p > 0) {
    add("shortest_interval", [](const Estimate& e) {
      return Json{{"p", e.shortest_interval.p}, {"low", e.shortest_interval.low}, {"high", e.shortest_interval.high}};
    });
  }
  if (!first.histogram.counts.empty()) {
    add("histogram", [](const Estimate& e) {
      const Histogram& h = e.histogram;
      if (!h.weights.empty())
        return Json{{"edges", h.edges}, {"counts", h.weights}, {"below", h.weight_below}, {"above", h.weight_above}};
      return Json{{"edges", h.edges}, {"counts", h.counts}, {"below", h.below}, {"above", h.above}};
    });
  }
}

/// One list; or a list of them, chain by chain.
Json samples_json(const Plan& plan, const std::vector<double>& samples) {
  if (!plan.keeps_by_chain()) return samples;
  const std::size_t each = samples.size() / plan.kept_chains();
  Json all;
  for (u64 chain = 0; chain < plan.kept_chains(); ++chain)
    all.push_back(std::span(samples).subspan(chain * each, each));
  return all;
}

/// What fell outside a tally. Under tempering each number is a list, rung by rung.
void add_outside(const OutputInfo& info, const Output& tally, Json& json) {
  const std::vector<std::string> names = outside_names(info);
  for (std::size_t i = 0; i < tally.outside.size(); ++i) {
    Json& side = json["outside"][names[i % names.size()]];
    for (const auto& [name, value] : {std::pair{"mean", tally.outside[i].mean}, {"stderr", tally.outside[i].error}}) {
      if (info.tempered) {
        side[name].push_back(value);
      } else {
        side[name] = value;
      }
    }
  }
}

/// Its derivatives, indices and levels.
void add_dependence(const Output& output, Json& json) {
  const auto value_json = [&](const std::function<Estimate::Value(const Estimate&)>& get) {
    Json both;
    add_field(
        output, "mean", [&](const Estimate& e) { return get(e).mean; }, both);
    add_field(
        output, "stderr", [&](const Estimate& e) { return get(e).error; }, both);
    return both;
  };
  const Estimate& first = output.elements.front();
  for (const auto& each : first.derivatives)
    json["derivatives"][each.first] = value_json([&](const Estimate& e) { return e.derivatives.at(each.first); });
  for (const auto& each : first.second_derivatives) {
    json["second_derivatives"][each.first] =
        value_json([&](const Estimate& e) { return e.second_derivatives.at(each.first); });
  }
  for (std::size_t i = 0; i < first.sensitivity.size(); ++i) {
    json["sensitivity"][first.sensitivity[i].input] = {
        {"first", value_json([&](const Estimate& e) { return e.sensitivity[i].first; })},
        {"total", value_json([&](const Estimate& e) { return e.sensitivity[i].total; })},
        {"sd", first.sensitivity[i].sd}};
  }
  if (first.levels.empty()) return;
  add_field(
      output, "bias", [](const Estimate& e) { return e.bias; }, json);
  const auto levels_json = [](const Estimate& e) {
    Json list;
    for (const auto& [steps, value, change] : e.levels) {
      list.push_back({{"steps", steps},
                      {"mean", value.mean},
                      {"stderr", value.error},
                      {"change", change.mean},
                      {"change_stderr", change.error}});
    }
    return list;
  };
  add_field(output, "levels", levels_json, json);
}

Json output_json(const Plan& plan, const OutputInfo& info, const Output& output) {
  Json json;
  const auto add = [&](const char* name, const auto& get) { add_field(output, name, get, json); };
  for (const Field& field : fields_of(plan, info)) {
    add(field.name, field.get);
    // The interval follows the mean and its error.
    if (std::string_view(field.name) == "stderr")
      add("mean_ci95", [](const Estimate& e) { return Json::array({e.low, e.high}); });
  }
  json["doubts"] = doubts_of(output);
  if (!output.axes.empty()) add("element_doubts", [](const Estimate& e) { return Json(e.doubts); });
  add_spread(output, json);
  if (!output.elements.front().samples.empty())
    add("samples", [&](const Estimate& e) { return samples_json(plan, e.samples); });
  add_dependence(output, json);
  for (std::size_t i = 0; i < output.axes.size(); ++i)
    json[has_edges(info, i) ? "edges" : "axes"][output.axes[i].name] = output.axes[i].values;
  if (info.per_size) json["bin_size"] = shaped(output, [&](std::size_t i) { return output.bin_sizes[i]; });
  if (info.name == ranked_output(plan.options)) {
    const Estimate::Standing& standing = output.elements.front().standing;
    json["behind_best"] = {{"mean", standing.behind.mean}, {"stderr", standing.behind.error}};
    json["may_be_best"] = standing.may_be_best;
  }
  add_outside(info, output, json);
  if (plan.options.differences) {
    json["difference"] = {
        {"mean", shaped(output, [&](std::size_t i) { return output.elements[i].difference.mean; })},
        {"stderr", shaped(output, [&](std::size_t i) { return output.elements[i].difference.error; })}};
  }
  return json;
}

Json point_json(const Plan& plan, const Report& report, std::size_t point) {
  const Result& result = report.points[point];
  Json json{{"parameters", to_json(plan.parameters_at(point))},
            {"samples", result.samples},
            {"skipped", result.skipped},
            {"evaluations", result.evaluations},
            {"stop_reason", name_of(result.stop_reason)}};
  if (!result.sample_weights.empty()) json["sample_weights"] = result.sample_weights;
  if (steers_draws(plan.options)) json["drivers"] = Json::array();
  for (const auto& [input, share, shift] : result.drivers)
    json["drivers"].push_back({{"input", input}, {"share", share}, {"shift", shift}});
  if (tempers(plan.options)) {
    json["swap_rates"] = result.swap_rates;
    json["round_trips"] = result.round_trips;
  }
  for (const Setting& item : plan.parameters.items) {
    if (is_formula(plan.model) && is_formula_section(item)) json["parameters"].erase(item.key);
  }
  for (std::size_t key = 0; key < plan.sweep.keys.size(); ++key)
    json["parameters"][plan.sweep.keys[key]] = to_json(plan.sweep.value(key, point));
  for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
    json["results"][plan.outputs[i].name] = output_json(plan, plan.outputs[i], result.outputs[i]);
  }
  for (auto row = result.covariance.begin(); row != result.covariance.end(); row += plan.values) {
    json["covariance"].push_back(std::vector<double>(row, row + plan.values));
  }
  return json;
}

}  // namespace

std::string facts_json(const Facts& facts) {
  Json json;
  for (const auto& [name, value] : facts) json[name] = value;
  return dump(json);
}

std::string json_text(const Run& run, const Report& report) {
  Json json{{"model", run.plan.model},
            {"backend", run.backend},
            {"arithmetic", name_of(run.plan.options.arithmetic)},
            {"seconds", run.seconds},
            {"seed", run.plan.options.seed},
            {"seeds", Json::array()},
            {"warnings", texts_of(report.warnings)},
            {"points", Json::array()}};
  for (const Span& span : run.spans) {
    if (json["seeds"].empty() || json["seeds"].back() != span.seed) json["seeds"].push_back(span.seed);
  }
  if (const std::optional<Ranking> ranking = ranking_of(run.plan, report)) {
    json["best"] = {
        {"output", ranked_output(run.plan.options)}, {"point", ranking->best}, {"contenders", ranking->contenders}};
  }
  for (std::size_t point = 0; point < report.points.size(); ++point)
    json["points"].push_back(point_json(run.plan, report, point));
  return dump(json);
}

}  // namespace mc::detail
