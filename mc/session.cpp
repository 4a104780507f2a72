#include "session.hpp"

#include "plan/option_fields.hpp"
#include "run/engine.hpp"
#include "run/planner.hpp"
#include "run/run_loop.hpp"
#include "stats/estimate.hpp"

namespace mc {

Session::Session() : engine_(std::make_unique<detail::Engine>()) {}
Session::Session(void* cuda_stream) : engine_(std::make_unique<detail::Engine>(cuda_stream)) {}
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

Result Session::run_instance(const detail::Instance& instance, const Options& options) {
  detail::validate(options);
  detail::Planner planner(options, {});
  planner.add(detail::bind_model(instance, nullptr));
  detail::Executor& executor = engine_->executor_for(options, *instance.kernels);
  planner.finish(executor);

  detail::Run run;
  run.plan = std::move(planner.plan);
  run.backend = engine_->backend();
  advance(run, planner.job, executor, {});
  detail::Report report = estimate(run);
  report.points.front().warnings = std::move(report.warnings);
  return std::move(report.points.front());
}

}  // namespace mc
