#include "merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "../system/remedy.hpp"
#include "identity.hpp"

namespace mc::detail {
namespace {

/// A span, where it came from, and its chains: [point][cell].
struct Piece {
  Span span;
  std::string file;
  std::vector<std::vector<u64>> chains;
};

/// Whether two spans have a stream in common.
bool overlap(const Plan& plan, const Span& a, const Span& b) {
  if (plan.options.seeding == Seeding::subsequence) {
    // Different seeds can give MRG32k3a the same state.
    const auto start = [&](const Span& span) { return seeded_state(plan.options.generator, span.seed); };
    return std::ranges::equal(start(a).word, start(b).word) && a.first < b.end && b.first < a.end;
  }
  // By seed, stream k is seed + k, modulo 2^64; and points that do not share streams repeat that at intervals.
  u64 ahead = (b.seed + b.first) - (a.seed + a.first), behind = -ahead;
  if (!plan.options.common && std::min(ahead, behind) / point_spacing < plan.sweep.size()) {
    ahead %= point_spacing;
    behind %= point_spacing;
  }
  return ahead < a.end - a.first || behind < b.end - b.first;
}

/// What a pilot found at one point, as lists of numbers that are of one kind each.
using Findings = std::vector<std::vector<double>>;

Findings proposal_of(const PlanPoint& point) {
  const Proposal& proposal = point.training.proposal;
  return {proposal.shares, proposal.means, proposal.factors};
}

Findings tuning_of(const PlanPoint& point) {
  const PosteriorTuning& tuning = point.tuning;
  return {tuning.mean, tuning.factor, tuning.starts, {tuning.walk_size}, {tuning.independent_share}};
}

Findings centrings_of(const PlanPoint& point) {
  Findings findings;
  // A centre near 0 is judged beside the spread, 1 / scale. The scale is also judged alone, or a huge centre would hide
  // it.
  for (const Centring& centring : point.centrings)
    findings.insert(findings.end(), {{centring.centre, 1 / centring.scale}, {centring.scale}});
  return findings;
}

Findings bins_of(const PlanPoint& point) {
  Findings findings;
  for (const HistogramCore& core : point.histogram_cores)
    findings.insert(findings.end(), {{core.low}, {core.logarithmic ? -core.width : core.width}});
  for (const WeightedAxis& axis : point.weighted_axes)
    findings.insert(findings.end(), {axis.edges, {axis.low}, {axis.width}});
  return findings;
}

void check_alike(const Run& first, const Run& other, const std::string& names) {
  const auto refuse_if = [&](bool wrong, const std::string& why) {
    if (wrong) throw InputError(fmt::format("{} cannot be merged: {}", names, why));
  };
  const std::string difference = plan_difference(first.plan, other.plan);
  refuse_if(!difference.empty(), "from the first to the second, " + difference);
  const std::string change = fingerprint_difference(first.plan.fingerprint, first.backend, other);
  refuse_if(!change.empty(), "from the first to the second, " + change);
  refuse_if(first.draw_layout != other.draw_layout, "they use their random words differently");
  refuse_if(!first.plan.legs.same_as(other.plan.legs),
            "they have different bumps or levels; run them on the same back end, and without a precision goal");
  // Releases may round a pilot otherwise, which does no harm unless the bits were promised.
  const double rounding = first.plan.portable() ? 0 : 1e-9;
  const auto same = [&](Findings (*findings)(const PlanPoint&)) {
    const auto near = [&](const std::vector<double>& a, const std::vector<double>& b) {
      double size = 0;
      for (const double number : a) size = std::max(size, std::isfinite(number) ? std::abs(number) : 0);
      return std::ranges::equal(a, b, [&](double x, double y) { return x == y || std::abs(x - y) <= rounding * size; });
    };
    const auto all_near = [&](const Findings& a, const Findings& b) { return std::ranges::equal(a, b, near); };
    return std::ranges::equal(first.plan.points, other.plan.points, all_near, findings, findings);
  };
  refuse_if(!same(proposal_of), "their pilots found different proposals; use shards of one seed, on the same back end");
  refuse_if(!same(tuning_of), "their pilots tuned the proposal differently; run them on the same back end");
  refuse_if(!same(centrings_of), "their pilots centred the outputs differently; run them on the same back end");
  refuse_if(!same(bins_of), "their histograms have different bins; run them on the same back end");
  if (first.steps != other.steps && first.steps > 0 && other.steps > 0) {
    throw RemediableError(names + " cannot be merged: their chains have different lengths; finish the shorter",
                          Remedy::resume);
  }
}

Run read_part(const std::string& path) {
  Run run = read_result(path);
  if (run.plan.has_pilot_left() && !has_begun(run))
    throw RemediableError(path + " has no samples, since it stopped in its pilot; finish it", Remedy::resume);
  return run;
}

/// The merged run has the plan and the raw samples of the lowest seed and shard; of equals, the longest.
bool leads(const Run& a, const Run& b) {
  const Options &own = a.plan.options, &other = b.plan.options;
  return std::tie(own.seed, a.shard.index, other.samples) < std::tie(other.seed, b.shard.index, own.samples);
}

void take_pieces(Run& run, const std::string& file, std::vector<Piece>& pieces) {
  const u64 cells = run.plan.chain() ? run.plan.bare_job().chain_cells().size : 0;
  u64 done = 0;
  for (const Span& span : run.spans) {
    Piece piece{span, file, {}};
    const u64 size = (span.end - span.first) * cells;
    for (const Partial& partial : run.partials)
      piece.chains.emplace_back(partial.chains.data() + done, partial.chains.data() + done + size);
    done += size;
    if (span.end > span.first && (!run.plan.chain() || run.steps > 0)) pieces.push_back(std::move(piece));
  }
  for (Partial& partial : run.partials) partial.chains.clear();
}

/// Takes what pilots found for only one of the two.
void add_findings(Plan& total, Plan& more) {
  total.traits.resize(std::max(total.traits.size(), more.traits.size()));
  for (std::size_t i = 0; i < more.traits.size(); ++i) total.traits[i] = total.traits[i].joined_with(more.traits[i]);
  for (std::size_t point = 0; point < total.points.size(); ++point) {
    PlanPoint &own = total.points[point], &other = more.points[point];
    if (own.supports.empty()) own.supports = std::move(other.supports);
    if (own.sobol_looks.empty()) own.sobol_looks = std::move(other.sobol_looks);
  }
}

/// A file from before chains kept blocks merges with a newer one, which then loses its own.
void drop_blocks(Plan& plan, std::vector<Piece>& pieces) {
  plan.chain_blocks = 0;
  const std::size_t kept = plan.bare_job().chain_cells().size;
  for (Piece& piece : pieces) {
    const std::size_t chains = piece.span.end - piece.span.first;
    for (std::vector<u64>& cells : piece.chains) {
      std::vector<u64> shorter;
      for (std::size_t chain = 0; chain < chains; ++chain)
        std::copy_n(&cells[chain * (cells.size() / chains)], kept, std::back_inserter(shorter));
      cells = std::move(shorter);
    }
  }
}

void add(Run& total, Run& more) {
  add_findings(total.plan, more.plan);
  const Shape shape = shape_of(total.plan.bare_job());
  for (std::size_t point = 0; point < total.partials.size(); ++point) {
    total.partials[point].merge(more.partials[point]);
    if (total.short_streams.empty() || more.short_streams.empty()) continue;
    Partial both = total.short_streams[point].unpack(shape);
    both.merge(more.short_streams[point].unpack(shape));
    total.short_streams[point] = PackedPartial(both);
  }
  if (total.short_streams.empty()) total.short_streams = std::move(more.short_streams);
  total.steps = std::max(total.steps, more.steps);
  total.seconds += more.seconds;
}

/// Joins the pieces in order, and says what is missing between them.
std::vector<std::string> lay_out(Run& run, const std::vector<Piece>& pieces) {
  std::vector<std::string> gaps;
  run.spans.clear();
  for (const Piece& piece : pieces) {
    Span* last = !run.spans.empty() && run.spans.back().seed == piece.span.seed ? &run.spans.back() : nullptr;
    const u64 expected = last != nullptr ? last->end : 0;
    if (piece.span.first > expected) gaps.push_back(fmt::format("{} to {}", expected, piece.span.first - 1));
    if (last != nullptr && piece.span.first == expected && last->short_last == 0) {
      *last = {last->seed, last->first, piece.span.end, piece.span.short_last};
    } else {
      run.spans.push_back(piece.span);
    }
    for (std::size_t point = 0; point < run.partials.size(); ++point)
      std::ranges::copy(piece.chains[point], std::back_inserter(run.partials[point].chains));
  }
  return gaps;
}

}  // namespace

Run merge_files(const std::vector<std::string>& paths) {
  Run merged;
  std::vector<Piece> pieces;
  std::vector<std::pair<u64, u64>> expected_ends;
  bool mixed = false, all_finished = true, all_have_blocks = true;
  for (std::size_t part = 0; part < paths.size(); ++part) {
    const std::string& path = paths[part];
    Run next = read_part(path);
    const Plan& plan = next.plan;
    if (next.shard.count > 1 || !finished(next)) expected_ends.emplace_back(plan.options.seed, plan.streams());
    all_finished = all_finished && finished(next);
    all_have_blocks = all_have_blocks && plan.chain_blocks > 0;
    // A part names only its latest build, so its warning is all that tells of an earlier one.
    mixed = mixed || std::ranges::count(next.warnings, codes::mixed_builds, &Warning::code) > 0;
    take_pieces(next, path, pieces);
    if (part > 0) {
      check_alike(merged, next, paths.front() + " and " + path);
      mixed = mixed || !build_of(merged).unlike(build_of(next)).empty();
      if (leads(next, merged)) std::swap(merged, next);
      add(merged, next);
    } else {
      merged = std::move(next);
    }
  }
  if (pieces.empty()) throw InputError("these files hold no samples");

  if (merged.plan.chain() && !all_have_blocks) drop_blocks(merged.plan, pieces);
  std::ranges::sort(pieces, {}, [](const Piece& piece) { return std::pair(piece.span.seed, piece.span.first); });
  for (auto a = pieces.begin(); a != pieces.end(); ++a) {
    const auto b = std::find_if(a + 1, pieces.end(),
                                [&](const Piece& other) { return overlap(merged.plan, a->span, other.span); });
    if (b == pieces.end()) continue;
    throw InputError(fmt::format("{} and {} overlap: they used some of the same streams{}", a->file, b->file,
                                 merged.plan.options.seeding == Seeding::subsequence || a->span.seed == b->span.seed
                                     ? ""
                                     : ", since by seed stream k starts from seed + k"));
  }
  std::vector<std::string> gaps = lay_out(merged, pieces);
  for (std::size_t i = 0; i < merged.spans.size(); ++i) {
    const Span& span = merged.spans[i];
    u64 end = 0;
    for (const auto& [seed, streams] : expected_ends) end = std::max(end, seed == span.seed ? streams : 0);
    const bool last_of_seed = i + 1 == merged.spans.size() || merged.spans[i + 1].seed != span.seed;
    if (last_of_seed && span.end < end) gaps.push_back(fmt::format("{} to {}", span.end, end - 1));
  }

  merged.shard = {};
  merged.history.clear();
  merged.warnings.clear();
  merged.goal_missed = false;
  merged.waiting_since = 0;
  const Options& options = merged.plan.options;
  const bool cut_short = merged.plan.chain() && !all_finished &&
                         merged.steps < merged.plan.pace().steps_for(options.samples / options.chains);
  merged.stop_reason = gaps.empty() && !cut_short ? StopReason::samples : StopReason::interrupted;
  if (!gaps.empty()) {
    merged.warnings.push_back(
        {codes::gaps, fmt::format("there are gaps: {} {} are missing; the result is that of the others",
                                  merged.plan.chain() ? "chains" : "streams", fmt::join(gaps, ", "))});
  }
  if (mixed) {
    merged.warnings.push_back(
        {codes::mixed_builds,
         "the parts came from different back ends, builds or processors, so no single run gives these bits"});
  }
  merged.version = program_version();
  return merged;
}

}  // namespace mc::detail
