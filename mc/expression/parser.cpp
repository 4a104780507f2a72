#include "parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numbers>
#include <span>
#include <utility>

#include "../../rng/base/error.hpp"
#include "../settings/names.hpp"

namespace mc::detail {
namespace {

using enum Operation;

struct Spelling {
  std::string_view text;
  Operation operation;
};

constexpr Spelling functions[] = {
    {"abs", abs},   {"sqrt", sqrt}, {"exp", exp},     {"log", log},     {"ln", log},      {"log10", log10},
    {"log2", log2}, {"sin", sin},   {"cos", cos},     {"tan", tan},     {"asin", asin},   {"acos", acos},
    {"atan", atan}, {"sinh", sinh}, {"cosh", cosh},   {"tanh", tanh},   {"expm1", expm1}, {"log1p", log1p},
    {"erf", erf},   {"erfc", erfc}, {"floor", floor}, {"ceil", ceil},   {"round", round}, {"sign", sign},
    {"pow", power}, {"min", min},   {"max", max},     {"atan2", atan2}, {"hypot", hypot}, {"mod", mod},
    {"if", choose}};
constexpr Spelling disjunctions[] = {{"or", logical_or}, {"||", logical_or}};
constexpr Spelling conjunctions[] = {{"and", logical_and}, {"&&", logical_and}};
constexpr Spelling comparisons[] = {{"<=", less_equal}, {">=", greater_equal}, {"==", equal},
                                    {"!=", not_equal},  {"<", less},           {">", greater}};
constexpr Spelling sums[] = {{"+", add}, {"-", subtract}};
constexpr Spelling products[] = {{"*", multiply}, {"/", divide}};

bool in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Recursive descent, one function for each level of precedence, loosest first.
class Parser {
 public:
  Parser(const std::string& text, const std::string& key, const std::vector<std::string>& variables,
         const NamedNumbers& constants, const std::vector<Form>& forms)
      : text_(text), key_(key), variables_(variables), constants_(constants), forms_(forms) {}

  ParsedFormula parse() {
    if (text_.size() > most_formula_length) {
      throw InputError(
          key_, fmt::format("a formula may have {} characters at most; split it into several", most_formula_length));
    }
    disjunction();
    if (next() == '=') fail("write == to compare");
    if (next() == ',') fail("unexpected comma; write decimals with a point");
    if (at_ < text_.size()) fail(next() == ')' ? "this ) closes nothing" : "expected an operator");
    return std::move(parsed_);
  }

 private:
  [[noreturn]] void fail(const std::string& message) const { throw InputError(key_, with_caret(message, text_, at_)); }

  /// Skips white space, and looks at what follows.
  char next() {
    while (at_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[at_])) != 0) ++at_;
    return text_[at_];
  }

  bool accept(std::string_view token) {
    next();
    if (text_.compare(at_, token.size(), token) != 0 || (in_name(token[0]) && in_name(text_[at_ + token.size()])))
      return false;
    at_ += token.size();
    return true;
  }

  const Spelling* accept_one(std::span<const Spelling> choices) {
    const auto found = std::ranges::find_if(choices, [&](const Spelling& choice) { return accept(choice.text); });
    return found == choices.end() ? nullptr : &*found;
  }

  void emit(const Instruction& instruction) {
    stack_ += 1 - operands_of(instruction.operation);
    if (stack_ > most_formula_stack) fail("the formula is nested too deeply; split it into several");
    parsed_.program.push_back(instruction);
    parsed_.columns.push_back(at_);
  }

  void descend(void (Parser::*rule)()) {
    if (++depth_ > most_formula_depth) fail(fmt::format("the formula is nested more than {} deep", most_formula_depth));
    (this->*rule)();
    --depth_;
  }

  void left_to_right(std::span<const Spelling> operators, void (Parser::*tighter)()) {
    (this->*tighter)();
    while (const Spelling* found = accept_one(operators)) {
      (this->*tighter)();
      emit({found->operation});
    }
  }

  void disjunction() { left_to_right(disjunctions, &Parser::conjunction); }
  void conjunction() { left_to_right(conjunctions, &Parser::negation); }

  void negation() {
    if (!accept("not") && !accept("!")) return comparison();
    descend(&Parser::negation);
    emit({logical_not});
  }

  void comparison() {
    sum();
    const Spelling* found = accept_one(comparisons);
    if (found == nullptr) return;
    sum();
    emit({found->operation});
    if (const Spelling* second = accept_one(comparisons)) {
      at_ -= second->text.size();
      fail("comparisons do not chain; write a < b and b < c");
    }
  }

  void sum() { left_to_right(sums, &Parser::product); }
  void product() { left_to_right(products, &Parser::signed_power); }

  void signed_power() {
    if (const Spelling* found = accept_one(sums)) {
      descend(&Parser::signed_power);
      if (found->operation == subtract) emit({negate});
      return;
    }
    operand();
    if (!accept("^") && !accept("**")) return;
    descend(&Parser::signed_power);
    emit({power});
  }

