// The statements that work out a config's formulas, with a loop for their sums.
//
// A named formula has one value in a sample, unless it uses a repeated input: then it has one in each term. Sums that
// stand side by side and have the same count share one loop, and so see the same draws in each term.
#pragma once

#include "definitions.hpp"
#include "input_writer.hpp"

namespace mc::detail {

class FormulaWriter {
 public:
  /// Draws the inputs that are not repeated. `expressions` are all that write() may be given, beside the named ones.
  /// The first three must outlive this.
  FormulaWriter(const Definitions& definitions, InputWriter& inputs, SamplerWriter& writer,
                const std::vector<const Expression*>& expressions);

  /// Each returns the value in a sample, or throws InputError if it has one only in a term.
  Operand write(const Expression& expression);
  Operand write_named(std::size_t variable);

  /// About how many draws a sample takes.
  double draws = 0;
  /// Whether there is a sum, and whether the count of one differs between samples.
  bool has_sums = false, has_random_count = false;

 private:
  struct Sum {
    const Expression* within;
    const FormCall* call;
  };
  /// A sample, or one term of a loop.
  struct Scope {
    int depth = 0;
    /// About how many there are in a sample.
    double times = 1;
    std::map<std::size_t, Operand> values{};
    /// The sums that it may need, and the value of each that has been started: empty until its loop is written.
    std::vector<Sum> sums{};
    std::map<const FormCall*, Operand> totals{};
    /// The per-term names that it uses.
    std::set<std::size_t> per_term{};
  };

  void survey(const Expression& within, const ParsedFormula& formula, Scope& scope) const;
  void write_needs(const ParsedFormula& formula, std::set<std::size_t>& seen);
  Operand write_in(const Expression& within, const ParsedFormula& formula, Scope& scope);
  Operand value_in(std::size_t variable, Scope& scope);
  Operand total_in(const Sum& sum, Scope& scope);
  void write_loop(const std::vector<Sum>& sums, Scope& outer);
  std::string write_count(const Sum& sum, Scope& outer, Scope& term);
  void draw_inputs(const std::set<std::size_t>& variables, Scope& scope);

  const Definitions& definitions_;
  InputWriter& inputs_;
  SamplerWriter& writer_;
  std::size_t first_input_ = 0;
  Scope sample_;
};

}  // namespace mc::detail
