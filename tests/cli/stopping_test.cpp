// A run stops in order wherever it is: in its pilot, in its warm-up, or in a model that is stuck.
#include <csignal>
#include <thread>

#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Stopping : public testing::Test {
 protected:
  /// A model whose every sample or step sleeps for the microseconds in $NAP, which changes none of its values.
  void write_sleeper(const std::string& members, const std::string& settings) const {
    folder.write(
        "m.hpp",
        "#include <unistd.h>\ninline void nap() { if (getenv(\"NAP\")) usleep(atoi(getenv(\"NAP\"))); }\n" + members);
    folder.write("a.toml",
                 "model = 'm.hpp'\nrun.backend = 'cpu'\nrun.threads = 1\noutput.quantiles = [0.1, 0.9]\n" + settings);
  }

  /// Sleeping makes the pilot last a second at least, and each go gives it half of that.
  void expect_pilot_resumes() const {
    const std::string brief = "NAP=500 mcsim run a.toml --resume --set run.time_limit=1ms";
    const Ended first = folder.shell(brief);
    EXPECT_TRUE(ends(first, 4, "no samples yet: the pilot"));
    EXPECT_THAT(first.out, Not(HasSubstr("nan")));
    EXPECT_GE(json_of(folder, "mcsim show a.h5")["seconds"], 0.5);
    EXPECT_TRUE(ends(folder.shell("mcsim report a.h5; mcsim merge a.h5 -o b.h5"), 2, "stopped in its pilot"));
    const std::string before = read(folder / "a.h5");
    EXPECT_TRUE(ends(folder.shell(brief), 4));
    EXPECT_TRUE(read(folder / "a.h5") != before);
    EXPECT_TRUE(bits_of(folder, "mcsim run a.toml --resume") == bits_of(folder, "mcsim run a.toml -o alone.h5"));
  }

  void wait_for(const std::string& name, const std::string& text = "") const {
    const auto there = [&] { return exists(folder / name) && read(folder / name).find(text) != std::string::npos; };
    for (int tries = 0; tries < 20'000 && !there(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    EXPECT_TRUE(there()) << name << " never said " << text;
  }

  Folder folder;
};

TEST_F(Stopping, APilotObeysTheTimeLimitAndIsCarriedOn) {
  write_sleeper("struct Model { double operator()(auto& s) const { nap(); return s.exponential(); } };",
                "run.samples = 5000");
  expect_pilot_resumes();
}

TEST_F(Stopping, AChainsPilotIsCarriedOnToo) {
  write_sleeper(R"(struct Model {
      double init(auto&) const { return 0; }
      void step(double& x, auto& s) const { nap(); x = x / 2 + s.normal(); }
      double measure(const double& x, auto&) const { return x; } };)",
                "run.samples = 5000\nrun.chains = 16\nrun.warmup = 20");
  expect_pilot_resumes();
}

TEST_F(Stopping, ARunThatStopsInItsWarmUpSaysHowFarItGot) {
  folder.write("a.toml", "model = 'ising'\nrun = { warmup = 1e9, time_limit = '10ms' }");
  const Ended ended = folder.shell("mcsim run a.toml");
  EXPECT_TRUE(ends(ended, 4, "of their 1,000,000,000 steps of warm-up"));
  EXPECT_THAT(ended.out + ended.err, Not(HasSubstr("nan")));
}

TEST_F(Stopping, EverySignalOfASchedulerSaves) {
  folder.write("a.toml", "model = 'pi'\nrun = { samples = 1e15, checkpoint_every = '1ms', time_limit = '5m' }");
  for (const int signal : {SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU}) {
    std::filesystem::remove(folder / "a.h5");
    const pid_t child = folder.start("exec env --default-signal mcsim run a.toml");
    wait_for("a.h5");
    kill(child, signal);
    EXPECT_TRUE(ends(folder.wait(child), 128 + signal, "wrote a.h5"));
  }
  std::filesystem::remove(folder / "a.h5");
  const pid_t child = folder.start("exec nohup mcsim run a.toml");
  wait_for("a.h5");
  kill(child, SIGHUP);
  kill(child, SIGTERM);
  EXPECT_TRUE(ends(folder.wait(child), 128 + SIGTERM)) << "nohup still holds";
}

TEST_F(Stopping, AStuckModelIsNamedAndASecondSignalEndsIt) {
  folder.write("m.hpp", R"(#include <unistd.h>
      struct Model { double operator()(auto& s) const {
        static int calls = 0;
        if (++calls > 100) { fclose(fopen("stuck", "w")); for (;;) pause(); }
        return s.uniform(); } };)");
  folder.write("a.toml", "model = 'm.hpp'\nrun = { backend = 'cpu', threads = 1, time_limit = '1ms' }");
  const pid_t child = folder.start("exec mcsim run a.toml 2> said");
  wait_for("stuck");
  wait_for("said", "the time limit has passed");
  kill(child, SIGTERM);
  wait_for("said", "A second signal");
  kill(child, SIGTERM);
  EXPECT_TRUE(ends(folder.wait(child), 128 + SIGTERM));
}

TEST_F(Stopping, DivisionByZeroIsNamed) {
  folder.write("m.hpp",
               "#include <csignal>\nstruct Model { double operator()(auto&) const { return raise(SIGFPE); } };");
  folder.write("a.toml", "model = 'm.hpp'\nrun.backend = 'cpu'");
  EXPECT_TRUE(ends(folder.shell("ulimit -c 0; exec mcsim run a.toml"), 128 + SIGFPE, "divided by zero"));
}

}  // namespace
}  // namespace test
