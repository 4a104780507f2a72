// The statements that draw a formula's inputs.
#pragma once

#include <map>
#include <set>

#include "../settings/drawn_input.hpp"
#include "code_writer.hpp"
#include "copula.hpp"
#include "input_distributions.hpp"

namespace mc::detail {

/// Tables are slow to make, so a sweep's points share those that are the same.
using InputCache = std::map<std::string, std::shared_ptr<const InputDistribution>>;

class InputWriter {
 public:
  /// Reads and checks the two sections. `writer` must outlive this.
  InputWriter(const Setting& inputs, const Setting& correlations, const NamedNumbers& parameters, InputCache& cache,
              SamplerWriter& writer);

  [[nodiscard]] std::size_t size() const { return inputs_.size(); }
  const InputDistribution& operator[](std::size_t input) const { return *inputs_[input]; }

  /// Draws these inputs in the order of their numbers, and returns the name of each one's value. Either all are
  /// repeated, or none. If one is correlated, the others that are come too.
  std::map<std::size_t, std::string> draw(std::set<std::size_t> wanted);

  /// The input that each of a sample's draws is for, as far as those come before any sum. Rows of data are left out,
  /// since importance sampling cannot steer them.
  [[nodiscard]] const std::vector<std::string>& draw_names() const { return draw_names_; }

  /// Every input, with the draw that it has been given.
  [[nodiscard]] std::vector<DrawnInput> drawn() const;

 private:
  [[nodiscard]] bool is_correlated(std::size_t input) const;
  void check_rows() const;
  void name_draws(const std::set<std::size_t>& wanted, bool in_bulk);
  std::string table_of(std::size_t input);
  std::string draw_in_bulk(const Copula& copula);
  std::map<std::size_t, std::string> draw_in_loop(std::size_t first, const std::set<std::size_t>& wanted);
  std::string independent_draw(std::size_t input, std::map<std::string, std::string>& rows);
  std::string draw_from_normal(std::size_t input, const std::string& z);
  std::string value_at(std::size_t input, const std::string& draw);

  SamplerWriter& writer_;
  std::vector<std::shared_ptr<const InputDistribution>> inputs_;
  std::vector<std::string> names_, draw_names_;
  std::set<std::size_t> used_;
  /// Of the inputs that are drawn once in a sample, and of those that are drawn for each term.
  Copula once_, repeated_;
  /// The code that reads each input's table, once it has been kept.
  std::map<std::size_t, std::string> tables_;
};

}  // namespace mc::detail
