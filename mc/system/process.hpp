// Running another program, whose arguments no shell reads; and the environment and the temporary files that it needs.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace mc::detail {

/// The first executable among `names`, each a path or a name on PATH; empty if there is none.
std::filesystem::path find_program(const std::vector<std::string>& names);

/// An environment variable's value, or "".
std::string environment(const char* name);

/// A word as a POSIX shell needs it, to read it back as it is.
std::string shell_word(const std::string& word);

/// For a file that nobody reads until this returns. Throws Error if it fails.
void write_plainly(const std::filesystem::path& path, std::string_view bytes);

/// A new private folder, removed with all it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Writes a file in it, and returns its path.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::filesystem::path write(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path path_;
};

struct Finished {
  bool succeeded;
  /// Standard output and standard error together, and then the signal that ended it, if one did.
  std::string output;
};

/// Runs it in the folder. If this process dies first, the program and its children are ended, and the folder is
/// removed.
Finished run_program(const std::vector<std::string>& arguments, const TemporaryFolder& folder);

}  // namespace mc::detail
