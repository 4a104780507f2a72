// What release 1.0 answered, every later release answers: the same draws, so the same numbers but for rounding.
#include <sstream>

#include "../../kernels/sums/exact_sum.hpp"
#include "../../kernels/work/job.hpp"
#include "../support/command.hpp"

namespace test {
namespace {

ON_EACH_BACKEND(Released);

/// Other draws would move the answers by about 1e-2 of their size.
constexpr double double_rounding = 1e-8, single_rounding = 2e-4;

TEST_P(Released, ConfigsKeepTheirAnswers) {
  const std::filesystem::path here = source_folder() / "tests/released";
  std::istringstream runs(read(here / "runs.txt"));
  std::istringstream answers(read(here / "answers.jsonl"));
  int count = 0;
  for (std::string run, answer; std::getline(runs, run) && std::getline(answers, answer); ++count) {
    std::istringstream words(run);
    std::string config;
    words >> config;
    const Outcome outcome = simulate(read(here / "configs" / config), {std::istream_iterator<std::string>(words), {}});
    const double rounding = run.find("single") == std::string::npos ? double_rounding : single_rounding;
    expect_alike(points_of(outcome), Json::parse(answer), {rounding}, run + ": ");
  }
  EXPECT_EQ(count, 28);
}

TEST(ReleasedClient, PrintsWhatItPrinted) {
  const Ended ended = Folder().shell("released_client");
  ASSERT_TRUE(ends(ended, 0));
  std::istringstream now(ended.out);
  std::istringstream released(read(source_folder() / "tests/released/client.txt"));
  std::string label;
  for (std::string expected, word; released >> expected;) {
    ASSERT_TRUE(now >> word) << "it stops after " << label;
    if (std::isalpha(expected[0]) != 0) {
      ASSERT_EQ(word, label = expected);
    } else {
      expect_near(std::stod(word), std::stod(expected), double_rounding, label);
    }
  }
  EXPECT_EQ(label, "refused");
}

// Result files hold these three as they lie in memory.

TEST(StoredLayout, OfAnExactSum) {
  mc::detail::ExactSum sum;
  sum.add(1.5);  // 3 * 2^-1, and place 26 counts units of 2^(40 * 26 - 1074) = 2^-34
  sum.add(-0x1p-100);
  EXPECT_EQ(sum.top, 26);
  EXPECT_THAT(std::vector<long long>(sum.digit, sum.digit + 4), testing::ElementsAre(3LL << 33, 0, -(1LL << 14), 0));
  EXPECT_EQ(sizeof sum.digit, 4 * 16U);
}

TEST(StoredLayout, OfARecord) {
  using mc::detail::Layout;
  const Layout layout{.outputs = 2, .controls = 1, .pairs = 3, .antithetic = true, .residuals = true, .chain = true};
  EXPECT_THAT((std::vector{+Layout::count, +Layout::first_nonfinite, Layout::field(0, Layout::shift),
                           Layout::field(0, Layout::sum), Layout::field(0, Layout::squares),
                           Layout::field(0, Layout::low), Layout::field(1, Layout::high)}),
              testing::ElementsAre(0, 1, 2, 3, 4, 5, 11));
  EXPECT_THAT((std::vector{layout.column(mc::detail::Role::residual), layout.columns(), layout.product(0),
                           layout.snapshot(1, 8), layout.fields()}),
              testing::ElementsAre(6, 8, 42, 53, 93));
}

TEST(StoredLayout, OfAChain) {
  mc::detail::Job job;
  job.rules.layout = {.outputs = 1, .chain = true};
  job.state_bytes = 12;
  job.scratch_cells = 5;
  const mc::detail::ChainCells cells = job.chain_cells();
  EXPECT_THAT((std::vector{+mc::detail::ChainCells::state, cells.scratch, cells.record, cells.size}),
              testing::ElementsAre(3, 5, 10, 23));
}

}  // namespace
}  // namespace test
