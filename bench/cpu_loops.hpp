// The loops that a competent C++ user writes, on the standard library's Mersenne twister. They are compiled with -O3
// -march=native, and each runs about so many samples.
#pragma once

#include "terms.hpp"

namespace bench {

template <class Real>
Answer asian_loop(double samples);
Answer european_loop(Option option, double samples);
Answer photon_loop(double samples);
Answer network_loop(double samples);

}  // namespace bench
