#include "process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>
#include <sstream>

#include "../../rng/base/error.hpp"
#include "output_file.hpp"

namespace mc::detail {

namespace fs = std::filesystem;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path find_program(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    std::istringstream folders(name.find('/') != std::string::npos ? "." : environment("PATH"));
    for (std::string folder; !name.empty() && std::getline(folders, folder, ':');) {
      const fs::path path = fs::path(folder) / name;
      if (!folder.empty() && access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) return fs::absolute(path);
    }
  }
  return {};
}

Finished run_program(const std::vector<std::string>& arguments, const fs::path& folder) {
  const auto require = [&](int error) {
    if (error != 0) throw Error(fmt::format("cannot run {}: {}", arguments.front(), std::strerror(error)));
  };
  int ends[2];
  require(pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno);
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);

  posix_spawn_file_actions_t actions;
  require(posix_spawn_file_actions_init(&actions));
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &actions, posix_spawn_file_actions_destroy);
  require(posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0));
  require(posix_spawn_file_actions_adddup2(&actions, writing, STDOUT_FILENO));
  require(posix_spawn_file_actions_adddup2(&actions, writing, STDERR_FILENO));
  require(posix_spawn_file_actions_addchdir_np(&actions, folder.c_str()));
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = const_cast<char*>(arguments[i].c_str());
  pid_t child = 0;
  require(posix_spawn(&child, pointers[0], &actions, nullptr, pointers.data(), environ));
  writing.reset();

  std::string output;
  char piece[4096];
  for (ssize_t size = 0; (size = read(reading, piece, sizeof piece)) != 0;) {
    require(size > 0 || errno == EINTR ? 0 : errno);
    output.append(piece, std::max<ssize_t>(size, 0));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0) require(errno == EINTR ? 0 : errno);
  return {WIFEXITED(status) && WEXITSTATUS(status) == 0, output};
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = parent / "mcsim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw Error(fmt::format("cannot make a folder in {}: {}", parent.string(), std::strerror(errno)));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void write_plainly(const fs::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes).flush()) throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

fs::path TemporaryFolder::write(const std::string& name, const std::string& text) const {
  write_plainly(path_ / name, text);
  return path_ / name;
}

std::string shell_word(const std::string& word) {
  const auto plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-+=.,/:@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace mc::detail
