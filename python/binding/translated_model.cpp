#include "translated_model.hpp"

#include <map>

#include "../../mc/compile/model_compiler.hpp"
#include "../../mc/model/declarations.hpp"

namespace mc::detail {

const Setting& part(const Setting& table, const std::string& key) {
  const Setting* found = table.find(key);
  if (found == nullptr) throw std::logic_error("the request lacks " + key);
  return *found;
}

/// Lays out a sampler's bytes as a compiler would: its handles in their order, and then its numbers.
class SamplerPacker {
 public:
  SamplerPacker(Setup& setup, bool single) : setup_(setup), single_(single) {}

  std::string pack(const Setting& description, std::size_t point) {
    // What is the same at every point is given once.
    const auto at_point = [&](const Setting& list) -> const Setting& {
      return list.items.at(list.items.size() > 1 ? point : 0);
    };
    for (const Setting& handle : part(description, "handles").items) {
      const auto add = single_ ? &SamplerPacker::add_handle<float> : &SamplerPacker::add_handle<double>;
      (this->*add)(at_point(handle));
    }
    for (const Setting& reason : part(description, "faults").items) setup_.fault(reason.text);

    const auto rows = borrowed<char>(part(description, "numbers"));
    const std::size_t row_bytes = whole(description, "numbers_bytes");
    align(8);
    bytes_.append(rows.data() + (rows.size() > row_bytes ? point * row_bytes : 0), row_bytes);
    return bytes_;
  }

 private:
  static std::size_t whole(const Setting& table, const char* key) { return part(table, key).integer; }
  static std::vector<double> reals(const Setting& table, const char* key) {
    const auto items = borrowed<double>(part(table, key));
    return {items.begin(), items.end()};
  }

  void align(std::size_t alignment) { bytes_.resize(divide_up(bytes_.size(), alignment) * alignment); }

  template <class T>
  void append(const T& member) {
    align(alignof(T));
    bytes_.resize(bytes_.size() + sizeof member);
    store_sampler(setup_, member, &bytes_[bytes_.size() - sizeof member]);
  }

  /// The last three kinds declare something, and add no member.
  template <class Real>
  void add_handle(const Setting& handle) {
    const std::string& kind = part(handle, "kind").text;
    const std::string name = handle.find("name") != nullptr ? part(handle, "name").text : "";
    if (kind == "array") {
      const auto data = borrowed<char>(part(handle, "data"));
      append(Array<char>(static_cast<const char*>(setup_.declarer_.place(data.data(), data.size())),
                         data.size() / whole(handle, "item_bytes")));
    } else if (kind == "scratch" || kind == "secondaries") {
      const std::size_t size = whole(handle, "size"), item_bytes = whole(handle, "item_bytes");
      const ScratchUse use = kind == "scratch" ? ScratchUse::general : ScratchUse::secondaries;
      append(Scratch<char>{setup_.declarer_.reserve(size, item_bytes, std::min<std::size_t>(item_bytes, 8), use),
                           low_half(size)});
    } else if (kind == "lookup") {
      append(setup_.lookup<Real>(name, reals(handle, "x"), reals(handle, "y")));
    } else if (kind == "discrete") {
      append(setup_.discrete(reals(handle, "weights")));
    } else if (kind == "brownian") {
      add_brownian<Real>(handle);
    } else if (kind == "tally") {
      add_tally(name, handle);
    } else if (kind == "output") {
      append(Outputs{setup_.declarer_.add_output({name, "", Output::Kind::value, axes_of(handle)}),
                     low_half(whole(handle, "size"))});
    } else if (kind == "derived") {
      setup_.derived(name, part(handle, "formula").text, part(handle, "formula").text);
    } else if (kind == "control") {
      setup_.control(name, part(handle, "mean").number());
    } else {
      throw std::logic_error("no handle is of the kind " + kind);
    }
  }

  static std::vector<Axis> axes_of(const Setting& handle) {
    const Setting& table = part(handle, "axes");
    std::vector<Axis> axes;
    axes.reserve(table.items.size());
    for (const Setting& axis : table.items) axes.push_back({axis.key, reals(table, axis.key.c_str())});
    return axes;
  }

  void add_tally(const std::string& name, const Setting& handle) {
    const std::vector<Axis> axes = axes_of(handle);
    const auto add = [&](const auto&... each) {
      const auto tally = setup_.tally(name, "", each...);
      append(part(handle, "density").integer != 0 ? setup_.per_size(tally) : tally);
    };
    if (axes.size() == 1) add(axes[0]);
    if (axes.size() == 2) add(axes[0], axes[1]);
    if (axes.size() == 3) add(axes[0], axes[1], axes[2]);
  }

  /// The number of factors is part of the handle's type, so this counts up to it.
  template <class Real, int Factors = 1>
  void add_brownian(const Setting& handle) {
    if constexpr (Factors < 16) {
      if (whole(handle, "factors") > Factors) return add_brownian<Real, Factors + 1>(handle);
    }
    const std::vector<double> flat = reals(handle, "correlations");
    std::vector<std::vector<double>> correlations;
    for (auto row = flat.begin(); row != flat.end(); row += Factors) correlations.emplace_back(row, row + Factors);
    append(handle.find("dates") != nullptr
               ? setup_.brownian<Real, Factors>(reals(handle, "dates"), correlations)
               : setup_.brownian<Real, Factors>(static_cast<int>(whole(handle, "steps")), correlations));
  }

