// Each folder includes only from those below it, and built-in models use only the public headers.
#include <regex>

#include "support/command.hpp"

namespace test {
namespace {

TEST(Layers, IncludesGoOneWay) {
  namespace fs = std::filesystem;
  const std::vector<std::string> layers{"rng", "kernels", "mc", "models"};
  const std::regex include("#include \"([^\"]+)\"");
  int seen = 0;
  for (auto layer = layers.begin(); layer != layers.end(); ++layer) {
    for (const auto& entry : fs::recursive_directory_iterator(source_folder() / *layer)) {
      const std::string text = entry.is_regular_file() && entry.path().extension() != ".txt" ? read(entry) : "";
      for (std::sregex_iterator found(text.begin(), text.end(), include), end; found != end; ++found, ++seen) {
        const fs::path target = fs::relative(entry.path().parent_path() / found->str(1), source_folder());
        EXPECT_LE(std::ranges::find(layers, target.begin()->string()), layer) << entry << " includes " << target;
        if (*layer != "models") continue;
        EXPECT_THAT(target.parent_path().string(), testing::AnyOf("mc", "models")) << entry << " includes " << target;
      }
    }
  }
  EXPECT_GT(seen, 100);
}

}  // namespace
}  // namespace test
