#include "sweep_access.hpp"

#include <fmt/format.h>

#include "../plan/sweep_table.hpp"
#include "../settings/names.hpp"

namespace mc {
namespace detail {

Sweep SweepAccess::sweep_of(const std::vector<SweepKey>& keys) {
  Setting table;
  for (const SweepKey& key : keys) table.items.push_back(key.list_);
  Sweep sweep;
  read_sweep(table, sweep);
  return sweep;
}

ResultSet SweepAccess::results_of(Run run) {
  Report report = estimate(run);
  return results_of(std::move(run), std::move(report));
}

ResultSet SweepAccess::results_of(Run run, Report report) {
  ResultSet results;
  results.points = std::move(report.points);
  results.warnings = texts_of(report.warnings);
  // Whoever looks at one point only must not miss them.
  for (Result& point : results.points) point.warnings = results.warnings;
  results.model = run.plan.model;
  results.seed = run.plan.options.seed;
  results.run_ = std::make_shared<const Run>(std::move(run));
  return results;
}

const Run& SweepAccess::run_of(const ResultSet& results) {
  if (results.run_ == nullptr) throw InputError("these results are empty; they come from no run and no file");
  return *results.run_;
}

namespace {

const Plan& plan_with_point(const ResultSet& results, std::size_t point) {
  const Plan& plan = SweepAccess::run_of(results).plan;
  if (point >= plan.sweep.size())
    throw InputError(fmt::format("there is no point {}; they are numbered from 0 to {}", point, plan.sweep.size() - 1));
  return plan;
}

}  // namespace
}  // namespace detail

double ResultSet::parameter(std::size_t point, const std::string& name) const {
  const detail::Setting parameters = detail::plan_with_point(*this, point).parameters_at(point);
  bool found = false;
  const detail::Setting& setting = parameters.follow(name, found);
  if (found && setting.is_number()) return setting.number();
  if (found) throw InputError("parameters." + name, "is " + setting.brief() + ", not a number");
  std::vector<std::string> names;
  names.reserve(parameters.items.size());
  for (const detail::Setting& item : parameters.items) names.push_back(item.key);
  throw InputError(detail::unknown_name("parameter", name, names));
}

std::string ResultSet::label(std::size_t point) const {
  return detail::plan_with_point(*this, point).sweep.label(point);
}

}  // namespace mc
