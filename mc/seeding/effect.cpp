#include "effect.hpp"

#include <fmt/format.h>

#include <cmath>

#include "../run/simulation.hpp"
#include "family.hpp"
#include "p_values.hpp"

namespace mc::detail {
namespace {

/// The streams of one replicate. Seeds that count upwards carry on from the last replicate's, as those of a larger run
/// would.
std::vector<State> states_of(const SeedingOptions& seeding, Generator generator, u64 replicate, u64 count) {
  const bool counting = seeding.scheme == Scheme::seed || seeding.scheme == Scheme::clock;
  const u64 seed = counting ? seeding.seed + replicate * count : mix(mix(seeding.seed) + replicate);
  // A model takes Philox's words in whole blocks, so its offsets are in blocks.
  const bool blocks = generator == Generator::philox && seeding.scheme == Scheme::offset;
  StreamWalk walk({generator, seeding.scheme, seed, count}, 0);
  std::vector<State> states;
  states.reserve(count);
  for (u64 k = 0; k < count; ++k)
    states.push_back(blocks ? WordStream(generator, {seed, 0, 4 * k}).state : walk.next().state);
  return states;
}

/// Each scalar output's estimates, and the last element of each array's.
using Replicates = std::vector<std::pair<std::string, std::vector<Estimate>>>;

Replicates replicate(Planner planner, const SeedingOptions& seeding, u64 replicates) {
  Hardware hardware;
  Simulation simulation(std::move(planner), hardware);
  Replicates all;
  for (u64 i = 0; i < replicates; ++i) {
    simulation.restart_with(states_of(seeding, simulation.plan().options.generator, i, simulation.plan().streams()));
    simulation.advance();
    std::size_t place = 0;
    const Report report = simulation.estimates();
    for (const Output& output : report.points[0].outputs) {
      if (binned(output)) continue;
      if (i == 0)
        all.push_back({output.name + (output.axes.empty() ? "" : fmt::format("[{}]", output.elements.size() - 1)), {}});
      all[place++].second.push_back(output.elements.back());
    }
  }
  return all;
}

/// The mean and the variance of the replicates' means, and the mean of their squared errors.
struct Moments {
  double mean = 0, variance = 0, squared_error = 0;

  explicit Moments(const std::vector<Estimate>& estimates) {
    const auto count = static_cast<double>(estimates.size());
    for (const Estimate& e : estimates) mean += e.mean / count;
    for (const Estimate& e : estimates) {
      variance += (e.mean - mean) * (e.mean - mean) / (count - 1);
      squared_error += e.error * e.error / count;
    }
  }
};

Behaviour behaviour_of(const std::vector<Estimate>& estimates, double truth) {
  const Moments moments(estimates);
  const auto held =
      std::ranges::count_if(estimates, [&](const Estimate& e) { return e.low <= truth && truth <= e.high; });
  return {.mean = moments.mean,
          .scatter = std::sqrt(moments.variance / moments.squared_error),
          .coverage = static_cast<double>(held) / static_cast<double>(estimates.size())};
}

Effect compare(const std::string& name, const std::vector<Estimate>& suspect, const std::vector<Estimate>& reference) {
  const Moments ours(suspect), theirs(reference);
  const double degrees = static_cast<double>(suspect.size()) - 1;
  Effect effect{.output = name,
                .suspect = behaviour_of(suspect, theirs.mean),
                .reference = behaviour_of(reference, theirs.mean),
                .bias = ours.mean - theirs.mean,
                .bias_error = std::sqrt((ours.variance + theirs.variance) / (degrees + 1)),
                .error = std::sqrt(ours.squared_error)};
  if (!(theirs.variance > 0 && theirs.squared_error > 0 && ours.squared_error > 0)) return effect;
  // If the model's error bars are off under good streams too, only the difference from that is the seeding's doing.
  const double ratio = std::pow(effect.suspect.scatter, 2), usual = std::pow(effect.reference.scatter, 2);
  const double scatter_p = chi_square_p(usual * degrees, degrees) > 0.01 ? chi_square_p(ratio * degrees, degrees)
                                                                         : variance_ratio_p(ratio / usual, degrees);
  // Bonferroni's correction for two tests: of the scatter, and of the bias.
  effect.p_value = 2 * std::min(scatter_p, student_p(effect.bias / effect.bias_error, degrees));
  return effect;
}

}  // namespace

std::vector<Effect> measure_effects(const std::function<Planner(const Options&)>& plan, Options options,
                                    const SeedingOptions& seeding, u64 replicates) {
  options.seeding = Seeding::subsequence;
  options.generator = seeding.generator;
  const Replicates suspect = replicate(plan(options), seeding, replicates);
  options.generator = Generator::philox;
  const Replicates reference = replicate(plan(options), {.seed = ~seeding.seed}, replicates);
  if (suspect.empty()) throw InputError("this model has only tallies, and the comparison needs another output");
  std::vector<Effect> effects;
  for (std::size_t i = 0; i < suspect.size(); ++i) {
    Effect& effect = effects.emplace_back(compare(suspect[i].first, suspect[i].second, reference[i].second));
    effect.p_value = std::min(1.0, effect.p_value * static_cast<double>(suspect.size()));
  }
  return effects;
}

std::string effect_verdict(const std::vector<Effect>& effects) {
  const Effect& worst = *std::ranges::min_element(effects, {}, &Effect::p_value);
  if (worst.p_value >= failing_p) return "No effect on this model's results could be measured.";
  return fmt::format(
      "It hurts this model: {} is off by {:.3g} ± {:.2g}, scatters {:.2f} times its error bar, and its 95% interval "
      "covers {:.0f}%.",
      worst.output, worst.bias, worst.bias_error, worst.suspect.scatter, 100 * worst.suspect.coverage);
}

}  // namespace mc::detail
