#include "seeding_lab.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace mc::detail {

std::vector<Effect> effects_on_model(const Catalogue& catalogue, Config config, const SeedingOptions& seeding,
                                     u64 replicates, u64 streams) {
  try {
    if (!config.sweep.keys.empty()) throw InputError("sweep", "a seeding is tested on one point; leave this out");
    // Every replicate runs to its end. Streams of one sample show a seeding at its worst.
    Options options = config.options;
    options.rel_error = options.abs_error = options.time_limit = 0;
    options.watch.clear();
    options.samples_per_stream = std::max<u64>(options.samples_per_stream, 1);
    const auto plan = [&](const Options& chosen) {
      config.options = chosen;
      Planner planner = plan_config(catalogue, config).planner;
      if (!planner.plan.chain()) planner.plan.options.samples = streams * chosen.samples_per_stream;
      return planner;
    };
    return measure_effects(plan, options, seeding, replicates);
  } catch (const InputError& error) {
    throw config.located(error);
  }
}

void take_words_from(const std::string& path, u64 draws, std::optional<u64> streams, SeedingOptions& options) {
  std::error_code error;
  const u64 bytes = std::filesystem::file_size(path, error), stream_bytes = draws * sizeof(u32);
  const auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (error || !*file)
    throw InputError(fmt::format("cannot read {}: {}", path, error ? error.message() : std::strerror(errno)));
  options.streams = streams.value_or(bytes / stream_bytes);
  if (bytes != options.streams * stream_bytes || options.streams < 32) {
    throw InputError(fmt::format("{} has the wrong length: {} bytes are not {} whole streams of {} words", path, bytes,
                                 streams ? std::to_string(*streams) : "32 or more", draws));
  }
  options.draws = low_half(std::min<u64>(draws, 1024));
  // `next` is where the file stands. Seeking drops what was read ahead, so it is left out where it can be.
  options.words = [=, size = options.draws * sizeof(u32), next = u64{0}](u64 stream, u32* words) mutable {
    if (next != stream * stream_bytes) file->seekg(static_cast<std::streamoff>(stream * stream_bytes));
    if (!file->read(reinterpret_cast<char*>(words), static_cast<std::streamsize>(size)))
      throw Error("cannot read " + path);
    next = stream * stream_bytes + size;
  };
}

}  // namespace mc::detail
