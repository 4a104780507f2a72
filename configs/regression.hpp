// The posterior of a straight line through noisy points. The priors are flat in the intercept, the slope and
// log(noise).
#include <mc/mc.hpp>

struct Model {
  static constexpr int dimensions = 3;
  std::vector<double> times, heights;

  void describe(mc::Description& d) {
    d.summary("a straight line through noisy points");
    d.parameter("times", times, "of the points");
    d.parameter("heights", heights, "one for each time");
    d.output("intercept");
    d.output("slope");
    d.output("noise", "the standard deviation of a height");
  }

  static mc::Range bounds(int i) { return i == 2 ? mc::positive : mc::Range{}; }

  struct Density {
    mc::Array<double> times, heights;

    MC_HD double log_density(const auto& x) const {
      double squares = 0;
      for (std::size_t i = 0; i < times.size(); ++i) {
        const double error = heights[i] - x[0] - x[1] * times[i];
        squares += error * error;
      }
      return -static_cast<double>(times.size() + 1) * mc::log(x[2]) - squares / (2 * x[2] * x[2]);
    }
  };

  Density prepare(mc::Setup& setup) const {
    setup.require(times.size() > 2, "times", "needs three points or more");
    setup.require(heights.size() == times.size(), "heights", "needs one for each time");
    return {setup.array(times), setup.array(heights)};
  }
};
