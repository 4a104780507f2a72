#include "gpu.hpp"

int main(int argc, char** argv) {
  return bench::run_sections(argc, argv,
                             {{"rates", bench::compare_with_textbook},
                              {"tally", bench::tally_rate},
                              {"session", bench::session_latency},
                              {"states", bench::state_setup},
                              {"answer", bench::time_to_answer},
                              {"launch", bench::search_launches},
                              {"xorwow", bench::xorwow_bias},
                              {"once", bench::run_each_once}});
}
