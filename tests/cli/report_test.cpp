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
  for (const char* part : {"<figcaption>absorption (", "<figcaption>absorption_by_depth<", "the spread of reflectance",
                           "n_below = 1.5<", "class=\"warning\"", "mcsim run again.toml"})
    EXPECT_THAT(page, HasSubstr(part));
  for (const char* part : {"<script", "src=", "href=\"http"}) EXPECT_THAT(page, Not(HasSubstr(part)));
  EXPECT_THAT(page_of("mcsim models pi > a.toml; mcsim run a.toml"), HasSubstr("Convergence"));
  EXPECT_THAT(page_of("mcsim rng test --all --streams 1024"), HasSubstr("<td class=\"FAIL\">"));
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml; PATH= '" + program() + "' report a.h5"), 1, "need gnuplot"));
}

TEST_F(Report, ShowsQuantilesOverASweepAndOverTime) {
  folder.write("a.toml", R"(model = "reactions"
      parameters = { species = { X = 0 }, reactions = [{ equation = "-> X", rate = 1 }], times = [1, 100] }
      run.samples = 1e5
      output.quantiles = [0.9, 0.1]
      sweep."reactions[0].rate" = [1, 2])");
  const std::string page = page_of("mcsim run a.toml");
  for (const char* part :
       {"<figcaption>quantiles of X<", "<figcaption>quantiles of X at time = 100<", "<th>0.9 quantile<"})
    EXPECT_THAT(page, HasSubstr(part));
  // Poisson's quantiles, for means of 200, and of 1.
  EXPECT_THAT(folder.shell("mcsim show a.h5").out, testing::ContainsRegex("\n  2 +218[.0]* +182[.0]*\n"));
  EXPECT_THAT(folder.shell("grep -v sweep a.toml > b.toml; mcsim run b.toml").out,
              testing::ContainsRegex("\n  1 +2[.0]* +0[.0]*\n"));
}

TEST_F(Report, ShowsTalliesAtAnyPointWithTheWeightOutside) {
  folder.write("a.toml",
               "model = 'photon'\nrun.samples = 500\nparameters = { depth_bins = 2, radius_bins = 2 }\n"
               "sweep.n_above = { from = 1, to = 1.29, points = 30 }");
  const std::string page = page_of("mcsim run a.toml");
  for (const char* part : {"Point 29: n_above = 1.29", "a sample fell outside)", "radius over 1<", "--point P"})
    EXPECT_THAT(page, HasSubstr(part));
  EXPECT_THAT(page, Not(HasSubstr("Point 1:")));
  EXPECT_TRUE(ends(folder.shell("mcsim report a.h5 --point 1 -o one.html"), 0));
  EXPECT_THAT(read(folder / "one.html"), HasSubstr("<details open><summary>Point 1: n_above = 1.01"));
  EXPECT_TRUE(ends(folder.shell("mcsim report a.h5 --point 30"), 2, "--point"));
}

TEST_F(Report, DrawsAnyRangeOfASweep) {
  for (const std::string values : {"1e-160, 1, 1e160", "5e-324, 1e-323", "1.00000001, 1.00000002", "7"}) {
    folder.write("a.toml",
                 "model = 'formula'\nparameters.a = 1\ninputs.x.distribution = 'normal'\nformulas.y = 'x + 0 * a'\n"
                 "run.samples = 100\nsweep.a = [" +
                     values + "]");
    EXPECT_THAT(page_of("mcsim run a.toml"), HasSubstr("<svg")) << values;
  }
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
