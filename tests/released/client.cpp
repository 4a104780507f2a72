// A researcher's program, written against release 1.0. It must build unchanged, and print what client.txt holds.
#include <cstdio>
#include <mc/cli.hpp>
#include <mc/mc.hpp>
#include <mc/seeding.hpp>

namespace {

/// The highest point of a Brownian path, with its end as a control.
template <class Real>
struct Peak {
  int steps = 12;

  void describe(mc::Description& d) {
    d.summary("The highest point of a path");
    d.parameter("steps", steps, "its steps", mc::between(1, 1000));
    d.output("peak", "the highest point");
    d.output("square");
  }

  struct Sampler {
    static constexpr mc::Hints hints{.lanes = true, .long_samples = true};
    mc::Brownian<Real> brownian;

    MC_HD auto operator()(auto& s) const {
      mc::Value<decltype(s)> x = 0;
      mc::Value<decltype(s)> peak = 0;
      s.path(brownian, [&](int, auto z) {
        x += z;
        peak = mc::max(peak, x);
      });
      return mc::values(peak, peak * peak).with_controls(x);
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    setup.require(steps > 0, "steps", "must be positive");
    setup.control("end", 0);
    setup.derived("spread", "the peak's variance", "square - peak^2");
    return {setup.brownian<Real>(steps)};
  }
};

/// A particle that jumps along a line until it is absorbed.
struct Particle {
  struct State {
    double x, weight;
  };
  struct Sampler {
    mc::Array<double> lengths;
    mc::Discrete choice;
    mc::Formula survival;
    mc::Tally<1> line;
    mc::Tally<2> plane;
    mc::Outputs ends;

    MC_HD State start(auto& s) const { return {s.uniform(), 1}; }
    MC_HD bool step(State& state, auto& s) const {
      state.x += lengths[s.discrete(choice)] * s.exponential();
      state.weight *= 0.9;
      s.score(line, state.x, state.weight);
      s.score(plane, state.x, state.weight, -0.5);
      return s.uniform() < survival(&state.x);
    }
    MC_HD double measure(const State& state, auto& s) const {
      s.set(ends, state.x < 0 ? 0 : 1, state.weight);
      return state.x;
    }
  };

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): as users write it
  Sampler prepare(mc::Setup& setup) const {
    const mc::Axis x = mc::Axis::bins("x", -2, 2, 3);
    return {setup.array(std::vector<double>{-1, 0.5}),
            setup.discrete({1, 3}),
            setup.formula("survival", "top / (1 + x^2)", {"x"}, {{"top", 0.9}}),
            setup.tally("line", "weight along the line", x),
            setup.tally("plane", "by place and weight", x, {"weight", {0, 0.85, 1}}),
            setup.output("ends", "the last weight", {"side", {-1, 1}})};
  }
};

/// Metropolis steps on a standard normal.
struct Chain {
  MC_HD double init(auto& s) const { return s.normal(); }
  MC_HD void step(double& x, auto& s) const {
    const double next = x + 2 * s.normal();
    if (s.uniform() < mc::exp((x * x - next * next) / 2)) x = next;
  }
  MC_HD double measure(const double& x, auto& /*s*/) const { return x * x; }
};

void print(const char* label, const mc::Result& result) {
  std::printf("%s %llu\n", label, static_cast<unsigned long long>(result.samples));
  for (const mc::Output& output : result.outputs) {
    for (const mc::Estimate& estimate : output.elements) {
      std::printf("  %s %.12g %.12g", output.name.c_str(), estimate.mean, estimate.error);
      for (const mc::Quantile& quantile : estimate.quantiles) std::printf(" %.12g", quantile.value);
      for (const double sample : estimate.samples) std::printf(" %.12g", sample);
      std::printf("\n");
    }
  }
  for (const double covariance : result.covariance) std::printf("  covariance %.12g\n", covariance);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) return mc::command_line(argc, argv, {});
  const Peak<double> peak;
  mc::Session session;
  print("plain", mc::run(peak, {.samples = 20'000, .seed = 7}));
  print("by_seed", session.run(peak, {.samples = 20'000, .seeding = mc::Seeding::seed}));
  print("xorwow", session.run(peak, {.samples = 20'000, .generator = mc::Generator::xorwow, .control = true}));
  print("sobol", session.run(peak, {.samples = 32'768, .generator = mc::Generator::sobol, .control = true}));
  print("pairs", session.run(peak, {.samples = 20'000, .antithetic = true, .quantiles = {0.9}}));
  print("kept", session.run(peak, {.samples = 20'000, .covariance = true, .keep_samples = 3}));
  print("walk", session.run(Particle{}, {.samples = 20'000, .max_steps = 50}));
  print("chain", session.run(Chain{}, {.samples = 64'000, .chains = 64, .warmup = 100}));

  const mc::SeedingReport report = mc::test_seeding({.streams = 1024, .draws = 4});
  std::printf("seeding %d\n", static_cast<int>(report.passed));
  try {
    mc::run(peak, {.quantiles = {2}});
  } catch (const mc::InputError&) {
    std::printf("refused\n");
  }
}
