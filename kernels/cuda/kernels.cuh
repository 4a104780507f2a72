// The two kernels that are compiled for each model.
//
// The summing kernel is the fast one: its generator is fixed and its moments stay in registers. The recording kernel
// does everything else, by writing each sample's values to memory.
#pragma once

#include "../sampler/launch.hpp"

namespace mc::detail {

/// Calls body(begin, end) on this block's slots. With tallies in shared memory, it does so a batch at a time.
template <class Body>
MC_DEVICE void for_each_piece(const Launch& launch, u32& next_slot, const Body& body) {
  const u32 rows = launch.slots.rows;
  const u32 end = mc::min((blockIdx.x + 1) * launch.slice, launch.slots.size());
  const TallyBins shared{shared_tally(), launch.shared_tally ? launch.tally_bins : 0};
  for (u32 begin = blockIdx.x * launch.slice, stop; begin < end; begin = stop) {
    stop = launch.shared_tally ? mc::min(end, (begin / rows + 1) * rows) : end;
    for (u32 i = threadIdx.x; i < shared.bins * TallyBins::limbs; i += blockDim.x) shared.data[i] = 0;
    if (threadIdx.x == 0) next_slot = begin;
    __syncthreads();
    body(begin, stop);
    __syncthreads();
    if (!launch.shared_tally) return;
    const std::size_t batch = blockIdx.y * launch.slots.batches + launch.slots.batch(begin);
    const TallyBins global{launch.tallies + batch * TallyBins::limbs * shared.bins, shared.bins};
    for (u32 bin = threadIdx.x; bin < shared.bins; bin += blockDim.x) global.add(bin, shared);
    __syncthreads();
  }
}

/// Hands a thread its streams: in turn when they are equally long, and from a counter when they are walks.
template <bool Walks>
class StreamFeed {
 public:
  MC_DEVICE StreamFeed(const Launch& launch, u32& next_slot, u32 begin, u32 end)
      : launch_(launch), next_slot_(next_slot), slot_(begin + threadIdx.x - blockDim.x), end_(end) {}

  MC_DEVICE bool next() {
    for (;;) {
      slot_ = Walks ? atomicAdd(&next_slot_, 1) : slot_ + blockDim.x;
      if (slot_ >= end_) return false;
      if (place() < launch_.slots.streams && (!launch_.repair || record()[Layout::count] == Layout::needs_care))
        return true;
    }
  }

  [[nodiscard]] MC_DEVICE u32 slot() const { return slot_; }
  [[nodiscard]] MC_DEVICE u32 place() const { return launch_.slots.place(slot_); }
  [[nodiscard]] MC_DEVICE u64 stream() const { return launch_.slots.first_stream + place(); }
  [[nodiscard]] MC_DEVICE Record record() const {
    const std::size_t size = launch_.slots.size();
    return {launch_.records + blockIdx.y * size * launch_.rules.layout.fields() + slot_, size};
  }
  [[nodiscard]] MC_DEVICE State state(Generator generator) const {
    Streams streams = launch_.streams;
    streams.generator = generator;  // where that is a constant, the other generators' code drops out
    return launch_.states != nullptr ? launch_.states[place()] : streams.direct_state(stream());
  }

  MC_DEVICE void surround(Surroundings& around) const {
    around.index = stream() * launch_.streams.samples_per_stream;
    around.scratch_stride = std::size_t{gridDim.x} * gridDim.y * blockDim.x;
    around.scratch = launch_.scratch + (std::size_t{blockIdx.y} * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    MC_NO_UNROLL
    for (u32 cell = 0; cell < launch_.scratch_cells; ++cell) around.scratch[cell * around.scratch_stride] = 0;
    const std::size_t batch = blockIdx.y * launch_.slots.batches + launch_.slots.batch(slot_);
    around.tally =
        launch_.tallies != nullptr ? launch_.tallies + batch * TallyBins::limbs * launch_.tally_bins : nullptr;
    around.tally_bins = launch_.tally_bins;
    around.shared_tally = launch_.shared_tally;
    around.counters = launch_.counters != nullptr ? launch_.counters + blockIdx.y : nullptr;
  }

 private:
  const Launch& launch_;
  u32& next_slot_;
  u32 slot_, end_;
};

/// One output's moments about the stream's first value. Short runs are summed in Real, then added to doubles.
template <class Real>
struct Moments {
  Real shift = 0, run_sum = 0, run_squares = 0;
  double sum = 0, squares = 0;
  /// The top 32 bits of the extreme deviations. Read as a signed integer the highest is greatest, and read as an
  /// unsigned one the most negative is. Integers are cheaper to compare, three at a time on recent GPUs.
  int highest = 0;
  u32 lowest = 0;

