// What people really run, beside the textbook kernels.
#include "../../models/asian.hpp"
#include "../../models/heston.hpp"
#include "../option_jobs.hpp"
#include "gpu.hpp"

namespace bench {
namespace {

template <class Real>
const std::string precision = sizeof(Real) == 4 ? "single" : "double";

template <class Real>
void european_rows(const std::vector<double>& targets) {
  for (const Option option : all_options) {
    const std::string name = "european, " + precision<Real> + ", " + name_of(option);
    const double ours = rate_of(name, exact_european<Real>, ControlledEuropean<Real>{}, options_for(option));
    const double theirs = fastest_rate(textbook_european<Real>(option), exact_european<Real>);
    row(name, ours / 1e9, theirs / 1e9, ours / theirs, targets[static_cast<int>(option)]);
  }
}

template <class Real>
void heston_row() {
  mc::models::Heston<Real> model;
  model.rate = 0.01;
  model.dividend = 0.02;
  model.kappa = 4;
  model.theta = 0.25;
  model.xi = 1;
  model.rho = -0.5;
  model.steps = heston_steps;
  const std::string name = "heston, " + precision<Real> + ", steps";
  const double ours = rate_of(name, exact_heston, model, {}) * heston_steps / 1e9;
  const double theirs = fastest_rate({textbook_heston<Real>()}, exact_heston) * heston_steps / 1e9;
  row(name, ours, theirs, ours / theirs, 0);
}

template <class Real>
void sobol_rows(double european_goal, double asian_goal) {
  const auto show = [](const std::string& name, double units, double goal, const Exact& exact, const auto& model,
                       bool control) {
    // Its error is far below the slack that pseudo-random samples need in double precision.
    const Exact rounded{exact.value, exact.slack + 1e-7};
    const double ours = rate_of(name, rounded, model, {.generator = mc::Generator::sobol, .control = control});
    row(name, ours * units / 1e9, goal, ours * units / 1e9 / goal, 1);
  };
  show("european, " + precision<Real>, 1, european_goal, exact_european<Real>, ControlledEuropean<Real>{}, false);
  show("asian, " + precision<Real> + ", bridge and control, steps", asian_steps, asian_goal, exact_asian<Real>,
       mc::models::Asian<Real>{}, true);
}

}  // namespace

void compare_options() {
  heading("Options, 1e9 a second", "mcsim", "Textbook");
  european_rows<float>({1, 1.3, 1.2, 1.1});
  european_rows<double>({1, 1.2, 1.2, 1.2});
  heston_row<float>();
  heston_row<double>();
}

void option_pairs() {
  const auto speed = [](const mc::Options& options) {
    return rate_of("european", exact_european<float>, ControlledEuropean<float>{}, options) / 1e9;
  };
  const double plain = speed({});
  const auto show = [&](const std::string& name, const mc::Options& options) {
    const double ours = speed(options);
    row(name, ours, plain, ours / plain, 0);
  };
  heading("European, single, 1e9 a second", "mcsim", "Plain");
  show("control and quantile", {.control = true, .quantiles = {quantile_level}});
  show("control and antithetic pairs", {.antithetic = true, .control = true});
  show("control and Sobol", {.generator = mc::Generator::sobol, .control = true});
  show("control and XORWOW", {.generator = mc::Generator::xorwow, .control = true});
  show("control, seeded by seed", {.seeding = mc::Seeding::seed, .control = true});
  show("antithetic pairs and Sobol, recorded", {.generator = mc::Generator::sobol, .antithetic = true});
}

void sobol_rates() {
  heading("Sobol, 1e9 a second", "mcsim", "Goal");
  sobol_rows<float>(400, 250);
  sobol_rows<double>(80, 90);
  const double longer = rate_of("european", exact_european<float>, ControlledEuropean<float>{},
                                {.generator = mc::Generator::sobol, .replicates = 256, .samples_per_stream = 1024}) /
                        1e9;
  row("european, single, samples_per_stream = 1024", longer, 400, longer / 400, 0);
}

void photon_rates() {
  heading("Photons, single, 1e9 a second", "mcsim", "Other");
  const double ours = rate_of("photon", exact_photon, photon_job<float>(), {}) / 1e9;
  const double theirs = fastest_rate({textbook_photon()}, exact_photon) / 1e9;
  row("photon.toml, beside the textbook", ours, theirs, ours / theirs, 1);
  // Whatever its length, a run sets up and estimates 64 batches of every bin.
  const double small = rate_of("photon", exact_photon, photon_job<float>(20), {}) / 1e9;
  const double large = rate_of("photon", exact_photon, photon_job<float>(400), {}, 4) / 1e9;
  row("400 x 400 bins for 4 s, beside 20 x 20", large, small, large / small, 0.25);
}

void textbook_network_rates() {
  heading("reactions.toml by hand, 1e9 histories a second", "Textbook", "");
  const auto show = [](const std::string& name, const Textbook& kernel) {
    const double theirs = fastest_rate({kernel}, exact_monomers) / 1e9;
    row(name, theirs, theirs, 1, 0);
  };
  show("single", textbook_network<float>());
  show("double", textbook_network<double>());
}

void run_options_once() {
  mc::Session session;
  for (const Option option : {Option::control, Option::antithetic, Option::quantile}) {
    mc::Options options = options_for(option);
    options.samples = 4'000'000'000;
    session.run(ControlledEuropean<float>{}, options);
    session.run(ControlledEuropean<double>{}, options);
  }
  const mc::Options quasi{.samples = 1 << 22, .generator = mc::Generator::sobol, .control = true};
  session.run(mc::models::Asian<float>{}, quasi);
  session.run(mc::models::Asian<double>{}, quasi);
  session.run(ControlledEuropean<float>{}, {.samples = 1 << 30, .generator = mc::Generator::sobol});
  session.run(photon_job<float>(), {.samples = 50'000'000});
}

}  // namespace bench
