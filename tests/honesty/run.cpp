// Compiled by nvcc where there is one.
#include "problems.hpp"

namespace honesty {

mc::Result run(mc::Session& session, const Problem& problem, const mc::Options& options) {
  // Each model is compiled only for the way in which it is run, which saves a minute.
  using namespace mc::detail;
  const auto run_model = [&]<class Model>(const Model& model) {
    constexpr unsigned plain =
        (default_build & ~default_methods) | (std::is_same_v<Model, Dependent> ? build_pick_freeze : 0U);
    constexpr unsigned build = std::is_same_v<Model, Sought> ? only_method(default_build, build_steered) : plain;
    return session.run<void, Model, build>(model, options);
  };
  return std::visit(run_model, problem.model);
}

}  // namespace honesty