  MC_DEVICE void add(Real x, bool first) {
    if (first) shift = x;
    const Real deviation = x - shift;
    run_sum += deviation;
    run_squares += deviation * deviation;
    const int top = is_single<Real> ? __float_as_int(deviation) : __double2hiint(deviation);
    highest = ::max(highest, top);
    lowest = ::max(lowest, static_cast<u32>(top));
  }

  static MC_DEVICE double from_top(int top) { return is_single<Real> ? __int_as_float(top) : __hiloint2double(top, 0); }

  MC_DEVICE void end_run() {
    if constexpr (!is_single<Real>) return;
    sum += run_sum;
    squares += run_squares;
    run_sum = run_squares = 0;
  }

  /// False if a value was not finite, or its square left the range of Real.
  MC_DEVICE bool write(const Record& record, u32 column) const {
    record[Layout::field(column, Layout::shift)] = shift;
    record[Layout::field(column, Layout::sum)] = sum + run_sum;
    record[Layout::field(column, Layout::squares)] = squares + run_squares;
    const double low = fmin(from_top(lowest), 0.0), high = from_top(highest);
    record[Layout::field(column, Layout::low)] = shift + low;
    record[Layout::field(column, Layout::high)] = shift + high;
    return squares + run_squares < infinity && (!is_single<Real> || high == low || high - low > 0x1p-50);
  }
};

/// A lane that sums its streams in registers.
template <class Sampler, class Real, class Engine, bool SharedKey>
class Summer {
 public:
  static constexpr bool walks = kind_of<Sampler, Real> == Kind::walk;
  static constexpr int outputs = Signature<Sampler, Real>::Returned::outputs;
  static constexpr u32 run_length = 32;

  MC_DEVICE Summer(const Launch& launch, const StreamFeed<walks>& feed) : launch_(launch), feed_(feed), driver_({}) {}
  MC_DEVICE auto& driver() { return driver_; }

  MC_DEVICE bool next_stream() {
    if (!feed_.next()) return false;
    // A key that the compiler can see is the same for every thread takes no registers.
    driver_.source().engine().open(SharedKey
                                       ? Philox::start(launch_.streams.seed, launch_.streams.offset + feed_.stream())
                                       : feed_.state(Engine::generator));
    feed_.surround(driver_.around());
    samples_ = launch_.samples(feed_.place());
    done_ = 0;
    for (auto& moments : moments_) moments = {};
    return true;
  }

  MC_DEVICE void begin() { driver_.source().fresh(); }

  template <class Returned>
  MC_DEVICE bool end(const Returned& values) {
    add(values, done_ == 0);
    if (++done_ % run_length == 0) end_run();
    if (done_ < samples_) return true;
    finish();
    return false;
  }

  /// A stream of short samples, unrolled by groups. Its length is a multiple of a turn's.
  MC_DEVICE void run_groups(const Sampler& sampler) {
    constexpr u32 group = group_of<Sampler, Real>;
    constexpr u32 turn = std::is_same_v<Engine, XorwowEngine> ? xorwow_turn_of<Sampler, Real> : group;
    while (done_ < samples_) {
      const u32 stop = mc::min(done_ + run_length, samples_);
      MC_NO_UNROLL
      do {
        MC_UNROLL
        for (u32 i = 0; i < turn; ++i) {
          if (i % group == 0) begin();
          add(evaluate(sampler, driver_.context()), i == 0 && done_ == 0);
        }
        done_ += turn;
      } while (done_ < stop);
      end_run();
    }
    finish();
  }

 private:
  template <class Returned>
  MC_DEVICE void add(const Returned& values, bool first) {
    MC_UNROLL
    for (int i = 0; i < outputs; ++i) moments_[i].add(static_cast<Real>(values.item[i]), first);
    ++driver_.around().index;
  }

  MC_DEVICE void end_run() {
    MC_UNROLL
    for (int i = 0; i < outputs; ++i) moments_[i].end_run();
  }

  MC_DEVICE void finish() {
    const Record record = feed_.record();
    bool sound = true;
    MC_UNROLL
    for (int i = 0; i < outputs; ++i) sound = moments_[i].write(record, i) && sound;
    record[Layout::count] = sound ? samples_ : Layout::needs_care;
    record[Layout::first_nonfinite] = infinity;
  }

