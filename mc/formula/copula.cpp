#include "copula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../model/cholesky.hpp"
#include "../settings/fields.hpp"
#include "../settings/names.hpp"
#include "input_distributions.hpp"

namespace mc::detail {

Correlations::Correlations(const Setting& table, const std::vector<std::string>& inputs, const NamedNumbers& parameters)
    : inputs_(inputs), named_(inputs.size()), given_(inputs.size()) {
  // An input may be called `matrix` or `inputs`, and then has a table of numbers or formulas.
  const auto is_list = [](const Setting* setting) {
    return setting != nullptr && setting->type == Setting::Type::list;
  };
  const Setting *matrix = table.find("matrix"), *names = is_list(table.find("inputs")) ? table.find("inputs") : nullptr;
  if (matrix != nullptr && !is_list(matrix) && !is_list(matrix->find("values"))) matrix = nullptr;
  if (matrix == nullptr && names != nullptr) throw InputError("correlations.inputs", "needs a matrix beside it");
  if (matrix != nullptr) read_whole_matrix(*matrix, names);
  for (const Setting& row : table.items) {
    if (&row != matrix && &row != names) read_pairs(row, parameters);
  }
}

std::size_t Correlations::number_of(const std::string& name, const std::string& key) {
  const std::size_t number = std::ranges::find(inputs_, name) - inputs_.begin();
  if (number == inputs_.size()) throw InputError(key, unknown_name("input", name, inputs_));
  named_[number] = true;
  return number;
}

void Correlations::set(std::size_t a, std::size_t b, double value, const std::string& key) {
  std::vector<double>& row = given_[std::max(a, b)];
  if (row.empty()) row.assign(std::max(a, b) + 1, not_a_number);
  double& stored = row[std::min(a, b)];
  if (std::isnan(stored)) stored = a == b ? 1 : value;
  if (stored != value)
    throw InputError(key, fmt::format("is {}, which conflicts with {}.{} = {}", value, inputs_[b], inputs_[a], stored));
}

void Correlations::read_pairs(const Setting& row, const NamedNumbers& parameters) {
  for (const Setting& entry : read_table(row, "correlations." + row.key).items) {
    const std::string key = "correlations." + row.key + "." + entry.key;
    const std::size_t a = number_of(row.key, key), b = number_of(entry.key, key);
    set(a, b, read_constant(entry, key, parameters, between(-1, 1)), key);
  }
}

/// Its rows are those of the inputs that are listed, or else that head its file's columns, or else of all the inputs.
void Correlations::read_whole_matrix(const Setting& matrix, const Setting* names) {
  const std::string key = "correlations.matrix", names_key = names != nullptr ? "correlations.inputs" : key;
  std::vector<std::string> order = inputs_;
  if (names == nullptr) names = matrix.find("headings");
  if (names != nullptr) order = read_texts(*names, names_key);
  const std::vector<std::vector<double>> values = read_matrix(matrix, key, between(-1 - 1e-9, 1 + 1e-9));
  if (const std::string fault = correlation_fault(values, order.size()); !fault.empty()) throw InputError(key, fault);
  std::vector<std::size_t> numbers;
  for (const std::string& name : order) {
    if (std::ranges::count(order, name) > 1) throw InputError(names_key, "names " + in_quotes(name) + " twice");
    numbers.push_back(number_of(name, names_key));
  }
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) set(numbers[i], numbers[j], values[i][j], key);
  }
}

Copula Correlations::copula(const std::vector<bool>& among) const {
  const auto between_inputs = [&](std::size_t later, std::size_t earlier) {
    return given_[later].empty() || std::isnan(given_[later][earlier]) ? 0 : given_[later][earlier];
  };
  Copula copula;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (named_[i] && among[i]) copula.members.push_back(i);
    for (std::size_t j = 0; named_[i] && j < i; ++j) {
      if (among[i] == among[j] || between_inputs(i, j) == 0) continue;
      throw InputError("correlations", fmt::format("{} and {} cannot be correlated, since only one of them is repeated",
                                                   inputs_[j], inputs_[i]));
    }
  }
  const std::vector<std::size_t>& members = copula.members;
  copula.factor = correlation_factor(
      members.size(), [&](std::size_t i, std::size_t j) { return between_inputs(members[i], members[j]); });
  if (copula.factor.size() < members.size()) {
    throw InputError(
        "correlations",
        fmt::format("no inputs can have these: the matrix is not positive semidefinite once {} is included",
                    inputs_[members[copula.factor.size()]]));
  }
  return copula;
}

}  // namespace mc::detail
