// The [correlations] of a Gaussian copula.
#pragma once

#include "../settings/description.hpp"
#include "../settings/setting.hpp"

namespace mc::detail {

struct Copula {
  /// The inputs that are named, by rising number.
  std::vector<std::size_t> members;
  /// Member i's normal is the sum over j <= i of factor[i][j] times independent normal j.
  std::vector<std::vector<double>> factor;
};

/// Refuses correlations that conflict, or that no normals can have.
Copula read_copula(const Setting& table, const std::vector<std::string>& inputs, const NamedNumbers& parameters);

}  // namespace mc::detail
