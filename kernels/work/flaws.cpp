#include "flaws.hpp"

#include <fmt/format.h>

#include "../../rng/base/error.hpp"

namespace mc::detail {
namespace {

void refuse(const char* back_end, const char* does, const char* remedy) {
  throw InputError("run.arithmetic",
                   fmt::format(R"(cannot be "portable": the model's code for the {} {}; {})", back_end, does, remedy));
}

const char* what_it_does(Flaw flaw) {
  switch (flaw) {
    case Flaw::regroups:
      return "regroups sums";
    case Flaw::ignores_nan:
      return "takes no number to be NaN";
    case Flaw::drops_subnormals:
      return "takes subnormal numbers for 0";
    case Flaw::divides_roughly:
      return "approximates quotients or roots";
    case Flaw::fuses:
      return "fuses a multiply with an add";
    case Flaw::none:
      break;
  }
  return "";
}

}  // namespace

void refuse_host_flaw(const KernelTable& kernels) {
  const Flaw flaw = kernels.host_trial != nullptr ? kernels.host_trial(best_isa()) : Flaw::none;
  const char* remedy = "compile it without -ffast-math, -Ofast or a flag that they imply";
  if (flaw == Flaw::drops_subnormals) remedy = "link the program and its libraries without -ffast-math or -Ofast";
  if (flaw == Flaw::fuses) remedy = "compile it with -ffp-contract=off, as linking mcsim::portable does";
  if (flaw != Flaw::none) refuse("CPU", what_it_does(flaw), remedy);
}

void refuse_device_flaw(Flaw flaw) {
  const char* remedy = "compile it without --use_fast_math, --ftz=true, --prec-div=false or --prec-sqrt=false";
  if (flaw == Flaw::fuses) remedy = "compile it with --fmad=false, as linking mcsim::portable does";
  if (flaw != Flaw::none) refuse("GPU", what_it_does(flaw), remedy);
}

}  // namespace mc::detail
