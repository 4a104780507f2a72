// Compiled by nvcc where there is one.
#include <mc/models.hpp>

#include "draws.hpp"
#include "scripted.hpp"
#include "steps.hpp"

namespace test {

std::vector<mc::NamedModel> test_models() {
  return {mc::named<Draws>("draws"), mc::named<Scripted>("scripted"), mc::named<Geometric>("geometric"),
          mc::named<Autoregressive>("autoregressive")};
}

}  // namespace test
