// All that a model, and a program that runs one, needs.
#pragma once

// Without this, a bare abs(x) is C's, and cuts x to an integer.
#include <math.h>  // NOLINT(modernize-deprecated-headers)

#include "session.hpp"
