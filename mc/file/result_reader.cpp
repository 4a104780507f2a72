#include <fmt/format.h>

#include "../system/text_file.hpp"
#include "result_file.hpp"
#include "run_text.hpp"

namespace mc::detail {
namespace {

/// Not a fault in the file's bytes.
class Unreadable : public InputError {
  using InputError::InputError;
};

void read_sums(const h5::Reader& file, Run& run) {
  const Job job = run.plan.bare_job();
  const std::size_t points = run.plan.points.size();
  u64 chains = 0;
  for (const Span& span : run.spans) chains += run.plan.chain() ? span.end - span.first : 0;
  const u64 cells = chains * job.chain_cells().size;
  // Every partial has as many words, so they are read a group at a time. The tails follow the points.
  std::vector<u64> words;
  Partial(shape_of(job)).write(words);
  const std::size_t each_partial = words.size() + cells, stored = file.size("/checkpoint/sums");
  const std::size_t count = stored / each_partial;
  bool fits = stored % each_partial == 0 && (count == points || count == 2 * points) && !run.spans.empty();
  for (std::size_t first = 0; fits && first < count; first += points_at_once(job)) {
    const std::size_t group = std::min(points_at_once(job), count - first);
    words = file.counts("/checkpoint/sums", first * each_partial, group * each_partial);
    std::span<const u64> rest = words;
    for (std::size_t i = first; i < first + group; ++i) {
      Partial partial = Partial::read(shape_of(job), rest);
      fits = fits && partial.chains.size() == cells;
      if (i < points) {
        run.partials.push_back(std::move(partial));
      } else {
        run.short_streams.emplace_back(partial);
      }
    }
  }
  if (run.plan.pilot.units > 0) {
    run.plan.pilot.values = file.numbers("/checkpoint/pilot_values");
    run.plan.pilot.chains = file.counts("/checkpoint/pilot_chains", 0, file.size("/checkpoint/pilot_chains"));
  }
  fits = fits && pilot_progress_fits(run.plan);
  const std::size_t followed = followed_outputs(run.plan).size();
  for (const HistoryEntry& entry : run.history)
    fits = fits && entry.means.size() == followed && entry.errors.size() == followed;
  if (!fits) throw Error("the stored sums do not fit the plan");

  const std::vector<double> kept = file.numbers("/checkpoint/kept");
  const std::size_t each = kept.size() / run.plan.sweep.size();
  for (std::size_t point = 0; each > 0 && point < run.plan.sweep.size(); ++point) {
    run.kept.emplace_back(kept.data() + point * each, kept.data() + (point + 1) * each);
  }
}

FileContent decode(const h5::Reader& file, const std::string& name) {
  if (!file.has_attribute("format") || file.text_attribute("format") != "mcsim") {
    file.verify();
    throw Unreadable(name + " is an HDF5 file, but not an mcsim result");
  }
  if (const int version = file.integer_attribute("format_version"); version > format_version) {
    throw Unreadable(fmt::format("{} has format version {}, and this mcsim reads up to {}; use a newer mcsim", name,
                                 version, format_version));
  }
  file.verify("/checkpoint/sums");  // those are read below
  if (file.text_attribute("content") == "seeding") return SeedingJson{file.text("/json")};

  Run run = read_run(file.text("/checkpoint/run"));
  run.version = file.text_attribute("mcsim_version");
  run.draw_layout = file.integer_attribute("draw_layout_version");
  if (file.has("/sources/model")) run.plan.source = file.text("/sources/model");
  for (const std::string& data : file.texts("/sources/data_names")) {
    run.data_files.push_back({data, file.text(fmt::format("/sources/data/{}", run.data_files.size()))});
  }
  read_sums(file, run);
  return run;
}

}  // namespace

FileContent read_any(const std::filesystem::path& path) {
  std::string bytes = read_file(path, std::size_t{1} << 35);
  if (!bytes.starts_with("\x89HDF"))
    throw InputError(path.string() + " is not an mcsim result, or is damaged: it does not start as an HDF5 file");
  try {
    return decode(h5::Reader(std::move(bytes)), path.string());
  } catch (const Unreadable&) {
    throw;
  } catch (const Error& error) {
    throw InputError(fmt::format("{} is damaged or cut short ({}); it was left as it is", path.string(), error.what()));
  }
}

Run read_result(const std::filesystem::path& path) {
  FileContent content = read_any(path);
  if (!std::holds_alternative<Run>(content)) throw InputError(path.string() + " holds a seeding test, not a run");
  return std::get<Run>(std::move(content));
}

}  // namespace mc::detail
