// A scratch folder, and programs run in it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace test {

std::filesystem::path source_folder();
/// The mcsim program under test.
std::string program();
std::string read(const std::filesystem::path& path);

struct Ended {
  /// 128 + the signal, if one killed it.
  int status = 0;
  std::string out, err;
};

class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  void write(const std::string& name, const std::string& text) const;
  /// Sorted, without the files that hold programs' output.
  [[nodiscard]] std::vector<std::string> names() const;

  /// Starts a line of bash here, with `mcsim` on its PATH. If it starts with `exec`, signals reach that program.
  [[nodiscard]] pid_t start(const std::string& line) const;
  Ended wait(pid_t child) const;                                            // NOLINT(modernize-use-nodiscard)
  Ended shell(const std::string& line) const { return wait(start(line)); }  // NOLINT(modernize-use-nodiscard)

 private:
  std::filesystem::path path_;
};

}  // namespace test
