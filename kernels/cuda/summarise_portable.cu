// The build gives this file the flags of portable arithmetic.
#include "summarise.cuh"
