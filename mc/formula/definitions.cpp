#include "definitions.hpp"

#include <algorithm>

#include "../settings/fields.hpp"

namespace mc::detail {
namespace {

void parse_in_place(Expression& expression, const std::vector<std::string>& names) {
  expression.parsed = parse_formula(expression.text, expression.key, names, {}, {{"sum_of", 2}});
}

}  // namespace

void Definitions::add(const std::string& name, const std::string& table, Definition definition) {
  const std::string key = table + "." + name;
  require_identifier(name, key);
  if (is_reserved(name)) throw InputError(key, "formulas already use this name; choose another");
  if (std::ranges::count(names_, name) > 0)
    throw InputError(key, "this name is already a parameter's or an input's, or a helper's");
  names_.push_back(name);
  definitions_.push_back(std::move(definition));
}

void Definitions::complete() {
  for (Definition& definition : definitions_) {
    if (definition.kind == Definition::Kind::formula) parse_in_place(definition.expression, names_);
  }
  std::vector<std::size_t> open;
  std::vector<bool> done(size());
  for (std::size_t variable = 0; variable < size(); ++variable) examine(variable, open, done);
}

const Expression& Definitions::add_unnamed(const std::string& key, const std::string& text) {
  parse_in_place(unnamed_.emplace_back(Expression{key, text}), names_);
  return unnamed_.back();
}

PartTraits Definitions::traits_of(const ParsedFormula& formula) const {
  return formula_traits(formula,
                        [&](u32 variable) { return variable < size() ? definitions_[variable].traits : PartTraits{}; });
}

/// Examines what a formula names before the formula itself. `open` has those that are waiting on it, outermost first.
void Definitions::examine(std::size_t variable, std::vector<std::size_t>& open, std::vector<bool>& done) {
  Definition& definition = definitions_[variable];
  if (definition.kind != Definition::Kind::formula || done[variable]) return;
  open.push_back(variable);
  definition.per_term = examine_parts(definition.expression.parsed, open, done);
  definition.traits = traits_of(definition.expression.parsed);
  open.pop_back();
  done[variable] = true;
}

/// Returns whether the formula has a value only within a term.
bool Definitions::examine_parts(const ParsedFormula& formula, std::vector<std::size_t>& open, std::vector<bool>& done) {
  bool per_term = false;
  for (std::size_t i = 0; i < formula.program.size(); ++i) {
    const std::size_t variable = formula.program[i].variable;
    if (formula.program[i].operation != Operation::variable || variable >= size()) continue;
    if (const auto first = std::ranges::find(open, variable); first != open.end()) {
      std::string cycle = "these formulas form a cycle: ";
      for (auto step = first; step != open.end(); ++step) cycle += names_[*step] + " -> ";
      const Expression& own = definitions_[open.back()].expression;
      throw InputError(own.key, with_caret(cycle + names_[variable], own.text, formula.columns[i]));
    }
    examine(variable, open, done);
    per_term = per_term || definitions_[variable].per_term;
  }
  for (const FormCall& sum : formula.calls) {
    per_term = examine_parts(sum.arguments.front(), open, done) || per_term;
    examine_parts(sum.arguments.back(), open, done);
  }
  return per_term;
}

}  // namespace mc::detail