  Setup& setup_;
  bool single_;
  std::string bytes_;
};

namespace {

/// Empty unless it is a posterior.
std::vector<Coordinate> coordinates_in(const Setting& description) {
  const auto numbers = borrowed<double>(part(description, "coordinates"));
  std::vector<Coordinate> all(numbers.size() / 3);
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
  return all;
}

SamplerFacts facts_in(const Setting& description, bool single) {
  const auto number = [&](const char* key) { return low_half(part(description, key).integer); };
  Declarations unused([](const void* data, std::size_t /*bytes*/) { return data; }, false);
  Setup setup(unused);
  std::size_t bytes = SamplerPacker(setup, single).pack(description, 0).size();
  if (!coordinates_in(description).empty())
    bytes = sizeof(PosteriorRules) + divide_up(bytes, alignof(PosteriorRules)) * alignof(PosteriorRules);
  return {.kind = static_cast<Kind>(number("kind")),
          .single = single,
          .lanes = number("lanes") != 0,
          .outputs = low_half(part(description, "outputs").items.size()),
          .controls = low_half(unused.controls.size()),
          .group = number("group"),
          .sampler_bytes = low_half(bytes),
          .state_bytes = number("state_bytes"),
          .weighs = number("weighs") != 0,
          .fixed_draws = number("fixed_draws"),
          .tempers = number("tempers") != 0};
}

/// The rows of a sampler's members are the sweep's points, and then the moves that Python has prepared for.
class Rows {
 public:
  Rows(const Setting& description, const Config& config)
      : keys_(config.sweep.keys),
        moved_(moved_keys(config.options)),
        has_all_(part(description, "all_moves").integer != 0) {
    const auto at_point = [&](std::size_t point) {
      Setting parameters = moved_.empty() ? Setting() : config.parameters;
      for (std::size_t key = 0; key < keys_.size(); ++key) parameters.set(keys_[key], config.sweep.value(key, point));
      return parameters;
    };
    std::size_t row = 0;
    for (; row < config.sweep.size(); ++row) rows_.emplace(name_of(at_point(row)), row);
    for (const Setting& move : part(description, "moves").items) {
      Setting parameters = at_point(part(move, "point").integer);
      parameters.set_path(part(move, "key").text, part(move, "value"));
      rows_.emplace(name_of(parameters), row++);
    }
  }

  [[nodiscard]] std::size_t find(const Setting& parameters) const {
    const auto found = rows_.find(name_of(parameters));
    if (found == rows_.end() && !has_all_) throw NeedsAllMoves("the run needs further moves");
    if (found == rows_.end()) throw InputError("the model raises an exception there, or cannot be translated");
    return found->second;
  }

 private:
  /// The values that can differ between rows, as text.
  [[nodiscard]] std::string name_of(const Setting& parameters) const {
    std::string text;
    for (const std::string& key : keys_) text += part(parameters, key).to_string() + "\n";
    bool found = false;
    for (const std::string& key : moved_) text += parameters.follow(key, found).to_string() + "\n";
    return text;
  }

  std::vector<std::string> keys_, moved_;
  bool has_all_;
  std::map<std::string, std::size_t> rows_;
};

/// Those of mc.propagate, which take one draw each.
std::vector<DrawnInput> inputs_at(const Setting& description, std::size_t row) {
  std::vector<DrawnInput> inputs;
  for (const Setting& input : part(description, "inputs").items) {
    const std::vector<Setting>& sds = part(input, "sds").items;
    inputs.push_back({part(input, "name").text, low_half(inputs.size()), false, part(input, "correlated").integer != 0,
                      sds[row % sds.size()].number()});
  }
  return inputs;
}

/// As held_index_columns(). Columns can be held only if no output is set at run time.
u32 held_columns(const Setting& description, const Options& options) {
  for (const Setting& handle : part(description, "handles").items) {
    if (part(handle.items.front(), "kind").text == "output") return 0;
  }
  std::vector<std::string> returned;
  for (const Setting& output : part(description, "outputs").items) returned.push_back(part(output, "name").text);
  const auto kind = static_cast<Kind>(part(description, "kind").integer);
  return kind == Kind::sample ? held_index_columns(options, inputs_at(description, 0), returned) : 0;
}

}  // namespace

FoundModel translated_model(const Setting& description, const Config& config, ModelUse use) {
  const ModelCompiler compiler(ModelCompiler::Source::generated, config.options, use == ModelUse::trace);
  const KernelTable& kernels = compiler.load({part(description, "code").text, facts_in(description, config.single)},
                                             held_columns(description, config.options));

  const auto bind = [&description, &kernels, rows = Rows(description, config)](const Setting& parameters) {
    const std::size_t point = rows.find(parameters);
    const bool posterior = !coordinates_in(description).empty();
    const auto prepare = [&description, point, posterior, single = kernels.single](Setup& setup, void* sampler) {
      const std::string bytes = SamplerPacker(setup, single).pack(description, point);
      bytes.copy(static_cast<char*>(sampler) + (posterior ? sizeof(PosteriorRules) : 0), bytes.size());
    };
    BoundModel bound{.instance = {.kernels = &kernels, .describe = {}, .prepare = prepare},
                     .parameters = parameters,
                     .summary = "",
                     .outputs = {},
                     .faults_stop = true};
    if (posterior) bound.instance.coordinates = [&description] { return coordinates_in(description); };
    bound.draw_names = read_texts(part(description, "draw_names"), "draw_names");
    bound.inputs = inputs_at(description, point);
    bound.constants = part(description, "constants").text;
    for (const Setting& output : part(description, "outputs").items) {
      bound.outputs.push_back({part(output, "name").text, ""});
      bound.traits.push_back({.indicator = part(output, "indicator").integer != 0});
    }
    return bound;
  };
  // The source cannot show all that a function reaches, so the plan gets a fingerprint too.
  return FoundModel::compiled_at_run_time(
      {.name = config.model, .source = part(description, "source").text, .bind = bind, .embedded = true},
      compiler.why_cpu());
}

}  // namespace mc::detail
