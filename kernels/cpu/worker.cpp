#include "worker.hpp"

#include <cstring>

#include "lane_counts.hpp"

namespace mc::detail {

HostChoice general_kernel(const KernelTable& kernels, Isa isa) {
  if (!kernels.lanes) return {kernels.baseline, 1, false, "the model is not written for lanes"};
  HostKernel kernel = kernels.baseline;
  if (isa == Isa::avx2) kernel = kernels.avx2;
  if (isa == Isa::avx512) kernel = kernels.avx512;
  return {kernel, static_cast<int>(isa) / (kernels.single ? 4 : 8), false, "the model's hints allow lanes"};
}

HostChoice fastest_kernel(const Job& job, Isa isa) {
  const KernelTable& kernels = *job.kernels;
  const Layout& layout = job.rules.layout;
  HostChoice choice = general_kernel(kernels, isa);
  if (kernels.lanes_in_step != static_cast<int>(isa) / 8) return choice;
  if (layout.antithetic || job.streams.generator == Generator::sobol) {
    choice.reason = "histories with antithetic pairs or Sobol points cannot keep in step";
  } else if (u64{job.streams.samples_per_stream} * layout.columns() > 1 << 18) {
    choice.reason = "the values of a stream in every lane would not fit in the cache";
  } else {
    choice = {kernels.in_step, kernels.lanes_in_step, true, "a compiled network's histories keep in step"};
  }
  return choice;
}

template <class Real>
CpuWorker<Real>::CpuWorker(const Job& job, Isa isa, Generator generator, const std::atomic<bool>& cancel,
                           const HostChoice& choice)
    : job_(job),
      layout_(job.rules.layout),
      isa_(isa),
      lanes_(choice.lanes),
      kernel_(choice.kernel),
      cancel_(cancel),
      // Whole groups of samples, in about 16 kB.
      piece_(choice.whole_streams
                 ? job.streams.samples_per_stream
                 : std::clamp<u32>(16384 / sizeof(Real) / lanes_ / std::max(layout_.columns(), 1U) / 4 * 4, 4, 256)),
      buffer_(std::make_unique<DrawBuffer<Real>>(isa, generator, lanes_)),
      values_(divide_up(sizeof(Real) * piece_ * layout_.columns() * lanes_, sizeof(Line))),
      scratch_(divide_up(sizeof(u64) * job.scratch_cells * lanes_, sizeof(Line))),
      records_(std::size_t{layout_.chain_fields()} * lanes_),
      tally_(std::size_t{job.tally_bins} * TallyBins::limbs),
      histograms_(job.histograms.size() * histogram_size) {
  call_.buffer = buffer_.get();
  call_.rules = job.rules;
  call_.values = values_.data();
  call_.around.scratch.stride = lanes_;
  call_.around.scores.batch.bins = job.tally_bins;
}

template <class Real>
CpuWorker<Real> CpuWorker<Real>::traced(const Job& job, Isa isa, const std::atomic<bool>& cancel,
                                        decltype(HostCall::listen) listen, void* listener) {
  CpuWorker worker(job, isa, job.streams.generator, cancel, {job.kernels->traced});
  worker.call_.listen = listen;
  worker.call_.listener = listener;
  return worker;
}

template <class Real>
void CpuWorker<Real>::select_point(const HostPoint& point, Counters* counters) {
  call_.sampler = point.sampler.data();
  call_.around.scores.counters = counters;
  call_.around.scores.batch.data = counters != nullptr && !tally_.empty() ? tally_.data() : nullptr;
}

template <class Real>
template <class Body>
void CpuWorker<Real>::for_each_group(const Streams& streams, const StreamRun& run, const Body& body) {
  State states[DrawBuffer<Real>::most_lanes];
  u32 points[DrawBuffer<Real>::most_lanes];
  State state{};
  for (u64 done = 0; done < run.count && !cancel_; done += lanes_) {
    const u64 first = run.first + done * run.step;
    const int wanted = static_cast<int>(std::min<u64>(lanes_, run.count - done));
    for (int lane = 0; lane < lanes_; ++lane) {
      // Spare lanes repeat the last stream.
      const u64 stream = first + std::min(lane, wanted - 1) * run.step;
      if (lane < wanted)
        state = stream == run.first ? streams.state(stream) : streams.state_after(state, run.step, stream);
      states[lane] = state;
      points[lane] = streams.first_point(stream);
    }
    buffer_->open(states, points);
    call_.around.lanes_wanted = wanted;
    body(first, wanted);
  }
}

template <class Real>
void CpuWorker<Real>::run_samples(u64 first_index, u32 samples, const Sink& sink) {
  std::ranges::fill(scratch_, Line{});
  call_.around.scratch.base = reinterpret_cast<u64*>(scratch_.data());
  for (call_.first = 0; call_.first < samples && !cancel_; call_.first = call_.end) {
    call_.end = std::min<u64>(call_.first + piece_, samples);
    call_.around.index = first_index + call_.first;
    kernel_(call_);
    sink(static_cast<Real*>(call_.values), call_.first, low_half(call_.end - call_.first));
  }
}

template <class Real>
template <class Body>
void CpuWorker<Real>::for_each_chain(const Streams& streams, const StreamRun& run, const Work& work, u64* cells,
                                     const Body& body) {
  // Neighbouring chains share cache lines, so each is worked on in a copy. That has its scratch aligned, too.
  const u32 size = job_.chain_cells().size, no_point = 0;
  std::vector<u64> own(size);
  State opening{};
  for (u64 done = 0, chain = run.first; done < run.count && !cancel_; ++done, chain += run.step) {
    u64* stored = cells != nullptr ? cells + (chain - run.first) * size : nullptr;
    if (stored != nullptr) std::copy_n(stored, size, own.data());
    if (stored == nullptr) std::ranges::fill(own, 0);
    if (work.first_step > 0) {
      std::memcpy(&opening, own.data(), sizeof opening);
    } else {
      opening = done == 0 ? streams.state(chain) : streams.state_after(opening, run.step, chain);
    }
    buffer_->open(&opening, &no_point);
    body(chain, own.data());
    buffer_->expect(buffer_->position);
    if (stored != nullptr) std::ranges::copy(own, stored);
  }
}

template <class Real>
template <class AnySink>
void CpuWorker<Real>::run_chain(u64 chain, const Work& work, u64* cells, const AnySink& sink) {
  call_.around.index = chain;
  call_.around.scratch.base = cells + job_.chain_cells().scratch;
  call_.chain_state = cells + ChainCells::state;
  const Pace& pace = job_.rules.pace;
  for (call_.first = work.first_step; call_.first < work.end_step && !cancel_; call_.first = call_.end) {
    call_.end = std::min(call_.first + piece_, work.end_step);
    kernel_(call_);
    const u64 first = pace.measured_by(call_.first), end = pace.measured_by(call_.end);
    if (end > first) sink(static_cast<Real*>(call_.values), first, low_half(end - first));
  }
  const State state = buffer_->state_at(buffer_->position);
  std::memcpy(cells, &state, sizeof state);
}

template <class Real>
void CpuWorker<Real>::summarise_lanes(const Analysis& analysis, u32 count, int wanted, u64 first_index, u64 lane_step) {
  const auto stride = static_cast<std::size_t>(lanes_);
  Real* values = static_cast<Real*>(call_.values);
  const auto one_lane = [&](int lane) { return ValueTable<Real>{values + lane, stride, layout_.columns()}; };
  const int width = lanes_ == 1 ? 1 : static_cast<int>(isa_) / 8;
  for (int first = 0; first < wanted; first += width) {
    bool done = false;
    if (lanes_ > 1) {
      with_isa(isa_, [&](auto bytes) {
        const ValueTable<Real, Lanes<double, bytes / 8>> table{values + first, stride, layout_.columns()};
        done = all_finite(table, layout_, 0, count);
        if (!done) return;
        for_each_counted_column(layout_, analysis, [&](u32 histogram, u32 column) {
          count_lanes(table, column, count, wanted - first, analysis.histograms[histogram],
                      std::span(histograms_).subspan(std::size_t{histogram} * histogram_size));
        });
        combine(table, layout_, count, analysis.slopes);
        accumulate(table, layout_, 0, count, analysis.pairs, {&records_[first], stride});
      });
    }
    for (int lane = first; !done && lane < std::min(first + width, wanted); ++lane) {
      summarise(one_lane(lane), layout_, count, analysis, {&records_[lane], stride}, histograms_.data(),
                first_index + lane * lane_step, 1);
    }
  }
}

template <class Real>
void CpuWorker<Real>::sum(const HostPoint& point, const Streams& streams, const StreamRun& run, Partial& partial) {
  select_point(point, &partial.counters);
  const auto record = [&](int lane) { return Record{&records_[lane], static_cast<std::size_t>(lanes_)}; };
  for_each_group(streams, run, [&](u64 stream, int wanted) {
    for (int lane = 0; lane < lanes_; ++lane) record(lane).clear(layout_);
    const u64 index = stream * streams.samples_per_stream;
    run_samples(index, run.samples, [&](Real* /*values*/, u64 first, u32 count) {
      summarise_lanes(point.analysis, count, wanted, index + first, run.step * streams.samples_per_stream);
    });
    for (int lane = 0; lane < wanted; ++lane) {
      partial.fold(record(lane), layout_, job_.pairs.data(), low_half((stream + lane * run.step) % streams.batches));
    }
  });
}

template <class Real>
void CpuWorker<Real>::advance(const HostPoint& point, const Streams& streams, const StreamRun& run, const Work& work,
                              u64* cells, Partial& partial) {
  select_point(point, &partial.counters);
  const ChainCells places = job_.chain_cells();
  const Record record{records_.data(), 1};
  for_each_chain(streams, run, work, cells, [&](u64 chain, u64* own) {
    std::memcpy(record.data, &own[places.record], layout_.chain_fields() * sizeof(double));
    if (work.first_step == 0) record.clear(layout_);
    run_chain(chain, work, own, [&](Real* values, u64 first, u32 count) {
      summarise(ValueTable<Real>{values, 1, layout_.columns()}, layout_, count, point.analysis, record,
                histograms_.data(), first * job_.chains + chain, job_.chains);
    });
    partial.first_nonfinite = std::min(partial.first_nonfinite, record[Layout::first_nonfinite]);
    std::memcpy(&own[places.record], record.data, layout_.chain_fields() * sizeof(double));
  });
}

template <class Real>
void CpuWorker<Real>::inspect(const HostPoint& point, const Streams& streams, const StreamRun& run, const Work& work,
                              u64* cells, RawSamples& raw) {
  select_point(point, nullptr);
  std::vector<double>& values = raw.values;
  call_.truths = &raw.truths;
  call_.around.probe = work.probe;
  const u64 length = layout_.chain ? work.measurements(job_.rules.pace) : run.samples;
  const u64 measured_before = job_.rules.pace.measured_by(work.first_step);
  const u32 columns = layout_.sampled();
  // Makes room for the values of so many streams, and returns what copies them there.
  const auto copier = [&](int wanted) -> Sink {
    const std::size_t start = values.size();
    values.resize(start + wanted * length * columns);
    return [&, start, wanted](Real* piece, u64 first, u32 count) {
      for (int lane = 0; lane < wanted; ++lane) {
        const ValueTable<Real> table{piece + lane, static_cast<std::size_t>(lanes_), layout_.columns()};
        double* to = values.data() + start + (lane * length + first - measured_before) * columns;
        for (u32 i = 0; i < count * columns; ++i) to[i] = table.get(i / columns, i % columns);
      }
    };
  };
  if (layout_.chain) {
    for_each_chain(streams, run, work, cells, [&](u64 chain, u64* own) {
      run_chain(chain, work, own, copier(1));
      raw.blocks_used += buffer_->position;
    });
  } else {
    for_each_group(streams, run, [&](u64 stream, int wanted) {
      run_samples(stream * streams.samples_per_stream, run.samples, copier(wanted));
      raw.blocks_used += buffer_->position * wanted;
    });
  }
  call_.truths = nullptr;
}

template class CpuWorker<float>;
template class CpuWorker<double>;

}  // namespace mc::detail
