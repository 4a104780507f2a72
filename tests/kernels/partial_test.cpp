// Partials: what they count, how they merge, and how they are stored.
#include "../../kernels/work/partial.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <random>

#include "../../kernels/sums/summarise.hpp"
#include "../../mc/stats/column_sums.hpp"
#include "../support/simulate.hpp"

namespace test {
namespace {

using namespace mc::detail;  // NOLINT(google-build-using-namespace)
using testing::ElementsAre;

TEST(Partial, ComesBackFromBeingPacked) {
  const Shape shape{{.outputs = 2}, 4, 5, 2};
  std::mt19937_64 engine(1);
  for (int trial = 0; trial < 20; ++trial) {
    Partial partial(shape);
    for (u32& limb : partial.tallies) limb = engine() % 3 == 0 ? low_half(engine()) : 0;
    for (ExactSum& sum : partial.sums) sum.add(std::ldexp(static_cast<double>(engine()) - 0x1p63, trial * 40 - 400));
    for (int cell = 0; cell < trial; ++cell) partial.chains.push_back(engine() % 2 == 0 ? engine() >> cell : 0);
    std::vector<u64> before, after;
    partial.write(before);
    PackedPartial(partial).unpack(shape).write(after);
    EXPECT_EQ(after, before);
  }
}

TEST(Columns, LieInTheOrderOfTheirRoles) {
  const Layout plain{.outputs = 2},
      full{.outputs = 2, .controls = 1, .antithetic = true, .residuals = true, .covariance = true};
  EXPECT_EQ(std::tuple(plain.evaluated(), plain.sampled(), plain.columns()), std::tuple(2, 2, 2));
  EXPECT_THAT(
      (std::vector{full.column(Role::output, 1), full.column(Role::control), full.column(Role::mirror_output, 1),
                   full.column(Role::mirror_control), full.column(Role::residual, 1), full.columns()}),
      ElementsAre(1, 2, 4, 5, 7, 8));
  std::vector<std::pair<u32, u32>> pairs;
  for (const ColumnPair& pair : column_pairs(full)) pairs.emplace_back(pair.first, pair.second);
  EXPECT_THAT(pairs, ElementsAre(std::pair(0, 1), std::pair(3, 4), std::pair(0, 2), std::pair(1, 2)));
  EXPECT_TRUE(column_pairs(plain).empty());
}

/// Two outputs with their covariance, in four batches.
class Partials : public testing::Test {
 protected:
  /// Adds a stream of these samples, given as x, y, x, y, ...
  void add(Partial& partial, std::vector<double> values, u32 batch) const {
    std::vector<double> fields(layout.fields());
    const Record record{fields.data(), 1};
    record.clear(layout);
    summarise(ValueTable<double>{values.data(), 1, 2}, layout, low_half(values.size() / 2), {.pairs = pairs.data()},
              record, nullptr, 100, 1);
    partial.fold(record, layout, pairs.data(), batch);
  }

  static std::vector<u64> words_of(const Partial& partial) {
    std::vector<u64> words;
    partial.write(words);
    return words;
  }

