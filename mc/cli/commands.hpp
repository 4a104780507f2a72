// The commands. Each returns its exit status, or throws.
#pragma once

#include "../campaign/catalogue.hpp"
#include "arguments.hpp"

namespace mc::detail {

enum Status { done = 0, failed = 1, bad_input = 2, negative_verdict = 3, out_of_time = 4, by_signal = 128 };

/// What the program was built with.
struct Program {
  std::string name;
  Catalogue catalogue;
  /// Where the mcsim that it was built against is installed.
  std::filesystem::path prefix;
};

int run_command(const Program& program, const Arguments& arguments);
int replay_command(const Program& program, const Arguments& arguments);
int show_command(const Program& program, const Arguments& arguments);
int merge_command(const Program& program, const Arguments& arguments);
int report_command(const Program& program, const Arguments& arguments);
int models_command(const Program& program, const Arguments& arguments);
int devices_command(const Program& program, const Arguments& arguments);
int rng_test_command(const Program& program, const Arguments& arguments);
int rng_dump_command(const Program& program, const Arguments& arguments);

/// The config in a file, with the changes of --set.
Config load_config(const std::filesystem::path& path, const Arguments& arguments);

/// To standard output. Throws Error if that fails.
void print(const std::string& text);
/// The same, but it returns false if the reader of a pipe has gone.
bool print_if_read(const std::string& text);
/// A line to standard error, as "warning: ...". A failure there is ignored.
void tell(const std::string& label, const std::string& text);

void tell_warnings(const std::vector<Warning>& warnings);

class OutputFile;
/// Notes the file's name, and that of its backup.
void tell_written(const OutputFile& file);

}  // namespace mc::detail
