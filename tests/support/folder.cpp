#include "folder.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "../../mc/system/process.hpp"

namespace test {

namespace fs = std::filesystem;

fs::path source_folder() { return MCSIM_SOURCE; }
std::string program() { return MCSIM_PROGRAM; }

std::string read(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Folder::Folder() {
  std::string name = fs::temp_directory_path() / "mcsim-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Folder::write(const std::string& name, const std::string& text) const {
  std::ofstream(path_ / name, std::ios::binary) << text;
}

std::vector<std::string> Folder::names() const {
  std::vector<std::string> found;
  for (const auto& entry : fs::directory_iterator(path_)) {
    if (!entry.path().filename().string().starts_with(".output-")) found.push_back(entry.path().filename());
  }
  std::ranges::sort(found);
  return found;
}

pid_t Folder::start(const std::string& line) const {
  using mc::detail::shell_word;
  const std::string script = "cd " + shell_word(path_) + "; exec </dev/null >.output-$$.out 2>.output-$$.err; PATH=" +
                             shell_word(fs::path(program()).parent_path()) + ":$PATH; " + line;
  const pid_t child = fork();
  if (child == 0) _exit(execl("/bin/bash", "bash", "-c", script.c_str(), nullptr));
  if (child < 0) throw std::runtime_error("cannot start bash");
  return child;
}

Ended Folder::wait(pid_t child) const {
  int status = 0;
  waitpid(child, &status, 0);
  const std::string stem = path_ / (".output-" + std::to_string(child));
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read(stem + ".out"), read(stem + ".err")};
}

}  // namespace test
