// Result files: nothing is lost, damage is found, and other tools and later versions can read them.
#include <hdf5.h>

#include "../../mc/file/result_file.hpp"
#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;

class Files : public testing::Test {
 protected:
  void SetUp() override {
    folder.write("a.toml", "model = 'european'\nrun = { samples = 20000, backend = 'cpu' }");
    ASSERT_TRUE(ends(folder.shell("mcsim run a.toml"), 0));
    first = read(folder / "a.h5");
  }

  Folder folder;
  std::string first;
};

TEST_F(Files, AnOlderResultIsKeptOnceARun) {
  EXPECT_TRUE(
      ends(folder.shell("mcsim run a.toml --set run.samples=1e7 --set run.checkpoint_every=1e-9"), 0, "a.h5.1"));
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --overwrite"), 0));
  EXPECT_THAT(folder.names(), testing::ElementsAre("a.h5", "a.h5.1", "a.toml"));
  EXPECT_TRUE(read(folder / "a.h5.1") == first);
}

TEST_F(Files, ResumingKeepsAFilesMode) {
  EXPECT_EQ(
      folder.shell("chmod 600 a.h5; mcsim run a.toml --quiet --resume --set run.samples=3e4; stat -c %a a.h5").out,
      "600\n");
  EXPECT_TRUE(read(folder / "a.h5") != first);
}

TEST_F(Files, ANameMayBeAsLongAsTheFileSystemAllows) {
  for (const std::size_t length : {245, 255}) {
    const std::string line = "mcsim run a.toml -o " + std::string(length, 'x');
    EXPECT_TRUE(ends(folder.shell(line + " && " + line + " --resume --set run.samples=3e4"), 0));
    EXPECT_TRUE(length < 254 ? ends(folder.shell(line), 0, "x.1")
                             : ends(folder.shell(line), 2, "too long to take a number"));
  }
  EXPECT_EQ(folder.names().size(), 5);
}

TEST_F(Files, AFullDiskKeepsTheOldFileAndStillPrintsTheResults) {
  const Ended ended =
      folder.shell("ulimit -f 8; mcsim run a.toml --resume --set run.samples=1e5 --set run.checkpoint_every=1e-9");
  EXPECT_TRUE(ends(ended, 1, "a checkpoint failed"));
  EXPECT_THAT(ended.out, HasSubstr("100,000 samples"));
  EXPECT_TRUE(read(folder / "a.h5") == first);
  EXPECT_THAT(folder.names(), testing::ElementsAre("a.h5", "a.toml"));
}

TEST_F(Files, AFileSystemWithoutLocksStillWorks) {
  folder.write("none.c", "#include <errno.h>\nint flock(int f, int o) { errno = ENOSYS; return -1; }");
  EXPECT_TRUE(ends(folder.shell("cc -shared -fPIC none.c -o none.so && export LD_PRELOAD=$PWD/none.so "
                                "ASAN_OPTIONS=verify_asan_link_order=0 && mcsim run a.toml && mcsim show a.h5"),
                   0));
}

TEST_F(Files, DamageIsFoundOrHarmless) {
  const std::string expected = bits_of(folder, "mcsim show a.h5");
  int found = 0;
  for (std::size_t at = 0; at < first.size(); at += first.size() / 60) {
    std::string flipped = first;
    flipped[at] ^= 4;
    folder.write("b.h5", flipped);
    // HDF5 1.10 itself leaks an object header whose checksum fails.
    const Ended ended = folder.shell("LSAN_OPTIONS=detect_leaks=0 mcsim show b.h5 --json");
    found += ended.status == 2 ? 1 : 0;
    EXPECT_TRUE(ended.status == 0 ? Json::parse(ended.out)["points"].dump() == expected : ends(ended, 2, "damaged"))
        << at << ended.err;
  }
  EXPECT_GT(found, 20);
  folder.write("a.h5", first.substr(0, first.size() / 2));
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --resume"), 2, "damaged"));
  EXPECT_EQ(read(folder / "a.h5").size(), first.size() / 2);
}

