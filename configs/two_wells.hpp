// A particle in two far wells of unequal depth. Its small moves never cross from one to the other unless it is hot.
#include <mc/mc.hpp>

struct Model {
  double beta = 1, distance = 16, share = 0.2;

  void describe(mc::Description& d) {
    d.summary("a particle in two far wells");
    d.parameter("beta", beta, "1 over the temperature", mc::positive);
    d.parameter("distance", distance, "between the wells", mc::positive);
    d.parameter("share", share, "of the weight that the left well has, at beta = 1", mc::between(0, 1));
    d.output("x");
    d.output("left", "the chance to be in the left well");
  }

  [[nodiscard]] MC_HD double energy(double x) const {
    const double left = (x + distance / 2) * (x + distance / 2) / 2 - mc::log(share);
    const double right = (x - distance / 2) * (x - distance / 2) / 2 - mc::log(1 - share);
    return mc::min(left, right);
  }

  MC_HD double init(auto& /*s*/) const { return -distance / 2; }

  MC_HD void step(double& x, auto& s) const {
    const double there = x + 2 * s.normal() / mc::sqrt(beta);
    if (beta * (energy(there) - energy(x)) < s.exponential()) x = there;
  }

  MC_HD auto measure(const double& x, auto& /*s*/) const { return mc::values(x, x < 0); }

  MC_HD double log_weight(const double& x, auto& /*s*/) const { return -beta * energy(x); }
};
