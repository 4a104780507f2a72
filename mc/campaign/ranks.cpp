#include "ranks.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "../../rng/base/error.hpp"
#include "../system/process.hpp"

namespace mc::detail {
namespace {

bool several(const char* variable) { return std::strtol(environment(variable).c_str(), nullptr, 10) > 1; }

class RankGroup final : public Ranks {
 public:
  /// `members` are ranks of `all`, and have this one among them.
  RankGroup(Ranks& all, Words members) : all_(all), members_(std::move(members)) {
    rank = static_cast<int>(std::ranges::find(members_, all.rank) - members_.begin());
    size = static_cast<int>(members_.size());
    local_rank = all.local_rank;
  }

  void send(int to, const Words& words) override { all_.send(static_cast<int>(members_.at(to)), words); }
  Words receive(int from) override { return all_.receive(static_cast<int>(members_.at(from))); }
  void abort(int status) override { all_.abort(status); }

 private:
  Ranks& all_;
  Words members_;
};

}  // namespace

Words with_text(Words words, const std::string& text) {
  const std::size_t start = words.size();
  words.resize(start + text.size() / sizeof(Words::value_type) + 1);
  std::memcpy(&words[start], text.data(), text.size());
  return words;
}

std::string text_at(const Words& words, std::size_t start) { return reinterpret_cast<const char*>(&words.at(start)); }

bool launched_as_task() { return several("SLURM_STEP_NUM_TASKS"); }

bool launched_as_rank() {
  return several("OMPI_COMM_WORLD_SIZE") || several("PMI_SIZE") ||
         (!environment("PMIX_RANK").empty() && launched_as_task());
}

std::unique_ptr<Ranks> start_ranks(const std::vector<std::filesystem::path>& prefixes, std::string& why_not) {
  why_not = "this mcsim was built without MPI";
  std::error_code error;
  for (const auto& prefix : prefixes) {
    const auto path = prefix / "lib/mcsim/libmcsim_mpi.so";
    if (!std::filesystem::exists(path, error)) continue;
    // Open MPI's own plug-ins need its symbols to be global.
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    void* start = library != nullptr ? dlsym(library, "mcsim_start_mpi") : nullptr;
    if (start == nullptr) {
      why_not = dlerror();
      continue;
    }
    std::unique_ptr<Ranks> ranks(reinterpret_cast<Ranks* (*)()>(start)());
    if (ranks->size > 1) return ranks;
    why_not = "the launcher belongs to another MPI than the one that mcsim was built with, so each rank is alone";
    break;
  }
  return nullptr;
}

std::unique_ptr<Ranks> ranks_of_shard(Ranks& all, const std::string& shard, const std::filesystem::path& output) {
  const std::string file = output.empty() ? "" : std::filesystem::absolute(output).lexically_normal();
  if (all.rank > 0) {
    all.send(0, with_text({}, shard));
    all.send(0, with_text({}, file));
    Words members = all.receive(0);
    return members.empty() ? nullptr : std::make_unique<RankGroup>(all, std::move(members));
  }
  std::vector<std::string> shards;
  std::map<std::string, Words> groups;
  std::map<std::string, int> writers;
  std::string problem;
  for (int rank = 0; rank < all.size; ++rank) {
    shards.push_back(rank == 0 ? shard : text_at(all.receive(rank), 0));
    const std::string named = rank == 0 ? file : text_at(all.receive(rank), 0);
    groups[shards.back()].push_back(rank);
    if (shards.back().empty() != shard.empty())
      problem = fmt::format("of ranks 0 and {}, only one was given a shard", rank);
    const int writer = writers.try_emplace(named, rank).first->second;
    if (!named.empty() && shards[writer] != shards.back())
      problem = fmt::format("ranks {} and {} have different shards, but would both write {}", writer, rank, named);
  }
  for (int rank = 1; rank < all.size; ++rank) all.send(rank, problem.empty() ? groups[shards[rank]] : Words{});
  if (!problem.empty()) throw InputError(problem);
  return std::make_unique<RankGroup>(all, groups[shard]);
}

}  // namespace mc::detail
