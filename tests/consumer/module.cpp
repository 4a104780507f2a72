// mcsim inside a module, which check.sh loads into Python. Neither exports a symbol of mcsim's to a compiled model.
#include <cmath>
#include <cstdio>
#include <mc/campaign.hpp>

extern "C" double mean_of(const char* config) try {
  return mc::Campaign::from_text(config).run()[0].mean();
} catch (const std::exception& error) {
  std::fprintf(stderr, "failed: %s\n", error.what());
  return NAN;
}
