#include "algebra.hpp"

#include <algorithm>

#include "../../rng/math/math.hpp"

namespace mc::detail {

void exponentiate(double* numbers, Index count) {
  with_isa(best_isa(), [&](auto bytes) {
    constexpr int width = bytes / 8;
    Index i = 0;
    for (; i + width <= count; i += width) mc::exp(Lanes<double, width>::load(numbers + i)).store(numbers + i);
    for (; i < count; ++i) numbers[i] = mc::exp(numbers[i]);
  });
}

Numbers exp_of(Numbers x) {
  exponentiate(x.data(), x.size());
  return x;
}

Numbers log_of(const Numbers& x) {
  return x.unaryExpr([](double each) { return mc::log(each); });
}

double effective_size(const Numbers& weights) {
  const double largest = weights.size() > 0 ? weights.maxCoeff() : 0;
  if (!(largest > 0)) return 0;
  const Numbers scaled = weights / largest;
  return scaled.sum() * scaled.sum() / scaled.square().sum();
}

double ranked_value(Numbers x, Index rank) {
  std::nth_element(x.begin(), x.begin() + rank, x.end());
  return x[rank];
}

}  // namespace mc::detail
