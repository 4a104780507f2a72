#include "network_translation.hpp"

#include <fmt/format.h>

#include <cstring>
#include <numeric>

namespace mc::detail {
namespace {

/// Counts are at most about 1e15, so a product of this many cannot overflow.
constexpr int most_unguarded_order = 16;

/// Writes the functions of the Kinetics that NetworkSampler and TimedNetworkSampler describe. The counts are `x`.
class KineticsWriter {
 public:
  KineticsWriter(const Network& network, Arithmetic arithmetic)
      : network_(network), arithmetic_(arithmetic), names_(network.variables()) {
    for (const auto& [name, value] : network.constants) {
      names_.push_back(name);
      numbers.push_back(value);
    }
    for (const Network::Reaction& reaction : network.reactions)
      numbers.push_back(reaction.propensity.empty() ? reaction.rate : reaction.least);
  }

  [[nodiscard]] std::string code() const {
    return fmt::format(R"(#include <mc/formula/{}.hpp>
namespace mc::detail {{
struct Kinetics {{
  using Real = double;
  static constexpr int species = {}, reactions = {};
  double p[{}];
  template <class V>
  MC_INLINE void running_totals([[maybe_unused]] const V* x, V* up_to, [[maybe_unused]] double time = 0) const {{
{}  }}
{}}};
template <class Real>
using Generated = {}<Real, Kinetics>;
}})",
                       network_.timed() ? "timed_network_sampler" : "network_sampler", network_.species.size(),
                       network_.reactions.size(), numbers.size(), totals(/*over_span=*/false),
                       network_.timed() ? timed_members() : "",
                       network_.timed() ? "TimedNetworkSampler" : "NetworkSampler");
  }

  /// The constants; then for each reaction its rate, or the least value of its formula.
  std::vector<double> numbers;

 private:
  [[nodiscard]] std::string timed_members() const {
    return fmt::format(R"(  using V = double;
  static constexpr int counted = {}, events = {};
  static constexpr bool varies = {}, watches_time = {}, stops = {};
  MC_INLINE double ceiling([[maybe_unused]] const V* x, [[maybe_unused]] const Bounds& time) const {{
{}  }}
  MC_INLINE Truths conditions([[maybe_unused]] const V* x, [[maybe_unused]] const Bounds& time) const {{
{}  }}
  MC_INLINE bool fire([[maybe_unused]] int event, [[maybe_unused]] V* x, [[maybe_unused]] double time) const {{
{}  }}
)",
                       network_.counted_species(), network_.events.size(), network_.varies, network_.watches_time,
                       !network_.stop_when.empty(), totals(/*over_span=*/true), conditions(), firing());
  }

  /// Sets the running totals; or over a span of time, returns a bound on the last.
  [[nodiscard]] std::string totals(bool over_span) const {
    CodeWriter writer = new_writer();
    // A product can be -0, and a total of -0 would turn time back.
    std::string total = "V(0.0)";
    for (std::size_t i = 0; i < network_.reactions.size(); ++i) {
      const std::string own = propensity(i, over_span, writer);
      total = writer.assign(fmt::format("{} + {}", total, own));
      if (!over_span) writer.add_line(fmt::format("up_to[{}] = {};", i, total));
    }
    if (over_span) writer.add_line("return " + total + ";");
    return writer.statements();
  }

  [[nodiscard]] std::string conditions() const {
    CodeWriter writer = new_writer();
    writer.add_line("Truths truths;");
    for (std::size_t i = 0; i <= network_.events.size(); ++i) {
      const std::string& text = i < network_.events.size() ? network_.events[i].when : network_.stop_when;
      if (!text.empty())
        writer.add_line(fmt::format("truths.set({}, {});", i, formula(text, /*over_span=*/true, writer).code));
    }
    writer.add_line("return truths;");
    return writer.statements();
  }

  [[nodiscard]] std::string firing() const {
    CodeWriter writer = new_writer();
    for (std::size_t i = 0; i < network_.events.size(); ++i) {
      writer.add_line(fmt::format("if (event == {}) {{", i));
      std::string assignments;
      for (const auto& [target, text] : network_.events[i].set) {
        const std::string value =
            writer.assign(fmt::format("value_to_set({}, {})", formula(text, /*over_span=*/false, writer).code,
                                      target < network_.counted_species()));
        writer.add_line(fmt::format("if (!(mc::abs({}) < infinity)) return false;", value));
        assignments += fmt::format("x[{}] = {}; ", target, value);
      }
      writer.add_line(assignments + "}");
    }
    writer.add_line("return true;");
    return writer.statements();
  }

