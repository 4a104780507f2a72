#include "kernel_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../../rng/base/error.hpp"
#include "variants.hpp"

namespace mc::detail {
namespace {

const char* describe_engine(EngineKind engine) {
  switch (engine) {
    case EngineKind::philox:
      return "Philox";
    case EngineKind::keyed_philox:
      return "Philox by seed";
    case EngineKind::xorwow:
      return "XORWOW";
    case EngineKind::mrg32k3a:
      return "MRG32k3a";
    case EngineKind::sobol:
      return "Sobol";
  }
  return "";
}

const DeviceKernel* first_that_serves(const KernelTable& kernels, const Variant& needed) {
  const auto* found = std::ranges::find_if(
      kernels.device, [&](const DeviceKernel& each) { return each.address != nullptr && each.variant.serves(needed); });
  return found != std::end(kernels.device) ? found : nullptr;
}

/// A fast job may round in any way, so portable kernels serve it where there are no others.
Arithmetic arithmetic_for(const Job& job) {
  return job.kernels->has_gpu_code(Arithmetic::fast) ? job.rules.arithmetic : Arithmetic::portable;
}

Variant needs_of(const Job& job) {
  const Layout& layout = job.rules.layout;
  const Streams& streams = job.streams;
  const Variant needed = variant_for({.generator = streams.generator,
                                      .one_key = streams.seeding == Seeding::subsequence && streams.given == nullptr,
                                      .antithetic = layout.antithetic,
                                      .controls = layout.controls > 0,
                                      .histograms = !job.histograms.empty(),
                                      .covariance = layout.covariance,
                                      .arithmetic = arithmetic_for(job)});
  return trimmed(needed, *job.kernels);
}

/// The run of neighbouring tallies that fits and has the most of them, since each is likely to be scored as often. Of
/// equal runs it is the smallest, whose bins would be the most contended in global memory.
BinRange tallies_that_fit(const std::vector<BinRange>& tallies, std::size_t bytes) {
  BinRange best;
  std::size_t most = 0;
  for (std::size_t first = 0; first < tallies.size(); ++first) {
    BinRange run{tallies[first].first, 0};
    for (std::size_t count = 1; first + count <= tallies.size(); ++count) {
      run.size += tallies[first + count - 1].size;
      if (run.size * TallyBins::limbs * sizeof(u32) > bytes) break;
      if (count < most || (count == most && run.size >= best.size)) continue;
      most = count;
      best = run;
    }
  }
  return best;
}

KernelChoice choose_summing_kernel(const Job& job, std::size_t shared_bytes) {
  const auto recorded = [](const std::string& reason) { return KernelChoice{.reason = reason, .shared_bins = {}}; };
  const Layout& layout = job.rules.layout;
  const Variant needed = needs_of(job);
  const std::size_t histogram_bytes = sizeof(u32) * histogram_size * job.histograms.size();
  if (layout.chain) return recorded("a chain's sums carry on from launch to launch");
  if (layout.outputs > layout.returned) return recorded("the job has outputs whose number is known only at run time");
  if (job.couples_paths && needed.engine != EngineKind::sobol)
    return recorded("without Sobol points, coupled paths are bridged in scratch memory");
  if (job.contiguous_scratch && !job.kernels->contiguous_scratch)
    return recorded("the model takes pointers into its scratch, and lacks the hint contiguous_scratch");
  if (too_many_sums(needed, *job.kernels)) return recorded("the job has too many sums for a thread's registers");
  if (histogram_bytes > shared_bytes)
    return recorded(fmt::format("the histograms of {} outputs do not fit in shared memory", job.histograms.size()));
  const DeviceKernel* kernel = first_that_serves(*job.kernels, needed);
  if (kernel == nullptr)
    return recorded("the model was compiled with no summing kernel for " + describe_variant(needed));
  const u32 unrolled = unrolled_samples(*job.kernels, kernel->variant);
  if (job.streams.samples_per_stream % unrolled != 0)
    return recorded(fmt::format("samples_per_stream is not a multiple of {}", unrolled));
  return {kernel, unrolled, "the model has one for " + describe_variant(needed), {}, 0, histogram_bytes};
}

}  // namespace

Variant variant_for(const Needs& needs) {
  Variant variant{engine_for(needs.generator, needs.one_key), 0, needs.arithmetic};
  if (needs.antithetic) variant.features |= Variant::antithetic;
  if (needs.controls) variant.features |= Variant::controls;
  if (needs.histograms) variant.features |= Variant::histograms;
  if (needs.covariance) variant.features |= Variant::covariance;
  return variant;
}

KernelChoice choose_kernel(const Job& job, std::size_t shared_bytes) {
  KernelChoice choice = choose_summing_kernel(job, shared_bytes);
  // Tallies leave room for a second block on the SM.
  const std::size_t room = shared_bytes * 7 / 16;
  choice.shared_bins = tallies_that_fit(job.tallies, room - std::min(room, choice.histogram_bytes));
  choice.tally_bytes = choice.shared_bins.size * TallyBins::limbs * sizeof(u32);
  return choice;
}

const DeviceKernel& recording_kernel_for(const Job& job, Generator generator) {
  const Variant needed{engine_for(generator, false), Variant::recording, arithmetic_for(job)};
  const DeviceKernel* kernel = first_that_serves(*job.kernels, needed);
  if (kernel == nullptr) throw Error("the model was compiled with no kernel for " + describe_variant(needed));
  return *kernel;
}

std::string describe_variant(const Variant& variant) {
  std::string text = describe_engine(variant.engine);
  if (variant.has(Variant::antithetic)) text += ", antithetic pairs";
  if (variant.has(Variant::controls)) text += ", controls";
  if (variant.has(Variant::histograms)) text += ", histograms";
  if (variant.has(Variant::covariance)) text += ", covariance";
  if (variant.arithmetic == Arithmetic::portable) text += ", portable arithmetic";
  return text;
}

}  // namespace mc::detail
