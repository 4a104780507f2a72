#include "cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>
#include <utility>

#include "../settings/names.hpp"
#include "../system/carried_headers.hpp"
#include "../system/digest.hpp"
#include "../system/output_file.hpp"
#include "../system/process.hpp"
#include "../system/text_file.hpp"

namespace mc::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_file_bytes = std::size_t{1} << 30;

/// Where the carried headers are written, within the folder in which a compiler runs.
constexpr const char* headers_folder = "mcsim";

std::string key_of(const Compilation& compilation) {
  const fs::path compiler = fs::canonical(compilation.command.front());
  std::string all = fmt::format("{}\n{}\n{}\n{} {} {}\n", fmt::join(compilation.command, "\n"), compilation.source,
                                carried_headers_digest(), compiler.string(), fs::file_size(compiler),
                                fs::last_write_time(compiler).time_since_epoch().count());
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"})
    all += environment(name) + "\n";
  return digest(all);
}

/// The library's name holds the contents of its inputs, so a stale one is never found. The entry's own name
/// covers the carried headers.
std::optional<fs::path> library_for(const fs::path& entry, const std::vector<fs::path>& inputs) {
  std::string all;
  try {
    for (const fs::path& input : inputs) {
      if (input.is_absolute()) all += digest(read_file(input, most_file_bytes));
    }
  } catch (const InputError&) {
    return {};
  }
  return entry.string() + "-" + digest(all) + ".so";
}

/// A cached file ends with the digest of the rest, which a loader ignores. Loading a damaged library would crash.
std::string sealed(const std::string& bytes) { return bytes + digest(bytes); }

/// What was sealed; nothing if the file is missing or damaged.
std::optional<std::string> unsealed(const fs::path& path) {
  if (!fs::exists(path)) return {};
  const std::string all = read_file(path, most_file_bytes);
  std::string bytes = all.substr(0, all.size() - std::min(all.size(), digest("").size()));
  return all.substr(bytes.size()) == digest(bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

/// Removes the working folders that a crashed machine, or a killed job, left over a day ago.
void sweep_up(const fs::path& cache) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache, ignored)) {
    const std::string name = entry.path().filename();
    const bool ours = name.starts_with("mcsim-") && name.size() == std::string_view("mcsim-XXXXXX").size() &&
                      fs::exists(entry.path() / headers_folder, ignored);
    if (ours && entry.last_write_time(ignored) < fs::file_time_type::clock::now() - std::chrono::hours(24))
      fs::remove_all(entry.path(), ignored);
  }
}

std::optional<Compiled> look_up(const fs::path& entry) {
  Compiled found;
  std::ifstream list(entry.string() + ".inputs");
  for (std::string line; std::getline(list, line);) found.inputs.emplace_back(line);
  const auto library = library_for(entry, found.inputs);
  if (!library || !unsealed(*library)) return {};
  found.library = *library;
  return found;
}

/// The names after the colon of a make rule.
std::vector<std::string> read_rule(const std::string& rule) {
  std::vector<std::string> names;
  std::string name;
  for (std::size_t at = rule.find(':') + 1; at <= rule.size(); ++at) {
    const char c = rule[at], next = at < rule.size() ? rule[at + 1] : '\0';
    const bool escape = (c == '\\' && (next == ' ' || next == '#')) || (c == '$' && next == '$');
    const bool separator = c == ' ' || c == '\n' || c == '\0' || (c == '\\' && next == '\n');
    if (escape) {
      name += next;
      ++at;
    } else if (!separator) {
      name += c;
    } else if (!name.empty()) {
      names.push_back(std::exchange(name, ""));
    }
  }
  return names;
}

/// The files of a make rule as Compiled::inputs has them, without the generated source. The compiler ran in `folder`.
std::vector<fs::path> inputs_of(const std::string& rule, const fs::path& folder) {
  const fs::path own = fs::canonical(folder);
  std::vector<fs::path> inputs;
  for (const std::string& name : read_rule(rule)) {
    // The user's own paths keep their links, which may be pointed elsewhere later.
    fs::path path = own / name;
    const fs::path within = path.lexically_normal().lexically_relative(own);
    if (*within.begin() == headers_folder) {
      path = within.lexically_relative(headers_folder);
    } else if (*within.begin() != "..") {
      continue;
    } else if (fs::path(name).is_relative()) {
      path = path.lexically_normal();
    }
    if (std::ranges::count(inputs, path) == 0) inputs.push_back(path);
  }
  return inputs;
}

/// The compiler's output from just before its first error.
std::string from_first_error(const std::string& output) {
  std::vector<std::string> lines;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line);) lines.push_back(line.substr(0, 500));
  auto first =
      std::ranges::find_if(lines, [](const std::string& line) { return line.find("error") != std::string::npos; });
  if (first == lines.end()) first = lines.begin();
  first -= std::min<std::ptrdiff_t>(first - lines.begin(), 2);
  return fmt::format("{}", fmt::join(first, first + std::min<std::ptrdiff_t>(lines.end() - first, 30), "\n"));
}

