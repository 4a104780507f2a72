// The program that runs configs: its models, and how it may end.
#pragma once

#include <filesystem>

#include "../model_list.hpp"

namespace mc::detail {

enum Status { done = 0, failed = 1, bad_input = 2, negative_verdict = 3, out_of_time = 4, by_signal = 128 };

/// What the program was built with.
struct Program {
  std::string name;
  std::vector<NamedModel> models;
  /// For compiling model files.
  std::filesystem::path headers;
};

}  // namespace mc::detail
