// Each thing that <mc/campaign.hpp> is for. check.sh then gives its files to the commands.
#include <cmath>
#include <cstdio>
#include <mc/campaign.hpp>
#include <mc/models.hpp>

namespace {

/// The mean of u^q is 1 / (q + 1).
struct Power {
  double q = 1;
  void describe(mc::Description& d) { d.parameter("q", q, "the exponent", mc::positive); }
  MC_HD double operator()(auto& s) const { return mc::pow(s.uniform(), q); }
};

void expect(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

bool near(const mc::Result& result, double truth) { return std::abs(result.mean() - truth) < 4.5 * result.error(); }

}  // namespace

/// Its argument is the folder of the installed configs.
int main(int argc, char** argv) try {
  expect(argc == 2, "the arguments");
  const std::filesystem::path configs = argv[1];

  mc::Session session;
  const Power model;
  auto scan = session.sweep(model, {{"q", {1, 3, 12}}}, {.samples = 500'000});
  expect(near(scan[0], 1.0 / 2) && near(scan[2], 1.0 / 13), "a sweep");
  mc::save(scan, "scan.h5");
  mc::save(session.sweep(model, {{"q", {1, 3, 12}}}, {.samples = 500'000, .seed = 2}), "again.h5");
  expect(mc::load("scan.h5")[1].mean() == scan[1].mean(), "loading");

  expect(near(mc::Campaign::from_name("pi", mc::built_in_models()).run()[0], M_PI), "a model by name");
  const mc::ResultSet shuffled = mc::Campaign::from_file(configs / "shuffle.toml").set("run.samples", 1e5).run();
  expect(near(shuffled[0], 4.538044), "a config with a model file");

  const mc::Campaign campaign = mc::Campaign::from_model(model, {.samples = 5'000'000});
  const mc::Storage storage{.file = "long.h5", .resume = true};
  const auto stop = [](const mc::Progress& /*progress*/) { return false; };
  expect(campaign.run(storage, {.progress = stop})[0].stop_reason == mc::StopReason::interrupted, "stopping");
  expect(campaign.run(storage)[0].mean() == session.run(model, {.samples = 5'000'000}).mean(), "resuming");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "failed: %s\n", error.what());
  return 1;
}
