// The web page and the CSV, in which users' text must stay text.
#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Report : public testing::Test {
 protected:
  void SetUp() override {
    if (folder.shell("gnuplot --version").status != 0) GTEST_SKIP() << "needs gnuplot";
  }
  [[nodiscard]] std::string page_of(const std::string& line) const {
    EXPECT_TRUE(ends(folder.shell(line + " -o a.h5; mcsim report a.h5"), 0, "wrote a.html"));
    return read(folder / "a.html");
  }
  Folder folder;
};

TEST_F(Report, HasAChartForEachThingAndNeedsNothingElse) {
  folder.write("a.toml",
               "model = 'photon'\nrun.samples = 3e4\noutput.histogram = true\n"
               "[sweep]\nn_above = [1, 1.2]\nn_below = [1, 1.5]");
  const std::string page = page_of("mcsim run a.toml");
  for (const char* part : {"<figcaption>absorption<", "<figcaption>absorption_by_depth<", "the spread of reflectance",
                           "n_below = 1.5<", "class=\"warning\"", "mcsim run again.toml"})
    EXPECT_THAT(page, HasSubstr(part));
  for (const char* part : {"<script", "src=", "href=\"http"}) EXPECT_THAT(page, Not(HasSubstr(part)));
  EXPECT_THAT(page_of("mcsim models pi > a.toml; mcsim run a.toml"), HasSubstr("Convergence"));
  EXPECT_THAT(page_of("mcsim rng test --all --streams 1024"), HasSubstr("<td class=\"FAIL\">"));
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml; PATH= '" + program() + "' report a.h5"), 1, "need gnuplot"));
}

TEST_F(Report, UsersTextStaysText) {
  folder.write("m.hpp", R"(struct Model {  // </pre><script>
      std::string label;
      void describe(mc::Description& d) { d.parameter("label", label, ""); d.output("x", "<b>"); }
      struct Sampler { MC_HD auto operator()(auto& s) const { return s.uniform(); } };
      Sampler prepare(mc::Setup&) const { return {}; } };)");
  folder.write("a.toml", R"toml(model = "m.hpp"
      sweep.label = ["<script>", "=1+1", "'; print 1 / 0; '`false`"])toml");
  const std::string page = page_of("mcsim run a.toml");
  EXPECT_THAT(page, Not(HasSubstr("<script")));
  EXPECT_THAT(page, HasSubstr(">&#39;; print 1 / 0; &#39;`false`</t"));
  EXPECT_THAT(folder.shell("mcsim show a.h5 --csv").out, HasSubstr("\n\"'=1+1\",x,"));
}

}  // namespace
}  // namespace test