TEST_F(Files, TheHostsHdf5ErrorHandlerIsLeftAlone) {
  int calls = 0;
  H5Eset_auto2(
      H5E_DEFAULT, [](hid_t /*stack*/, void* count) { return ++*static_cast<int*>(count); }, &calls);
  folder.write("a.h5", first.substr(0, 1000));
  EXPECT_THROW(mc::detail::read_result(folder / "a.h5"), mc::InputError);
  EXPECT_EQ(calls, 0);
  H5Fclose(H5I_INVALID_HID);
  EXPECT_EQ(calls, 1);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

TEST_F(Files, ANewerFormatIsRefused) {
  const int version = mc::detail::format_version + 1;
  const hid_t file = H5Fopen((folder / "a.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t attribute = H5Aopen(file, "format_version", H5P_DEFAULT);
  ASSERT_GE(H5Awrite(attribute, H5T_NATIVE_INT, &version), 0);
  H5Aclose(attribute);
  H5Fclose(file);
  EXPECT_TRUE(ends(folder.shell("mcsim show a.h5"), 2, "use a newer mcsim"));
}

TEST_F(Files, ResumingNamesWhatChanged) {
  for (const std::string change :
       {"model=pi", "parameters.strike=101", "run.precision=single", "rng.seed=2", "rng.generator=xorwow"})
    EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --resume --set " + change), 2,
                     change.substr(0, change.find('=')) + " was"));
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --resume --set rng.seed=2"), 2, "2. Leave out --resume to start"));
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml -o a.toml"), 2, "choose another name with -o"));
  EXPECT_TRUE(read(folder / "a.h5") == first);
}

TEST_F(Files, ResumingAMergeFillsItsGapAndDropsTheWarning) {
  const std::string merge = "mcsim run a.toml -q --shard 0/2; mcsim merge a.shard-0-of-2.h5 -o b.h5";
  EXPECT_TRUE(ends(folder.shell(merge), 0, "there are gaps"));
  const Json resumed = json_of(folder, "mcsim run a.toml --resume -o b.h5");
  EXPECT_EQ(resumed["warnings"], Json::array());
  EXPECT_EQ(resumed["points"], json_of(folder, "mcsim show a.h5")["points"]);
}

TEST_F(Files, MergeTakesOtherSeedsAndRefusesOverlap) {
  const auto merged = [&](const std::string& one, const std::string& other) {
    return folder.shell("mcsim run a.toml -q -o b.h5 " + one + "; mcsim run a.toml -q -o c.h5 " + other +
                        "; mcsim merge b.h5 c.h5 -o d.h5");
  };
  EXPECT_THAT(merged("", "--set rng.seed=2").out, HasSubstr("40,000 samples"));
  EXPECT_THAT(folder.shell("mcsim show d.h5 --config").out, HasSubstr("#   seed 2: streams 0 to 19\n"));
  const std::string mrg = "--set rng.generator=mrg32k3a --set rng.seed=",
                    timed = "--set run.samples=1e12 --set run.time_limit=1e-9";
  EXPECT_TRUE(ends(merged(mrg + "0", mrg + "0xAAAAAAAB55555554"), 2, "overlap"));
  EXPECT_THAT(merged(timed, "--set rng.seed=2").out, HasSubstr("not finished"));
  EXPECT_TRUE(ends(merged("", "--shard 1/2"), 2, "overlap"));
  EXPECT_TRUE(ends(merged("--set rng.seeding=seed", "--set rng.seeding=seed --set rng.seed=2"), 2, "overlap"));
  EXPECT_TRUE(ends(merged("", "--set rng.seed=2 --set parameters.spot=99"), 2, "parameters.spot"));
  EXPECT_TRUE(ends(merged("--shard 0/3", "--shard 2/3"), 0, "there are gaps"));
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --shard 0/2 --set run.rel_error=0.1"), 2, "a shard cannot"));
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --shard 0/2 --set rng.seed=random"), 2, "share a seed"));
}

TEST_F(Files, H5pyAndH5dumpReadWhatTheFormatPageSays) {
  if (folder.shell("h5dump -V && /usr/bin/python3 -c 'import h5py'").status != 0)
    GTEST_SKIP() << "needs h5dump and h5py";
  folder.write("b.toml", "model = 'photon'\nrun.samples = 2000\nsweep.n_above = [1, 1.2]\noutput.quantiles = [0.5]");
  const std::string script = source_folder() / "tests/cli/read_with_h5py.py";
  EXPECT_TRUE(
      ends(folder.shell("mcsim run b.toml --json > b.json && /usr/bin/python3 '" + script + "' b.h5 b.json"), 0));
  const std::string dump = folder.shell("h5dump -m %.17g -d /results/price/mean a.h5").out;
  EXPECT_EQ(std::stod(dump.substr(dump.find("(0):") + 4)),
            json_of(folder, "mcsim show a.h5")["points"][0]["results"]["price"]["mean"]);
}

TEST_F(Files, EveryReleasedFormatOpensWhole) {
  const std::filesystem::path fixtures = source_folder() / "tests/fixtures";
  for (const std::string name : {"v1_sample", "v1_walk", "v1_chain", "v1_formula", "v1_shard", "v1_seeding"}) {
    copy(fixtures / (name + ".h5"), folder / (name + ".h5"));
    // A later version may add fields.
    const Json now = json_of(folder, "mcsim show " + name + ".h5").flatten();
    const Json then = Json::parse(read(fixtures / (name + ".json"))).flatten();
    // The release took the light tails of these three for heavy ones.
    const bool false_alarm = name == "v1_sample" || name == "v1_formula" || name == "v1_shard";
    for (const auto& field : then.items()) {
      if (false_alarm && field.key() == "/warnings/0") {
        EXPECT_EQ(now.at("/warnings"), nullptr) << name;
      } else if (field.key().find("/mean_ci95/") != std::string::npos && field.value().is_number()) {
        // The last bit of Student's quantile depends on the version of Boost.
        EXPECT_DOUBLE_EQ(now.at(field.key()), field.value()) << name << field.key();
      } else {
        EXPECT_EQ(now.at(field.key()), field.value()) << name << field.key();
      }
    }
    if (name == "v1_shard" || name == "v1_seeding") continue;
    const std::string run =
        "mcsim show " + name + ".h5 --config > " + name + ".toml; mcsim run " + name + ".toml --set run.samples=16384 ";
    const std::string resumed = bits_of(folder, run + "--resume");
    EXPECT_TRUE(resumed == bits_of(folder, run + "-o again.h5")) << name;
  }
}

}  // namespace
}  // namespace test
