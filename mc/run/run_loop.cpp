#include "run_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "../stats/estimate.hpp"
#include "../stats/goal.hpp"

namespace mc::detail {
namespace {

constexpr double slice_seconds = 0.1, seconds_a_point = 1e-4;

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

/// A run moves along in units: its streams, or for chains the steps that all of them take.
class RunLoop {
 public:
  RunLoop(Run& run, const Job& job, Executor& executor, const Supervision& supervision)
      : run_(run), plan_(run.plan), options_(plan_.options), job_(job), executor_(executor), supervision_(supervision) {
    const auto share = [&](u64 index) {
      return static_cast<u64>(static_cast<unsigned __int128>(plan_.streams()) * index / run.shard.count);
    };
    const u64 first = share(run.shard.index), end = share(run.shard.index + 1);
    const u64 length = options_.samples_per_stream;
    whole_ = {first, end - first,
              low_half(end == plan_.streams() && !plan_.chain() ? options_.samples - (end - 1) * length : length)};
    total_ = plan_.chain() && end > first ? options_.warmup + options_.samples / options_.chains : whole_.streams;
    if (run.spans.empty()) begin();
    // A longer run does a short last stream again.
    if (Span& span = run.spans.front();
        span.short_last > 0 && (span.end < end || span.short_last < whole_.last_samples)) {
      span = {span.seed, span.first, span.end - 1};
      run.tails.clear();
    }
  }

  /// It takes one slice even if the deadline has passed, so that resuming always gets somewhere.
  void advance(double deadline) {
    const double started = now(), earlier = run_.seconds;
    run_.stop_reason = StopReason::interrupted;
    run_.goal_missed = false;
    u64 size = first_size();
    const u64 at_start = done();
    bool proceed = true;
    while (!(done() > 0 && next_look(done() - 1) == done() && look())) {
      const bool late = done() > at_start && now() >= deadline;
      if (done() >= total_) return finish();
      if (late) run_.stop_reason = StopReason::time_limit;
      if (late || !proceed) return;
      if (done() > 0 && supervision_.after_slice) supervision_.after_slice();

      const u64 from = done();
      const double before = now();
      if (!take_slice(std::min({from + size, next_look(from), total_}))) return;
      run_.seconds = earlier + (now() - started);
      // Copying and merging a large state costs the same for any slice, and must stay a small part of it.
      const double took = now() - before, wanted = std::max(shortest_slice(), 10 * (took - in_executor_));
      if (done() - from == size) size = resize(size, took, std::min(wanted, deadline - now()));
      if (options_.progress) proceed = options_.progress(progress());
    }
    run_.stop_reason = StopReason::precision;
  }

  double estimate_seconds() {
    const u64 rest = total_ - std::min(total_, done());
    for (u64 size = std::min(first_size(), rest); size > 0; size = std::min(4 * size, rest)) {
      std::vector<Partial> scrap = split_off(job_, run_.partials, whole_, whole_);
      const double before = now();
      executor_.run(work(done(), done() + size), scrap, never);
      const double took = now() - before;
      if (size == rest || took > shortest_slice()) return took * static_cast<double>(rest) / static_cast<double>(size);
    }
    return 0;
  }

 private:
  void begin() {
    run_.spans = {{options_.seed, whole_.first_stream, whole_.first_stream + (plan_.chain() ? whole_.streams : 0)}};
    run_.partials.clear();
    for (std::size_t point = 0; point < job_.points.size(); ++point) {
      run_.partials.emplace_back(shape_of(job_))
          .chains.resize(plan_.chain() ? whole_.streams * job_.chain_cells().size : 0);
    }
  }

  [[nodiscard]] u64 done() const { return plan_.chain() ? run_.steps : run_.spans.front().end - whole_.first_stream; }

  [[nodiscard]] Work work(u64 from, u64 to) const {
    if (plan_.chain()) return {whole_.first_stream, whole_.streams, 0, from, to};
    Work part = whole_.part(from, to, job_.streams.samples_per_stream);
    part.streams_to_come = total_ - std::min(total_, to + 1);  // the last may be short
    return part;
  }