  /// In portable arithmetic no bit may depend on whether the network is compiled.
  [[nodiscard]] CodeWriter new_writer() const {
    return CodeWriter("quick_quotient", arithmetic_ == Arithmetic::portable);
  }

  /// Is 0 while a species is short. Under mass action a factor of the product sees to that.
  std::string propensity(std::size_t number, bool over_span, CodeWriter& writer) const {
    const Network::Reaction& reaction = network_.reactions[number];
    const std::string own_number = fmt::format("p[{}]", network_.constants.size() + number);
    std::string product = "V(" + own_number + ")", enough;
    for (std::size_t i = 0; i < reaction.consumed.size(); ++i) {
      if (reaction.consumed[i] > 0)
        enough += fmt::format("{}x[{}] >= {}", enough.empty() ? "" : " && ", i, reaction.consumed[i]);
      for (int taken = 0; reaction.propensity.empty() && taken < reaction.consumed[i]; ++taken)
        product = writer.assign(fmt::format("{} * (x[{}] - {})", product, i, taken));
    }
    if (!reaction.propensity.empty()) {
      const Operand value = formula(reaction.propensity, over_span, writer);
      product = writer.assign(
          fmt::format("usable_propensity<V>({}{}, {})", value.code, value.is_bounds ? ".high" : "", own_number));
    } else if (std::reduce(reaction.consumed.begin(), reaction.consumed.end()) <= most_unguarded_order) {
      return product;
    }
    return enough.empty() ? product : writer.assign(fmt::format("mc::select({}, {}, 0.0)", enough, product));
  }

  Operand formula(const std::string& text, bool over_span, CodeWriter& writer) const {
    const ParsedFormula parsed = parse_formula(text, "parameters.reactions", names_);
    return writer.write(parsed, [&](std::size_t i) -> Operand {
      const std::size_t name = parsed.program[i].variable, species = network_.species.size();
      if (name < species) return {fmt::format("x[{}]", name)};
      if (name == species) return {.code = "time", .is_bounds = over_span};
      return {.code = fmt::format("V(p[{}])", name - species - 1), .constant = true};
    });
  }

  const Network& network_;
  Arithmetic arithmetic_;
  /// The species, the time, then the constants.
  std::vector<std::string> names_;
};

}  // namespace

NetworkTranslation translate_network(const Network& network, bool single, Arithmetic arithmetic) {
  const std::size_t species = network.species.size(), reactions = network.reactions.size();
  if (reactions == 0 || reactions > most_compiled_reactions || species > most_compiled_species) {
    throw InputError(fmt::format("only networks of 1 to {} reactions and up to {} species are compiled",
                                 most_compiled_reactions, most_compiled_species));
  }
  const KineticsWriter kinetics(network, arithmetic);
  std::vector<double> changes;
  for (const Network::Reaction& reaction : network.reactions)
    changes.insert(changes.end(), reaction.change.begin(), reaction.change.end());

  // Either sampler is three arrays and then these numbers. Its state is the counts, and three more cells or a clock.
  const std::vector<std::vector<double>> arrays{network.times, network.initial, changes};
  const std::size_t size = arrays.size() * sizeof(Array<double>) + kinetics.numbers.size() * sizeof(double);
  const auto bytes = [arrays, size, numbers = kinetics.numbers](const Placer& place) {
    SamplerBytes sampler(divide_up(size, sizeof(std::max_align_t)));
    auto* at = reinterpret_cast<char*>(sampler.data());
    for (const std::vector<double>& items : arrays) {
      const Array<double> placed = place_array(place, items);
      std::memcpy(at, &placed, sizeof placed);
      at += sizeof placed;
    }
    std::memcpy(at, numbers.data(), numbers.size() * sizeof(double));
    return sampler;
  };
  const SamplerFacts facts{.kind = Kind::walk,
                           .single = single,
                           .sampler_bytes = low_half(size),
                           .state_bytes = low_half(species * sizeof(double) +
                                                   (network.timed() ? sizeof(NetworkClock) : 3 * sizeof(double)))};
  return {{kinetics.code(), facts}, bytes};
}

}  // namespace mc::detail
