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

class Correlations {
 public:
  /// From pairs, or a matrix, or both. Refuses those that conflict. `inputs` must outlive this.
  Correlations(const Setting& table, const std::vector<std::string>& inputs, const NamedNumbers& parameters);

  /// Of those inputs that are `among` these. Refuses correlations that no normals can have, or with any other input.
  [[nodiscard]] Copula copula(const std::vector<bool>& among) const;

 private:
  void read_pairs(const Setting& row, const NamedNumbers& parameters);
  void read_whole_matrix(const Setting& matrix, const Setting* names);
  std::size_t number_of(const std::string& name, const std::string& key);
  void set(std::size_t a, std::size_t b, double value, const std::string& key);

  const std::vector<std::string>& inputs_;
  std::vector<bool> named_;
  /// [later input][earlier input], or NaN if it was not given. Rows are empty until they are needed.
  std::vector<std::vector<double>> given_;
};

}  // namespace mc::detail