  const Launch& launch_;
  StreamFeed<walks> feed_;
  Driver<BlockSource<Real, Engine>> driver_;
  Moments<Real> moments_[outputs > 0 ? outputs : 1];
  u32 samples_ = 0, done_ = 0;
};

/// A small sampler is copied to registers; a large one is read where it lies.
template <class Sampler>
using SamplerCopy = std::conditional_t<sizeof(Sampler) <= 256, const Sampler, const Sampler&>;

template <class Sampler, class Real, class Engine, bool SharedKey>
MC_DEVICE void sum_streams(const Launch& launch) {
  using Lane = Summer<Sampler, Real, Engine, SharedKey>;
  __shared__ u32 next_slot;
  SamplerCopy<Sampler> sampler = static_cast<const Sampler*>(launch.samplers)[blockIdx.y];
  for_each_piece(launch, next_slot, [&](u32 begin, u32 end) {
    Lane lane(launch, {launch, next_slot, begin, end});
    if constexpr (Lane::walks) {
      run_walks<Real>(sampler, launch.rules, lane);
    } else {
      while (lane.next_stream()) lane.run_groups(sampler);
    }
  });
}

template <class Sampler, class Real, class Engine, bool SharedKey = false>
requires is_single<Real> __global__ void summing_kernel(const __grid_constant__ Launch launch) {
  sum_streams<Sampler, Real, Engine, SharedKey>(launch);
}

/// Told that it may have 128 registers, the assembler interleaves independent polynomials, which gains a tenth.
template <class Sampler, class Real, class Engine, bool SharedKey = false>
requires(!is_single<Real>) __global__ void __launch_bounds__(512, 1)
    summing_kernel(const __grid_constant__ Launch launch) {
  sum_streams<Sampler, Real, Engine, SharedKey>(launch);
}

/// A lane that records its streams.
template <class Sampler, class Real>
class StreamRecorder : public Recorder<GeneralSource<Sampler, Real>, group_of<Sampler, Real>> {
 public:
  using Feed = StreamFeed<kind_of<Sampler, Real> == Kind::walk>;

  MC_DEVICE StreamRecorder(const Launch& launch, const Feed& feed)
      : StreamRecorder::Recorder({}, launch.rules.layout), launch_(launch), feed_(feed) {
    if constexpr (!OwnsEngine<Sampler>) {
      engine().generator = launch.streams.generator;
      engine().sobol_table = launch.sobol_table;
    }
  }

  MC_DEVICE auto& engine() { return this->driver().source().engine(); }
  [[nodiscard]] MC_DEVICE const Feed& feed() const { return feed_; }

  MC_DEVICE bool next_stream() {
    if (started_ && launch_.blocks_used != nullptr) launch_.blocks_used[feed_.slot()] = engine().position;
    started_ = feed_.next();
    if (!started_) return false;
    engine().open(feed_.state(launch_.streams.generator));
    feed_.surround(this->driver().around());
    const std::size_t size = launch_.slots.size();
    const std::size_t per_point = size * launch_.rules.layout.columns() * launch_.streams.samples_per_stream;
    this->aim(static_cast<Real*>(launch_.values) + blockIdx.y * per_point + feed_.slot(), size, 0,
              launch_.samples(feed_.place()), launch_.streams.first_point(feed_.stream()));
    return true;
  }

 private:
  const Launch& launch_;
  Feed feed_;
  bool started_ = false;
};

template <class Real, class Sampler, class Lane>
MC_DEVICE void run_chains(const Sampler& sampler, const Launch& launch, Lane& lane) {
  const std::size_t size = launch.slots.size();
  while (lane.next_stream()) {
    u64* cells = launch.chains + lane.feed().slot();
    State& state = lane.engine().state;
    if (launch.first_step > 0) {
      for (u32 i = 0; i < 6; ++i) state.word[i] = low_half(cells[i / 2 * size] >> (i % 2 * 32));
    }
    Surroundings& around = lane.driver().around();
    around.index = lane.feed().stream();
    around.scratch = cells + launch.cells.scratch * size;
    around.scratch_stride = size;
    run_chain<Real>(sampler, launch.rules, lane, cells + ChainCells::state * size, size, launch.first_step,
                    launch.end_step);
    for (u32 i = 0; i < 3; ++i) cells[i * size] = join(state.word[2 * i], state.word[2 * i + 1]);
  }
}

template <class Sampler, class Real>
__global__ void recording_kernel(const __grid_constant__ Launch launch) {
  __shared__ u32 next_slot;
  SamplerCopy<Sampler> sampler = static_cast<const Sampler*>(launch.samplers)[blockIdx.y];
  for_each_piece(launch, next_slot, [&](u32 begin, u32 end) {
    StreamRecorder<Sampler, Real> lane(launch, {launch, next_slot, begin, end});
    if constexpr (kind_of<Sampler, Real> == Kind::chain) {
      run_chains<Real>(sampler, launch, lane);
    } else {
      run_streams<Real>(sampler, launch.rules, lane);
    }
  });
}

}  // namespace mc::detail