Compiled compile(const Compilation& compilation, const fs::path& entry) {
  sweep_up(entry.parent_path());
  // nvcc passes its arguments through a shell, so none of them is a path of the user's.
  const TemporaryFolder folder(entry.parent_path());
  const auto started = fs::last_write_time(folder.write(compilation.source_name, compilation.source));
  write_headers(folder.path() / headers_folder);
  std::vector<std::string> command = compilation.command;
  command.insert(command.end(), {std::string("-I") + headers_folder, "-MD", "-MF", "model.d", "-o", "model.so",
                                 compilation.source_name});
  const Finished finished = run_program(command, folder);
  if (!finished.succeeded) throw_compile_error(finished.output);

  const std::vector<fs::path> inputs = inputs_of(read_file(folder.path() / "model.d", 1 << 24), folder.path());
  const auto library = library_for(entry, inputs);
  const auto changed = [&](const fs::path& input) {
    if (input.is_relative()) return false;
    const auto written = fs::last_write_time(input);
    // A date in the future comes from another machine's clock, and says nothing.
    return written > started && written <= fs::file_time_type::clock::now();
  };
  if (!library || std::ranges::any_of(inputs, changed))
    throw Error("the model's files changed while it was being compiled; run it again");
  std::string list;
  for (const fs::path& input : inputs) list += input.string() + "\n";
  fs::rename(folder.write("model.so", sealed(read_file(folder.path() / "model.so", most_file_bytes))), *library);
  fs::rename(folder.write("inputs", list), entry.string() + ".inputs");
  return {.library = *library, .inputs = inputs};
}

/// Holds an entry of the cache. Without a lock the work is done more than once, and renaming still keeps every file
/// whole.
class EntryLock {
 public:
  explicit EntryLock(const fs::path& entry)
      : lock_(open((entry.string() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
    if (lock_ >= 0) flock(lock_, LOCK_EX);
  }

 private:
  Descriptor lock_;
};

}  // namespace

/// Whoever can write here can run code as this user, so nobody else may.
fs::path cache_folder() {
  fs::path folder = environment("MCSIM_CACHE");
  if (folder.empty() && !environment("XDG_CACHE_HOME").empty())
    folder = fs::path(environment("XDG_CACHE_HOME")) / "mcsim";
  if (folder.empty() && !environment("HOME").empty()) folder = fs::path(environment("HOME")) / ".cache/mcsim";
  if (folder.empty()) folder = fs::temp_directory_path() / fmt::format("mcsim-{}", geteuid());
  folder = fs::absolute(folder / "").parent_path();
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), 0700);
  struct stat status {};
  if (stat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
      (status.st_mode & 022) != 0) {
    throw Error(fmt::format(
        "the model cache {} must be a folder that you own and others cannot write; mend that, or set MCSIM_CACHE",
        folder.string()));
  }
  return folder;
}

void throw_compile_error(const std::string& output) {
  // What compilers, linkers and the C library say when a limit is hit, or a process is killed.
  constexpr const char* outside_causes[] = {"out of memory",
                                            "memory exhausted",
                                            "cannot allocate memory",
                                            "bad_alloc",
                                            "failed to map segment",
                                            "no space left",
                                            "disk quota",
                                            "file too large",
                                            "limit exceeded",
                                            "signal terminated program",
                                            "due to signal",
                                            "terminated with signal",
                                            "resource temporarily unavailable",
                                            "too many open files",
                                            "internal compiler error"};
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    const auto says = [lower = lower_case(line)](const char* cause) { return lower.find(cause) != std::string::npos; };
    // Lines of the source are quoted with an indent.
    if (!line.starts_with(' ') && std::ranges::any_of(outside_causes, says))
      throw Error("the compiler was stopped, which need not be the model's fault: " + line);
  }
  throw InputError("model", "it does not compile:\n" + from_first_error(output));
}

std::string make_cached(const std::string& key, const std::function<std::string(const fs::path&)>& make) {
  const fs::path entry = cache_folder() / (digest(key + carried_headers_digest()) + ".cubin");
  const EntryLock lock(entry);
  if (std::optional<std::string> found = unsealed(entry)) return *found;
  sweep_up(entry.parent_path());
  const TemporaryFolder folder(entry.parent_path());
  write_headers(folder.path() / headers_folder);
  std::string made = make(folder.path() / headers_folder);
  fs::rename(folder.write("made", sealed(made)), entry);
  return made;
}

Compiled compile_cached(const Compilation& compilation) {
  const fs::path entry = cache_folder() / key_of(compilation);
  if (auto found = look_up(entry)) return *found;
  const EntryLock lock(entry);
  if (auto found = look_up(entry)) return *found;
  return compile(compilation, entry);
}

}  // namespace mc::detail
