// Takes the streams through a census a chunk at a time, so that memory does not grow with their number.
#include <bit>

#include "../plan/enum_names.hpp"
#include "../run/hardware.hpp"
#include "family.hpp"

namespace mc {
namespace detail {
namespace {

/// A head is a stream's first three words. The search for overlaps holds so many at once, and takes passes for more.
constexpr u64 most_heads = 1 << 22;

class Battery {
 public:
  explicit Battery(const SeedingOptions& options)
      : options_(options),
        streams_{options.generator, options.scheme, options.seed,
                 options.seeds.empty() ? options.streams : options.seeds.size(),
                 options.seeds.empty() ? nullptr : options.seeds.data()} {
    if (name_of(options.generator) == nullptr) throw InputError("generator", "is none of its choices");
    if (static_cast<std::size_t>(options.scheme) >= scheme_names().size())
      throw InputError("scheme", "is none of its choices");
    if (options.generator == Generator::sobol) throw InputError("generator", "Sobol points are not random streams");
    if (streams_.count < 32 || streams_.count > 1 << 28) {
      throw InputError("streams", "the tests need from 32 to 2^28, not " + std::to_string(streams_.count));
    }
    if (options.draws < 1 || options.draws > 1024) throw InputError("draws", "must be from 1 to 1024");
    chunk_ = std::min(1U << 20, (1U << 24) / std::bit_ceil(options.draws));
    std::string why_cpu;
    const std::vector<int> devices = choose_devices({.backend = options.backend}, nullptr, why_cpu);
    census_ = devices.empty() ? make_cpu_census() : make_cuda_census(devices.front());
    backend_ = devices.empty() ? "cpu" : "cuda";
  }

  SeedingReport run() {
    std::vector<AlongCounts> along(options_.draws);
    std::vector<Family> families = count(along);
    const Overlaps overlapping = options_.draws >= 3 ? overlaps() : Overlaps();
    families.push_back(judge_overlaps(overlapping, streams_.count, options_.draws));
    if (!options_.seeds.empty()) families.push_back(judge_seeds(options_.seeds));
    SeedingReport report;
    report.subject = subject_of(options_);
    report.streams = streams_.count;
    report.draws = options_.draws;
    report.backend = backend_;
    for (const Family& family : families) report.tests.push_back(family.result(families.size()));
    const std::size_t across = report.tests.size();
    const std::vector<Family> along_families = judge_along(along, overlapping.count == 0);
    for (const Family& family : along_families) report.tests.push_back(family.result(along_families.size()));
    report.passed = std::ranges::all_of(report.tests, &SeedingTest::passed);
    if (!options_.words || options_.draws >= 64)
      report.generator_tests.push_back(judge_linearity(first_stream()).result(1));
    report.verdict = verdict_of(options_, report, across);
    return report;
  }

 private:
  /// Calls body(first stream, streams) with each chunk in the census.
  template <class Body>
  void for_each_chunk(const Body& body) {
    for (u64 first = 0; first < streams_.count; first += chunk_) {
      const u32 size = low_half(std::min<u64>(chunk_, streams_.count - first));
      if (first != loaded_) load(first, size);
      body(first, size);
    }
  }

  void load(u64 first, u32 size) {
    loaded_ = first;
    if (!options_.words) {
      census_->generate(streams_, first, size, options_.draws);
      return;
    }
    std::vector<u32> words(std::size_t{size} * options_.draws), stream(options_.draws);
    for (u32 k = 0; k < size; ++k) {
      options_.words(first + k, stream.data());
      for (std::size_t draw = 0; draw < stream.size(); ++draw) words[draw * size + k] = stream[draw];
    }
    census_->take(words, first, size);
  }

  /// Judges the counts across streams, and leaves those along them in `along`.
  std::vector<Family> count(std::vector<AlongCounts>& along) {
    std::vector<DrawCounts> counts(options_.draws);
    std::vector<double> pairs(DrawCounts::lag_count);
    std::vector<Family> repeats;
    for_each_chunk([&](u64 first, u32 size) {
      census_->count(counts);
      census_->count(along);
      for (int i = 0; i < DrawCounts::lag_count; ++i) pairs[i] += size - std::min(size, DrawCounts::lag(i));
      if (first == 0) repeats = judge_repeats(*census_, options_.draws);
    });
    std::vector<Family> families = judge_counts(counts, pairs);
    families.insert(families.end(), repeats.begin(), repeats.end());
    return families;
  }

  Overlaps overlaps() {
    const u64 heads = std::bit_ceil(streams_.count);
    const u32 passes = low_half(divide_up(heads, most_heads));
    Overlaps found;
    for (u32 pass = 0; pass < passes; ++pass) {
      census_->clear_heads(low_half(2 * heads / passes), passes, pass);
      for_each_chunk([&](u64 /*first*/, u32 /*size*/) { census_->insert_heads(); });
      for_each_chunk([&](u64 /*first*/, u32 /*size*/) { census_->look_up(found); });
    }
    return found;
  }

  [[nodiscard]] std::vector<u32> first_stream() const {
    std::vector<u32> words(options_.words ? options_.draws : 1024);
    if (options_.words) {
      options_.words(0, words.data());
    } else {
      WordStream stream = StreamWalk(streams_, 0).next();
      for (u32& word : words) word = stream.next();
    }
    return words;
  }

  const SeedingOptions& options_;
  SchemeStreams streams_;
  u32 chunk_ = 0;
  /// The first stream of the chunk that the census holds; at first there is none.
  u64 loaded_ = ~u64{0};
  std::unique_ptr<Census> census_;
  std::string backend_;
};

}  // namespace
}  // namespace detail

SeedingReport test_seeding(const SeedingOptions& options) { return detail::Battery(options).run(); }

}  // namespace mc
