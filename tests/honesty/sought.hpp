// The model of the problems for importance sampling: peaks, and rare events.
#pragma once

#include <mc/mc.hpp>

namespace honesty {

/// The peaks are of uniforms u, and the events of normals z, unless they say otherwise.
enum class Goal {
  /// exp(-a |u - 1/2|^2).
  gaussian,
  /// (1 + u_1 + 2 u_2 + ...)^-(size + 1).
  corner,
  /// Three Gaussians on the diagonal, at 0.23, 0.39 and 0.74.
  three_peaks,
  /// Gaussians of equal mass at 0.35 and 0.7, of which the second is a times narrower.
  unequal_peaks,
  /// A thin ring in the plane.
  ring,
  /// The sum of z over the root of their number is over a; or its size is.
  plane,
  two_planes,
  /// The first z is over a, or that sum of the others is over a - 0.2, in units 1,000 times smaller.
  unlike_margins,
  branches,
  product,
  paraboloid,
  /// A call on a geometric average, struck at a.
  asian,
  /// At least a of 100 names default, under a Gaussian copula, or one of Student's with 4 degrees.
  credit,
  student_credit,
  /// The score falls fastest towards a region that has 0.3% of the probability.
  decoy,
  /// The greatest z is over a.
  greatest,
  /// The sum of so many gamma variates of shape 2 is over a.
  gammas,
  /// Claims of mean 1 come at rate 1, against premiums of 2 and a reserve of a. A history takes a varying number of
  /// draws.
  ruin
};

/// Its outputs are x; the score g, for an event; and whether g is at most 1.5.
struct Sought {
  Goal goal = Goal::gaussian;
  int size = 1;
  double a = 0;

  static constexpr mc::Hints hints{.lanes = false, .long_samples = true};

  static void describe(mc::Description& d) {
    d.output("x");
    d.output("g");
    d.output("near");
  }

  MC_HD auto operator()(auto& s) const {
    if (goal < Goal::plane) return mc::values(peak(s), 0.0, 0.0);
    const double g = goal <= Goal::paraboloid ? smooth_score(s) : other_score(s);
    const double payoff = goal == Goal::asian ? mc::exp(-0.05) * a * (mc::exp(-g) - 1) : 1;
    return mc::values(g <= 0 ? payoff : 0, g, g <= 1.5 ? 1.0 : 0.0);
  }

 private:
  MC_HD double peak(auto& s) const {
    double sum = 0, squares = 0, graded = 1;
    for (int i = 1; i <= size; ++i) {
      const double u = s.uniform();
      sum += u;
      squares += u * u;
      graded += i * u;
    }
    const auto distance = [&](double centre) {
      return mc::max(squares - 2 * centre * sum + size * centre * centre, 0);
    };
    const auto bump = [&](double centre, double sharpness) { return mc::exp(-sharpness * distance(centre)); };
    if (goal == Goal::corner) return mc::pow(graded, -size - 1);
    if (goal == Goal::three_peaks) return bump(0.23, 400) + bump(0.39, 400) + bump(0.74, 400);
    if (goal == Goal::unequal_peaks) return bump(0.35, 200) + mc::pow(a, size) * bump(0.7, 200 * a * a);
    if (goal == Goal::ring) return mc::exp(-1e4 * mc::pow(mc::sqrt(distance(0.5)) - 0.3, 2));
    return bump(0.5, a);
  }

  MC_HD double smooth_score(auto& s) const {
    double first = 0, sum = 0, squares = 0;
    for (int i = 0; i < size; ++i) {
      const double z = s.normal();
      if (i == 0) first = z;
      sum += z;
      squares += z * z;
    }
    const double second = sum - first, apart = mc::abs(first - second), along = sum / mc::sqrt(size);
    if (goal == Goal::two_planes) return a - mc::abs(along);
    if (goal == Goal::unlike_margins) return mc::min(a - first, 1000 * (a - 0.2 - second / mc::sqrt(size - 1)));
    if (goal == Goal::branches)
      return mc::min(a + 0.1 * apart * apart - mc::abs(along), (a + 0.5) * mc::sqrt(2) - apart);
    if (goal == Goal::product) return a - mc::abs(first * second);
    if (goal == Goal::paraboloid) return 0.1 * (squares - first * first) - a - first;
    return a - along;
  }

  MC_HD double other_score(auto& s) const {
    if (goal == Goal::credit || goal == Goal::student_credit) return a - 0.5 - defaults(s);
    if (goal == Goal::ruin) return a - greatest_loss(s);
    double first = 0, last = 0, greatest = -1e9, sum = 0, sum_of_sums = 0;
    for (int i = 0; i < size; ++i) {
      last = goal == Goal::gammas ? s.gamma(2) : s.normal();
      if (i == 0) first = last;
      greatest = mc::max(greatest, last);
      sum += last;
      sum_of_sums += sum;
    }
    if (goal == Goal::asian)
      return mc::log(a / 100) - 0.03 * (size + 1) / (2 * size) - 0.2 / mc::sqrt(size) * sum_of_sums / size;
    if (goal == Goal::decoy)
      return mc::min(first <= 4.5 ? 0.95 - 0.1 * first : 5 - first, last <= 2 ? 2.4 - last : 0.6 - 0.1 * last);
    return a - (goal == Goal::gammas ? sum : greatest);
  }

  /// Each name defaults with probability 0.01, and their latent normals are correlated by 0.2.
  MC_HD double defaults(auto& s) const {
    double barrier = 2.32634787404084;
    if (goal == Goal::student_credit) {
      const double first = s.exponential(), chi_square = 2 * (first + s.exponential());
      barrier = 3.746947387979197 * mc::sqrt(chi_square / 4);
    }
    const double own_barrier = (barrier - mc::sqrt(0.2) * s.normal()) / mc::sqrt(0.8);
    double count = 0;
    for (int i = 0; i < 100; ++i) count += s.normal() > own_barrier ? 1 : 0;
    return count;
  }

  /// It stops at ruin, or 20 below the start, from where ruin is e^-10 times less likely.
  MC_HD double greatest_loss(auto& s) const {
    double loss = 0, greatest = 0;
    while (loss < a && loss > -20) {
      loss -= 2 * s.exponential();
      loss += s.exponential();
      greatest = mc::max(greatest, loss);
    }
    return greatest;
  }
};

}  // namespace honesty
