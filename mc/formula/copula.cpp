#include "copula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "../settings/fields.hpp"
#include "../settings/names.hpp"
#include "translation.hpp"

namespace mc::detail {

Copula read_copula(const Setting& table, const std::vector<std::string>& inputs, const NamedNumbers& parameters) {
  std::map<std::pair<std::size_t, std::size_t>, double> given;
  std::set<std::size_t> members;
  for (const Setting& row : table.items) {
    for (const Setting& entry : read_table(row, "correlations." + row.key).items) {
      const std::string key = "correlations." + row.key + "." + entry.key;
      const auto number = [&](const std::string& name) -> std::size_t {
        const auto found = std::ranges::find(inputs, name);
        if (found == inputs.end()) throw InputError(key, unknown_name("input", name, inputs));
        return *members.insert(found - inputs.begin()).first;
      };
      const std::size_t a = number(row.key), b = number(entry.key);
      const double value = read_constant(entry, key, parameters, between(-1, 1));
      const double earlier = given.try_emplace({std::max(a, b), std::min(a, b)}, a == b ? 1 : value).first->second;
      if (earlier != value)
        throw InputError(key,
                         fmt::format("is {}, which conflicts with {}.{} = {}", value, entry.key, row.key, earlier));
    }
  }
  if (members.size() > most_correlated)
    throw InputError("correlations", fmt::format("may name {} inputs at most", most_correlated));

  // Cholesky's method, where an input that the earlier ones determine has a zero on the diagonal.
  Copula copula{{members.begin(), members.end()}, {}};
  for (std::size_t i = 0; i < members.size(); ++i) {
    std::vector<double>& row = copula.factor.emplace_back();
    for (std::size_t j = 0; j <= i; ++j) {
      double rest = i == j ? 1 : given[{copula.members[i], copula.members[j]}];
      for (std::size_t k = 0; k < j; ++k) rest -= row[k] * copula.factor[j][k];
      const double own_pivot = rest > 1e-12 ? std::sqrt(rest) : 0;
      const double pivot = i == j ? own_pivot : copula.factor[j][j];
      if (pivot == 0 && std::abs(rest) > (i == j ? 1e-10 : 1e-6)) {
        throw InputError(
            "correlations",
            fmt::format("no inputs can have these: the matrix is not positive semidefinite once {} is included",
                        inputs[copula.members[i]]));
      }
      row.push_back(pivot > 0 ? rest / pivot : 0);
    }
  }
  return copula;
}

}  // namespace mc::detail
