#pragma once

#include <cmath>

#include "../mc/mc.hpp"

namespace mc::models {

struct Layer {
  double thickness = 1, mu_a = 1, mu_s = 20, g = 0.75, n = 1.4;

  void describe(Description& d) {
    d.parameter("thickness", thickness, "the last may be inf",
                {.low = 0, .high = detail::infinity, .excludes_low = true, .excludes_high = false, .infinite = true});
    d.parameter("mu_a", mu_a, "absorption a unit length", non_negative);
    d.parameter("mu_s", mu_s, "scattering a unit length", non_negative);
    d.parameter("g", g, "the mean cosine of scattering", between(-1, 1));
    d.parameter("n", n, "refractive index", positive);
  }
};

/// A pencil beam along the normal of layered turbid media, by the method of Wang, Jacques and Zheng's MCML.
template <class Real>
struct Photon {
  std::vector<Layer> layers{Layer{}};
  double n_above = 1, n_below = 1, max_depth = 1, max_radius = 1;
  int depth_bins = 20, radius_bins = 20;

  void describe(Description& d) {
    d.summary("a pencil beam of light in layered turbid media");
    d.parameter("layers", layers, "from the top; mu_a and mu_s are per unit of thickness");
    d.parameter("n_above", n_above, "refractive index above", positive);
    d.parameter("n_below", n_below, "refractive index below", positive);
    d.parameter("max_depth", max_depth, "of the tallies", positive);
    d.parameter("max_radius", max_radius, "of the tallies", positive);
    d.parameter("depth_bins", depth_bins, "of the tallies", between(1, 1e5));
    d.parameter("radius_bins", radius_bins, "of the tallies", between(1, 1e5));
    d.output("reflectance", "specular and diffuse");
    d.output("transmittance", "out of the bottom");
    d.output("absorbance", "the rest");
  }

  /// The first and last are the clear media above and below.
  struct Medium {
    Real top, bottom, attenuation, albedo, g, n;
  };
  struct Packet {
    Real x, y, z, ux, uy, uz, weight;
    int medium;
  };

  struct Sampler {
    Array<Medium> media;
    Real specular;
    Tally<2> absorption;
    Tally<1> by_depth, by_radius;

    MC_HD Packet start(auto& /*s*/) const { return {0, 0, 0, 0, 0, 1, 1 - specular, 1}; }

    MC_HD bool step(Packet& p, auto& s) const {
      const Medium here = media[p.medium];
      const Real depth = s.exponential(), u = s.uniform(), fate = s.uniform();
      const Direction2<Real> turn = s.circle();
      const Real wall = p.uz > 0 ? here.bottom : here.top;
      const Real to_wall = mc::abs((wall - p.z) * mc::reciprocal(p.uz));
      const bool hits = to_wall * here.attenuation <= depth;
      const Real length = hits ? to_wall : depth * mc::reciprocal(here.attenuation);
      p.x += length * p.ux;
      p.y += length * p.uy;
      p.z = hits ? wall : mc::min(mc::max(p.z + length * p.uz, here.top), here.bottom);
      const Real radius = mc::sqrt(p.x * p.x + p.y * p.y);
      if (hits) {
        cross(p, here.n, u);
        if (p.medium == 0) s.score(by_radius, radius, p.weight);
        return p.medium > 0 && p.medium < last();
      }
      // The turn is a long chain of arithmetic, which a CPU can work through while it scores.
      scatter(p, here.g, u, turn);
      s.score(absorption, p.z, radius, p.weight * (1 - here.albedo));
      s.score(by_depth, p.z, p.weight * (1 - here.albedo));
      p.weight *= here.albedo;
      if (p.weight < Real(1e-4)) p.weight *= fate < Real(0.125) ? 8 : 0;  // roulette
      return p.weight > 0;
    }

    MC_HD auto measure(const Packet& p, auto& /*s*/) const {
      const Real reflected = specular + (p.medium == 0 ? p.weight : 0), transmitted = p.medium == last() ? p.weight : 0;
      return mc::values(reflected, transmitted, 1 - reflected - transmitted);
    }

    [[nodiscard]] MC_HD int last() const { return static_cast<int>(media.size()) - 1; }

    /// Reflects with Fresnel's probability for unpolarised light, or else refracts into the next medium.
    MC_HD void cross(Packet& p, Real n, Real u) const {
      const int next = p.medium + (p.uz > 0 ? 1 : -1);
      const Real ratio = n == media[next].n ? 1 : n * mc::reciprocal(media[next].n), in = mc::abs(p.uz);
      const Real out = ratio == 1 ? in : mc::sqrt(mc::max(1 - ratio * ratio * (1 - in * in), Real(0)));
      const Real across = (ratio * in - out) * mc::reciprocal(ratio * in + out);
      const Real along = (ratio * out - in) * mc::reciprocal(ratio * out + in);
      if (2 * u < across * across + along * along) {
        p.uz = -p.uz;
      } else {
        p = {p.x, p.y, p.z, p.ux * ratio, p.uy * ratio, p.uz > 0 ? out : -out, p.weight, next};
      }
    }

    /// Henyey and Greenstein's angle, in a form that holds at g = 0, about a basis that holds at the poles.
    static MC_HD void scatter(Packet& p, Real g, Real u, const Direction2<Real>& turn) {
      const Real t = 2 * u - 1, d = 1 + g * t;
      const Real cos = mc::min(((t + g) * d + g / 2 * (1 - g * g) * (1 - t * t)) * mc::reciprocal(d * d), Real(1));
      const Real sin = mc::sqrt(mc::max(1 - cos * cos, Real(0))), side = std::copysign(Real(1), p.uz);
      const Real a = sin * turn.x, b = sin * turn.y, lean = a * p.ux + b * p.uy;
      const Real keep = cos - lean * mc::reciprocal(1 + side * p.uz);
      const Real ux = keep * p.ux + a, uy = keep * p.uy + b, uz = cos * p.uz - side * lean;
      const Real unit = (3 - ux * ux - uy * uy - uz * uz) / 2;  // stops rounding from building up
      p = {p.x, p.y, p.z, ux * unit, uy * unit, uz * unit, p.weight, p.medium};
    }
  };

  Sampler prepare(Setup& setup) const {
    setup.require(!layers.empty(), "layers", "needs at least one layer");
    std::vector<Medium> media{{0, 0, 0, 0, 0, Real(n_above)}};
    double top = 0;
    for (const Layer& layer : layers) {
      const double mu = layer.mu_a + layer.mu_s;
      setup.require(std::isfinite(layer.thickness) || (&layer == &layers.back() && mu > 0),
                    "layers[" + std::to_string(media.size() - 1) + "].thickness",
                    "may be inf only in the last layer, and only if that absorbs or scatters");
      media.push_back({Real(top), Real(top + layer.thickness), Real(mu), Real(mu > 0 ? layer.mu_s / mu : 1),
                       Real(layer.g), Real(layer.n)});
      top += layer.thickness;
    }
    media.push_back({0, 0, 0, 0, 0, Real(n_below)});
    const double amplitude = (n_above - layers[0].n) / (n_above + layers[0].n);
    const Axis depth = Axis::bins("depth", 0, max_depth, depth_bins),
               radius = Axis::bins("radius", 0, max_radius, radius_bins);
    return {setup.array(media), Real(amplitude * amplitude),
            setup.tally("absorption", "the share of the light absorbed in each ring", depth, radius),
            setup.tally("absorption_by_depth", "the share absorbed at each depth", depth),
            setup.tally("reflectance_by_radius", "the share reflected diffusely through each ring", radius)};
  }
};

}  // namespace mc::models
