#include "formula_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "inputs.hpp"

namespace mc::detail {
namespace {

/// The GPU unrolls each loop, so the code grows fivefold with each.
constexpr int most_nested_sums = 3;

[[noreturn]] void refuse_at(const Expression& expression, std::size_t column, const std::string& message) {
  throw InputError(expression.key, with_caret(message, expression.text, column));
}

bool same_formula(const ParsedFormula& a, const ParsedFormula& b) {
  const auto parts = [](const Instruction& step) { return std::tuple(step.operation, step.variable, step.constant); };
  const auto same_sum = [](const FormCall& first, const FormCall& second) {
    return std::ranges::equal(first.arguments, second.arguments, same_formula);
  };
  return std::ranges::equal(a.program, b.program, {}, parts, parts) && std::ranges::equal(a.calls, b.calls, same_sum);
}

/// The names that stand in a formula outside its sums.
std::vector<std::size_t> names_in(const ParsedFormula& formula, std::size_t names) {
  std::vector<std::size_t> variables;
  for (const Instruction& instruction : formula.program) {
    if (instruction.operation == Operation::variable && instruction.variable < names)
      variables.push_back(instruction.variable);
  }
  return variables;
}

}  // namespace

FormulaWriter::FormulaWriter(const Definitions& definitions, InputWriter& inputs, SamplerWriter& writer,
                             const std::vector<const Expression*>& expressions)
    : definitions_(definitions), inputs_(inputs), writer_(writer) {
  std::set<std::size_t> drawn_once;
  for (std::size_t variable = 0; variable < definitions.size(); ++variable) {
    const Definition& definition = definitions[variable];
    if (definition.kind == Definition::Kind::parameter) {
      sample_.values[variable] = {"V(" + writer.number(definition.traits.constant.value_or(0)) + ")"};
      first_input_ = variable + 1;
    }
    if (definition.per_term) continue;
    if (definition.kind == Definition::Kind::input) drawn_once.insert(variable);
    if (definition.kind == Definition::Kind::formula)
      survey(definition.expression, definition.expression.parsed, sample_);
  }
  for (const Expression* expression : expressions) survey(*expression, expression->parsed, sample_);
  draw_inputs(drawn_once, sample_);
}

Operand FormulaWriter::write(const Expression& expression) { return write_in(expression, expression.parsed, sample_); }

Operand FormulaWriter::write_named(std::size_t variable) {
  // Writing one that has a value only in a term finds the name to blame.
  const Expression& expression = definitions_[variable].expression;
  if (definitions_[variable].per_term) survey(expression, expression.parsed, sample_);
  return value_in(variable, sample_);
}

/// Notes the sums and the per-term names that a scope needs for this formula, but not those within a sum's term.
void FormulaWriter::survey(const Expression& within, const ParsedFormula& formula, Scope& scope) const {
  for (const std::size_t variable : names_in(formula, definitions_.size())) {
    const Definition& named = definitions_[variable];
    if (scope.depth > 0 && named.per_term && scope.per_term.insert(variable).second)
      survey(named.expression, named.expression.parsed, scope);
  }
  for (const FormCall& call : formula.calls) {
    scope.sums.push_back({&within, &call});
    survey(within, call.arguments.front(), scope);
  }
}

/// Works out, before a loop opens, all that its term takes from the sample.
void FormulaWriter::write_needs(const ParsedFormula& formula, std::set<std::size_t>& seen) {
  for (const std::size_t variable : names_in(formula, definitions_.size())) {
    if (!seen.insert(variable).second) continue;
    if (definitions_[variable].per_term) {
      write_needs(definitions_[variable].expression.parsed, seen);
    } else {
      value_in(variable, sample_);
    }
  }
  for (const FormCall& call : formula.calls) {
    for (const ParsedFormula& argument : call.arguments) write_needs(argument, seen);
  }
}

Operand FormulaWriter::write_in(const Expression& within, const ParsedFormula& formula, Scope& scope) {
  return writer_.write(formula, [&](std::size_t i) {
    const std::size_t variable = formula.program[i].variable;
    if (variable >= definitions_.size())
      return total_in({&within, &formula.calls[variable - definitions_.size()]}, scope);
    if (!definitions_[variable].per_term) return value_in(variable, sample_);
    if (scope.depth > 0) return value_in(variable, scope);
    refuse_at(
        within, formula.columns[i],
        definitions_.name(variable) +
            " is drawn anew for each term of a sum, so it belongs in sum_of(count, term), or in a helper for one");
  });
}

Operand FormulaWriter::value_in(std::size_t variable, Scope& scope) {
  if (!scope.values.contains(variable)) {
    const Expression& expression = definitions_[variable].expression;
    const Operand value = write_in(expression, expression.parsed, scope);
    scope.values[variable] = value;
  }
  return scope.values[variable];
}

Operand FormulaWriter::total_in(const Sum& sum, Scope& scope) {
  if (!scope.totals.contains(sum.call)) {
    std::vector<Sum> alike;
    for (const Sum& other : scope.sums) {
      if (!same_formula(other.call->arguments.front(), sum.call->arguments.front())) continue;
      alike.push_back(other);
      scope.totals[other.call] = {};
    }
    write_loop(alike, scope);
  }
  if (scope.totals[sum.call].code.empty()) {
    refuse_at(
        *sum.within, sum.call->column,
        "the term of a sum with the same count needs this sum, but the two run over their terms together; expand it, "
        "as a variance is the mean of x^2 less the mean's square");
  }
  return scope.totals[sum.call];
}

/// Returns the name of the count as an int, and sets how often the term is met.
std::string FormulaWriter::write_count(const Sum& sum, Scope& outer, Scope& term) {
  const ParsedFormula& count = sum.call->arguments.front();
  if (const std::optional<double> fixed = definitions_.traits_of(count).constant) {
    if (!(*fixed >= 0 && *fixed <= most_terms && *fixed == std::floor(*fixed))) {
      refuse_at(*sum.within, sum.call->column,
                fmt::format("a sum needs a whole number of terms from 0 to {:.0f}, not {}", most_terms, *fixed));
    }
    term.times = outer.times * *fixed;
    return writer_.assign(fmt::format("static_cast<int>({})", writer_.number(*fixed)), "int");
  }
  has_random_count = true;
  double usual = InputDistribution().usual_count;
  for (const std::size_t variable : names_in(count, definitions_.size())) {
    if (definitions_[variable].kind == Definition::Kind::input) usual = inputs_[variable - first_input_].usual_count;
  }
  term.times = outer.times * std::clamp(usual, 1.0, most_terms);
  return writer_.assign(fmt::format("term_count({})", write_in(*sum.within, count, outer).code), "int");
}

void FormulaWriter::write_loop(const std::vector<Sum>& sums, Scope& outer) {
  if (outer.depth == most_nested_sums)
    refuse_at(*sums.front().within, sums.front().call->column,
              fmt::format("sums may be nested {} deep", most_nested_sums));
  has_sums = true;
  Scope term{.depth = outer.depth + 1};
  const std::string count = write_count(sums.front(), outer, term);
  std::set<std::size_t> seen;
  std::vector<std::string> totals;
  for (const Sum& sum : sums) {
    write_needs(sum.call->arguments.back(), seen);
    survey(*sum.within, sum.call->arguments.back(), term);
    totals.push_back(writer_.fresh_name());
    writer_.add_line(fmt::format("TermSum<V> {};", totals.back()));
  }

  writer_.add_line(fmt::format("s.repeat({}, [&](int) {{", count));
  draw_inputs(term.per_term, term);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const Operand value = write_in(*sums[i].within, sums[i].call->arguments.back(), term);
    writer_.add_line(fmt::format("{}.add({});", totals[i], value.code));
  }
  writer_.add_line("});");
  for (std::size_t i = 0; i < sums.size(); ++i)
    outer.totals[sums[i].call] = {
        writer_.assign(fmt::format("{} < 0 ? V(Real(not_a_number)) : {}.total", count, totals[i]))};
}

/// Those of the variables that are inputs.
void FormulaWriter::draw_inputs(const std::set<std::size_t>& variables, Scope& scope) {
  std::set<std::size_t> wanted;
  for (const std::size_t variable : variables) {
    if (definitions_[variable].kind == Definition::Kind::input) wanted.insert(variable - first_input_);
  }
  for (const auto& [input, name] : inputs_.draw(wanted)) {
    scope.values[first_input_ + input] = {name};
    draws += scope.times;
  }
}

}  // namespace mc::detail
