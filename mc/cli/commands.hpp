// The commands. Each returns its exit status, or throws.
#pragma once

#include "../campaign/program.hpp"
#include "arguments.hpp"

namespace mc::detail {

int run_command(const Program& program, const Arguments& arguments);
int replay_command(const Program& program, const Arguments& arguments);
int show_command(const Program& program, const Arguments& arguments);
int merge_command(const Program& program, const Arguments& arguments);
int report_command(const Program& program, const Arguments& arguments);
int models_command(const Program& program, const Arguments& arguments);
int devices_command(const Program& program, const Arguments& arguments);
int rng_test_command(const Program& program, const Arguments& arguments);
int rng_dump_command(const Program& program, const Arguments& arguments);

/// To standard output. Throws Error if that fails.
void print(const std::string& text);
/// A line to standard error, as "warning: ...". A failure there is ignored.
void tell(const std::string& label, const std::string& text);

class OutputFile;
/// Notes the file's name, and that of its backup.
void tell_written(const OutputFile& file);

}  // namespace mc::detail
