// The names of a formula config, and what each stands for.
#pragma once

#include <deque>

#include "traits.hpp"

namespace mc::detail {

/// A formula as it was written, and parsed.
struct Expression {
  std::string key, text;
  ParsedFormula parsed{};
};

struct Definition {
  enum class Kind { parameter, input, formula };

  Kind kind = Kind::parameter;
  /// Of a formula or a helper.
  Expression expression{};
  PartTraits traits{};
  /// Whether it has a value only within a term of a sum: it is a repeated input, or uses one outside any sum's term.
  bool per_term = false;
};

/// Numbers them as variables: the parameters, the inputs, then the formulas.
class Definitions {
 public:
  /// `table` is where the config has it.
  void add(const std::string& name, const std::string& table, Definition definition);
  /// Once all are added: parses the formulas, refuses any cycle, and finds their traits.
  void complete();

  /// Of a formula that has no name. It lasts as long as this does.
  const Expression& add_unnamed(const std::string& key, const std::string& text);

  [[nodiscard]] std::size_t size() const { return names_.size(); }
  const Definition& operator[](std::size_t variable) const { return definitions_[variable]; }
  [[nodiscard]] const std::string& name(std::size_t variable) const { return names_[variable]; }
  [[nodiscard]] PartTraits traits_of(const ParsedFormula& formula) const;

 private:
  void examine(std::size_t variable, std::vector<std::size_t>& open, std::vector<bool>& done);
  bool examine_parts(const ParsedFormula& formula, std::vector<std::size_t>& open, std::vector<bool>& done);

  std::vector<std::string> names_;
  std::vector<Definition> definitions_;
  std::deque<Expression> unnamed_;
};

}  // namespace mc::detail
