// All that a model, and a program that runs one, needs.
#pragma once

// A model file is compiled with the library's own copy of this header, and may include another copy by its path.
#ifndef MC_MC_HPP
#define MC_MC_HPP

// Without this, a bare abs(x) is C's, and cuts x to an integer.
#include <math.h>  // NOLINT(modernize-deprecated-headers)

#include "session.hpp"

#endif
