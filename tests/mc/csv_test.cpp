// CSV files as people save them: every row is read, or is named in a note, or the file is refused.
#include "../../mc/config/csv.hpp"

#include "../../mc/system/text_file.hpp"
#include "../support/command.hpp"

namespace test {
namespace {

using mc::detail::CsvRequest;
using testing::ElementsAre, testing::HasSubstr;

mc::detail::CsvColumn column(const std::string& text, const CsvRequest& request = {}) {
  return mc::detail::read_csv_column(text, "a.csv", request);
}

std::string why_not(const std::string& text, const CsvRequest& request = {}) {
  try {
    column(text, request);
  } catch (const mc::InputError& error) {
    EXPECT_TRUE(mc::detail::is_utf8(error.what()));
    return error.what();
  }
  return "it was read";
}

TEST(Csv, SavedAnyWayGivesTheSameNumbers) {
  for (const char* text : {
           "t,vol\n1,0.25\n2,1250.5\n",
           "t;vol\n1;0,25\n2;1.250,5",
           "t\tVol\n1\t25%\n2\t1 250.5\n",
           "Volatility, by term\n\n\"t\",\"vol\"\n1,\"0,25\"\n,\n2,\"1250,5\"\n\n",
           "sep=;\nt; vol ;\n1; 2.5E-01;\n2; +1,250.5;\n",
           "# vol\n2.500000000000000000e-01\n1.2505e+03\n",
           "# t,vol\n1,0.25\n2,1250.5\n",
           "# as \"quoted\n# vol, by term\nt,vol\n1,0.25\n# checked, twice\n2,1250.5\n",
           "\"t\",\"vol\"\n\"1\",7,0.25\n\"2\",8,1250.5\n",
           "\"t\"\t\"vol\"\n\"one\"\t7\t0,25\n\"two\"\t8\t1250,5\n",
           "\"vol\"\n\"1\",0.25\n\"2\",1250.5\n",
           "\"vol\"\n\"1\" 0.25\n\"2\" 1250.5\n",
           "Vol\n2024\nt,vol\n1,0.25\n2,1250.5\n",
           "vol,notes\n0.25,\"steps:\n1, open\n2, close\"\n1250.5,\n",
           "name,vol\n\"Smith\nJohn\",0.25\n\"say \"\"x\"\"\",1250.5\n",
           "vol,\"a long\nheading\"\n0.25,\"first line\nsecond, line\"\n1250.5,\"never closed\n",
           "St\344dte;vol\nK\xf6ln;0,25\nTotal SA;1250,5\n",
       }) {
    const auto found = column(text, {"vol"});
    EXPECT_THAT(found.values, ElementsAre(0.25, 1250.5)) << text;
    EXPECT_EQ(found.warning, "") << text;
  }
}

TEST(Csv, WhatIsDoubtfulIsRefusedWithItsLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"t,vol\n1,0,25\n", "a.csv:2: this row has more cells"},
      {"\"t\",\"vol\"\n\"a\",0,25\n\"b\",0,5\n", "a.csv:2: this row has more cells"},
      {"t;vol\n1;1,250\n", "two ways"},
      {"t,vol\n1,1\n2,\n3,1\n", "a.csv:3: the column has an empty"},
      {"t,vol\n1,n/a\n", "is not a number"},
      {"t,vols\n1,1\n", "did you mean \"vols\""},
      {"t,vol\na,1\nTotal,1\n", "a.csv:3: this row looks like a total"},
      {"t,vol\na,1\nGrand Total,1\n", "a.csv:3: this row looks like a total"},
      {"s,t,vol\nx,a,1\n,Sub-total:,1\n", "a.csv:3: this row looks like a total"},
      {"vol,note\n1,ok\n2,\"about\n3,ok\n", "a.csv:3: a quote opens here and is never closed"},
      {"vol,site\n1,Oslo\n2,\"\n3,\"\n4,\"\n5,\"\n", "a.csv:3: a quote opens here"},
      {"site,vol\nOslo,1\n\",2\n\",3\n", "a.csv:3: a quote opens here"},
      {"vol,\"note\n1,ok\n2,\"ok\"\n3,ok\n", "a.csv:1: a quote opens here"},
      {"name,vol\n# 1,1\nb,2\n", "a.csv:2: this may be a comment or a row"},
      {"name,vol\na,1\n\nname,vol,x\nc,3,1\n", "a.csv:4: a second table"},
      {"name,vol\na,1\n\nname,vol\nc,3\n", "a.csv:4: a second table"},
      {"# vol,y\n1,2\n# y,vol\n3,4\n", "a.csv:3: a second table"},
      {"# vol,y\n1,2\n# vol,y,z\n3,4,5\n", "a.csv:3: a second table"},
      {"\"name\",\"vol\",\"\"\n\"a\",1.5,700\n", "a.csv:2: this row has more cells"},
      {"# t vol\n1 2\n", "separator = \" \""},
      {"1,2\n3,4\n", "has no headings"},
      {"Probe;L\xe4nge\n1;1,5\n", "is not UTF-8"},
      {"t;vol\n1;\xb5\n", "a.csv:2: the file is not UTF-8"},
      {"t;vol\n1;xéééééééééééééééééééééééééééééééééééééééééééé\n", "is not a number"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(why_not(text, {"vol"}), HasSubstr(message)) << text;
}

TEST(Csv, AFirstCellThatIsNearlyANumberIsNoHeading) {
  for (const std::string first : {"NA", "$1", "(30)", "<0.5", "≤ 2", "€1,50", "[4]", "~3", "–2", "=5", "(£200.50)"})
    EXPECT_THAT(why_not(first + "\n2\n3\n"), HasSubstr("a.csv:1: ")) << first;
  for (const std::string first : {"CO2", "Survey 2024", "调查 2024", "(mg)", "$"})
    EXPECT_THAT(column(first + "\n2\n3\n").values, ElementsAre(2, 3)) << first;
}

TEST(Csv, WithoutHeadingsAColumnIsChosenByItsNumber) {
  EXPECT_THAT(why_not("10,1\n20,2\n"), HasSubstr("may be two columns or one number"));
  EXPECT_THAT(column("10,1\n20,2\n", {"", 0, ','}).values, ElementsAre(10.1, 20.2));
  EXPECT_THAT(column("10,1\n20,2\n", {"", 2}).values, ElementsAre(1, 2));
  EXPECT_THAT(why_not("1,2,3\n4,5,6\n"), HasSubstr("is 3 numbers, not one; choose a column"));
  EXPECT_THAT(column("a;b\n1,5;2,5\n3;4\n", {"", 2}).values, ElementsAre(2.5, 4));
  EXPECT_THAT(why_not("name,x\na,1,5\n", {"", 2}), HasSubstr("more cells than the heading"));
  EXPECT_THAT(column("\"x\",\"y\"\n\"1\",350,7\n", {"", 1}).values, ElementsAre(350));
  EXPECT_THAT(column("\"x\"\n\"1\" 350\n").values, ElementsAre(350));
  EXPECT_THAT(why_not("1,,3\n4,5,6\n", {"", 2}), HasSubstr("a.csv:1: the column has an empty cell"));
  EXPECT_THAT(why_not("1,2\n4,5\n", {"", 3}), HasSubstr("no column 3"));
}

TEST(Csv, ASpaceInANumberIsWarnedOfUntilAKeySettlesIt) {
  const std::string text = "1 100.5\n2 250.5\n";
  EXPECT_THAT(column(text).values, ElementsAre(1100.5, 2250.5));
  EXPECT_THAT(column(text).warning, HasSubstr("a.csv:1: \"1 100.5\" was read as one number"));
  EXPECT_EQ(column(text, {"", 0, '.'}).warning, "");
  EXPECT_EQ(column("1\xc2\xa0"
                   "100.5\n")
                .warning,
            "");
  EXPECT_THAT(column(text, {"", 2, 0, ' '}).values, ElementsAre(100.5, 250.5));
  EXPECT_THAT(column("# t  v\n 1\t 2 \n3   4\n", {"v", 0, 0, ' '}).values, ElementsAre(2, 4));
  EXPECT_THAT(why_not("1 2.5\n"), HasSubstr("separator = \" \""));
}

TEST(Csv, ANoteNamesEveryLineThatIsNotData) {
  EXPECT_EQ(column("Survey 2024\nby hand\n\nCO2\n1\n# checked\n2\n").note,
            "a.csv: 2 numbers; took lines 1 and 2 as the title; line 4 as the heading; line 6 as comment");
  EXPECT_THAT(column("\"x\"\n\"1\",350\n").note, HasSubstr("each row's first cell as its name"));
  EXPECT_THAT(column("x,y\n5,\"a\n6,b\"\n", {"x"}).note, HasSubstr("quoted from line 2 on"));
  EXPECT_EQ(column("1\n2\n").note, "");
}

TEST(Csv, TheKeysAndTheMessagesReachTheUser) {
  const Folder folder;
  folder.write("spaced.csv", "1 100\n");
  folder.write("firms.csv", "name,x\nTotal,7\n");
  folder.write("book.xlsx", std::string("PK\3\4\0\0", 6));
  const auto run = [&](const std::string& values) {
    folder.write("a.toml", "model = 'formula'\ninputs.x = { distribution = 'data', values = " + values +
                               " }\nformulas.y = 'x'\nrun.samples = 64\n");
    return folder.shell("mcsim run a.toml --overwrite --json");
  };
  const auto mean = [](const Ended& ended) { return Json::parse(ended.out)["points"][0]["results"]["y"]["mean"]; };
  EXPECT_THAT(run("{ file = 'spaced.csv' }").err, HasSubstr("warning: spaced.csv:1"));
  EXPECT_EQ(mean(run("{ file = 'spaced.csv', separator = ' ', column = 2 }")), 100);
  const Ended firms = run("{ file = 'firms.csv', column = 'x', total_is_data = true }");
  EXPECT_EQ(mean(firms), 7);
  EXPECT_THAT(firms.err, HasSubstr("line 1 as the heading"));
  EXPECT_THAT(run("{ file = 'book.xlsx' }").err, HasSubstr("is a workbook"));
}

}  // namespace
}  // namespace test
