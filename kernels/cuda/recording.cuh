// The recording kernel, which writes each sample's values to memory. It does what no summing kernel can, and does again
// the streams that one found unfit.
#pragma once

#include "chains.cuh"

namespace mc::detail {

/// A sampler's own cuRAND state cannot be mirrored.
template <class Sampler, class Real, EngineKind Engine>
using RecordedSource = SourceOf<Sampler, Real, Engine, false, !OwnsEngine<Sampler>>;

/// A collector that records its streams.
template <class Sampler, class Real, EngineKind Engine>
class StreamRecorder : public Recorder<RecordedSource<Sampler, Real, Engine>, group_of<Sampler, Real>> {
 public:
  using Feed = StreamFeed<kind_of<Sampler, Real> == Kind::walk>;

  MC_DEVICE StreamRecorder(const Launch& launch, const Feed& feed)
      : StreamRecorder::Recorder({}, launch.rules.layout), launch_(launch), feed_(feed) {}

  [[nodiscard]] MC_DEVICE const Feed& feed() const { return feed_; }

  MC_DEVICE bool next_stream() {
    if (started_ && launch_.notes != nullptr)
      launch_.notes[feed_.slot()] = {this->driver().source().position(), this->truths(), {}};
    started_ = feed_.next();
    if (!started_) return false;
    const u32 first_point = feed_.template start<Engine>(this->driver(), launch_.contiguous_scratch);
    this->driver().around().probe = launch_.probe;
    const std::size_t size = launch_.slots.size();
    const std::size_t per_point = size * launch_.rules.layout.columns() * launch_.streams.samples_per_stream;
    this->record_into(static_cast<Real*>(launch_.values) + blockIdx.y * per_point + feed_.slot(), size, 0,
                      launch_.samples(feed_.place()), first_point);
    return true;
  }

 private:
  const Launch& launch_;
  Feed feed_;
  bool started_ = false;
};

template <class Sampler, class Real, u32 Code>
MC_DEVICE void record_streams(const Launch& launch) {
  static_assert(Variant::from(Code).arithmetic == compiled_arithmetic);
  constexpr EngineKind engine = Variant::from(Code).engine;
  const SamplerCopy<Sampler> sampler = static_cast<const Sampler*>(launch.samplers)[blockIdx.y];
  if constexpr (hints_of<Sampler>.team) {
    run_team<Real, SourceOf<Sampler, Real, engine, false, false>>(sampler, launch);
  } else {
    __shared__ u32 next_slot;
    for_each_piece(launch, 0, next_slot, [&](u32 begin, u32 end) {
      StreamRecorder<Sampler, Real, engine> collector(launch, {launch, next_slot, begin, end});
      if constexpr (kind_of<Sampler, Real> == Kind::chain) {
        run_chains<Real>(sampler, launch, collector);
      } else {
        run_streams<Real>(sampler, launch.rules, collector);
      }
    });
  }
}

/// `Code` is a Variant's.
template <class Sampler, class Real, u32 Code, int Block = largest_block(facts_of<Sampler, Real>, Variant::from(Code))>
__global__ void __launch_bounds__(Block, Block > 0 ? 1 : 0) recording_kernel(const __grid_constant__ Launch launch) {
  record_streams<Sampler, Real, Code>(launch);
}

}  // namespace mc::detail
