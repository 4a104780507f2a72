// A file that is whole at every instant, has one writer, and does not destroy what had its name before.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace mc::detail {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  operator int() const { return number_; }
  /// Closes the one held, and says whether that worked.
  bool reset(int number = -1);

 private:
  int number_;
};

class OutputFile {
 public:
  /// Throws InputError if the path cannot be written, or another process is writing it.
  OutputFile(const std::filesystem::path& path, bool keep_backup);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Replaces the file. If that fails it throws Error, and the file is as it was.
  void write(std::string_view bytes);

  [[nodiscard]] const std::filesystem::path& path() const { return shown_; }
  /// Where an older file went; empty if there was none.
  [[nodiscard]] const std::filesystem::path& backup() const { return backup_; }

 private:
  void lock();
  void back_up();
  /// The first of NAME.1, NAME.2 and so on that is free.
  [[nodiscard]] std::filesystem::path backup_name() const;
  /// A hidden file beside this one.
  [[nodiscard]] std::filesystem::path companion(const std::string& suffix) const;

  /// `shown_` is the path as it was given, and `path_` is absolute, with its links followed.
  std::filesystem::path shown_, path_, backup_;
  bool keep_backup_;
  Descriptor lock_;
};

}  // namespace mc::detail