  const Layout layout{.outputs = 2, .pairs = 1, .covariance = true};
  const std::vector<ColumnPair> pairs = column_pairs(layout);
  const Shape shape{.layout = layout, .batches = 4, .tally_bins = 300};
};

TEST_F(Partials, HoldTheMomentsOfTheFiniteSamples) {
  Partial partial(shape);
  add(partial, {1e9 + 1, 2, 1e9 + 2, 4}, 0);
  add(partial, {1e9 + 3, 9, not_a_number, 50, 1e9 + 6, -3}, 3);
  EXPECT_THAT(partial.counts, ElementsAre(2, 0, 0, 2));
  EXPECT_EQ(partial.first_nonfinite, 101);
  EXPECT_THAT(partial.low, ElementsAre(1e9 + 1, -3));
  EXPECT_THAT(partial.high, ElementsAre(1e9 + 6, 9));
  // The deviations are -2, -1, 0, 3 and -1, 1, 6, -6.
  const ColumnSums sums(partial, pairs, 4);
  EXPECT_EQ(std::tuple(sums.mean(0), sums.mean(1)), std::tuple(1e9 + 3, 3));
  EXPECT_EQ(std::tuple(sums.product(0, 0), sums.product(1, 1), sums.product(1, 0)), std::tuple(14, 74, -17));
  EXPECT_THAT(sums.series(0).deviations, ElementsAre(-1.5, 0, 0, 1.5));
  EXPECT_EQ(std::tuple(sums.total(0), sums.range(0), sums.two_valued(0)), std::tuple(4e9 + 12, 5, false));
}

TEST_F(Partials, MergeToTheSameWordsInAnyGrouping) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> wide(0, 20);
  Partial whole(shape);
  std::vector<Partial> parts(3, whole);
  for (u32 stream = 0; stream < 200; ++stream) {
    const std::vector<double> values{wide(random), -wide(random), -wide(random), wide(random)};
    add(whole, values, stream % 4);
    add(parts[random() % 3], values, stream % 4);
  }
  Partial merged = parts[2];
  parts[1].merge(parts[0]);
  merged.merge(parts[1]);
  EXPECT_EQ(words_of(merged), words_of(whole));
}

TEST_F(Partials, CarryBetweenTheLimbsOfTallyBins) {
  using boost::multiprecision::uint256_t;
  const u32 bins = shape.tally_bins;
  const auto bin_of = [&](const u32* limbs, u32 bin) {
    uint256_t number = 0;
    for (u32 limb = TallyBins::limbs; limb-- > 0;) number = number * (u64{1} << 32) + limbs[limb * bins + bin];
    return number;
  };
  std::mt19937 random(2);
  Partial partial(shape);
  std::vector<uint256_t> expected(bins);
  for (int round = 0; round < 40; ++round) {
    // Some limbs are zero in every bin, which is the case that is skipped, and must still pass a carry on.
    std::vector<u32> limbs(std::size_t{TallyBins::limbs} * bins);
    const u32 used = random();
    for (u32 i = 0; i < limbs.size(); ++i) {
      if ((used >> i / bins & 1) != 0) limbs[i] = random() % 2 == 0 ? ~0U : random();
    }
    partial.add_tally(2, limbs.data(), bins);
    for (u32 bin = 0; bin < bins; ++bin) expected[bin] += bin_of(limbs.data(), bin);
  }
  for (u32 bin = 0; bin < bins; ++bin) {
    ASSERT_EQ(bin_of(&partial.tallies[2 * TallyBins::limbs * bins], bin), expected[bin]) << bin;
    ASSERT_EQ(bin_of(&partial.tallies[3 * TallyBins::limbs * bins], bin), 0) << bin;
  }
}

TEST_F(Partials, CountEachBatchsAttempts) {
  Job job;
  job.streams.samples_per_stream = 10;
  Partial partial(shape);
  // Streams 3 to 8 are of batches 3, 0, 1, 2, 3 and 0.
  partial.attempt(job, {.first_stream = 3, .streams = 6, .last_samples = 4});
  EXPECT_THAT(partial.attempts, ElementsAre(14, 10, 10, 20));

  job.rules = {.layout = {.chain = true}, .pace = {5, 1}};
  partial = Partial(shape);
  partial.attempt(job, Work::of_chains(1, 2, 0, 4));
  partial.attempt(job, Work::of_chains(1, 2, 4, 8));
  EXPECT_THAT(partial.attempts, ElementsAre(0, 3, 3, 0));
}

TEST_F(Partials, AreReadAsTheyWereWrittenOrRefused) {
  Partial partial(shape);
  add(partial, {-1.5, 1e-200, 3, 1e100}, 1);
  partial.tallies[777] = 0xfedcba98;
  partial.counters.capped_walks = 5;
  partial.chains = {1, 2, 3};
  std::vector<u64> words = words_of(partial);
  words.push_back(42);

  std::span<const u64> rest = words;
  const Partial back = Partial::read(shape, rest);
  EXPECT_THAT(std::vector(rest.begin(), rest.end()), ElementsAre(42));
  EXPECT_EQ(std::tie(back.counts, back.low, back.tallies, back.chains),
            std::tie(partial.counts, partial.low, partial.tallies, partial.chains));
  EXPECT_EQ(back.counters.capped_walks, 5);
  EXPECT_EQ(to_double(back.sums[1]), 1.5);
  rest = std::span(words).first(words.size() - 2);
  EXPECT_THROW(Partial::read(shape, rest), mc::InputError);
}

}  // namespace
}  // namespace test
