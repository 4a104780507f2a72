#include "process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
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

namespace {

void require(int error, const std::string& program) {
  if (error != 0) throw Error(fmt::format("cannot run {}: {}", program, std::strerror(error)));
}

struct Pipe {
  explicit Pipe(const std::string& program) {
    int ends[2];
    require(pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno, program);
    reading.reset(ends[0]);
    writing.reset(ends[1]);
  }
  Descriptor reading, writing;
};

/// Starts a program in a process group, which is a new one if `group` is 0. Without a descriptor it gets /dev/null.
pid_t spawn(const std::vector<std::string>& arguments, const fs::path& folder, pid_t group, int input, int output) {
  const auto need = [&](int error) { require(error, arguments.front()); };
  posix_spawn_file_actions_t actions;
  need(posix_spawn_file_actions_init(&actions));
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner_of_actions(
      &actions, posix_spawn_file_actions_destroy);
  for (const auto& [from, to] : {std::pair{input, STDIN_FILENO}, {output, STDOUT_FILENO}, {output, STDERR_FILENO}}) {
    need(from >= 0 ? posix_spawn_file_actions_adddup2(&actions, from, to)
                   : posix_spawn_file_actions_addopen(&actions, to, "/dev/null", O_RDWR, 0));
  }
  need(posix_spawn_file_actions_addchdir_np(&actions, folder.c_str()));
  posix_spawnattr_t attributes;
  need(posix_spawnattr_init(&attributes));
  const std::unique_ptr<posix_spawnattr_t, int (*)(posix_spawnattr_t*)> owner_of_attributes(&attributes,
                                                                                            posix_spawnattr_destroy);
  // An MPI rank ignores SIGTERM, and its children would too.
  sigset_t usual;
  sigemptyset(&usual);
  sigaddset(&usual, SIGTERM);
  need(posix_spawnattr_setsigdefault(&attributes, &usual));
  need(posix_spawnattr_setpgroup(&attributes, group));
  need(posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF));
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = const_cast<char*>(arguments[i].c_str());
  pid_t child = 0;
  need(posix_spawn(&child, pointers[0], &actions, &attributes, pointers.data(), environ));
  // Under an emulator the child may not have got that far yet. Where it has, this fails and no harm is done.
  setpgid(child, group);
  return child;
}

/// A shell that waits on a pipe, which closes however this process dies. It then ends its process group, and removes
/// the folder. A signal handler could not do that after SIGKILL, and a library has no business setting one.
class Lifeline {
 public:
  explicit Lifeline(const fs::path& folder)
      : shell_(spawn(
            {"/bin/sh", "-c", R"(trap '' TERM; read -r line; kill 0; command -p sleep 1; command -p rm -rf -- "$0")",
             fs::absolute(folder)},
            "/", 0, pipe_.reading, -1)) {}
  Lifeline(const Lifeline&) = delete;
  Lifeline& operator=(const Lifeline&) = delete;
  ~Lifeline() {
    kill(shell_, SIGKILL);
    while (waitpid(shell_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  [[nodiscard]] pid_t group() const { return shell_; }

 private:
  Pipe pipe_{"/bin/sh"};
  pid_t shell_;
};

}  // namespace

Finished run_program(const std::vector<std::string>& arguments, const TemporaryFolder& folder) {
  const Lifeline lifeline(folder.path());
  Pipe pipe(arguments.front());
  const pid_t child = spawn(arguments, folder.path(), lifeline.group(), -1, pipe.writing);
  pipe.writing.reset();

  std::string output;
  char piece[4096];
  for (ssize_t size = 0; (size = read(pipe.reading, piece, sizeof piece)) != 0;) {
    require(size > 0 || errno == EINTR ? 0 : errno, arguments.front());
    output.append(piece, std::max<ssize_t>(size, 0));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0) require(errno == EINTR ? 0 : errno, arguments.front());
  if (WIFSIGNALED(status))
    output += fmt::format("\nit died due to signal {} ({})\n", WTERMSIG(status), strsignal(WTERMSIG(status)));
  return {.succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0, .output = output};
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
