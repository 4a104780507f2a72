#include "translation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "../settings/fields.hpp"
#include "../settings/names.hpp"
#include "formula_writer.hpp"
#include "sections.hpp"

namespace mc::detail {
namespace {

constexpr std::size_t most_inputs = 500, most_formulas = 200, most_helpers = 1000;
constexpr std::size_t most_formula_controls = 16, most_formula_tallies = 32;
/// A row for each input, and the keys `matrix` and `inputs`.
constexpr std::size_t most_correlation_entries = most_inputs + 2;

/// `bins` is a list of edges, or a number of bins between `low` and `high`.
Axis read_bins(Fields& fields, const std::string& name, const NamedNumbers& parameters) {
  const Setting& bins = fields.need("bins", "a list of edges, or a number of bins with low and high");
  if (bins.type == Setting::Type::list) {
    const std::vector<double> edges = read_reals(bins, fields.path_of("bins"), {.infinite = true});
    if (edges.size() < 2 || std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end())
      throw InputError(fields.path_of("bins"), "needs two or more edges, in rising order");
    return {name, edges};
  }
  const std::int64_t count = read_whole(bins, fields.path_of("bins"), between(1, most_tally_bins));
  bool logarithmic = false;
  Description(fields).parameter("log", logarithmic, "");
  const auto end = [&](const char* key, const Range& range) {
    return read_constant(fields.need(key, "that end of the bins"), fields.path_of(key), parameters, range);
  };
  const double low = end("low", logarithmic ? positive : Range{}),
               high = end("high", {.low = low, .excludes_low = true});
  if (!logarithmic) return Axis::bins(name, low, high, count);
  Axis axis = Axis::bins(name, portable::log10(low), portable::log10(high), count);
  for (double& edge : axis.values) edge = portable::pow(10, edge);
  axis.values.front() = low;
  axis.values.back() = high;
  return axis;
}

class Translator {
 public:
  explicit Translator(const Setting& config) : config_(config) {}

  Translation translate(bool single, InputCache& cache) {
    define_parameters();
    InputWriter inputs(section("inputs", most_inputs), section("correlations", most_correlation_entries), parameters_,
                       cache, writer_);
    define_inputs(inputs);
    const std::size_t first_output = define_formulas();
    const std::vector<const Expression*> controls = read_controls(), scores = read_tallies();
    if (result_.outputs.empty() && scores.empty())
      throw InputError("formulas", R"(is missing; give a table with an entry such as y = "x^2")");
    for (const Setting& derived : section("derived", most_formulas).items)
      result_.derived.emplace_back(derived.key, read_text(derived, "derived." + derived.key));

    std::vector<const Expression*> unnamed = controls;
    unnamed.insert(unnamed.end(), scores.begin(), scores.end());
    FormulaWriter formulas(definitions_, inputs, writer_, unnamed);
    std::vector<std::string> output_values, control_values;
    for (std::size_t variable = first_output; variable < definitions_.size(); ++variable) {
      output_values.push_back(formulas.write_named(variable).code);
      result_.traits.push_back(definitions_[variable].traits.value);
    }
    control_values.reserve(controls.size());
    for (const Expression* control : controls) control_values.push_back(formulas.write(*control).code);
    for (std::size_t i = 0; i < result_.tallies.size(); ++i) {
      const Operand value = formulas.write(*scores[2 * i]), weight = formulas.write(*scores[2 * i + 1]);
      writer_.add_line(fmt::format("s.score(h[{}], {}, {});", i, value.code, weight.code));
    }
    writer_.add_line(fmt::format("return mc::values({}).with_controls({});", fmt::join(output_values, ", "),
                                 fmt::join(control_values, ", ")));
    result_.draw_names = inputs.draw_names();
    result_.inputs = inputs.drawn();
    finish_sampler(formulas, single);
    return std::move(result_);
  }

 private:
  const Setting& section(const char* name, std::size_t most) const {
    static const Setting none;
    const Setting* table = config_.find(name);
    if (table == nullptr || !is_formula_section(*table)) return none;
    if (table->items.size() > most) throw InputError(name, fmt::format("may have {} entries at most", most));
    return *table;
  }

  void define_parameters() {
    for (const Setting& item : config_.items) {
      if (is_formula_section(item)) continue;
      parameters_.emplace_back(item.key, read_real(item, "parameters." + item.key));
      definitions_.add(item.key, "parameters", {.traits = PartTraits::of_constant(parameters_.back().second)});
    }
  }

  void define_inputs(const InputWriter& inputs) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      definitions_.add(
          section("inputs", most_inputs).items[i].key, "inputs",
          {.kind = Definition::Kind::input, .traits = PartTraits::of_input(inputs[i]), .per_term = inputs[i].repeated});
    }
  }

