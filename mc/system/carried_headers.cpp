#include "carried_headers.hpp"

#include "process.hpp"

namespace mc::detail {

void write_headers(const std::filesystem::path& folder) {
  for (const auto& [path, text] : carried_headers()) {
    std::filesystem::create_directories((folder / path).parent_path());
    write_plainly(folder / path, text);
  }
}

}  // namespace mc::detail
