// mcsim's command line, for a program with its own list of models. Link mcsim::cli.
#pragma once

#include <vector>

#include "model_list.hpp"

namespace mc {

namespace detail {
/// `this_header` leads to the installed prefix, where the MPI plug-in is.
int command_line(int argc, const char* const* argv, const std::vector<NamedModel>& models, const char* this_header);
}  // namespace detail

/// Runs the command in the arguments, and returns the exit status. Unlike the rest of the library it prints, and it
/// handles SIGINT and SIGTERM.
inline int command_line(int argc, const char* const* argv, const std::vector<NamedModel>& models) {
  return detail::command_line(argc, argv, models, __FILE__);
}

}  // namespace mc
