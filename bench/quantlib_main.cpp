// QuantLib's Monte Carlo engine on the Asian job. It prints its steps a second.
#include <fmt/core.h>

#include <ql/exercise.hpp>
#include <ql/pricingengines/asian/mc_discr_arith_av_price.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual360.hpp>

#include "terms.hpp"

namespace bench {
namespace {

namespace ql = QuantLib;
using ql::ext::make_shared;

Answer price(double samples) {
  // Fixings fall on whole days, so the year is 256 days long and the rates are scaled to it.
  const double years = asian_steps / 360.0;
  const ql::Date today = ql::Settings::instance().evaluationDate();
  const auto curve = [&](double rate) {
    return ql::Handle<ql::YieldTermStructure>(make_shared<ql::FlatForward>(today, rate / years, ql::Actual360()));
  };
  const auto process = make_shared<ql::BlackScholesMertonProcess>(
      ql::Handle<ql::Quote>(make_shared<ql::SimpleQuote>(100)), curve(0), curve(0.05),
      ql::Handle<ql::BlackVolTermStructure>(
          make_shared<ql::BlackConstantVol>(today, ql::NullCalendar(), 0.2 / std::sqrt(years), ql::Actual360())));
  std::vector<ql::Date> fixings(asian_steps);
  for (int day = 0; day < asian_steps; ++day) fixings[day] = today + day + 1;
  ql::DiscreteAveragingAsianOption option(ql::Average::Arithmetic, 0, 0, fixings,
                                          make_shared<ql::PlainVanillaPayoff>(ql::Option::Call, 100),
                                          make_shared<ql::EuropeanExercise>(fixings.back()));
  option.setPricingEngine(ql::MakeMCDiscreteArithmeticAPEngine<ql::PseudoRandom>(process)
                              .withSamples(static_cast<ql::Size>(samples))
                              .withBrownianBridge(false)
                              .withSeed(1));
  return {std::floor(samples), option.NPV(), option.errorEstimate()};
}

void print_rate() { fmt::print("{}\n", asian_steps * rate("QuantLib", exact_asian<double>, price)); }

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_sections(argc, argv, {{"rate", bench::print_rate}}); }
