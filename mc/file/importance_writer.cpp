#include "importance_writer.hpp"

#include <algorithm>

namespace mc::detail {

void write_importance(h5::Writer& file, const Plan& plan, const Report& report, const DimensionNames& names) {
  file.group("/importance");
  file.attribute("/importance", "output", plan.options.importance.output);
  file.attribute("/importance", "score", plan.options.importance.score);
  std::size_t most = 0;
  for (const Result& point : report.points) most = std::max(most, point.drivers.size());
  if (most == 0) return;

  std::vector<std::string> inputs;
  std::vector<double> shares, shifts;
  for (const Result& point : report.points) {
    std::vector<Result::Driver> drivers = point.drivers;
    drivers.resize(most, {"", not_a_number, not_a_number});
    for (const auto& [input, share, shift] : drivers) {
      inputs.push_back(input);
      shares.push_back(share);
      shifts.push_back(shift);
    }
  }
  LabelledGroup group(file, "/importance/", plan.sweep, names);
  const h5::Dimension driver = group.dimension("driver", most);
  group.write("input", {driver}, inputs);
  group.write("share", {driver}, shares);
  group.write("shift", {driver}, shifts);
}

}  // namespace mc::detail
