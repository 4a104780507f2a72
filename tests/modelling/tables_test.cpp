// Lists, matrices and tables as parameters, from a config or a CSV file; and interpolation in them.
#include <deque>
#include <random>

#include "../../mc/config/config.hpp"
#include "../../mc/config/csv.hpp"
#include "../../mc/config/toml.hpp"
#include "../../mc/model/declarations.hpp"
#include "../../mc/settings/fields.hpp"
#include "../support/command.hpp"

namespace test {
namespace {

using Rows = std::vector<std::vector<double>>;
using testing::ElementsAre, testing::HasSubstr;

std::string complaint(const std::function<void()>& attempt) {
  try {
    attempt();
  } catch (const mc::InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

struct Listed {
  std::vector<unsigned char> bytes{1};
  std::vector<std::string> names;
  Rows matrix;
  mc::Table table;
  int later = 0;

  /// Returns the parameters as a result holds them.
  std::string read(const mc::detail::Setting& given) {
    mc::detail::Fields fields(&given, "parameters");
    mc::Description d(fields);
    d.added_later();
    d.parameter("bytes", bytes, "");
    d.parameter("names", names, "");
    d.parameter("matrix", matrix, "", mc::non_negative);
    d.parameter("later", later, "");
    if (given.find("table") != nullptr) d.parameter("table", table, "");
    return without_unused(fields.finish()).to_string();
  }
  std::string read(const std::string& toml) { return read(mc::detail::parse_toml(toml, "")); }
};

TEST(ListParameters, AreReadCheckedAndLeftOutWhileUnused) {
  Listed listed;
  EXPECT_EQ(listed.read("later = 0"), "{ bytes = [1] }");
  EXPECT_EQ(listed.read("bytes = [2, 3e1]\nnames = ['a']\nmatrix = [[1, 2]]\nlater = 1"),
            R"({ bytes = [2, 30], names = ["a"], matrix = [[1.0, 2.0]], later = 1 })");
  EXPECT_THAT(listed.bytes, ElementsAre(2, 30));
  const std::vector<std::pair<std::string, std::string>> refused{
      {"bytes = [1, 256]", "bytes[1]: must be a whole number"},
      {"bytes = [0.5]", "bytes[0]: must be a whole number"},
      {"names = ['a', 1]", "names[1]: must be text"},
      {"matrix = [1, 2]", "a list of rows"},
      {"matrix = [[1, 2], [3]]", "matrix[1]: has 1 numbers"},
      {"matrix = [[1, -2]]", "matrix[0][1]"},
      {"table = [[1]]", "rows = "},
      {"table = { rows = [2, 1], columns = [1], values = [[1], [2]] }", "table.rows: must rise"},
      {"table = { rows = [1, 2], columns = [1], values = [[1, 2]] }", "is 1 by 2"}};
  for (const auto& row : refused) EXPECT_THAT(complaint([&] { Listed().read(row.first); }), HasSubstr(row.second));
}

TEST(CsvMatrices, AreTheSameHoweverTheyWereSaved) {
  for (const std::string text :
       {"1.5,2,3\n4,5,-6\n", "1,5;2;3\n4;5;-6", "1.5\t2\t3\n\n4\t5\t-6\n\t\t\n",
        "# made by savetxt\n1.5e+00 2 3\n4 5 -6\n", "Prices 2026\na,b,c\n1.5,2,3\n4,5,-6\n",
        ",a,b,c\n0,1.5,2,3\n1,4,5,-6\n", "a,1.5,2,3\nb,4,5,-6\n", "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 2 3\n\"2\" 4 5 -6\n",
        "\"\",\"a\",\"b\",\"c\"\n\"x\",1.5,2,3\n\"y\",4,5,-6\n", ",2020,2021,2022\nnorth,150%,2,3\nsouth,4,5,-6\n",
        "A title,,,\nt,7,8,9\n1,1.5,2,3\n2,4,5,-6\n"})
    EXPECT_EQ(mc::detail::read_csv_matrix(text, "a.csv", {}).values, (Rows{{1.5, 2, 3}, {4, 5, -6}})) << text;
  EXPECT_EQ(mc::detail::read_csv_matrix("x\n1\n2\n", "a.csv", {}).values, (Rows{{1}, {2}}));
}

TEST(CsvMatrices, AreRefusedWithTheLineWhereANumberWouldBeLost) {
  const std::vector<std::pair<std::string, std::string>> refused{
      {"1,2\n3\n4,5\n", "a.csv:2: this row has 1 cells"},
      {"1,2,3\n4,,6\n", "a.csv:2"},
      {"1,2\nNA,4\n", "a.csv:2"},
      {"NA,2\n3,4\n", "a.csv:1"},
      {"a,b\n1,5,2,5\n3,5,4,5\n", "decimal commas"},
      {"a,1,2\nb,3,4\nTotal,4,6\n", "a.csv:3: this row looks like a total"},
      {"a,b\n1,2\n\na,b\n3,4\n", "a.csv:4"},
      {"1;1,250\n2;3\n", "two ways"},
      {"a,b\n", "no numbers"},
      {"", "no numbers"}};
  for (const auto& row : refused)
    EXPECT_THAT(complaint([&] { mc::detail::read_csv_matrix(row.first, "a.csv", {}); }), HasSubstr(row.second))
        << row.first;
}

TEST(CsvMatrices, ReachAModelAsMatricesOrTables) {
  const Folder folder;
  folder.write("grid.csv", "\xef\xbb\xbft;10;20\r\n0,5;1;2\r\n1;3;4\r\n");
  folder.write("rows.csv", "name,a,b,c\nx,1,2,3\ny,4,5,6\n");
  const auto read_with = [&](const std::string& parameters) {
    folder.write("a.toml", "model = 'any'\n[parameters]\n" + parameters);
    Listed listed;
    listed.read(mc::detail::read_config(mc::detail::config_in_file(folder / "a.toml")).parameters);
    return listed;
  };
  const Listed both =
      read_with("table = { file = 'grid.csv', matrix = true }\nmatrix = { file = 'rows.csv', matrix = true }");
  EXPECT_THAT(both.table.rows, ElementsAre(0.5, 1));
  EXPECT_THAT(both.table.columns, ElementsAre(10, 20));
  EXPECT_EQ(both.table.values, (Rows{{1, 2}, {3, 4}}));
  EXPECT_EQ(both.matrix, (Rows{{1, 2, 3}, {4, 5, 6}}));
  EXPECT_EQ(read_with("matrix = { file = 'rows.csv', columns = ['c', 'a'] }").matrix, (Rows{{3, 1}, {6, 4}}));
  EXPECT_THAT(complaint([&] { read_with("matrix = { file = 'rows.csv' }"); }), HasSubstr("matrix = true"));
  EXPECT_THAT(complaint([&] { read_with("table = { file = 'rows.csv', matrix = true }"); }),
              HasSubstr("first row and column"));
}

class Lookups : public testing::Test {
 protected:
  /// By a plain search.
  static double interpolated(const std::vector<double>& x, const std::vector<double>& y, double at) {
    const std::size_t above = std::ranges::upper_bound(x, at) - x.begin();
    if (above == 0 || above == x.size()) return above == 0 ? y.front() : y.back();
    return std::lerp(y[above - 1], y[above], (at - x[above - 1]) / (x[above] - x[above - 1]));
  }

  std::deque<std::vector<std::max_align_t>> memory;
  mc::detail::Declarations declarations{[this](const void* data, std::size_t bytes) {
                                          return std::memcpy(memory.emplace_back(bytes / 16 + 1).data(), data, bytes);
                                        },
                                        false};
  mc::Setup setup{declarations};
};

TEST_F(Lookups, FollowEvenUnevenAndCrowdedKnots) {
  std::vector<double> decades;
  for (int i = -50; i <= 70; ++i) decades.push_back(std::pow(10, i / 10.0));
  std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  std::uniform_real_distribution<double> unit;
  for (const std::vector<double>& x : Rows{{3}, {-1, 0.5, 2, 3.5}, {0, 0.1, 0.15, 1, 4}, {0, 1, 1, 2}, decades}) {
    std::vector<double> y(x.size()), places{-1e30, 1e30};
    for (double& value : y) value = unit(random);
    for (const double knot : x) {
      places.push_back(knot);
      for (int i = 0; i < 20; ++i) places.push_back(knot * (0.5 + unit(random)));
    }
    const mc::Lookup<double> lookup = setup.lookup<double>("table", x, y);
    const mc::Lookup<float> single = setup.lookup<float>("table", x, y);
    for (const double at : places) {
      EXPECT_NEAR(lookup(at), interpolated(x, y, at), 1e-13) << at;
      EXPECT_NEAR(single(at), interpolated(x, y, at), 1e-5) << at;
    }
    EXPECT_TRUE(std::isnan(lookup(NAN)));
  }
  const mc::Lookup<float> cut_off = setup.lookup<float>("table", {0, 0, 10, 10}, {5, 1, 2, 0});
  EXPECT_THAT((std::vector{cut_off(-1), cut_off(5), cut_off(11)}),
              testing::Pointwise(testing::FloatNear(1e-6), {5.0F, 1.5F, 0.0F}));
  EXPECT_THAT(complaint([&] {
                setup.lookup<double>("table", {2, 1}, {0, 0});
              }),
              HasSubstr("parameters.table: needs one or more"));
  EXPECT_THAT(complaint([&] { setup.lookup<double>("table", {1, 2}, {0}); }), HasSubstr("as many values"));
}

TEST_F(Lookups, InTwoDimensionsAreLinearInEach) {
  const mc::Table table{{0, 1, 5}, {10, 20, 30, 40}, {{1, 2, 4, 8}, {0, -1, 3, 3}, {7, 7, 0, 2}}};
  const mc::Lookup<double, 2> lookup = setup.lookup<double>("table", table);
  for (const double row : {-1.0, 0.0, 0.3, 1.0, 4.0, 9.0}) {
    for (const double column : {0.0, 12.0, 20.0, 39.0, 41.0}) {
      std::vector<double> down(table.rows.size());
      for (std::size_t i = 0; i < down.size(); ++i) down[i] = interpolated(table.columns, table.values[i], column);
      EXPECT_NEAR(lookup(row, column), interpolated(table.rows, down, row), 1e-14) << row << " " << column;
    }
  }
  const mc::Array2<float> matrix = setup.matrix<float>(table.values);
  EXPECT_EQ(matrix(1, 2), 3);
  EXPECT_EQ(matrix.rows() * 10 + matrix.columns(), 34);
}

}  // namespace
}  // namespace test
