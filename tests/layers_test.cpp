// Each folder includes only from those before it, and built-in models use only the public headers.
#include <regex>

#include "support/command.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;

/// Folders, and the files that lie directly in mc/, in their order. Those in one row may not include each other.
const std::vector<std::vector<std::string>> layers{{"rng/base"},
                                                   {"rng/math"},
                                                   {"rng"},
                                                   {"kernels/sampler"},
                                                   {"kernels/sums"},
                                                   {"kernels/work"},
                                                   {"kernels/cpu", "kernels/cuda"},
                                                   {"kernels/census"},
                                                   {"mc/options.hpp", "mc/result.hpp"},
                                                   {"mc/settings"},
                                                   {"mc/system", "mc/result.cpp", "mc/result_set.hpp"},
                                                   {"mc/expression"},
                                                   {"mc/model"},
                                                   {"mc/session.hpp", "mc/seeding.hpp"},
                                                   {"mc/mc.hpp"},
                                                   {"mc/model_list.hpp", "mc/curand.hpp"},
                                                   {"mc/model_file.hpp", "mc/campaign.hpp"},
                                                   {"mc/formula"},
                                                   {"mc/plan"},
                                                   {"mc/stats", "mc/config"},
                                                   {"mc/spread", "mc/derived"},
                                                   {"mc/doubts"},
                                                   {"mc/dependence"},
                                                   {"mc/estimate", "mc/pilot", "mc/importance"},
                                                   {"mc/methods"},
                                                   {"mc/run"},
                                                   {"mc/file", "mc/compile", "mc/seeding", "mc/session.cpp"},
                                                   {"mc/campaign"},
                                                   {"mc/format"},
                                                   {"mc/report"},
                                                   {"mc/cli.hpp"},
                                                   {"mc/cli"},
                                                   {"models"}};

std::string part_of(const fs::path& file) { return file.parent_path() == "mc" ? file : file.parent_path(); }

/// Past the last row for a part that is not listed.
std::size_t row_of(const std::string& part) {
  return std::ranges::find_if(layers, [&](const auto& row) { return std::ranges::count(row, part) > 0; }) -
         layers.begin();
}

TEST(Layers, IncludesGoOneWay) {
  const std::regex include("#include \"([^\"]+)\"");
  int seen = 0;
  for (const char* top : {"rng", "kernels", "mc", "models"}) {
    for (const auto& entry : fs::recursive_directory_iterator(source_folder() / top)) {
      if (!entry.is_regular_file() || entry.path().extension() == ".txt") continue;
      const std::string own = part_of(fs::relative(entry, source_folder()));
      ASSERT_LT(row_of(own), layers.size()) << own << " has no place in the order";
      const std::string text = read(entry);
      for (std::sregex_iterator found(text.begin(), text.end(), include), end; found != end; ++found, ++seen) {
        const fs::path target = fs::relative(entry.path().parent_path() / found->str(1), source_folder());
        EXPECT_TRUE(part_of(target) == own || row_of(part_of(target)) < row_of(own)) << entry << " includes " << target;
        if (own != "models") continue;
        EXPECT_THAT(target.parent_path().string(), testing::AnyOf("mc", "models")) << entry << " includes " << target;
      }
    }
  }
  EXPECT_GT(seen, 100);
}

}  // namespace
}  // namespace test
