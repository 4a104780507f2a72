// Finding out that a launcher started this process, and which of its ranks work together.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "mpi_plugin.hpp"

namespace mc::detail {

/// A message between ranks. A reply starts with a Reply, and a failure's text follows.
using Words = std::vector<std::uint64_t>;
enum Reply : std::uint64_t { reply_ok, reply_failed };
Words with_text(Words words, const std::string& text);
std::string text_at(const Words& words, std::size_t start);

/// Whether an MPI launcher started this process as one of several ranks.
bool launched_as_rank();
/// Whether srun started it as one of several tasks.
bool launched_as_task();

/// Starts MPI, with the plug-in of the first of these installed prefixes that has one. Returns null, and says why, if
/// there is none or it cannot reach the other ranks.
std::unique_ptr<Ranks> start_ranks(const std::vector<std::filesystem::path>& prefixes, std::string& why_not);

/// The ranks that were given the same shard as this one, numbered from 0. Every rank calls it, with empty text for what
/// it was not given. If the ranks do not fit together, rank 0 throws InputError and the others get null.
std::unique_ptr<Ranks> ranks_of_shard(Ranks& all, const std::string& shard, const std::filesystem::path& output);

}  // namespace mc::detail
