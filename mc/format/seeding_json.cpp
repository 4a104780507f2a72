#include <nlohmann/json.hpp>

#include "../seeding/family.hpp"
#include "seeding_output.hpp"

namespace mc::detail {
namespace {

using Json = nlohmann::ordered_json;

// Each type lists its members once, for both directions.
void members(auto& m, SeedingTest& t) { m("name", t.name)("p_value", t.p_value)("passed", t.passed)("worst", t.worst); }
void members(auto& m, Behaviour& b) { m("mean", b.mean)("scatter_over_error", b.scatter)("coverage", b.coverage); }
void members(auto& m, Effect& e) {
  m("output", e.output)("bias", e.bias)("bias_stderr", e.bias_error)("stderr", e.error)("p_value", e.p_value);
  m("suspect", e.suspect)("reference", e.reference);
}
void members(auto& m, SeedingReport& r) {
  m("passed", r.passed)("verdict", r.verdict)("subject", r.subject)("streams", r.streams)("draws", r.draws);
  m("backend", r.backend)("tests", r.tests)("generator_tests", r.generator_tests);
}

template <bool Reading>
struct Members {
  Json& json;

  template <class T>
  Members& operator()(const char* name, T& value) {
    copy(Reading ? json.at(name) : json[name], value);
    return *this;
  }

  template <class T>
  static void copy(Json& at, std::vector<T>& items) {
    if (!Reading) at = Json::array();
    if (Reading) items.resize(at.size());
    for (std::size_t i = 0; i < items.size(); ++i) copy(at[i], items[i]);
  }

  template <class T>
  static void copy(Json& at, T& value) {
    if constexpr (std::is_aggregate_v<T>) {
      Members inner{at};
      members(inner, value);
    } else if constexpr (!Reading) {
      at = value;
    } else if constexpr (std::is_same_v<T, double>) {
      value = at.is_null() ? not_a_number : at.get<double>();
    } else {
      value = at.get<T>();
    }
  }
};

}  // namespace

std::string seeding_json(const SeedingOutcome& outcome) {
  SeedingOutcome own = outcome;
  SeedingReport top = own.reports[0];
  if (own.reports.size() > 1) {
    top = {.subject = "all",
           .streams = top.streams,
           .draws = top.draws,
           .backend = top.backend,
           .passed = false,
           .verdict = "",
           .tests = {},
           .generator_tests = {}};
    for (const SeedingReport& report : own.reports) {
      top.tests.push_back({report.subject, std::ranges::min(report.tests, {}, &SeedingTest::p_value).p_value,
                           report.passed, report.verdict});
    }
  }
  top.passed = own.passed();
  top.verdict = own.verdict();
  Json json;
  Members<false>::copy(json, top);
  Members<false>{json}("effects", own.effects)("seedings", own.reports)("command", own.command);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

SeedingOutcome seeding_from_json(const std::string& text) {
  SeedingOutcome outcome;
  try {
    Json json = Json::parse(text);
    Members<true>{json}("effects", outcome.effects)("seedings", outcome.reports)("command", outcome.command);
  } catch (const Json::exception& error) {
    throw InputError(std::string("the stored seeding test is damaged: ") + error.what());
  }
  const auto untested = [](const SeedingReport& report) { return report.tests.empty(); };
  if (outcome.reports.empty() || std::ranges::any_of(outcome.reports, untested))
    throw InputError("the stored seeding test is empty");
  return outcome;
}

}  // namespace mc::detail
