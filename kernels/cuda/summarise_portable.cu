// The build gives this file the flags of portable arithmetic.
#include "summarise.cuh"

static_assert(mc::detail::compiled_arithmetic == mc::Arithmetic::portable);
