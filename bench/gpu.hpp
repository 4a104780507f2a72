// The sections of the GPU benchmark.
#pragma once

#include <mc/mc.hpp>

#include "textbook.hpp"

namespace bench {

inline Answer answer_of(const mc::Result& result) {
  return {static_cast<double>(result.samples), result.mean(), result.error()};
}

/// Samples a second of the faster of the two builds.
double textbook_rate(Job job, bool xorwow, const Exact& exact);

void compare_with_textbook();
void search_launches();
/// For a profiler to watch.
void run_each_once();
void tally_rate();
void session_latency();

}  // namespace bench
