#include "input_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "inputs.hpp"

namespace mc::detail {
namespace {

/// Up to so many inputs, the draws and the factor's products are written out one by one, and stay in registers.
constexpr std::size_t most_written_out = 64;
/// With more inputs, so many independent ones in a row are drawn in a loop.
constexpr std::size_t fewest_in_a_loop = 8;

std::shared_ptr<const InputDistribution> cached_input(const Setting& input, const NamedNumbers& parameters,
                                                      InputCache& cache) {
  std::string text = input.to_string();
  const auto holds_formula = [](const Setting& item) {
    return item.type == Setting::Type::text && item.key != "distribution" && item.key != "row";
  };
  if (std::ranges::any_of(input.items, holds_formula)) {
    for (const auto& [name, value] : parameters) text += fmt::format(" {}", value);
  }
  auto& found = cache[text];
  if (found == nullptr)
    found = std::make_shared<InputDistribution>(read_input(input, "inputs." + input.key, parameters));
  return found;
}

/// As correlate() reads it, for `size` rows. Those past the factor's own are zeros.
std::vector<double> in_bands(const std::vector<std::vector<double>>& factor, std::size_t size) {
  std::vector<double> bands;
  for (std::size_t first = 0; first < size; first += band_rows) {
    for (std::size_t column = 0; column < first + band_rows; ++column) {
      for (std::size_t row = first; row < first + band_rows; ++row)
        bands.push_back(row < factor.size() && column <= row ? factor[row][column] : 0);
    }
  }
  return bands;
}

}  // namespace

InputWriter::InputWriter(const Setting& inputs, const Setting& correlations, const NamedNumbers& parameters,
                         InputCache& cache, SamplerWriter& writer)
    : writer_(writer) {
  std::vector<bool> repeated;
  for (const Setting& input : inputs.items) {
    names_.push_back(input.key);
    inputs_.push_back(cached_input(input, parameters, cache));
    repeated.push_back(inputs_.back()->repeated);
  }
  const Correlations given(correlations, names_, parameters);
  repeated_ = given.copula(repeated);
  repeated.flip();
  once_ = given.copula(repeated);
  check_rows();
}

bool InputWriter::is_correlated(std::size_t input) const {
  return std::ranges::count((inputs_[input]->repeated ? repeated_ : once_).members, input) > 0;
}

void InputWriter::check_rows() const {
  std::map<std::string, std::size_t> first_of_row;
  for (std::size_t i = 0; i < size(); ++i) {
    const InputDistribution& input = *inputs_[i];
    if (input.row.empty()) continue;
    const std::size_t first = first_of_row.try_emplace(input.row, i).first->second;
    const std::string key = "inputs." + names_[i];
    if (input.table.size() != inputs_[first]->table.size()) {
      throw InputError(key, fmt::format("has {} values, and {}, which shares its row, has {}", input.table.size(),
                                        names_[first], inputs_[first]->table.size()));
    }
    if (input.repeated != inputs_[first]->repeated)
      throw InputError(key, fmt::format("shares its row with {}, so both must be repeated or neither", names_[first]));
    if (is_correlated(i)) throw InputError(key, "takes its ties from its row, so it cannot be in [correlations] too");
  }
}

std::string InputWriter::table_of(std::size_t input) {
  if (inputs_[input]->table.empty()) return "";
  std::string& code = tables_[input];
  if (code.empty()) code = writer_.table({inputs_[input], &inputs_[input]->table});
  return code;
}

/// Returns the name of an array with each member's normal.
std::string InputWriter::draw_in_bulk(const Copula& copula) {
  const std::size_t size = divide_up<std::size_t>(copula.members.size(), band_rows) * band_rows;
  std::string normals = writer_.fresh_name();
  writer_.add_line(fmt::format("V {}[{}];", normals, size));
  writer_.add_line(fmt::format("s.repeat({}, [&](int i) {{ {}[i] = s.normal(); }});", size, normals));
  const std::string factor = writer_.table(std::make_shared<std::vector<double>>(in_bands(copula.factor, size)));
  writer_.add_line(fmt::format("correlate({}, {});", factor, normals));
  return normals;
}

/// Draws `first` and the wanted inputs after it, up to one that is a row or correlated, and returns each one's draw.
/// If those are too few for a loop, it draws none.
std::map<std::size_t, std::string> InputWriter::draw_in_loop(std::size_t first, const std::set<std::size_t>& wanted) {
  std::vector<std::size_t> looped;
  std::string kinds;
  for (auto input = wanted.find(first); input != wanted.end(); ++input) {
    const auto kind = inputs_[*input]->draw;
    if (kind == InputDistribution::Draw::row || is_correlated(*input)) break;
    looped.push_back(*input);
    kinds += kind == InputDistribution::Draw::normal ? 'n' : kind == InputDistribution::Draw::uniform ? 'u' : 'e';
  }
  if (looped.size() < fewest_in_a_loop) return {};

  const std::string array = writer_.fresh_name();
  writer_.add_line(fmt::format("V {}[{}];", array, looped.size()));
  writer_.add_line(fmt::format("draw_each(s, \"{}\", {});", kinds, array));
  std::map<std::size_t, std::string> draws;
  for (std::size_t i = 0; i < looped.size(); ++i) draws[looped[i]] = fmt::format("{}[{}]", array, i);
  return draws;
}

/// `rows` has the draws of the named rows so far.
std::string InputWriter::independent_draw(std::size_t input, std::map<std::string, std::string>& rows) {
  switch (inputs_[input]->draw) {
    case InputDistribution::Draw::uniform:
      return "FineDraws::uniform(s)";
    case InputDistribution::Draw::exponential:
      return "FineDraws::exponential(s)";
    case InputDistribution::Draw::normal:
      return "s.normal()";
    case InputDistribution::Draw::row:
      break;
  }
  std::string& row = rows[inputs_[input]->row];
  if (row.empty() || inputs_[input]->row.empty())
    row = writer_.assign(fmt::format("FineDraws::row(s, {}.size())", table_of(input)));
  return row;
}

/// The draw that has the same rank as the standard normal `z`.
std::string InputWriter::draw_from_normal(std::size_t input, const std::string& z) {
  switch (inputs_[input]->draw) {
    case InputDistribution::Draw::uniform:
      return "normal_probability(" + z + ")";
    case InputDistribution::Draw::exponential:
      return "normal_to_exponential(" + z + ")";
    case InputDistribution::Draw::row:
      return fmt::format("normal_probability({}) * Real({}.size())", z, table_of(input));
    case InputDistribution::Draw::normal:
      break;
  }
  return z;
}

std::string InputWriter::value_at(std::size_t input, const std::string& draw) {
  std::array<std::string, 3> numbers;
  for (std::size_t i = 0; i < inputs_[input]->numbers.size(); ++i)
    numbers.at(i) = writer_.number(inputs_[input]->numbers[i]);
  const std::string x = writer_.assign(draw), table = table_of(input);
  return writer_.assign(fmt::format(fmt::runtime(inputs_[input]->code), fmt::arg("x", x), fmt::arg("a", numbers[0]),
                                    fmt::arg("b", numbers[1]), fmt::arg("c", numbers[2]), fmt::arg("t", table)));
}

/// Correlated inputs that are drawn in bulk come first, and fill whole bands.
void InputWriter::name_draws(const std::set<std::size_t>& wanted, bool in_bulk) {
  if (in_bulk) {
    for (const std::size_t input : once_.members) draw_names_.push_back(names_[input]);
    draw_names_.resize(divide_up<std::size_t>(draw_names_.size(), band_rows) * band_rows, "(unused)");
  }
  for (const std::size_t input : wanted) {
    if (is_correlated(input) ? !in_bulk : inputs_[input]->draw != InputDistribution::Draw::row)
      draw_names_.push_back(names_[input]);
  }
}

// The inputs that are drawn once come first, in their order, and then the sums.
std::vector<DrawnInput> InputWriter::drawn() const {
  std::vector<DrawnInput> all;
  std::map<std::string, u32> rows;
  u32 draws = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    const InputDistribution& input = *inputs_[i];
    all.push_back({.name = names_[i], .repeated = input.repeated, .correlated = is_correlated(i), .sd = input.sd});
    if (!used_.contains(i) || input.repeated) continue;
    const u32 draw = input.row.empty() ? draws : rows.try_emplace(input.row, draws).first->second;
    all.back().draw = draw;
    draws = std::max(draws, draw + 1);
  }
  for (const std::size_t i : used_) {
    if (all[i].repeated) all[i].draw = draws;
  }
  return all;
}