  /// The helpers, then the outputs. Returns the number of the first output.
  std::size_t define_formulas() {
    const auto define = [&](const Setting& formula, const std::string& table) {
      const std::string key = table + "." + formula.key;
      definitions_.add(formula.key, table,
                       {.kind = Definition::Kind::formula, .expression = {key, read_text(formula, key)}});
    };
    for (const Setting& helper : section("helpers", most_helpers).items) define(helper, "helpers");
    const std::size_t first_output = definitions_.size();
    for (const Setting& formula : section("formulas", most_formulas).items) {
      define(formula, "formulas");
      result_.outputs.emplace_back(formula.key, formula.text);
    }
    definitions_.complete();
    return first_output;
  }

  std::vector<const Expression*> read_controls() {
    std::vector<const Expression*> controls;
    for (const Setting& control : section("controls", most_formula_controls).items) {
      const std::string key = "controls." + control.key;
      require_identifier(control.key, key);
      // A control is `name = mean`, of something that has that name, or a table with a formula and a mean.
      const bool named = control.type != Setting::Type::table;
      Fields fields(named ? nullptr : &control, key);
      controls.push_back(&definitions_.add_unnamed(
          key, named ? control.key : read_text(fields.need("formula", "the control's formula"), key + ".formula")));
      result_.controls.emplace_back(
          control.key, read_constant(named ? control : fields.need("mean", "its exact mean"), key, parameters_));
      fields.finish();
    }
    return controls;
  }

  /// Returns the value and the weight of each.
  std::vector<const Expression*> read_tallies() {
    std::vector<const Expression*> scores;
    for (const Setting& table : section("tallies", most_formula_tallies).items) {
      const std::string key = "tallies." + table.key;
      require_identifier(table.key, key);
      Fields fields(&table, key);
      const std::string value = read_text(fields.need("value", "a formula, which picks the bin"), key + ".value");
      std::string weight = "1";
      if (const Setting* given = fields.take("weight"))
        weight = given->is_number() ? given->to_string() : read_text(*given, key + ".weight");
      FormulaTally tally{table.key, weight == "1" ? value : fmt::format("{}, weighted by {}", value, weight),
                         read_bins(fields, is_identifier(value) ? value : "x", parameters_)};
      Description(fields).parameter("density", tally.density, "");
      fields.finish();
      result_.tallies.push_back(std::move(tally));
      scores.push_back(&definitions_.add_unnamed(key + ".value", value));
      scores.push_back(&definitions_.add_unnamed(key + ".weight", weight));
    }
    return scores;
  }

  void finish_sampler(const FormulaWriter& formulas, bool single) {
    // An array of the sampler cannot be empty.
    if (writer_.tables.empty()) writer_.table(std::make_shared<std::vector<double>>());
    writer_.number(0);
    result_.tables = writer_.tables;
    result_.numbers = writer_.numbers;
    result_.draws = std::max(formulas.draws, 1.0);
    const std::size_t tallies = result_.tallies.size();
    // This decides which draws a sample gets, so it must never change.
    const bool long_samples = formulas.has_sums || result_.draws > 8 || writer_.lines() > 200;
    // The streams in SIMD lanes must take their draws together, and have no tally of their own.
    const bool lanes = !formulas.has_random_count && tallies == 0;
    // A proposal's normals then stay in registers.
    const u32 fixed_draws = !formulas.has_sums && result_.draw_names.size() <= 16 ? result_.draw_names.size() : 0;
    result_.sampler.code = fmt::format(R"(#include <mc/formula/inputs.hpp>
namespace mc::detail {{
template <class Real>
struct Generated {{
  static constexpr Hints hints{{.lanes = {}, .long_samples = {}}};
  static constexpr u32 generated_fixed_draws = {};
  Array<Real> t[{}];
  {}
  Real p[{}];
  MC_HD auto operator()([[maybe_unused]] auto& s) const {{
    using V = Value<decltype(s)>;
{}  }}
}};
}})",
                                       lanes, long_samples, fixed_draws, result_.tables.size(),
                                       tallies > 0 ? fmt::format("Tally<1> h[{}];", tallies) : "",
                                       result_.numbers.size(), writer_.statements());
    const std::size_t bytes = result_.tables.size() * sizeof(Array<double>) + tallies * sizeof(Tally<1>) +
                              result_.numbers.size() * (single ? sizeof(float) : sizeof(double));
    result_.sampler.facts = {.single = single,
                             .lanes = lanes,
                             .outputs = low_half(result_.outputs.size()),
                             .controls = low_half(result_.controls.size()),
                             .group = long_samples ? 1U : 4U,
                             .sampler_bytes = divide_up(low_half(bytes), 8U) * 8,
                             .state_bytes = 1,
                             .fixed_draws = fixed_draws};
  }

  const Setting& config_;
  Translation result_;
  NamedNumbers parameters_;
  Definitions definitions_;
  SamplerWriter writer_;
};

}  // namespace

Translation translate(const Setting& config, bool single, InputCache& cache) {
  return Translator(config).translate(single, cache);
}

}  // namespace mc::detail
