// The outcome of `rng test`, as text, as JSON and as a file.
#pragma once

#include "../seeding/effect.hpp"
#include "text_output.hpp"

namespace mc::detail {

struct SeedingOutcome {
  /// One, or with --all one for each generator and scheme, the scheme running fastest.
  std::vector<SeedingReport> reports;
  /// With --model.
  std::vector<Effect> effects;
  std::string command;

  [[nodiscard]] bool passed() const;
  [[nodiscard]] std::string verdict() const;
};

/// The tables that the terminal and the web page both show. Each starts with its headings.
std::vector<TextRows> seeding_tables(const SeedingOutcome& outcome);

std::string seeding_text(const SeedingOutcome& outcome);
std::string seeding_json(const SeedingOutcome& outcome);
/// The bytes of its HDF5 file.
std::string encode_seeding(const SeedingOutcome& outcome);
/// Throws InputError if it is not what seeding_json gives.
SeedingOutcome seeding_from_json(const std::string& text);

}  // namespace mc::detail
