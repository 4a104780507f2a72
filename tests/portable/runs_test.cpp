// Portable runs in files: what joins with what, and what is refused.
#include <fmt/format.h>

#include "../../mc/file/hdf5.hpp"
#include "../support/command.hpp"

namespace test {
namespace {

ON_EACH_BACKEND(PortableRuns);

std::string portable_on(const std::string& backend) {
  return " --set run.arithmetic=portable --set run.backend=" + backend;
}

TEST_P(PortableRuns, JoinWhatAGpuBegan) {
  const Folder folder;
  const std::filesystem::path fixtures = source_folder() / "tests/fixtures";
  for (const char* name : {"v5_walk_0.h5", "v5_walk.toml", "v5_chain.h5", "v5_chain.toml"})
    copy(fixtures / name, folder / name);
  const auto expect_gpus_bits = [&](const std::string& line, const char* name) {
    const Json found = json_of(folder, line);
    EXPECT_THAT(found["warnings"].dump(), testing::Not(testing::HasSubstr("back end")));
    const Json points = found["points"].flatten();
    const Json expected = Json::parse(read(fixtures / name))["points"].flatten();
    for (const auto& [key, value] : expected.items()) EXPECT_EQ(points.at(key), value) << key;
    return found;
  };
  const std::string here = portable_on(GetParam());
  ASSERT_TRUE(ends(folder.shell("mcsim run v5_walk.toml --shard 1/2 -o second.h5" + here), 0));
  const Json walk = expect_gpus_bits("mcsim merge v5_walk_0.h5 second.h5 -o both.h5", "v5_walk.json");
  expect_gpus_bits("mcsim run v5_chain.toml --resume -o v5_chain.h5" + here, "v5_chain.json");

  // A replay, which is always on the CPU, gives a sample that the GPU kept.
  const Json kept = Json::parse(read(fixtures / "v5_walk.json"))["points"][0]["results"]["absorbance"]["samples"];
  EXPECT_THAT(folder.shell("mcsim replay v5_walk.toml --sample 2").out,
              testing::HasSubstr("absorbance      " + kept[2].dump()));
}

TEST_P(PortableRuns, DoNotJoinFastOnes) {
  const Folder folder;
  folder.write("a.toml", "model = 'european'\nrun.samples = 1e4");
  ASSERT_TRUE(ends(folder.shell("mcsim run a.toml -o fast.h5 --set rng.seed=2"), 0));
  ASSERT_TRUE(ends(folder.shell("mcsim run a.toml" + portable_on(GetParam())), 0));
  const mc::detail::h5::Reader portable(read(folder / "a.h5")), fast(read(folder / "fast.h5"));
  EXPECT_EQ(portable.text_attribute("arithmetic"), "portable");
  EXPECT_EQ(portable.integer_attribute("format_version"), 5);
  EXPECT_EQ(fast.text_attribute("arithmetic"), "fast");
  EXPECT_EQ(json_of(folder, "mcsim show a.h5")["arithmetic"], "portable");
  EXPECT_THAT(folder.shell("mcsim show a.h5").out, testing::HasSubstr("in portable arithmetic"));
  const std::string why = R"(run.arithmetic was "portable" and is now "fast")";
  EXPECT_TRUE(ends(folder.shell("mcsim merge a.h5 fast.h5 -o both.h5"), 2, why));
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --resume"), 2, why));
}

/// Its prepare() rounds one value otherwise where a variable says so. Only the last shows in the trial samples.
constexpr const char* host_dependent = R"(
struct Model {
  struct Item { char padded; double value; };
  struct Sampler {
    bool padded;
    double limit;
    mc::Array<Item> items;
    const char* address;
    MC_HD auto operator()(auto& s) const {
      const double u = s.uniform();
      return mc::values(u < limit, u < items[0].value).with_controls(u);
    }
  };
  Sampler prepare(mc::Setup& setup) const {
    const char* named = getenv("OTHERWISE");
    const auto half = [&](const std::string& name) { return named && name == named ? nextafter(0.5, 1.0) : 0.5; };
    std::vector<Item> items(1);
    memset(items.data(), rand() + time(nullptr) + clock(), sizeof(Item));
    items[0].padded = 1;
    items[0].value = half("array");
    setup.control("u", half("control"));
    return {true, half("member"), setup.array(items), getenv("PATH")};
  }
};)";

TEST_P(PortableRuns, RefuseWhatAnotherHostPreparedOtherwise) {
  const Folder folder;
  folder.write("a.hpp", host_dependent);
  folder.write("a.toml", "model = 'a.hpp'\nrun.samples = 1e4");
  const std::string run = "mcsim run a.toml" + portable_on(GetParam());
  ASSERT_TRUE(ends(folder.shell(run), 0));
  if (json_of(folder, "mcsim show a.h5").dump().find("Clang") != std::string::npos) GTEST_SKIP() << "needs g++";
  const std::string why = "the values that the model works out on the host differ";
  for (const char* value : {"member", "array", "control"}) {
    const std::string elsewhere = fmt::format("OTHERWISE={} {}", value, run);
    EXPECT_TRUE(ends(folder.shell(elsewhere + " --resume --set run.samples=2e4"), 2, why)) << value;
    ASSERT_TRUE(ends(folder.shell(elsewhere + " --set rng.seed=2 -o b.h5 --overwrite"), 0));
    EXPECT_TRUE(ends(folder.shell("mcsim merge a.h5 b.h5 -o both.h5"), 2, why)) << value;
  }
  EXPECT_TRUE(ends(folder.shell(run + " --resume --set run.samples=2e4"), 0)) << "padding and addresses do not count";
}

TEST(PortableRun, RefusesASamplerThatRoundsOtherwiseOnAnotherHost) {
  const Folder folder;
  folder.write("a.hpp", R"(struct Model {
    double operator()(auto& s) const { return getenv("OTHERWISE") ? nextafter(s.uniform(), 2.0) : s.uniform(); }
  };)");
  folder.write("a.toml", "model = 'a.hpp'\nrun.samples = 1e4");
  const std::string run = "mcsim run a.toml" + portable_on("cpu");
  ASSERT_TRUE(ends(folder.shell(run), 0));
  EXPECT_TRUE(ends(folder.shell("OTHERWISE=1 " + run + " --resume"), 2, "its sampler is not portable"));
}

