// Posteriors with exact answers, and some with none.
#include <mc/mc.hpp>

struct Model {
  enum class Shape { gaussian, funnel, bounded, cauchy, window, pressed, flat, nowhere, spike } shape = Shape::gaussian;
  int dimensions = 20;
  double rho = 0.9, decades = 2, centre = 1, first_start = 0;

  void describe(mc::Description& d) {
    d.choice("shape", shape, "",
             {"gaussian", "funnel", "bounded", "cauchy", "window", "pressed", "flat", "nowhere", "spike"});
    d.parameter("dimensions", dimensions, "");
    d.parameter("rho", rho, "the Gaussian's correlation between neighbours");
    d.parameter("decades", decades, "from its first standard deviation, which is 1, to its last");
    d.parameter("centre", centre, "its means, in standard deviations");
    d.parameter("start", first_start, "of the first coordinate");
  }

  /// Those of a beta, a gamma from 1, and an exponential that falls from -2.
  [[nodiscard]] mc::Range bounds(int i) const {
    const mc::Range all[] = {mc::between(-1, 3), {.low = 1}, {.low = -HUGE_VAL, .high = -2}};
    if (shape == Shape::pressed) return mc::between(0, 1);
    return shape == Shape::bounded ? all[i] : mc::Range{};
  }
  [[nodiscard]] double start(int i) const { return i == 0 && shape != Shape::pressed ? first_start : NAN; }

  struct Density {
    Shape shape;
    double rho, centre;
    mc::Array<double> precisions;

    MC_HD double log_density(const auto& x) const {
      const double first = x[0];
      double total = 0;
      switch (shape) {
        case Shape::gaussian:
          for (std::size_t i = 0; i < x.size(); ++i) {
            const double own = x[i] * precisions[i] - centre;
            const double fresh = i == 0 ? own : own - rho * (x[i - 1] * precisions[i - 1] - centre);
            total -= fresh * fresh / (i == 0 ? 2 : 2 * (1 - rho * rho));
          }
          return total;
        case Shape::funnel:  // Neal's: the first is a normal with sd 3, and the log of the others' variance
          for (std::size_t i = 1; i < x.size(); ++i) total -= (x[i] * x[i] * mc::exp(-first) + first) / 2;
          return total - first * first / 18;
        case Shape::bounded:
          return -mc::log(first + 1) / 2 + 2 * mc::log(3 - first) + mc::log(x[1] - 1.0) - (x[1] - 1) + (x[2] + 2);
        case Shape::cauchy:
          return -mc::log(1 + first * first);
        case Shape::window:  // it is NaN outside (5, 6)
          return mc::log((first - 5) * (6 - first));
        case Shape::pressed:
          return -rho * mc::log(first * (1 - first));
        case Shape::flat:
          return 0;
        case Shape::nowhere:
          return mc::log(-1 - first * first);
        case Shape::spike:
          break;
      }
      return -mc::log(mc::max(first, 0.0));
    }
  };

  Density prepare(mc::Setup& setup) const {
    std::vector<double> precisions(dimensions);
    for (int i = 0; i < dimensions; ++i) precisions[i] = std::pow(10, -decades * i / std::max(dimensions - 1, 1));
    return {shape, rho, centre, setup.array(precisions)};
  }
};
