#include "translation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "../settings/fields.hpp"
#include "copula.hpp"
#include "sections.hpp"
#include "traits.hpp"

namespace mc::detail {
namespace {

std::string independent_draw(InputDistribution::Draw draw) {
  switch (draw) {
    case InputDistribution::Draw::uniform:
      return "FineDraws::uniform(s)";
    case InputDistribution::Draw::exponential:
      return "FineDraws::exponential(s)";
    case InputDistribution::Draw::normal:
      break;
  }
  return "s.normal()";
}

/// The draw that has the same rank as the standard normal `z`.
std::string draw_from_normal(InputDistribution::Draw draw, const std::string& z) {
  switch (draw) {
    case InputDistribution::Draw::uniform:
      return "normal_probability(" + z + ")";
    case InputDistribution::Draw::exponential:
      return "normal_to_exponential(" + z + ")";
    case InputDistribution::Draw::normal:
      break;
  }
  return z;
}

class Translator {
 public:
  Translator(const Setting& config, InputCache& cache) : config_(config), cache_(cache) {}

  Translation translate(bool single) {
    for (const Setting& item : config_.items) {
      if (std::ranges::count(formula_sections, item.key) > 0) continue;
      parameters_.emplace_back(item.key, read_real(item, "parameters." + item.key));
      declare(item.key, "parameters").code = "V(" + number(parameters_.back().second) + ")";
      traits_.back() = PartTraits::of_constant(parameters_.back().second);
    }
    add_inputs();
    add_formulas();
    if (result_.tables.empty()) result_.tables.push_back(std::make_shared<InputDistribution>());
    number(0);  // an array of the sampler cannot be empty
    const bool long_samples = result_.draws > 8 || writer_.lines() > 200;
    result_.sampler.code =
        fmt::format(R"(#include <mc/formula/inputs.hpp>
namespace mc::detail {{
template <class Real>
struct Generated {{
  static constexpr Hints hints{{.lanes = true, .long_samples = {}}};
  Array<Real> t[{}];
  Real p[{}];
  MC_HD auto operator()([[maybe_unused]] auto& s) const {{
    using V = Value<decltype(s)>;
{}    return {};
  }}
}};
}})",
                    long_samples, result_.tables.size(), result_.numbers.size(), writer_.statements(), returned_);
    const std::size_t bytes = result_.tables.size() * sizeof(Array<double>) + result_.numbers.size() * (single ? 4 : 8);
    result_.sampler.facts = {.single = single,
                             .lanes = true,
                             .outputs = low_half(result_.outputs.size()),
                             .controls = low_half(result_.controls.size()),
                             .group = long_samples ? 1U : 4U,
                             .sampler_bytes = divide_up(low_half(bytes), 8U) * 8,
                             .state_bytes = 1};
    return std::move(result_);
  }

 private:
  const Setting& section(const char* name, std::size_t most) const {
    static const Setting none;
    const Setting* table = config_.find(name);
    if (table != nullptr && table->items.size() > most)
      throw InputError(name, fmt::format("may have {} entries at most", most));
    return table != nullptr ? *table : none;
  }

  Operand& declare(const std::string& name, const std::string& table) {
    require_identifier(name, table + "." + name);
    if (is_reserved(name)) throw InputError(table + "." + name, "formulas already use this name; choose another");
    if (std::ranges::count(names_, name) > 0)
      throw InputError(table + "." + name, "this name is already a parameter's or an input's");
    names_.push_back(name);
    traits_.emplace_back();
    return values_.emplace_back();
  }

  std::string number(double value) {
    result_.numbers.push_back(value);
    return fmt::format("p[{}]", result_.numbers.size() - 1);
  }

  std::string assign(const std::string& code) { return writer_.assign(code); }

  std::shared_ptr<const InputDistribution> distribution(const Setting& input) {
    std::string text = input.to_string();
    const bool uses_parameters = std::ranges::count(input.items, Setting::Type::text, &Setting::type) > 1;
    for (const auto& [name, value] : parameters_) text += uses_parameters ? fmt::format(" {}", value) : "";
    auto& found = cache_[text];
    if (found == nullptr)
      found = std::make_shared<InputDistribution>(read_input(input, "inputs." + input.key, parameters_));
    return found;
  }