TEST(PortableFlags, TheTrialFindsEachThatBreaksTheArithmetic) {
  const Folder folder;
  folder.write("a.cpp", R"(#include <kernels/sampler/flag_trial.hpp>
int main() { return int(mc::detail::first_flaw<void>()); })");
  const auto flaw = [&](const std::string& flags) {
    const std::string compile = "g++ -std=c++20 -O2 -Wno-psabi a.cpp -I'" + source_folder().string() + "' ";
    EXPECT_TRUE(ends(folder.shell(compile + "-c " + flags), 0));
    EXPECT_TRUE(ends(folder.shell("g++ a.o " + std::string(flags.empty() ? "-ffast-math" : "")), 0));
    return static_cast<mc::detail::Flaw>(folder.shell("./a.out").status);
  };
  using enum mc::detail::Flaw;
  EXPECT_EQ(flaw("-march=native -ffp-contract=off -fno-math-errno"), none);
  EXPECT_EQ(flaw("-ffast-math"), regroups);
  EXPECT_EQ(flaw("-ffinite-math-only"), ignores_nan);
  EXPECT_EQ(flaw("-freciprocal-math"), divides_roughly);
  EXPECT_EQ(flaw(""), drops_subnormals) << "it is only linked with -ffast-math";
}

TEST_P(PortableRuns, NameTheFlagThatBreaksThem) {
  if (!on_gpu() && mc::detail::best_isa() == mc::detail::Isa::baseline) GTEST_SKIP() << "needs a fused multiply-add";
  const Folder folder;
  folder.write("a.hpp", "struct Model { MC_HD double operator()(auto& s) const { return s.normal(); } };");
  folder.write("a.toml", "model = 'a.hpp'\nrun.samples = 1e4");
  const auto run_with = [&](const std::string& flags) {
    folder.write("compiler", fmt::format("#!/bin/sh\nexec {} \"$@\" {}\n", on_gpu() ? "nvcc -w" : "g++", flags));
    return folder.shell(fmt::format("chmod +x compiler; rm -rf own; MCSIM_CACHE=$PWD/own MCSIM_{}=$PWD/compiler {}{}",
                                    on_gpu() ? "NVCC" : "CXX", "mcsim run a.toml", portable_on(GetParam())));
  };
  if (on_gpu()) {
    EXPECT_TRUE(ends(run_with("--fmad=true"), 2, "fuses a multiply with an add; compile it with --fmad=false"));
    EXPECT_TRUE(ends(run_with("--prec-sqrt=false"), 2, "approximates quotients or roots"));
    EXPECT_TRUE(ends(run_with("--use_fast_math"), 2, "without --use_fast_math"));
  } else {
    EXPECT_TRUE(ends(run_with("-mfma -ffp-contract=fast"), 2, "with an add; compile it with -ffp-contract=off"));
  }
}

}  // namespace
}  // namespace test
