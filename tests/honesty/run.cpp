// Compiled by nvcc where there is one.
#include "problems.hpp"

namespace honesty {

mc::Result run(mc::Session& session, const Problem& problem, const mc::Options& options) {
  return std::visit([&](const auto& model) { return session.run(model, options); }, problem.model);
}

}  // namespace honesty
