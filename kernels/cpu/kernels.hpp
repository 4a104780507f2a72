// The code that is compiled for each model on the CPU. It only records values; the executor does the statistics.
#pragma once

#include "../../rng/buffered_source.hpp"
#include "../sampler/launch.hpp"

#ifndef __CUDA_ARCH__
namespace mc::detail {

/// A source that reports its draws.
template <class Real>
class TracedSource : public BufferedSource<Real, 1> {
 public:
  using Base = BufferedSource<Real, 1>;
  TracedSource(DrawBuffer<Real>& buffer, const HostCall& call) : Base(buffer), call_(&call) {}

  __attribute__((noinline)) auto bits() {
    const auto draw = Base::bits();
    if (heard_) report_bits(draw);
    return draw;
  }
  __attribute__((noinline)) Real normal() {
    const Real draw = Base::normal();
    if (heard_) report_normal(draw);
    return draw;
  }
  /// A sampler that wraps another hides its own draws, and reports what it makes of them.
  void be_heard(bool heard) { heard_ = heard; }
  void report_bits(typename Base::Bits draw) {
    call_->listen(call_->listener, Heard::uniform, draw, to_uniform<Real>(draw));
  }
  void report_normal(double value) { call_->listen(call_->listener, Heard::normal, 0, value); }
  void report_variate(u64 bits, double value) { call_->listen(call_->listener, Heard::variate, bits, value); }
  // Every draw goes through bits(), to be reported.
  void exponential() = delete;
  void angle() = delete;

 private:
  const HostCall* call_;
  bool heard_ = true;
};

/// A collector with a single piece of a stream to record.
template <class Source, u32 Group>
class PieceRecorder : public Recorder<Source, Group> {
 public:
  using Recorder<Source, Group>::Recorder;
  bool next_stream() { return streams_taken_++ == 0; }

 private:
  int streams_taken_ = 0;
};

template <class Sampler, class Source>
MC_HOST_INLINE void record_piece(const HostCall& call, const Source& source) {
  using Real = typename Source::Real;
  const Sampling sampling(call.rules.arithmetic);
  const Sampler sampler = *static_cast<const Sampler*>(call.sampler);
  using Own = std::conditional_t<hints_of<Sampler>.team, TeamSource<Source>, Source>;
  PieceRecorder<Own, group_of<Sampler, Real>> collector(Own(source), call.rules.layout);
  collector.driver().around() = call.around;
  collector.record_into(call.values, Traits<typename Source::Value>::width, low_half(call.first), low_half(call.end),
                        0);
  if constexpr (kind_of<Sampler, Real> == Kind::chain) {
    run_chain<Real>(sampler, call.rules, collector, call.chain_state, 1, call.first, call.end);
  } else {
    run_streams<Real>(sampler, call.rules, collector);
  }
  collector.driver().source().close();
  if (call.truths != nullptr) *call.truths &= collector.truths();
}

template <class Sampler, class Real, int Width>
MC_HOST_INLINE void record_lanes(const HostCall& call) {
  record_piece<Sampler>(call, BufferedSource<Real, Width>(*static_cast<DrawBuffer<Real>*>(call.buffer)));
}

template <class Sampler, class Real>
MC_FLATTEN void record_scalar(const HostCall& call) {
  record_lanes<Sampler, Real, 1>(call);
}
template <class Sampler, class Real>
MC_FLATTEN void record_baseline(const HostCall& call) {
  record_lanes<Sampler, Real, 16 / sizeof(Real)>(call);
}
template <class Sampler, class Real>
MC_AVX2 MC_FLATTEN void record_avx2(const HostCall& call) {
  record_lanes<Sampler, Real, 32 / sizeof(Real)>(call);
}
template <class Sampler, class Real>
MC_AVX512 MC_FLATTEN void record_avx512(const HostCall& call) {
  record_lanes<Sampler, Real, 64 / sizeof(Real)>(call);
}
/// For a walk that brings its own loop over SIMD lanes. It is generated, and compiled for one instruction set.
template <class Sampler, int Width>
MC_FLATTEN void record_in_step(const HostCall& call) {
  const Sampling sampling(call.rules.arithmetic);
  typename Sampler::template InLanes<Width>(call).run();
}
template <class Sampler, class Real>
MC_FLATTEN void record_traced(const HostCall& call) {
  record_piece<Sampler>(call, TracedSource<Real>(*static_cast<DrawBuffer<Real>*>(call.buffer), call));
}

}  // namespace mc::detail
#endif