  void add_inputs() {
    const Setting& inputs = section("inputs", most_inputs);
    std::vector<std::string> names, normals;
    for (const Setting& input : inputs.items) names.push_back(input.key);
    const Copula copula = read_copula(section("correlations", most_inputs), names, parameters_);
    result_.draws = std::max<std::size_t>(names.size(), 1);

    for (std::size_t i = 0; i < names.size(); ++i) {
      Operand& value = declare(names[i], "inputs");
      const auto input = distribution(inputs.items[i]);
      traits_.back() = PartTraits::of_input(*input);
      std::string draw = independent_draw(input->draw);
      if (std::ranges::count(copula.members, i) > 0) {
        normals.push_back(assign("s.normal()"));
        std::string sum;
        for (std::size_t j = 0; j < normals.size(); ++j)
          sum += (j > 0 ? " + " : "") + number(copula.factor[normals.size() - 1][j]) + " * " + normals[j];
        draw = draw_from_normal(input->draw, assign(sum));
      }
      std::array<std::string, 3> numbers;
      for (std::size_t j = 0; j < input->numbers.size(); ++j) numbers.at(j) = number(input->numbers[j]);
      const std::string table = fmt::format("t[{}]", result_.tables.size()), x = assign(draw);
      if (!input->table.empty()) result_.tables.push_back(input);
      value.code = assign(fmt::format(fmt::runtime(input->code), fmt::arg("x", x), fmt::arg("a", numbers[0]),
                                      fmt::arg("b", numbers[1]), fmt::arg("c", numbers[2]), fmt::arg("t", table)));
    }
  }

  void add_formulas() {
    const Setting& formulas = section("formulas", most_formulas);
    if (formulas.items.empty())
      throw InputError("formulas", R"(is missing; give a table with an entry such as y = "x^2")");
    first_formula_ = names_.size();
    for (const Setting& formula : formulas.items) {
      declare(formula.key, "formulas");
      result_.outputs.emplace_back(formula.key, read_text(formula, "formulas." + formula.key));
    }
    std::vector<std::string> outputs, controls;
    for (std::size_t i = first_formula_; i < names_.size(); ++i) {
      outputs.push_back(resolve(i).code);
      result_.traits.push_back(traits_[i].value);
    }

    for (const Setting& control : section("controls", 16).items) {
      const std::string key = "controls." + control.key;
      require_identifier(control.key, key);
      const bool named = control.type != Setting::Type::table;
      Fields fields(named ? nullptr : &control, key);
      controls.push_back(
          emit(named ? control.key : read_text(fields.need("formula", "the control's formula"), key + ".formula"), key)
              .code);
      result_.controls.emplace_back(
          control.key, read_constant(named ? control : fields.need("mean", "its exact mean"), key, parameters_));
      fields.finish();
    }
    returned_ = fmt::format("mc::values({}).with_controls({})", fmt::join(outputs, ", "), fmt::join(controls, ", "));
  }

  /// A variable's value, emitting its formula first if that is still to do.
  Operand resolve(std::size_t variable) {
    if (values_[variable].code.empty()) {
      open_.push_back(names_[variable]);
      const std::string &text = result_.outputs[variable - first_formula_].second, key = "formulas." + names_[variable];
      values_[variable] = emit(text, key);
      traits_[variable] = formula_traits(parse_formula(text, key, names_), [&](u32 named) { return traits_[named]; });
      open_.pop_back();
    }
    return values_[variable];
  }

  Operand emit(const std::string& text, const std::string& key) {
    const ParsedFormula parsed = parse_formula(text, key, names_);
    return writer_.write(parsed, [&](std::size_t i) {
      const u32 variable = parsed.program[i].variable;
      const auto cycle = std::ranges::find(open_, names_[variable]);
      if (cycle != open_.end()) {
        throw InputError(key, with_caret(fmt::format("these formulas form a cycle: {} -> {}",
                                                     fmt::join(cycle, open_.end(), " -> "), *cycle),
                                         text, parsed.columns[i]));
      }
      return resolve(variable);
    });
  }

  const Setting& config_;
  InputCache& cache_;
  Translation result_;
  NamedNumbers parameters_;
  /// Parameters, inputs, then formulas.
  std::vector<std::string> names_;
  std::vector<Operand> values_;
  std::vector<PartTraits> traits_;
  std::size_t first_formula_ = 0;
  /// The formulas being emitted, outermost first.
  std::vector<std::string> open_;
  CodeWriter writer_;
  std::string returned_;
};

}  // namespace

Translation translate(const Setting& config, bool single, InputCache& cache) {
  return Translator(config, cache).translate(single);
}

}  // namespace mc::detail
