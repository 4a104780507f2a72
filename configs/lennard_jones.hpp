// The Lennard-Jones fluid at a fixed density and temperature, by Metropolis moves. Its units are sigma and epsilon.
#include <mc/mc.hpp>
#include <numbers>

template <class Real>
struct Model {
  int cells = 5;
  double density = 0.776, temperature = 0.85, cutoff = 3, reach = 0.15;

  void describe(mc::Description& d) {
    d.summary("the Lennard-Jones fluid");
    d.parameter("cells", cells, "a side of the starting lattice, with four particles in each", mc::between(1, 20));
    d.parameter("density", density, "particles a unit volume", mc::positive);
    d.parameter("temperature", temperature, "kT", mc::positive);
    d.parameter("cutoff", cutoff, "of the potential", mc::positive);
    d.parameter("reach", reach, "of a trial move along each axis", mc::positive);
    d.output("energy", "potential energy a particle, with the tail correction");
  }

  struct Position {
    Real x, y, z;
  };
  /// A chain's scratch is part of its state, and here it is all of it.
  struct State {};

  struct Sampler {
    static constexpr mc::Hints hints{.team = true};
    int cells, particles;
    Real side, temperature, cutoff_squared, reach, tail;
    mc::Scratch<Position> positions;
    mc::Tally<1> pairs;

    /// To the nearest periodic image.
    [[nodiscard]] MC_HD Real distance_squared(const Position& a, const Position& b) const {
      const auto along = [&](Real gap) { return mc::min(mc::abs(gap), side - mc::abs(gap)); };
      const Real x = along(a.x - b.x), y = along(a.y - b.y), z = along(a.z - b.z);
      return x * x + y * y + z * z;
    }

    /// Without a branch, which neither kind of processor could predict.
    [[nodiscard]] MC_HD Real potential(Real squared) const {
      const Real sixth = Real(squared < cutoff_squared) * mc::reciprocal(squared * squared * squared);
      return 4 * sixth * (sixth - 1);
    }

    /// A face-centred cubic lattice, which melts in the warm-up.
    MC_HD State init(auto& s) const {
      s.for_each(particles, [&](int i, auto& item) {
        const int cell = i / 4, corner = i % 4;
        const auto place = [&](int index, bool half) {
          return side * Real(2 * (index % cells) + (half ? 1 : 0)) / Real(2 * cells);
        };
        item.scratch(positions)[i] = {place(cell, corner % 2 == 1), place(cell / cells, corner > 1),
                                      place(cell / cells / cells, corner % 3 > 0)};
      });
      return {};
    }

    /// A trial move of each particle in turn. The team shares out the others, whose energy it changes.
    MC_HD void step(State& /*state*/, auto& s) const {
      const auto at = s.scratch(positions);
      const auto moved = [&](Real x) {
        x += s.uniform(-reach, reach);
        return x - side * mc::floor(x / side);
      };
      for (int i = 0; i < particles; ++i) {
        const Position before = at.get(i), after{moved(before.x), moved(before.y), moved(before.z)};
        const Real rise = s.sum(particles, [&](int j, auto& /*item*/) {
          const Real change = potential(distance_squared(after, at[j])) - potential(distance_squared(before, at[j]));
          return j == i ? 0 : change;
        });
        if (rise < temperature * s.exponential()) at.set(i, after);
      }
    }

    MC_HD double measure(const State& /*state*/, auto& s) const {
      const auto at = s.scratch(positions);
      const double energy = s.sum(particles, [&](int i, auto& item) {
        double own = 0;
        for (int j = 0; j < i; ++j) {
          const Real squared = distance_squared(at[i], at[j]);
          if (squared >= cutoff_squared) continue;
          own += potential(squared);
          item.score(pairs, mc::sqrt(squared), Real(1));
        }
        return own;
      });
      return energy / particles + tail;
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    using std::numbers::pi;
    const int particles = 4 * cells * cells * cells;
    const double side = mc::pow(particles / density, 1. / 3);
    setup.require(2 * cutoff <= side, "cutoff", "may be half the box's side at most");
    // g(r) is the pairs in each shell, over those that an ideal gas would have there.
    const mc::Axis r = mc::Axis::bins("r", 0, cutoff, 120);
    std::vector<double> ideal;
    for (std::size_t i = 1; i < r.values.size(); ++i)
      ideal.push_back(2 * pi / 3 * particles * density * (mc::pow(r.values[i], 3) - mc::pow(r.values[i - 1], 3)));
    const double tail = 8 * pi / 3 * density * (mc::pow(cutoff, -9) / 3 - mc::pow(cutoff, -3));
    return {cells,
            particles,
            Real(side),
            Real(temperature),
            Real(cutoff * cutoff),
            Real(reach),
            Real(tail),
            setup.scratch<Position>(particles),
            setup.per_size(setup.tally("g", "the radial distribution function", r), ideal)};
  }
};
