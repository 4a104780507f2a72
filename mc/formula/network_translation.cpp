#include "network_translation.hpp"

#include <fmt/format.h>

#include <cstring>
#include <numeric>

namespace mc::detail {
namespace {

/// Counts are at most about 1e15, so a product of this many cannot overflow.
constexpr int most_unguarded_order = 16;

class KineticsWriter {
 public:
  explicit KineticsWriter(const Network& network) : network_(network), names_(network.species) {
    for (const auto& [name, value] : network.constants) {
      names_.push_back(name);
      numbers.push_back(value);
    }
    // A product can be -0, and a total of -0 would turn time back.
    std::string total = "V(0.0)";
    for (const Network::Reaction& reaction : network.reactions) {
      const std::string own = propensity(reaction);
      total = writer_.assign(total + " + " + own);
      totals_ += fmt::format("    up_to[{}] = {};\n", reactions_++, total);
    }
  }

  [[nodiscard]] std::string code() const {
    return fmt::format(R"(#include <mc/formula/network_sampler.hpp>
namespace mc::detail {{
struct Kinetics {{
  static constexpr int species = {}, reactions = {};
  double p[{}];
  template <class V>
  MC_INLINE void running_totals([[maybe_unused]] const V* x, V* up_to) const {{
    using Real [[maybe_unused]] = double;
{}{}  }}
}};
template <class Real>
using Generated = NetworkSampler<Real, Kinetics>;
}})",
                       network_.species.size(), reactions_, numbers.size(), writer_.statements(), totals_);
  }

  /// The constants, then the rates.
  std::vector<double> numbers;

 private:
  /// Is 0 while a species is short. Under mass action a factor of the product sees to that.
  std::string propensity(const Network::Reaction& reaction) {
    std::string product = fmt::format("V(p[{}])", numbers.size()), enough;
    numbers.push_back(reaction.rate);
    for (std::size_t i = 0; i < reaction.consumed.size(); ++i) {
      if (reaction.consumed[i] > 0)
        enough += fmt::format("{}x[{}] >= {}", enough.empty() ? "" : " && ", i, reaction.consumed[i]);
      for (int taken = 0; reaction.propensity.empty() && taken < reaction.consumed[i]; ++taken)
        product = writer_.assign(fmt::format("{} * (x[{}] - {})", product, i, taken));
    }
    if (!reaction.propensity.empty()) {
      product =
          writer_.assign(fmt::format("mc::select({0} >= 0, {0}, Real(not_a_number))", formula(reaction.propensity)));
    } else if (std::reduce(reaction.consumed.begin(), reaction.consumed.end()) <= most_unguarded_order) {
      return product;
    }
    return enough.empty() ? product : writer_.assign(fmt::format("mc::select({}, {}, 0.0)", enough, product));
  }

  std::string formula(const std::string& text) {
    const ParsedFormula parsed = parse_formula(text, "parameters.reactions", names_);
    const auto variable = [&](std::size_t i) -> Operand {
      const std::size_t name = parsed.program[i].variable, species = network_.species.size();
      if (name < species) return {fmt::format("x[{}]", name)};
      return {.code = fmt::format("V(p[{}])", name - species), .constant = true};
    };
    return writer_.write(parsed, variable).code;
  }

  const Network& network_;
  /// The species, then the constants.
  std::vector<std::string> names_;
  CodeWriter writer_{"quick_quotient"};
  std::string totals_;
  std::size_t reactions_ = 0;
};

}  // namespace

NetworkTranslation translate_network(const Network& network, bool single) {
  const std::size_t species = network.species.size(), reactions = network.reactions.size();
  if (reactions == 0 || reactions > most_compiled_reactions || species > most_compiled_species) {
    throw InputError(fmt::format("only networks of 1 to {} reactions and up to {} species are compiled",
                                 most_compiled_reactions, most_compiled_species));
  }
  const KineticsWriter kinetics(network);
  std::vector<double> changes;
  for (const Network::Reaction& reaction : network.reactions)
    changes.insert(changes.end(), reaction.change.begin(), reaction.change.end());

  // A NetworkSampler is three arrays and then these numbers. Its state is the counts and three more cells.
  const std::vector<std::vector<double>> arrays{network.times, network.initial, changes};
  const std::size_t size = arrays.size() * sizeof(Array<double>) + kinetics.numbers.size() * sizeof(double);
  const auto bytes = [arrays, size, numbers = kinetics.numbers](const Placer& place) {
    SamplerBytes sampler(divide_up(size, sizeof(std::max_align_t)));
    auto* at = reinterpret_cast<char*>(sampler.data());
    for (const std::vector<double>& items : arrays) {
      const Array<double> placed(static_cast<const double*>(place(items.data(), items.size() * sizeof(double))),
                                 items.size());
      std::memcpy(at, &placed, sizeof placed);
      at += sizeof placed;
    }
    std::memcpy(at, numbers.data(), numbers.size() * sizeof(double));
    return sampler;
  };
  const SamplerFacts facts{.kind = Kind::walk,
                           .single = single,
                           .sampler_bytes = low_half(size),
                           .state_bytes = low_half((species + 3) * sizeof(double))};
  return {{kinetics.code(), facts}, bytes};
}

}  // namespace mc::detail
