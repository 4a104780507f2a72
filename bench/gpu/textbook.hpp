// The kernels that a competent CUDA user writes by hand. textbook.cu is compiled with and without -use_fast_math.
#pragma once

#include <functional>
#include <vector>

#include "../terms.hpp"

namespace bench {

enum class Job { pi, european_single, european_double, asian_single, asian_double, slab };

/// Sets up a full grid's states, and returns the function to time, which runs about so many samples.
using Textbook = std::function<Answer(double samples)>;
/// Its loop unrolled 1, 2, 4 and 8 times.
std::vector<Textbook> textbook_precise(Job job, bool xorwow);
std::vector<Textbook> textbook_fast(Job job, bool xorwow);

/// From textbook_options.cu. The first has its loop unrolled 1, 2 and 4 times.
template <class Real>
std::vector<Textbook> textbook_european(Option option);
template <class Real>
Textbook textbook_heston();
Textbook textbook_photon();
template <class Real>
Textbook textbook_network();

/// From textbook_examples.cu.
std::vector<Textbook> textbook_shield();
Textbook textbook_basket();
Textbook textbook_sobol_basket();

/// From textbook_chains.cu, with blocks of 128, 256 and 512 threads.
std::vector<Textbook> textbook_ising();
std::vector<Textbook> textbook_fluid();

}  // namespace bench
