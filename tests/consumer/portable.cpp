// With -march=native a compiler would fuse this model's arithmetic, but for the flags of mcsim::portable.
#define MC_NO_IMPORTANCE
#define MC_NO_SENSITIVITY
#include <mc/mc.hpp>

struct Unfused {
  double factor = 1 + 0x1p-27, rounded_square = 1 + 0x1p-26;
  MC_HD double operator()(auto& /*s*/) const { return factor * factor - rounded_square; }
};

int main() {
  mc::Options options{.samples = 100};
  options.arithmetic = mc::Arithmetic::portable;
  return mc::run(Unfused{}, options).mean() == 0 ? 0 : 1;
}
