#include "text_file.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <optional>

#include "../../rng/base/error.hpp"
#include "../settings/names.hpp"

namespace mc::detail {
namespace {

/// As UTF-8; nothing if the bytes are not in that encoding.
std::optional<std::string> decoded(std::string bytes, const char* encoding) {
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size(), out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  const bool opened = reinterpret_cast<std::intptr_t>(converter) != -1;
  const bool converted = opened && iconv(converter, &in, &in_left, &out, &out_left) != static_cast<std::size_t>(-1);
  if (opened) iconv_close(converter);
  if (!converted) return {};
  return text.substr(0, text.size() - out_left);
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) throw InputError(path.string() + " is a folder, not a file");
  const auto too_large = [&] {
    return InputError(fmt::format("{} is larger than the limit of {} MiB", path.string(), limit >> 20));
  };
  if (const auto size = std::filesystem::file_size(path, error); !error && size > limit) throw too_large();
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  std::string bytes;
  for (std::string piece(1 << 16, '\0'); file.read(piece.data(), std::ssize(piece)) || file.gcount() > 0;) {
    bytes.append(piece, 0, file.gcount());
    if (bytes.size() > limit) throw too_large();
  }
  if (file.bad()) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  return bytes;
}

std::string read_text_file(const std::filesystem::path& path, std::size_t limit) {
  std::string bytes = read_file(path, limit);
  // A zip archive, and the older compound document.
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xd0\xcf\x11\xe0"))
    throw InputError(path.string() + " is a workbook or an archive, not text; save a sheet of data as CSV");
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    std::optional<std::string> text = decoded(std::move(bytes), "UTF-16");
    if (!text) throw InputError(path.string() + " starts as UTF-16 but cannot be read as that; save it as UTF-8");
    bytes = std::move(*text);
  }
  if (bytes.find('\0') != std::string::npos) {
    throw InputError(path.string() +
                     " is not UTF-8 text: it has zero bytes, as binary files and UTF-16 without a byte order mark do");
  }
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t i = bytes.starts_with("\xef\xbb\xbf") ? 3 : 0; i < bytes.size(); ++i) {
    if (bytes[i] != '\r' || bytes[i + 1] != '\n') text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  return text;
}

bool is_utf8(std::string_view bytes) { return decoded(std::string(bytes), "UTF-8").has_value(); }

std::filesystem::path resolve_path(const std::filesystem::path& folder, const std::string& path,
                                   const std::string& key) {
  if (path.empty()) throw InputError(key, "is empty; give a file's name");
  if (std::ranges::any_of(path, [](char c) { return static_cast<unsigned char>(c) < ' '; })) {
    throw InputError(key,
                     in_quotes(path) + " has a control character, as TOML reads \\t or \\n; write / between folders");
  }
  std::string forward = path;
  std::ranges::replace(forward, '\\', '/');
  std::error_code error;
  return folder / (std::filesystem::exists(folder / path, error) ? path : forward);
}

}  // namespace mc::detail
