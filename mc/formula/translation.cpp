#include "translation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "../expression/parser.hpp"
#include "../settings/fields.hpp"
#include "copula.hpp"
#include "sections.hpp"

namespace mc::detail {
namespace {

constexpr std::size_t most_instructions = 20'000;

/// A value on the stack: the C++ that names it, and the number itself if it is known now.
struct Operand {
  std::string code;
  std::optional<double> known{};
};

Operand literal(double value) {
  if (std::isfinite(value)) return {"V(Real(" + Setting::of(value).to_string() + "))", value};
  return {std::isnan(value) ? "V(Real(not_a_number))" : value > 0 ? "V(Real(infinity))" : "V(-Real(infinity))", value};
}

class Translator {
 public:
  Translator(const Setting& config, InputCache& cache) : config_(config), cache_(cache) {}

  Translation translate() {
    for (const Setting& item : config_.items) {
      if (std::ranges::count(formula_sections, item.key) > 0) continue;
      parameters_.emplace_back(item.key, read_real(item, "parameters." + item.key));
      declare(item.key, "parameters").code = "V(" + number(parameters_.back().second) + ")";
    }
    add_inputs();
    add_formulas();
    if (result_.tables.empty()) result_.tables.push_back(std::make_shared<InputDistribution>());
    number(0);
    result_.code = fmt::format(R"(#include <mc/formula/inputs.hpp>
namespace mc::detail {{
template <class Real>
struct FormulaSampler {{
  static constexpr Hints hints{{.lanes = true, .long_samples = {}}};
  Array<Real> t[{}];
  Real p[{}];
  MC_HD auto operator()([[maybe_unused]] auto& s) const {{
    using V = Value<decltype(s)>;
{}  }}
}};
}}
template <class Real>
using Model = mc::detail::FormulaSampler<Real>;)",
                               result_.draws > 8 || lines_ > 200, result_.tables.size(), result_.numbers.size(), body_);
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
    return values_.emplace_back();
  }

  std::string number(double value) {
    result_.numbers.push_back(value);
    return fmt::format("p[{}]", result_.numbers.size() - 1);
  }

  std::string assign(const std::string& code) {
    if (lines_ == most_instructions)
      throw InputError("formulas", fmt::format("have more than {} operations in all", most_instructions));
    body_ += fmt::format("    [[maybe_unused]] const V v{} = {};\n", lines_, code);
    return fmt::format("v{}", lines_++);
  }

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
      const auto kind = static_cast<int>(input->draw);
      std::string draw = std::array{"s.uniform()", "s.normal()", "s.exponential()"}[kind];
      if (std::ranges::count(copula.members, i) > 0) {
        normals.push_back(assign("s.normal()"));
        std::string sum;
        for (std::size_t j = 0; j < normals.size(); ++j)
          sum += (j > 0 ? " + " : "") + number(copula.factor[normals.size() - 1][j]) + " * " + normals[j];
        const std::string z = assign(sum);
        draw = std::array{"normal_probability(" + z + ")", z, "normal_to_exponential(" + z + ")"}[kind];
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
    for (std::size_t i = first_formula_; i < names_.size(); ++i) outputs.push_back(resolve(i).code);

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
    body_ += fmt::format("    return mc::values({}).with_controls({});\n", fmt::join(outputs, ", "),
                         fmt::join(controls, ", "));
  }

  /// A variable's value, emitting its formula first if that is still to do.
  Operand resolve(std::size_t variable) {
    if (values_[variable].code.empty()) {
      open_.push_back(names_[variable]);
      values_[variable] = emit(result_.outputs[variable - first_formula_].second, "formulas." + names_[variable]);
      open_.pop_back();
    }
    return values_[variable];
  }

  Operand emit(const std::string& text, const std::string& key) {
    const ParsedFormula parsed = parse_formula(text, key, names_);
    std::vector<Operand> stack;
    for (std::size_t i = 0; i < parsed.program.size(); ++i) {
      const Instruction& instruction = parsed.program[i];
      if (instruction.operation == Operation::constant) {
        stack.push_back(literal(instruction.constant));
      } else if (instruction.operation == Operation::variable) {
        const auto cycle = std::ranges::find(open_, names_[instruction.variable]);
        if (cycle != open_.end()) {
          throw InputError(key, with_caret(fmt::format("these formulas form a cycle: {} -> {}",
                                                       fmt::join(cycle, open_.end(), " -> "), *cycle),
                                           text, parsed.columns[i]));
        }
        stack.push_back(resolve(instruction.variable));
      } else {
        const std::vector<Operand> operands(stack.end() - operands_of(instruction.operation), stack.end());
        stack.resize(stack.size() - operands.size());
        stack.push_back(operate(instruction.operation, operands));
      }
    }
    return stack.back();
  }

  Operand operate(Operation operation, const std::vector<Operand>& operands) {
    if (std::ranges::all_of(operands, [](const Operand& operand) { return operand.known.has_value(); })) {
      return literal(apply_any(operation, *operands[0].known, *operands[operands.size() > 1 ? 1 : 0].known,
                               *operands.back().known));
    }
    const double power = operation == Operation::power ? operands[1].known.value_or(0) : 0;
    if (power == 0.5) return operate(Operation::sqrt, {operands[0]});
    if (power != 0 && power == std::floor(power) && std::abs(power) <= 64) {
      return {assign(fmt::format("whole_power<{}>({})", static_cast<int>(power), operands[0].code))};
    }
    std::string arguments;
    for (const Operand& operand : operands) arguments += (arguments.empty() ? "" : ", ") + operand.code;
    return {assign(fmt::format("detail::apply<Operation({}), V>({})", static_cast<u32>(operation), arguments))};
  }

  const Setting& config_;
  InputCache& cache_;
  Translation result_;
  NamedNumbers parameters_;
  /// Parameters, inputs, then formulas.
  std::vector<std::string> names_;
  std::vector<Operand> values_;
  std::size_t first_formula_ = 0, lines_ = 0;
  /// The formulas being emitted, outermost first.
  std::vector<std::string> open_;
  std::string body_;
};

}  // namespace

Translation translate(const Setting& config, InputCache& cache) { return Translator(config, cache).translate(); }

}  // namespace mc::detail
