#include "labelled_group.hpp"

#include <numeric>

namespace mc::detail {
namespace {

/// Every name that the format gives a dataset, a group or a dimension: in an output's group, and elsewhere.
constexpr const char* names_in_outputs[] = {"mean",
                                            "stderr",
                                            "variance",
                                            "sd",
                                            "autocorrelation_time",
                                            "effective_samples",
                                            "r_hat",
                                            "variance_reduction",
                                            "mean_ci95",
                                            "bound",
                                            "doubts",
                                            "element_doubts",
                                            "axes",
                                            "edges",
                                            "samples",
                                            "sample",
                                            "histogram",
                                            "counts",
                                            "outside",
                                            "edge",
                                            "bin",
                                            "side",
                                            "axis",
                                            "quantiles",
                                            "p",
                                            "value",
                                            "low",
                                            "high",
                                            "expected_shortfall",
                                            "shortest_interval",
                                            "difference",
                                            "bin_size",
                                            "behind_best",
                                            "may_be_best"};
constexpr const char* other_names[] = {
    "config",     "text",       "warnings",     "warning",     "device",       "skipped",   "covariance", "row",
    "column",     "sweep",      "results",      "outputs",     "output",       "history",   "sources",    "model",
    "model_byte", "data",       "data_names",   "data_file",   "checkpoint",   "run",       "sums",       "word",
    "kept",       "kept_value", "pilot_values", "pilot_value", "pilot_chains", "pilot_cell"};

std::string take_name(std::string name, std::set<std::string>& taken) {
  while (!taken.insert(name).second) name += '_';
  return name;
}

void write_key(h5::Writer& file, const std::string& path, const h5::Dimension& dimension,
               const std::vector<Setting>& values) {
  std::vector<double> numbers;
  std::vector<std::string> texts;
  for (const Setting& value : values) {
    if (value.is_number()) numbers.push_back(value.number());
    texts.push_back(value.type == Setting::Type::text ? value.text : value.to_string());
  }
  if (numbers.size() == texts.size()) {
    file.numbers(path, {dimension}, numbers);
  } else {
    file.texts(path, {dimension}, texts);
  }
}

}  // namespace

DimensionNames::DimensionNames(const Plan& plan)
    : in_outputs_(std::begin(names_in_outputs), std::end(names_in_outputs)) {
  // A method's names are kept for it only where it is used, so that no other file's paths change.
  if (differentiates(plan.options)) in_outputs_.insert({"derivatives", "second_derivatives", "parameter"});
  if (finds_indices(plan.options)) in_outputs_.insert({"sensitivity", "input", "first", "total"});
  if (extrapolates(plan.options))
    in_outputs_.insert({"bias", "levels", "level", "step_count", "change", "change_stderr"});
  if (plan.keeps_by_chain()) in_outputs_.insert("chain");
  std::set<std::string> taken = in_outputs_;
  if (tempers(plan.options)) taken.insert({"tempering", "rung", "pair", "swap_rates", "round_trips"});
  taken.insert(std::begin(other_names), std::end(other_names));
  if (plan.weighted) taken.insert({"sample_weights", "importance", "driver", "input", "share", "shift"});
  for (const OutputInfo& output : plan.outputs) {
    taken.insert(output.name);
    for (const Axis& axis : output.axes) taken.insert(axis.name);
  }
  for (const std::string& key : plan.sweep.keys) keys_.push_back(take_name(key, taken));
  if (plan.sweep.grid) return;
  taken.insert(plan.sweep.keys.begin(), plan.sweep.keys.end());
  points_ = take_name("point", taken);
}

std::string DimensionNames::beside_keys(const std::string& name) const {
  std::set<std::string> taken(keys_.begin(), keys_.end());
  return take_name(name, taken);
}

std::string DimensionNames::within_output(const std::string& name, std::set<std::string>& taken) const {
  taken.insert(in_outputs_.begin(), in_outputs_.end());
  taken.insert(keys_.begin(), keys_.end());
  // The root's other dimensions.
  taken.insert({points_, "text", "warning", "output", "row", "column"});
  return take_name(name, taken);
}

void write_sweep(h5::Writer& file, const Sweep& sweep) {
  for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
    const std::string path = "/sweep/" + sweep.keys[key];
    write_key(file, path, {sweep.values[key].size()}, sweep.values[key]);
    file.make_scale(path, sweep.keys[key]);
  }
}

LabelledGroup::LabelledGroup(h5::Writer& file, std::string path, const Sweep& sweep, const DimensionNames& names)
    : file_(file), path_(std::move(path)) {
  if (sweep.grid) {
    for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
      write_key(file, path_ + names.of_key(key), {sweep.values[key].size()}, sweep.values[key]);
      sweep_.push_back(file.make_scale(path_ + names.of_key(key), sweep.keys[key]));
    }
    return;
  }
  std::vector<u64> numbers(sweep.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  file.counts(path_ + names.of_points(), {{numbers.size()}}, numbers);
  const h5::Dimension points = file.make_scale(path_ + names.of_points(), names.of_points());
  // For h5py, each key is a scale of that dimension too.
  h5::Dimension labelled{points.size};
  for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
    write_key(file, path_ + names.of_key(key), points, sweep.values[key]);
    coordinates_ += (key > 0 ? " " : "") + names.of_key(key);
    labelled.scales.push_back("/sweep/" + sweep.keys[key]);
  }
  labelled.scales.push_back(points.scales.front());
  sweep_ = {labelled};
}

h5::Dimensions LabelledGroup::with_sweep(const h5::Dimensions& own) const {
  h5::Dimensions all = sweep_;
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

void LabelledGroup::name_coordinates(const std::string& name) {
  if (!coordinates_.empty() && name.find('/') == std::string::npos)
    file_.attribute(path_ + name, "coordinates", coordinates_);
}

void LabelledGroup::write(const std::string& name, const h5::Dimensions& own, const std::vector<double>& values) {
  file_.numbers(path_ + name, with_sweep(own), values);
  name_coordinates(name);
}

void LabelledGroup::write(const std::string& name, const h5::Dimensions& own, const std::vector<u64>& values) {
  file_.counts(path_ + name, with_sweep(own), values);
  name_coordinates(name);
}

void LabelledGroup::write(const std::string& name, const h5::Dimensions& own, const std::vector<std::string>& values) {
  file_.texts(path_ + name, with_sweep(own), values);
  name_coordinates(name);
}

h5::Dimension LabelledGroup::scale(const std::string& name, const std::vector<double>& values,
                                   const std::string& label) {
  file_.numbers(path_ + name, {{values.size()}}, values);
  return file_.make_scale(path_ + name, label);
}

h5::Dimension LabelledGroup::scale(const std::string& name, const std::vector<std::string>& values) {
  file_.texts(path_ + name, {{values.size()}}, values);
  return file_.make_scale(path_ + name, name.substr(name.rfind('/') + 1));
}

}  // namespace mc::detail
