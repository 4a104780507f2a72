#include "output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstring>
#include <random>
#include <utility>

#include "digest.hpp"
#include "remedy.hpp"

namespace mc::detail {

namespace fs = std::filesystem;

bool Descriptor::reset(int number) {
  const int old = std::exchange(number_, number);
  return old < 0 || close(old) == 0;
}

OutputFile::OutputFile(const fs::path& path, bool keep_backup) : shown_(path), keep_backup_(keep_backup) {
  std::error_code error;
  path_ = fs::weakly_canonical(fs::absolute(path, error), error);  // through a link, the target is replaced
  if (error) throw InputError(fmt::format("cannot write {}: {}", path.string(), error.message()));
  if (!path_.has_filename() || (fs::exists(path_, error) && !fs::is_regular_file(path_, error))) {
    throw InputError(fmt::format("cannot write {}: it is a folder or a device; give a file's name", path.string()));
  }
  if (keep_backup_ && fs::exists(path_, error) && backup_name().filename().string().size() > NAME_MAX) {
    throw InputError(
        fmt::format("cannot keep the older {}: its name is too long to take a number; move it away", path.string()));
  }
  lock();
}

OutputFile::~OutputFile() { unlink(companion("lock").c_str()); }

fs::path OutputFile::companion(const std::string& suffix) const {
  // The longest suffix and its dots take 15 bytes.
  const std::string name = path_.filename();
  return path_.parent_path() / ("." + (name.size() + 15 > NAME_MAX ? digest(name) : name) + "." + suffix);
}

fs::path OutputFile::backup_name() const {
  for (int number = 1;; ++number) {
    fs::path name = path_.string() + "." + std::to_string(number);
    if (access(name.c_str(), F_OK) != 0) return name;
  }
}

void OutputFile::lock() {
  const fs::path name = companion("lock");
  for (;;) {
    lock_.reset(open(name.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (lock_ < 0) throw InputError(fmt::format("cannot write {}: {}", shown_.string(), std::strerror(errno)));
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) return;  // a file system without locks; renaming still keeps the file whole
      throw RemediableError(
          fmt::format("another run is writing {}; wait for it, or choose another name", shown_.string()),
          Remedy::choose_another_file);
    }
    // The last holder may have removed the name in the meantime.
    struct stat held {};
    struct stat named {};
    if (fstat(lock_, &held) == 0 && stat(name.c_str(), &named) == 0 && held.st_ino == named.st_ino) break;
  }
  // What a killed writer left behind.
  std::error_code error;
  const std::string prefix = companion("part-").filename();
  for (fs::directory_iterator entry(path_.parent_path(), error), end; !error && entry != end; entry.increment(error)) {
    const std::string found = entry->path().filename();
    if (found.starts_with(prefix) && found.size() == prefix.size() + 8) unlink(entry->path().c_str());
  }
}

void OutputFile::back_up() {
  if (keep_backup_ && access(path_.c_str(), F_OK) == 0) {
    const std::string name = backup_name(), suffix = name.substr(name.rfind('.'));
    // A second link leaves no instant without the file; not every file system has those.
    if (link(path_.c_str(), name.c_str()) != 0 && rename(path_.c_str(), name.c_str()) != 0) {
      throw Error(fmt::format("cannot keep the older {} as {}: {}", shown_.string(), name, std::strerror(errno)));
    }
    backup_ = fs::is_symlink(shown_) ? name : shown_.string() + suffix;
  }
  keep_backup_ = false;
}

void OutputFile::write(std::string_view bytes) {
  const fs::path part = companion(fmt::format("part-{:08x}", std::random_device()()));
  const auto require = [&](bool worked) {
    if (!worked) throw Error(fmt::format("cannot write {}: {}", shown_.string(), std::strerror(errno)));
  };
  Descriptor file(open(part.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  require(file >= 0);
  try {
    // What replaces a file is no more open to others than that was. Not every file system keeps owners and modes.
    if (struct stat older{}; stat(path_.c_str(), &older) == 0) {
      std::ignore = fchown(file, static_cast<uid_t>(-1), older.st_gid);
      fchmod(file, older.st_mode & ACCESSPERMS);
    }
    while (!bytes.empty()) {
      const ssize_t written = ::write(file, bytes.data(), bytes.size());
      require(written >= 0 || errno == EINTR);
      bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
    require(fsync(file) == 0 && file.reset());
    back_up();
    require(rename(part.c_str(), path_.c_str()) == 0);
  } catch (const Error&) {
    unlink(part.c_str());
    throw;
  }
  // Some file systems cannot sync a folder.
  const Descriptor folder(open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  require(folder < 0 || fsync(folder) == 0 || errno == EINVAL);
}

}  // namespace mc::detail
