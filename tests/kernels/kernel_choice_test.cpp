// Which GPU kernel a job gets, and what it keeps in shared memory. None of this needs a device.
#include "../../kernels/work/kernel_choice.hpp"

#include "../../kernels/work/variants.hpp"
#include "../support/simulate.hpp"

namespace test {
namespace {

using namespace mc::detail;  // NOLINT(google-build-using-namespace)
using testing::HasSubstr;

class KernelChoices : public testing::Test {
 protected:
  KernelChoices() { compile({.outputs = 2, .controls = 1, .group = 4}); }

  void compile(const SamplerFacts& sampler) {
    table = KernelTable{sampler};
    const VariantList variants = usual_variants(sampler);
    for (u32 i = 0; i < variants.size; ++i) table.device[i] = {variants.item[i], &table};
    job.kernels = &table;
    job.streams.samples_per_stream = 1024;
    layout.returned = layout.outputs = sampler.outputs;
  }

  [[nodiscard]] KernelChoice choice() const { return choose_kernel(job, 226 << 10); }
  [[nodiscard]] std::string kernel() const {
    return choice().summing != nullptr ? describe_variant(choice().summing->variant) : "recorded: " + choice().reason;
  }

  KernelTable table;
  Job job;
  Layout& layout = job.rules.layout;
};

TEST_F(KernelChoices, AJobGetsTheLeanestKernelThatServesIt) {
  EXPECT_EQ(kernel(), "Philox");
  layout.controls = 1;
  EXPECT_EQ(kernel(), "Philox, controls");
  job.histograms = {0};
  EXPECT_EQ(kernel(), "Philox, controls, histograms");
  layout.controls = 0;
  EXPECT_EQ(kernel(), "Philox, histograms");
  layout.controls = 1;
  job.streams.generator = mc::Generator::sobol;
  EXPECT_EQ(kernel(), "Sobol, controls, histograms");
  job.streams.generator = mc::Generator::philox;
  job.streams.seeding = mc::Seeding::seed;
  layout.antithetic = true;
  EXPECT_EQ(kernel(), "Philox by seed, antithetic pairs, controls, histograms");
}

TEST_F(KernelChoices, ARecordedJobIsToldWhy) {
  job.streams.samples_per_stream = 6;
  EXPECT_EQ(kernel(), "recorded: samples_per_stream is not a multiple of 4");
  job.streams.generator = mc::Generator::mrg32k3a;
  EXPECT_THAT(kernel(), HasSubstr("no summing kernel for MRG32k3a"));
  EXPECT_EQ(recording_kernel_for(job, mc::Generator::mrg32k3a).variant.engine, EngineKind::mrg32k3a);
  layout.outputs = 3;
  EXPECT_THAT(kernel(), HasSubstr("known only at run time"));
  compile({.outputs = 19});
  job.histograms.resize(19);
  EXPECT_THAT(kernel(), HasSubstr("the histograms of 19 outputs do not fit"));
  layout.covariance = true;
  EXPECT_THAT(kernel(), HasSubstr("too many sums"));
}

TEST_F(KernelChoices, AsManyTalliesAsFitAreInSharedMemory) {
  const auto shared = [&](const std::vector<u32>& sizes) {
    job.tallies.clear();
    for (u32 first = 0; const u32 size : sizes) job.tallies.push_back({std::exchange(first, first + size), size});
    return std::pair(choice().shared_bins.first, choice().shared_bins.size);
  };
  EXPECT_EQ(shared({1206, 36, 46}), std::pair(0U, 1288U));
  EXPECT_EQ(shared({160'006, 406, 406}), std::pair(160'006U, 812U));
  EXPECT_EQ(shared({3000, 10'000, 20}), std::pair(13'000U, 20U));
  EXPECT_EQ(shared({10'000}).second, 0);
  EXPECT_EQ(shared({3000}).second, 3000);
  job.histograms = {0};
  EXPECT_EQ(shared({3000}).second, 0) << "the histograms come first";
}

}  // namespace
}  // namespace test
