// A beam of one-speed neutrons through a thick slab, which scatters them evenly. Lengths are in mean free paths.
//
// Few would get through by chance. So the slab is cut into layers: a neutron that enters a deeper one is split into two
// of half its weight, and one that turns back plays roulette for twice its weight.
#include <mc/mc.hpp>

template <class Real>
struct Model {
  double thickness = 20, albedo = 0.8, half_width = 9;
  int layers = 20;
  std::vector<int> mesh{9, 9, 20};

  void describe(mc::Description& d) {
    d.summary("deep penetration of a shield, with splitting and roulette");
    d.parameter("thickness", thickness, "of the slab", mc::positive);
    d.parameter("albedo", albedo, "the chance to survive a collision", mc::between(0, 1));
    d.parameter("layers", layers, "best so many that the flux halves in each", mc::between(1, 100));
    d.parameter("half_width", half_width, "of the mesh", mc::positive);
    d.parameter("mesh", mesh, "its bins along x, y and depth", mc::positive);
    d.output("transmitted", "the share of the beam that gets through");
    d.output("reflected", "the share that comes back");
  }

  struct Neutron {
    Real x, y, z;
    mc::Direction3<Real> heading;
    Real weight;
    int layer;
  };

  struct Sampler {
    Real layer_thickness, albedo;
    int layers;
    mc::Tally<3> flux;
    mc::Secondaries<Neutron> waiting;

    MC_HD Neutron start(auto& /*s*/) const { return {0, 0, 0, {0, 0, 1}, 1, 0}; }

    MC_HD bool step(Neutron& n, auto& s) const {
      const Real free_path = s.exponential(), fate = s.uniform();
      const mc::Direction3<Real> scattered = s.sphere();
      const bool inwards = n.heading.z > 0;
      const Real wall = layer_thickness * Real(n.layer + (inwards ? 1 : 0));
      const Real to_wall = mc::abs((wall - n.z) * mc::reciprocal(n.heading.z)), flight = mc::min(free_path, to_wall);
      n.x += flight * n.heading.x;
      n.y += flight * n.heading.y;
      n.z += flight * n.heading.z;
      if (free_path < to_wall) {
        s.score(flux, n.x, n.y, n.z, n.weight);
        n.heading = scattered;
        return fate < albedo;
      }
      n.layer += inwards ? 1 : -1;
      if (n.layer < 0 || n.layer == layers) return false;
      n.weight *= inwards ? Real(0.5) : 2;
      if (inwards) s.push(waiting, n);
      return inwards || fate < Real(0.5);
    }

    /// This is called as each neutron ends, and a history's outputs are the sums.
    MC_HD auto measure(const Neutron& n, auto& /*s*/) const {
      return mc::values(n.layer == layers ? n.weight : 0, n.layer < 0 ? n.weight : 0);
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    setup.require(mesh.size() == 3, "mesh", "needs three numbers");
    const mc::Tally<3> collisions = setup.tally(
        "flux", "collisions a unit volume", mc::Axis::bins("x", -half_width, half_width, mesh[0]),
        mc::Axis::bins("y", -half_width, half_width, mesh[1]), mc::Axis::bins("depth", 0, thickness, mesh[2]));
    return {Real(thickness / layers), Real(albedo), layers, setup.per_size(collisions),
            setup.secondaries<Neutron>(512)};
  }
};