  [[nodiscard]] u64 samples_a_unit() const { return plan_.chain() ? whole_.streams : options_.samples_per_stream; }

  /// In seconds. An executor hands in all of its tally bins for every slice, at about a gigabyte a second.
  [[nodiscard]] double shortest_slice() const {
    const double bins = 1.0 * job_.tally_bins * job_.streams.batches * static_cast<double>(job_.points.size());
    return std::max(slice_seconds, 10 * bins * TallyBins::limbs * sizeof(u32) / 1e9);
  }

  /// Enough to fill the hardware, and to outweigh what a slice costs for each point.
  u64 least_size() {
    if (plan_.chain()) return 1;
    const double worthwhile =
        seconds_a_point * executor_.nominal_speed() / plan_.words / static_cast<double>(samples_a_unit());
    return std::max(divide_up<u64>(executor_.width(), job_.points.size()), static_cast<u64>(worthwhile));
  }

  u64 first_size() {
    const double words = plan_.words * static_cast<double>(samples_a_unit() * job_.points.size());
    // Too few chains leave most of the hardware idle.
    const double used =
        plan_.chain() ? std::min(1.0, static_cast<double>(whole_.streams) / static_cast<double>(executor_.width())) : 1;
    return std::max(least_size(),
                    static_cast<u64>(0.2 * shortest_slice() * used * executor_.nominal_speed() / std::max(words, 1.0)));
  }

  u64 resize(u64 size, double took, double wanted) {
    const u64 least = least_size();
    const auto scaled = static_cast<u64>(static_cast<double>(size) * std::clamp(wanted / took, 0.0, 16.0));
    return std::max(least, scaled / least * least);
  }

  /// The first count of units after `after` at which the run is looked at. The counts depend on nothing but the plan,
  /// so a goal stops a run at the same place however it was sliced.
  [[nodiscard]] u64 next_look(u64 after) const {
    const bool for_history = supervision_.for_file && job_.points.size() == 1;
    if (!plan_.has_goal() && !for_history) return ~u64{0};
    const u64 warmup = job_.rules.warmup;
    u64 count =
        plan_.quasi() ? job_.streams.batches : divide_up(least_samples_for_goal, std::max<u64>(samples_a_unit(), 1));
    if (plan_.chain()) count = std::max<u64>(count, 16);
    while (warmup + count <= after) {
      const bool fine = plan_.has_goal() && !plan_.quasi();
      count += fine ? divide_up<u64>(count, 5) : !plan_.has_goal() && count < sparse_looks_below ? 3 * count : count;
    }
    return warmup + count;
  }

  bool take_slice(u64 to) {
    const u64 from = done();
    const bool short_last = !plan_.chain() && to == total_ && whole_.last_samples < options_.samples_per_stream;
    const bool apart = short_last && supervision_.for_file;
    if (apart && to - from > 1) return take_slice(to - 1);

    const Work piece = work(from, to);
    // A slice is added in place unless an interrupt could then spoil earlier ones.
    const bool in_place = (supervision_.interrupt == nullptr || from == 0) && !apart;
    std::vector<Partial> slice = in_place ? std::vector<Partial>() : split_off(job_, run_.partials, whole_, piece);
    std::vector<Partial>& target = in_place ? run_.partials : slice;
    const double before = now();
    if (!executor_.run(piece, target, supervision_.interrupt != nullptr ? *supervision_.interrupt : never)) {
      if (in_place) begin();
      return false;
    }
    in_executor_ = now() - before;
    check(target);
    if (apart) {
      run_.tails = std::move(slice);
    } else if (!in_place) {
      rejoin(job_, run_.partials, whole_, piece, slice);
    }
    if (plan_.chain()) {
      run_.steps = to;
    } else {
      run_.spans.front().end = whole_.first_stream + to;
      run_.spans.front().short_last = short_last ? whole_.last_samples : 0;
    }
    return true;
  }

