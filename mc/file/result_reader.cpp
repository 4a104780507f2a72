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
  const std::vector<u64> stored = file.counts("/checkpoint/sums");
  for (std::span<const u64> words = stored; !words.empty();) {
    std::vector<Partial>& next = run.partials.size() < points ? run.partials : run.tails;
    next.push_back(Partial::read(shape_of(job), words));
  }
  u64 chains = 0;
  for (const Span& span : run.spans) chains += run.plan.chain() ? span.end - span.first : 0;
  bool fits = run.partials.size() == points && (run.tails.empty() || run.tails.size() == points) && !run.spans.empty();
  for (const Partial& partial : run.partials) fits = fits && partial.chains.size() == chains * job.chain_cells().size;
  const std::size_t followed = followed_outputs(run.plan).size();
  for (const HistoryEntry& entry : run.history)
    fits = fits && entry.means.size() == followed && entry.errors.size() == followed;
  if (!fits) throw Error("the stored sums do not fit the plan");

  const std::vector<double> kept = file.numbers("/checkpoint/kept");
  const std::size_t each = kept.size() / points;
  for (std::size_t point = 0; each > 0 && point < points; ++point) {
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
  file.verify();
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
