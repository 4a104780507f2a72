// Features that do not combine are refused with the reason. docs/config.md has the table.
#include "../../kernels/work/variants.hpp"
#include "../../mc/run/plan_checks.hpp"
#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(Combinations);

struct RefusedPair {
  std::string model;
  Settings settings;
  std::string reason;
};

std::vector<RefusedPair> refused_pairs() {
  const auto indices = [](const std::string& output) {
    return "sensitivity={ outputs = ['" + output + "'], groups = { x = 0 } }";
  };
  const std::string sobol = "rng.generator=sobol", skip = "run.on_nonfinite=skip";
  const std::string covariance = "output.covariance=true", ladder = "tempering.beta=[0.4, 0.3]";
  const std::string steered = "importance.output=price", levels = "extrapolate.parameter=steps";
  const std::string slopes = "derivatives.parameters=['spot']";
  const std::string tilted = (source_folder() / "tests/importance/tilted.hpp").string();
  return {
      {"ising", {sobol}, "Sobol points would bias it"},
      {"ising", {"parameters.update=metropolis", sobol}, "Sobol points would bias it"},
      {"ising", {"run.antithetic=true"}, "cannot be mirrored in pairs"},
      {"ising", {skip}, "does not recover"},
      {"ising", {"importance.output=energy"}, "cannot be given weights"},
      {"ising", {"extrapolate.parameter=size"}, "cannot be coupled"},

      {tilted, {covariance}, "this model's own, since a product of two values would have the weight twice"},
      {tilted, {skip}, "this model's own, would bias the others"},
      {"european", {steered, covariance}, "[importance], since a product of two values would have the weight twice"},
      {"european", {steered, skip}, "[importance], would bias the others"},

      {"photon", {"output.histogram=true", "output.spread_of=['absorption']"}, "has no value in a single sample"},
      {"photon", {"importance.output=absorption"}, "one number in each sample"},
      {"photon", {"sweep.n_above=[1, 1.1]", "output.minimize=absorption"}, "ranked by one number"},
      {"european", {"sweep.strike=[90, 100]", "output.minimize=price", "output.maximize=price"}, "not both"},
      {"pi", {sobol, "rng.seeding=seed"}, "replicates, not seeded streams"},

      {"ising", {indices("energy")}, "a draw of a walk or a chain"},
      {"photon", {indices("reflectance")}, "a draw of a walk or a chain"},
      {"european", {indices("price"), steered}, "whose proposal ties the inputs"},
      {"european", {indices("price"), skip}, "would tie the inputs to each other"},
      {"european", {indices("price"), covariance}, "further outputs that it would pair too"},
      {"european", {indices("price"), sobol, "run.replicates=64"}, "set sensitivity.replicates"},
      {"asian", {indices("price"), slopes}, "would multiply its cost"},
      {"asian", {indices("price"), levels}, "would multiply its cost"},

      {"asian", {levels, slopes}, "each moves the model in its own way"},
      {"asian", {levels, steered}, "one proposal cannot serve"},

      {"european", {"tempering.spot=[90, 100]"}, "needs a chain model with a log_weight"},
      {"photon", {"tempering.n_above=[1, 1.1]"}, "needs a chain model with a log_weight"},
      {"ising", {ladder, "derivatives.parameters=['beta']"}, "[derivatives], which moves a single model"},
      {"ising", {ladder, "extrapolate.parameter=size"}, "[extrapolate], since it needs a chain"},
      {"ising", {ladder, indices("energy")}, "[sensitivity], since it needs a chain"},
      {"ising", {ladder, "importance.output=energy"}, "[importance], since it needs a chain"},
      {"ising", {ladder, "run.control=true"}, "each rung would need its own"},
      {"ising", {ladder, "sweep.size=[4, 6]", "output.minimize=energy"}, "a value on each rung"},
      {"ising", {ladder, "sweep.beta=[0.2, 0.3]"}, "is swept too"}};
}

TEST_P(Combinations, AreRefusedWithTheReason) {
  for (const auto& [model, settings, reason] : refused_pairs()) {
    EXPECT_THAT(refusal(model, settings + Settings{"run.samples=4096"}), HasSubstr(reason))
        << model << " " << testing::PrintToString(settings);
  }
}

TEST(CombinedCommands, AreRefusedWithTheReason) {
  const Folder folder;
  folder.write("a.toml", "model = 'european'\nrun = { samples = 4096, backend = 'cpu' }");
  ASSERT_TRUE(ends(folder.shell("mcsim run a.toml --shard 1/2"), 0));
  for (const auto& [line, reason] : std::vector<std::pair<std::string, std::string>>{
           {"run a.toml --shard 0/2 --set run.rel_error=0.01", "a shard cannot know the whole run's error"},
           {"run a.toml --shard 0/2 --set rng.seed=random", "shards must share a seed"},
           {"run a.toml --shard 1/2 --resume --set run.samples=8192", "its share of the streams would change"},
           {"replay a.toml --sample 0 --set rng.seed=random", "give the seed of the run"},
           {"replay a.toml --sample 0 --set sensitivity.outputs=price --set sensitivity.groups.x=0",
            "cannot be replayed"}})
    EXPECT_TRUE(ends(folder.shell("mcsim " + line), 2, reason)) << line;
}

TEST(CombinedKernels, AMethodNeedsThoseOfItsGenerator) {
  mc::Options options;
  options.generator = mc::Generator::xorwow;
  options.importance.output = "price";
  const auto check_with = [&](const mc::detail::VariantList& variants) {
    mc::detail::KernelTable table;
    for (unsigned i = 0; i < variants.size; ++i) table.add_device_kernel({variants.item[i], &table});
    mc::detail::check_gpu_generator(options, table);
  };
  EXPECT_THAT(
      [&] { check_with(mc::detail::wrapped_variants({}, true)); },
      testing::ThrowsMessage<mc::InputError>(HasSubstr("\"xorwow\" cannot be used with [importance] on the GPU")));
  EXPECT_NO_THROW(check_with(mc::detail::job_variants({}, {mc::detail::EngineKind::xorwow, 0})));
}

}  // namespace
}  // namespace test
