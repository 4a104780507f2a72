// Stands in for the GPU's census in a build without the toolkit.
#include "../../rng/base/error.hpp"
#include "census.hpp"

namespace mc::detail {

std::unique_ptr<Census> make_cuda_census(int /*device*/) { throw Error("mcsim was built without the CUDA toolkit"); }

}  // namespace mc::detail
