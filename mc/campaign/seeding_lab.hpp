// The seeding tests that need a config or a file.
#pragma once

#include "../seeding/effect.hpp"
#include "catalogue.hpp"

namespace mc::detail {

/// What the seeding does to the config's results, over so many replicates of so many streams.
std::vector<Effect> effects_on_model(const Catalogue& catalogue, Config config, const SeedingOptions& seeding,
                                     u64 replicates, u64 streams);

/// Has the options take their words from a file of raw little-endian words, `draws` for each stream. Throws InputError
/// unless it holds just `streams` of those, or if that is not given, 32 or more.
void take_words_from(const std::string& path, u64 draws, std::optional<u64> streams, SeedingOptions& options);

}  // namespace mc::detail
