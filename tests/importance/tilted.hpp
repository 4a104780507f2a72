// A standard normal z, drawn from one that is shifted, with the weight that undoes that.
#pragma once

#include <mc/mc.hpp>

template <class Real>
struct Model {
  double shift = 2;
  /// 1 scores before it weighs, 2 gives a negative weight, and 3 doubles it.
  int mistake = 0;

  void describe(mc::Description& d) {
    d.parameter("shift", shift, "of the normal that is drawn");
    d.parameter("mistake", mistake, "");
    d.output("z");
    d.output("over_three");
  }

  struct Sampler {
    static constexpr mc::Hints hints{
        .lanes = false, .long_samples = false, .gpu_only = false, .contiguous_scratch = false, .weighted = true};
    Real shift;
    int mistake;
    mc::Tally<1> bins;
    mc::Outputs powers;

    MC_HD auto operator()(auto& s) const {
      const Real z = s.normal() + shift;
      if (mistake == 1) s.score(bins, z, 1);
      s.weight(mc::exp(shift * shift / 2));
      s.weight(mistake == 2 ? -1 : mc::exp(-shift * z));
      if (mistake == 3) s.weight(2);
      s.score(bins, z, 1);
      s.set(powers, 0, z * z);
      s.add(powers, 1, z * z * z * z);
      return mc::values(z, z > 3).with_controls(z + 1);
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    setup.control("z_and_one", 1);
    Sampler sampler{Real(shift), mistake, setup.tally("bins", "", {"z", {-50, 0, 3, 50}}),
                    setup.output("powers", "", {"power", {2, 4}})};
    setup.derived("scaled", "", "1000 * over_three");
    return sampler;
  }
};
