#include "../file/result_file.hpp"
#include "seeding_output.hpp"

namespace mc::detail {

std::string encode_seeding(const SeedingOutcome& outcome) {
  h5::Writer file;
  write_header(file, "seeding", program_version());
  file.attribute("/", "passed", outcome.passed() ? 1 : 0);
  file.text("/json", seeding_json(outcome));
  std::vector<std::string> subjects, names;
  std::vector<double> p_values;
  for (const SeedingTest& test : outcome.reports[0].tests) names.push_back(test.name);
  for (const SeedingReport& report : outcome.reports) {
    subjects.push_back(report.subject);
    for (const SeedingTest& test : report.tests) p_values.push_back(test.p_value);
  }
  file.texts("/seedings", {{subjects.size()}}, subjects);
  file.texts("/tests", {{names.size()}}, names);
  file.numbers("/p_value", {file.make_scale("/seedings", "seedings"), file.make_scale("/tests", "tests")}, p_values);
  return file.finish();
}

}  // namespace mc::detail
