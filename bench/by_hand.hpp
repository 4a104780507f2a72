// The photon and the reaction network as their users write them without mcsim, for a kernel and for a CPU loop.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define BY_HAND __host__ __device__ inline
#else
#define BY_HAND inline
#endif

namespace bench {

/// The layers and bins of configs/photon.toml. The first and last layers are the air.
template <class Real>
struct Tissue {
  struct Layer {
    Real top, bottom, attenuation, albedo, g, n;
  };
  static constexpr int depth_bins = 30, radius_bins = 40, bins = depth_bins * (radius_bins + 1), last = 3;
  Layer layer[4] = {{0, 0, 0, 0, 0, 1},
                    {0, Real(0.05), 103, Real(100. / 103), Real(0.8), Real(1.45)},
                    {Real(0.05), Real(0.3), 61, Real(60. / 61), Real(0.85), Real(1.37)},
                    {0, 0, 0, 0, 0, 1}};
  Real specular = Real(0.45 * 0.45 / (2.45 * 2.45)), bins_a_length = 100;
};

template <class Real>
struct Packet {
  Real x = 0, y = 0, z = 0, ux = 0, uy = 0, uz = 1, weight = 1;
  int layer = 1;
};

/// Reflects with Fresnel's probability, or else refracts.
template <class Real>
BY_HAND void meet_wall(const Tissue<Real>& tissue, Packet<Real>& p, Real u) {
  const int next = p.layer + (p.uz > 0 ? 1 : -1);
  const Real ratio = tissue.layer[p.layer].n / tissue.layer[next].n, in = std::fabs(p.uz);
  const Real out = std::sqrt(std::fmax(1 - ratio * ratio * (1 - in * in), Real(0)));
  const Real across = (ratio * in - out) / (ratio * in + out), along = (ratio * out - in) / (ratio * out + in);
  if (out == 0 || 2 * u < across * across + along * along) {
    p.uz = -p.uz;
  } else {
    p = {p.x, p.y, p.z, p.ux * ratio, p.uy * ratio, p.uz > 0 ? out : -out, p.weight, next};
  }
}

/// Turns by Henyey and Greenstein's angle.
template <class Real>
BY_HAND void spin(Packet<Real>& p, Real g, Real u, Real turn) {
  const Real ratio = (1 - g * g) / (1 - g + 2 * g * u);
  const Real cosine = (1 + g * g - ratio * ratio) / (2 * g), sine = std::sqrt(std::fabs(1 - cosine * cosine));
  const Real a = sine * std::cos(Real(6.283185307179586) * turn), b = sine * std::sin(Real(6.283185307179586) * turn);
  const Real side = p.uz < 0 ? -1 : 1, lean = a * p.ux + b * p.uy, keep = cosine - lean / (1 + side * p.uz);
  p.ux = keep * p.ux + a;
  p.uy = keep * p.uy + b;
  p.uz = cosine * p.uz - side * lean;
}

/// One flight. uniform(i) is the step's i-th draw, in (0, 1], and deposit(bin, weight) scores. Returns whether the
/// photon goes on.
template <class Real, class Uniform, class Deposit>
BY_HAND bool fly(const Tissue<Real>& tissue, Packet<Real>& p, const Uniform& uniform, const Deposit& deposit) {
  const auto here = tissue.layer[p.layer];
  const Real wall = p.uz > 0 ? here.bottom : here.top, to_wall = std::fabs((wall - p.z) / p.uz);
  const Real free_path = -std::log(uniform(0)) / here.attenuation, length = to_wall < free_path ? to_wall : free_path;
  p.x += length * p.ux;
  p.y += length * p.uy;
  if (to_wall < free_path) {
    p.z = wall;
    meet_wall(tissue, p, uniform(1));
    return p.layer > 0 && p.layer < tissue.last;
  }
  p.z += length * p.uz;
  const int row = static_cast<int>(p.z * tissue.bins_a_length);
  const int column = static_cast<int>(std::sqrt(p.x * p.x + p.y * p.y) * tissue.bins_a_length);
  deposit((row < tissue.depth_bins ? row : tissue.depth_bins - 1) * (tissue.radius_bins + 1) +
              (column < tissue.radius_bins ? column : tissue.radius_bins),
          p.weight * (1 - here.albedo));
  p.weight *= here.albedo;
  spin(p, here.g, uniform(1), uniform(2));
  if (p.weight < Real(1e-4)) p.weight *= uniform(3) < Real(0.125) ? 8 : 0;
  return p.weight > 0;
}

/// The network of configs/reactions.toml.
template <class Real>
struct Dimers {
  static constexpr int looks = 6;
  Real top = 10, half = 20, decay = Real(0.1), bind = Real(0.004), unbind = Real(0.1);
  Real times[looks] = {2, 5, 10, 20, 30, 50};
};

/// One history. uniform(0) to uniform(3) are the draws of two events, and look(i, P, P2) hears of the counts at time i.
template <class Real, class Uniform, class Look>
BY_HAND void react(const Dimers<Real>& net, const Uniform& uniform, const Look& look) {
  Real p = 0, p2 = 0, time = 0, until = net.times[0];
  const Real over_half = 1 / net.half;
  int next = 0;
  const auto event = [&](int draw) {
    const Real repression = p2 * over_half, made = net.top / (1 + repression * repression),
               decayed = made + net.decay * p;
    const Real bound = decayed + net.bind / 2 * p * (p - 1), total = bound + net.unbind * p2;
    time -= std::log(uniform(draw)) / total;
    while (until < time) {
      look(next, p, p2);
      if (++next == net.looks) return false;
      until = net.times[next];
    }
    const Real pick = uniform(draw + 1) * total;
    p += Real(pick <= made ? 1 : pick <= decayed ? -1 : pick <= bound ? -2 : 2);
    p2 += Real(pick <= decayed ? 0 : pick <= bound ? 1 : -1);
    return true;
  };
  while (event(0) && event(2)) {
  }
}

}  // namespace bench