std::map<std::size_t, std::string> InputWriter::draw(std::set<std::size_t> wanted) {
  if (wanted.empty()) return {};
  const Copula& copula = inputs_[*wanted.begin()]->repeated ? repeated_ : once_;
  const bool correlated = std::ranges::any_of(copula.members, [&](std::size_t i) { return wanted.contains(i); });
  if (correlated) wanted.insert(copula.members.begin(), copula.members.end());
  const std::string bulk = correlated && copula.members.size() > most_written_out ? draw_in_bulk(copula) : "";
  used_.insert(wanted.begin(), wanted.end());
  if (&copula == &once_) name_draws(wanted, !bulk.empty());

  std::map<std::size_t, std::string> values, looped;
  std::map<std::string, std::string> rows;
  std::vector<std::string> normals;
  for (const std::size_t input : wanted) {
    const std::size_t member = std::ranges::find(copula.members, input) - copula.members.begin();
    if (member == copula.members.size()) {
      if (wanted.size() > most_written_out && !looped.contains(input)) looped = draw_in_loop(input, wanted);
      values[input] = value_at(input, looped.contains(input) ? looped[input] : independent_draw(input, rows));
      continue;
    }
    std::string z = fmt::format("{}[{}]", bulk, member);
    if (bulk.empty()) {
      normals.push_back(writer_.assign("s.normal()"));
      z.clear();
      for (std::size_t j = 0; j <= member; ++j)
        z += (j > 0 ? " + " : "") + writer_.number(copula.factor[member][j]) + " * " + normals[j];
    }
    values[input] = value_at(input, draw_from_normal(input, writer_.assign(z)));
  }
  return values;
}

}  // namespace mc::detail
