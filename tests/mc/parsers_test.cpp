// Every parser of ours against mutated text.
#include <cstdlib>
#include <random>

#include "../../mc/config/config.hpp"
#include "../../mc/config/csv.hpp"
#include "../../mc/config/seed_list.hpp"
#include "../../mc/config/toml.hpp"
#include "../../mc/file/result_file.hpp"
#include "../../mc/file/run_text.hpp"
#include "../../mc/formula/translation.hpp"
#include "../../mc/run/planner.hpp"
#include "../../mc/system/process.hpp"
#include "../../models/models.hpp"
#include "../support/command.hpp"

namespace test {
namespace {

using mc::detail::read_csv_column;

/// Each mutant must be read, or refused with an InputError. MCSIM_FUZZ_ROUNDS asks for a longer search.
void fuzz(const std::string& clean, const std::function<void(const std::string&)>& parse) {
  static const std::vector<std::string> pieces{"\"",
                                               "'",
                                               "(",
                                               ")",
                                               "[",
                                               "]",
                                               "{",
                                               "}",
                                               ",",
                                               ";",
                                               ".",
                                               "=",
                                               "\n",
                                               "-",
                                               "^",
                                               "0",
                                               "99",
                                               "#",
                                               "\\",
                                               "->",
                                               "inf",
                                               " ",
                                               "+",
                                               "%",
                                               "\xff",
                                               "\xc2\xa0",
                                               "1e308",
                                               "true",
                                               std::string(1, '\0')};
  const int rounds = std::max(500, std::atoi(mc::detail::environment("MCSIM_FUZZ_ROUNDS").c_str()));
  std::mt19937 random(1);
  int refused = 0;
  parse(clean);
  for (int round = 0; round < rounds; ++round) {
    std::string text = clean;
    for (int edit = 0; edit <= round % 3; ++edit) {
      const std::size_t at = random() % (text.size() + 1), from = random() % clean.size(), cut = random() % 3;
      text.replace(at, cut, random() % 4 == 0 ? clean.substr(from, 8) : pieces[random() % pieces.size()]);
    }
    try {
      parse(text);
    } catch (const mc::InputError&) {
      ++refused;
    } catch (const std::exception& error) {
      FAIL() << error.what() << " on\n" << text;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, rounds);
}

TEST(Fuzz, Formulas) {
  fuzz("if(x > 1 and not a, -x^2, max(1.5e3, sin(pi * x), 2)) / (a + 3)", [](const std::string& text) {
    mc::detail::Setting config = mc::detail::parse_toml("a = 1\ninputs.x.distribution = 'normal'", "");
    config.set_path("formulas.f", mc::detail::Setting::of(text));
    mc::detail::InputCache cache;
    translate(config, false, cache);
  });
}

TEST(Fuzz, Tables) {
  fuzz("Title\n\"a\";\"vol\"\n\"x\"\"y\";1.250,5\n2;-3%\n",
       [](const auto& text) { read_csv_column(text, "", {"vol"}); });
  fuzz("vol\n1 250.5\n-3e2\n", [](const auto& text) { read_csv_column(text, "", {}); });
  fuzz("# t v\n\"1\" 2.5\n3\t4\n", [](const auto& text) { read_csv_column(text, "", {"", 2, 0, ' '}); });
  std::string seeds = "thread,seed # logged\n";
  for (int k = 0; k < 40; ++k) seeds += std::to_string(k) + ",0x1f\n";
  fuzz(seeds, [](const auto& text) { mc::detail::read_seed_list(text, ""); });
}

TEST(Fuzz, Configs) {
  const Folder folder;
  const std::vector<mc::NamedModel> models = mc::built_in_models();
  for (const std::string name : {"european", "photon", "reactions"}) {
    const std::string clean = read(source_folder() / "configs" / (name + ".toml"));
    fuzz(clean.substr(clean.find("model")) + "[rng]\nseed = '12'\n", [&](const std::string& text) {
      folder.write("a.toml", text);
      mc::detail::ConfigSource source = mc::detail::config_in_file(folder / "a.toml");
      source.overrides.push_back(mc::detail::parse_override("run.time_limit=1h30m", ""));
      const mc::detail::Config config = read_config(source);
      const auto factory = std::ranges::find(models, name, &mc::NamedModel::name)->factory;
      mc::detail::Planner(config.options, {}).add(bind_model(factory(false), &config.parameters));
    });
  }
}

TEST(Fuzz, StoredPlans) {
  fuzz(write_run(mc::detail::read_result(source_folder() / "tests/fixtures/v1_chain.h5")), mc::detail::read_run);
}

}  // namespace
}  // namespace test
