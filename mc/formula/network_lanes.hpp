// A compiled network on the CPU, with a stream in each SIMD lane.
//
// One event must wait for the last through two divisions and a search, so a single history leaves a core mostly idle.
// Every event takes exactly one block of words, so lanes stay in step through their streams, while each ends its
// histories and starts the next in its own time. The arithmetic is that of NetworkSampler::step, and so are the bits.
#pragma once

#include "../../kernels/sampler/launch.hpp"
#include "../../rng/buffered_source.hpp"

#ifndef __CUDA_ARCH__
namespace mc::detail {

template <class Sampler, class Real, int Width>
class NetworkLanes {
 public:
  explicit NetworkLanes(const HostCall& call) : call_(call), sampler_(*static_cast<const Sampler*>(call.sampler)) {
    for (int lane = 0; lane < Width; ++lane) start(lane, 0);
  }

  /// Records whole streams of call.end histories.
  void run() {
    BufferedSource<Real, Width> source(*static_cast<DrawBuffer<Real>*>(call_.buffer));
    for (double step = 1; running_ > 0; ++step) {
      source.fresh();
      const V wait = widen(to_exponential<Draw>(source.bits())), uniform = widen(to_uniform<Draw>(source.bits()));
      V up_to[reactions];
      sampler_.kinetics.running_totals(count_, up_to);
      const V total = up_to[reactions - 1], pick = uniform * total;
      time_ += wait / total;

      V chosen = 0;
      MC_ALWAYS_UNROLL
      for (int i = 0; i < reactions - 1; ++i) chosen += mc::select(up_to[i] < pick, 1, 0);
      V change[species];
      find_changes(chosen, change);

      // A lane is due if a propensity is unsound, or it has passed its next time or is cut off; but not once finished.
      const auto due = (!(total < infinity) || !(time_ <= until_) || last_step_ == step) && last_step_ >= step;
      for (int lane = 0, lanes = MC_RARELY(any(due)) ? Width : 0; lane < lanes; ++lane) {
        if (due.bits.v[lane] == 0) continue;
        const bool sound = total.v[lane] < infinity;
        if (!sound) blame_reaction(lane, up_to);
        attend(lane, step, sound, change);
      }
      MC_ALWAYS_UNROLL
      for (int i = 0; i < species; ++i) count_[i] += change[i];
    }
  }

 private:
  static constexpr int species = Sampler::species, reactions = Sampler::reactions;
  using V = Lanes<double, Width>;
  using Draw = Lanes<Real, Width>;

  static V widen(const Draw& draw) { return {typename V::Raw{}, __builtin_convertvector(draw.v, typename V::Vector)}; }

  /// What each lane's chosen reaction adds to each count: by selects if reactions are few, and else lane by lane.
  void find_changes(const V& chosen, V (&change)[species]) const {
    if constexpr (reactions <= Width) {
      MC_ALWAYS_UNROLL
      for (int i = 0; i < species; ++i) {
        change[i] = sampler_.changes[i];
        MC_ALWAYS_UNROLL
        for (int reaction = 1; reaction < reactions; ++reaction)
          change[i] = mc::select(chosen == reaction, sampler_.changes[reaction * species + i], change[i]);
      }
    } else {
      for (int lane = 0; lane < Width; ++lane) {
        const double* row = &sampler_.changes[static_cast<int>(chosen.v[lane]) * species];
        for (int i = 0; i < species; ++i) change[i].v[lane] = row[i];
      }
    }
  }

  /// Notes the first reaction whose running total is not finite. Faults are numbered from 1.
  void blame_reaction(int lane, const V (&up_to)[reactions]) const {
    u32 sound = 0;
    MC_ALWAYS_UNROLL
    for (const V& total : up_to) sound += total.v[lane] < infinity ? 1 : 0;
    call_.around.scores.counters->note_fault(sound + 1);
  }

  /// Starts a history whose first event follows `step`. A lane with none left, or that nobody wants, runs on unheeded.
  void start(int lane, double step) {
    for (int i = 0; i < species; ++i) count_[i].v[lane] = sampler_.initial[i];
    time_.v[lane] = 0;
    until_.v[lane] = sampler_.times[0];
    next_[lane] = 0;
    const bool wanted = lane < call_.around.lanes_wanted && history_[lane] < call_.end;
    last_step_.v[lane] = wanted ? step + static_cast<double>(call_.rules.max_steps) : 0;
    if (!wanted) --running_;
  }

  /// Sets the counts at the lane's next time, and moves on to the one after.
  void write_counts(int lane, bool sound) {
    const std::size_t times = sampler_.times.size();
    Real* values = static_cast<Real*>(call_.values) + (history_[lane] * species * times + next_[lane]++) * Width + lane;
    for (int i = 0; i < species; ++i) values[i * times * Width] = Real(sound ? count_[i].v[lane] : not_a_number);
  }

  /// The lane has passed a time at which to count, or has reached its last step. If its history ends, its change is
  /// used up.
  void attend(int lane, double step, bool sound, V (&change)[species]) {
    const std::size_t times = sampler_.times.size();
    while (next_[lane] < times && (!sound || !(time_.v[lane] <= sampler_.times[next_[lane]])))
      write_counts(lane, sound);
    if (next_[lane] < times) {
      until_.v[lane] = sampler_.times[next_[lane]];
      if (last_step_.v[lane] != step) return;
      ++call_.around.scores.counters->capped_walks;
      for (int i = 0; i < species; ++i) count_[i].v[lane] += change[i].v[lane];
      while (next_[lane] < times) write_counts(lane, true);
    }
    for (V& own : change) own.v[lane] = 0;
    ++history_[lane];
    start(lane, step);
  }

  const HostCall& call_;
  const Sampler& sampler_;
  V count_[species]{}, time_{}, until_{};
  /// The step at which a lane's history is cut off, or 0 once the lane has finished.
  V last_step_{};
  u32 next_[Width]{}, history_[Width]{};
  int running_ = Width;
};

}  // namespace mc::detail
#endif
