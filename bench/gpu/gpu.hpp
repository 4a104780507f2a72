// The sections of the GPU benchmark.
#pragma once

#include "textbook.hpp"

namespace bench {

/// Samples a second of the fastest of these.
double fastest_rate(const std::vector<Textbook>& kernels, const Exact& exact);
/// Of the fastest build and unrolling.
double textbook_rate(Job job, bool xorwow, const Exact& exact);

void compare_with_textbook();
void search_launches();
/// For a profiler to watch.
void run_each_once();
void run_options_once();
void compare_options();
void option_pairs();
void sobol_rates();
void photon_rates();
void example_rates();
void chain_rates();
void textbook_network_rates();
void tally_rate();
void xorwow_bias();
void state_setup();
void time_to_answer();
void session_latency();

}  // namespace bench