  void operand() {
    if (accept("(")) {
      descend(&Parser::disjunction);
      if (!accept(")")) fail("expected )");
    } else if (std::isdigit(static_cast<unsigned char>(next())) != 0 || next() == '.') {
      double value = 0;
      const auto [end, error] = std::from_chars(&text_[at_], text_.data() + text_.size(), value);
      if (error != std::errc())
        fail(error == std::errc::result_out_of_range ? "this number is out of range" : "expected a number");
      emit({.operation = constant, .constant = value});
      at_ = end - text_.data();
    } else if (in_name(next())) {
      name();
    } else {
      fail(at_ == text_.size() ? "the formula ends too soon" : "expected a number, a name or (");
    }
  }

  void name() {
    const std::size_t start = at_;
    while (in_name(text_[at_])) ++at_;
    const std::string word = text_.substr(start, at_ - start);
    if (accept("(")) return call(word, start);
    at_ = start;
    const auto as_variable = std::ranges::find(variables_, word);
    const auto as_constant = std::ranges::find(constants_, word, &NamedNumbers::value_type::first);
    if (as_variable != variables_.end()) {
      emit({variable, static_cast<u32>(as_variable - variables_.begin())});
    } else if (as_constant != constants_.end()) {
      emit({.operation = constant, .constant = as_constant->second});
    } else if (word == "pi") {
      emit({.operation = constant, .constant = std::numbers::pi});
    } else {
      std::vector<std::string> known = variables_;
      for (const auto& named : constants_) known.push_back(named.first);
      known.emplace_back("pi");
      fail(unknown_name("name", word, known));
    }
    at_ += word.size();
  }

  [[noreturn]] void fail_arguments(const std::string& word, std::size_t start, const char* least, std::size_t wanted,
                                   std::size_t given) {
    at_ = start;
    fail(fmt::format("{} takes {}{} argument{}, not {}", word, least, wanted, wanted > 1 ? "s" : "", given));
  }

  /// Each argument is a formula of its own.
  void call_form(const Form& form, std::size_t start) {
    FormCall made{form.name, {}, start};
    ParsedFormula outer = std::exchange(parsed_, {});
    const int outer_stack = stack_;
    do {
      stack_ = 0;
      descend(&Parser::disjunction);
      made.arguments.push_back(std::exchange(parsed_, {}));
    } while (accept(","));
    if (!accept(")")) fail("expected , or )");
    if (made.arguments.size() != form.arguments)
      fail_arguments(form.name, start, "", form.arguments, made.arguments.size());
    parsed_ = std::move(outer);
    stack_ = outer_stack;
    emit({variable, static_cast<u32>(variables_.size() + parsed_.calls.size())});
    parsed_.columns.back() = start;
    parsed_.calls.push_back(std::move(made));
  }

  void call(const std::string& word, std::size_t start) {
    if (const auto form = std::ranges::find(forms_, word, &Form::name); form != forms_.end())
      return call_form(*form, start);
    const auto* found = std::ranges::find(functions, word, &Spelling::text);
    if (found == std::end(functions)) {
      std::vector<std::string> known;
      for (const Spelling& function : functions) known.emplace_back(function.text);
      for (const Form& form : forms_) known.push_back(form.name);
      at_ = start;
      fail(unknown_name("function", word, known));
    }
    const bool any_number = found->operation == min || found->operation == max;
    int given = 0;
    do {
      descend(&Parser::disjunction);
      if (++given > 1 && any_number) emit({found->operation});
    } while (accept(","));
    if (!accept(")")) fail("expected , or )");
    const int wanted = operands_of(found->operation);
    if (any_number ? given < wanted : given != wanted)
      fail_arguments(word, start, any_number ? "at least " : "", wanted, given);
    if (!any_number) emit({found->operation});
  }

  const std::string& text_;
  const std::string& key_;
  const std::vector<std::string>& variables_;
  const NamedNumbers& constants_;
  const std::vector<Form>& forms_;
  ParsedFormula parsed_;
  std::size_t at_ = 0;
  int depth_ = 0, stack_ = 0;
};

}  // namespace

ParsedFormula parse_formula(const std::string& text, const std::string& key, const std::vector<std::string>& variables,
                            const NamedNumbers& constants, const std::vector<Form>& forms) {
  return Parser(text, key, variables, constants, forms).parse();
}

std::string with_caret(const std::string& message, const std::string& text, std::size_t column) {
  const std::size_t first = column > 60 ? column - 40 : 0;
  std::string shown = text.substr(first, 90);
  // Each byte must take one column, or the caret would point elsewhere.
  for (char& c : shown) {
    if (std::isspace(static_cast<unsigned char>(c)) != 0) c = ' ';
    if (c < ' ' || c > '~') c = '?';
  }
  return fmt::format("{}\n    {}\n    {}^", message, shown, std::string(column - first, ' '));
}

bool is_reserved(const std::string& name) { return name == "pi" || name == "and" || name == "or" || name == "not"; }

}  // namespace mc::detail