  void check(const std::vector<Partial>& partials) const {
    const auto at = [&](std::size_t point) {
      return plan_.sweep.keys.empty() ? "" : " at " + plan_.sweep.label(point);
    };
    const auto worst = std::ranges::min_element(partials, {}, &Partial::first_nonfinite);
    if (options_.on_nonfinite == OnNonfinite::stop && worst->first_nonfinite < infinity) {
      const auto sample = static_cast<u64>(worst->first_nonfinite);
      const auto point = static_cast<std::size_t>(worst - partials.begin());
      throw NonfiniteSample(fmt::format("sample {}{} gave NaN or infinity", sample, at(point)), sample, point);
    }
    for (std::size_t point = 0; point < partials.size(); ++point) {
      if (partials[point].counters.bad_weights == 0) continue;
      throw Error(
          fmt::format("a tally{} was scored with a weight that is NaN or beyond 9e18; rescale the weights", at(point)));
    }
  }

  /// Adds to the history, and says whether the goal is met.
  bool look() {
    if (supervision_.for_file) record_look();
    return plan_.has_goal() && goal_met();
  }

  void record_look() {
    const Look latest = look_at(run_);
    std::erase_if(run_.history, [&](const Look& earlier) { return earlier.samples >= latest.samples; });
    run_.history.push_back(latest);
  }

  bool goal_met() { return goal_obstacle(run_).empty(); }

  void finish() {
    run_.stop_reason = StopReason::samples;
    run_.goal_missed = plan_.has_goal() && !goal_met();
  }

  [[nodiscard]] Progress progress() const {
    const Estimate first = first_estimate(run_);
    return {samples_of(run_), static_cast<double>(done()) / static_cast<double>(total_), run_.seconds, first.mean,
            first.error};
  }

  /// Below about a GPU's worth of streams a slice takes as long whatever its size, so the history's looks are sparser.
  static constexpr u64 sparse_looks_below = 1 << 18;

  Run& run_;
  const Plan& plan_;
  const Options& options_;
  const Job& job_;
  Executor& executor_;
  const Supervision& supervision_;
  Work whole_;
  u64 total_ = 0;
  /// Of the last slice, in seconds.
  double in_executor_ = 0;
};

/// The run's first samples, or the first measurements of its first chain, drawn again.
void keep_samples(Run& run, const Job& job, Executor& executor, const std::atomic<bool>& cancel) {
  const Plan& plan = run.plan;
  const u64 wanted =
      std::min(plan.options.keep_samples, plan.options.samples / (plan.chain() ? plan.options.chains : 1));
  const Layout& layout = job.rules.layout;
  if (wanted == 0 || layout.outputs == 0 || (!run.kept.empty() && run.kept.front().size() == wanted * layout.outputs))
    return;
  const u64 length = plan.options.samples_per_stream;
  const Work work = plan.chain() ? Work{0, 1, 0, 0, plan.options.warmup + wanted}
                                 : Work{0, divide_up(wanted, length), low_half((wanted - 1) % length + 1)};
  run.kept.assign(job.points.size(), {});
  for (std::size_t point = 0; point < job.points.size(); ++point) {
    Streams streams = job.streams;
    streams.offset = job.points[point].stream_offset;
    const std::vector<double> values = executor.inspect(point, streams, work, cancel).values;
    if (cancel) return run.kept.clear();
    for (auto row = values.begin(); row != values.end(); row += layout.first_probe()) {
      run.kept[point].insert(run.kept[point].end(), row, row + layout.outputs);
    }
  }
}

}  // namespace

void advance(Run& run, const Job& job, Executor& executor, const Supervision& supervision) {
  const double deadline =
      run.plan.options.time_limit > 0 ? now() + run.plan.options.time_limit - supervision.seconds_spent : infinity;
  keep_samples(run, job, executor, supervision.interrupt != nullptr ? *supervision.interrupt : never);
  RunLoop(run, job, executor, supervision).advance(deadline);
}

double estimate_seconds(const Run& run, const Job& job, Executor& executor) {
  Run copy = run;
  const Supervision none;
  return RunLoop(copy, job, executor, none).estimate_seconds();
}

}  // namespace mc::detail
