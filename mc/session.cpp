#include "session.hpp"

#include "plan/option_fields.hpp"
#include "run/model_source.hpp"
#include "run/simulation.hpp"
#include "run/sweep_access.hpp"

namespace mc::detail {
namespace {

Planner plan_one_point(const std::function<Instance()>& make, const Options& options) {
  if (!moved_keys(options).empty()) {
    Request request;
    request.options = options;
    const auto bind = [make](const Setting& given) { return bind_model(make(), &given); };
    return plan_points({.name = "", .source = "", .bind = bind}, request);
  }
  // This is quicker, since no parameter is read from a table.
  Planner planner(options, {});
  planner.add(bind_model(make(), nullptr));
  return planner;
}

class LocalSession final : public SessionBody {
 public:
  explicit LocalSession(std::optional<void*> cuda_stream) : hardware_(cuda_stream) {}

  Result run(const std::function<Instance()>& make, const Options& options) override {
    validate(options);
    Simulation simulation(plan_one_point(make, options), hardware_);
    simulation.advance({.progress = options.progress});
    Report report = simulation.estimates();
    report.points.front().warnings = texts_of(report.warnings);
    return std::move(report.points.front());
  }

  ResultSet sweep(const EmbeddedModel& model, const std::vector<SweepKey>& keys, const Options& options) override {
    validate(options);
    Request request;
    request.options = options;
    request.sweep = SweepAccess::sweep_of(keys);
    Simulation simulation(plan_points(source_of(model), request), hardware_);
    simulation.record_facts();
    simulation.advance({.progress = options.progress, .for_file = true});
    return SweepAccess::results_of(std::move(simulation).take_run());
  }

 private:
  Hardware hardware_;
};

}  // namespace

std::unique_ptr<SessionBody> open_session(std::optional<void*> cuda_stream) {
  return std::make_unique<LocalSession>(cuda_stream);
}

}  // namespace mc::detail
