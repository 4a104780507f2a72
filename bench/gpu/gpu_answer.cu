// The time to the Asian price with a standard error of 1e-5.
#include "../../models/asian.hpp"
#include "../jobs.hpp"
#include "gpu.hpp"

namespace bench {

void time_to_answer() {
  mc::Session session;
  mc::Result result;
  const auto run = [&] {
    result = session.run(mc::models::Asian<double>{},
                         {.samples = 1 << 30, .generator = mc::Generator::sobol, .abs_error = 1e-5, .control = true});
  };
  run();
  const double ours = median_seconds(5, run);
  check("Sobol with a control", answer_of(result), exact_asian<double>);
  const double paths = result["price"].variance / 1e-10;
  heading("Asian price to 1e-5, seconds", "mcsim", "Textbook");
  const double single = paths / textbook_rate(Job::asian_single, true, exact_asian<float>);
  row("double; the textbook in single with XORWOW", ours, single, single / ours, 4000);
}

}  // namespace bench
