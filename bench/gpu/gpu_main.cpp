#include "gpu.hpp"

int main(int argc, char** argv) {
  return bench::run_sections(argc, argv,
                             {{"rates", bench::compare_with_textbook},
                              {"options", bench::compare_options},
                              {"pairs", bench::option_pairs},
                              {"sobol", bench::sobol_rates},
                              {"photon", bench::photon_rates},
                              {"examples", bench::example_rates},
                              {"chains", bench::chain_rates},
                              {"network_by_hand", bench::textbook_network_rates},
                              {"tally", bench::tally_rate},
                              {"session", bench::session_latency},
                              {"states", bench::state_setup},
                              {"answer", bench::time_to_answer},
                              {"launch", bench::search_launches},
                              {"xorwow", bench::xorwow_bias},
                              {"once", bench::run_each_once},
                              {"options_once", bench::run_options_once}});
}
