#include "gpu.hpp"
int main(int argc, char** argv) {
  std::string w = argc > 1 ? argv[1] : "";
  if (w == "once") return bench::run_each_once(), 0;
  if (w == "search") return bench::search_launches(), 0;
  bench::session_latency();
  bench::tally_rate();
  bench::compare_with_textbook();
}
