#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "../config/config.hpp"
#include "../config/toml.hpp"
#include "../plan/enum_names.hpp"
#include "output_fields.hpp"
#include "result_file.hpp"
#include "run_text.hpp"

namespace mc::detail {
namespace {

using h5::Dimensions;

Dimensions operator+(Dimensions a, const Dimensions& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

/// A dimension's number, and the dataset that labels it.
using Scales = std::vector<std::pair<unsigned, std::string>>;

Scales write_sweep(h5::Writer& file, const Sweep& sweep) {
  Scales scales;
  for (unsigned key = 0; key < sweep.keys.size(); ++key) {
    const std::string path = "/sweep/" + sweep.keys[key];
    std::vector<double> numbers;
    std::vector<std::string> texts;
    for (const Setting& value : sweep.values[key]) {
      if (value.is_number()) numbers.push_back(value.number());
      texts.push_back(value.type == Setting::Type::text ? value.text : value.to_string());
    }
    if (numbers.size() == texts.size()) {
      file.numbers(path, {numbers.size()}, numbers);
    } else {
      file.texts(path, texts);
    }
    file.make_scale(path, sweep.keys[key]);
    scales.emplace_back(sweep.grid ? key : 0, path);
  }
  return scales;
}

/// Writes one output's group. Its datasets have the sweep's dimensions, then the output's axes, then their own.
class OutputWriter {
 public:
  OutputWriter(h5::Writer& file, const Plan& plan, const Report& report, std::size_t output, Scales scales)
      : file_(file),
        plan_(plan),
        report_(report),
        output_(output),
        info_(plan.outputs[output]),
        group_("/results/" + info_.name + "/"),
        shape_(plan.sweep.shape()),
        scales_(std::move(scales)) {}

  void write() {
    file_.group(group_);
    file_.attribute(group_, "kind", name_of(info_.kind));
    file_.attribute(group_, "description", info_.help);
    for (const Axis& axis : info_.axes) write_axis(axis);
    for (const Field& field : fields_of(plan_, info_)) {
      dataset(field.name, {}, [&](const Estimate& e) { return std::vector{field.get(e)}; });
    }
    dataset("mean_ci95", {2}, [](const Estimate& e) { return std::vector{e.low, e.high}; });
    write_doubts();
    switch (info_.kind) {
      case Output::Kind::value:
        write_distribution();
        write_tails();
        break;
      case Output::Kind::tally:
        write_outside();
        break;
      case Output::Kind::derived:
        break;
    }
    if (plan_.options.differences) write_differences();
  }

 private:
  void write_axis(const Axis& axis) {
    std::vector<double> centres = axis.values;
    if (info_.kind == Output::Kind::tally) {
      file_.numbers(group_ + "edges/" + axis.name, {axis.values.size()}, axis.values);
      centres.pop_back();
      for (std::size_t i = 0; i < centres.size(); ++i) centres[i] = (axis.values[i] + axis.values[i + 1]) / 2;
    }
    const std::string path = group_ + "axes/" + axis.name;
    file_.numbers(path, {centres.size()}, centres);
    file_.make_scale(path, axis.name);
    scales_.emplace_back(shape_.size(), path);
    shape_.push_back(centres.size());
  }

  template <class Get>
  void dataset(const std::string& name, const Dimensions& own, const Get& get) {
    decltype(get(Estimate())) values;
    for (const Result& point : report_.points) {
      for (const Estimate& element : point.outputs[output_].elements)
        std::ranges::copy(get(element), std::back_inserter(values));
    }
    if constexpr (std::is_same_v<decltype(values), std::vector<double>>) {
      file_.numbers(group_ + name, shape_ + own, values);
    } else {
      file_.counts(group_ + name, shape_ + own, values);
    }
    if (name != "mean" && name != "stderr") return;
    for (const auto& [dimension, scale] : scales_) file_.attach_scale(group_ + name, dimension, scale);
  }

  void write_distribution() {
    const Estimate& first = report_.points[0].outputs[output_].elements[0];
    if (!first.samples.empty()) dataset("samples", {first.samples.size()}, [](const Estimate& e) { return e.samples; });
    if (plan_.options.histogram) {
      dataset("histogram/edges", {first.histogram.edges.size()}, [](const Estimate& e) { return e.histogram.edges; });
      dataset("histogram/counts", {first.histogram.counts.size()},
              [](const Estimate& e) { return e.histogram.counts; });
      dataset("histogram/outside", {2}, [](const Estimate& e) {
        return std::vector{e.histogram.below, e.histogram.above};
      });
    }
    write_list("quantiles/", plan_.options.quantiles, &Estimate::quantiles,
               {{"value", &Quantile::value}, {"low", &Quantile::low}, {"high", &Quantile::high}});
  }

  void write_tails() {
    write_list("expected_shortfall/", plan_.options.expected_shortfall, &Estimate::expected_shortfall,
               {{"value", &Estimate::Shortfall::value}, {"stderr", &Estimate::Shortfall::error}});
    if (plan_.options.shortest_interval == 0) return;
    file_.numbers(group_ + "shortest_interval/p", {}, {&plan_.options.shortest_interval, 1});
    dataset("shortest_interval/low", {}, [](const Estimate& e) { return std::vector{e.shortest_interval.low}; });
    dataset("shortest_interval/high", {}, [](const Estimate& e) { return std::vector{e.shortest_interval.high}; });
  }

  /// A group for a list with an item at each of these probabilities, which has a dataset for each part of an item.
  template <class Item>
  void write_list(const std::string& name, const std::vector<double>& probabilities, std::vector<Item> Estimate::*list,
                  const std::vector<std::pair<const char*, double Item::*>>& parts) {
    if (probabilities.empty()) return;
    file_.numbers(group_ + name + "p", {probabilities.size()}, probabilities);
    for (const auto& part : parts) {
      dataset(name + part.first, {probabilities.size()}, [&](const Estimate& e) {
        std::vector<double> values;
        for (const Item& item : e.*list) values.push_back(item.*part.second);
        return values;
      });
    }
  }

  void write_doubts() {
    std::vector<std::string> of_points, of_elements;
    for (const Result& point : report_.points) {
      of_points.push_back(doubts_text(doubts_of(point.outputs[output_])));
      for (const Estimate& element : point.outputs[output_].elements)
        of_elements.push_back(doubts_text(element.doubts));
    }
    file_.texts(group_ + "doubts", plan_.sweep.shape(), of_points);
    if (!info_.axes.empty()) file_.texts(group_ + "element_doubts", shape_, of_elements);
  }

  void write_outside() {
    std::vector<double> means, errors;
    for (const Result& point : report_.points) {
      for (const Estimate& element : point.outputs[output_].outside) {
        means.push_back(element.mean);
        errors.push_back(element.error);
      }
    }
    const Dimensions shape = plan_.sweep.shape() + Dimensions{info_.axes.size(), 3};
    file_.numbers(group_ + "outside/mean", shape, means);
    file_.numbers(group_ + "outside/stderr", shape, errors);
  }

  void write_differences() {
    dataset("difference/mean", {}, [](const Estimate& e) { return std::vector{e.difference}; });
    dataset("difference/stderr", {}, [](const Estimate& e) { return std::vector{e.difference_error}; });
  }

  h5::Writer& file_;
  const Plan& plan_;
  const Report& report_;
  std::size_t output_;
  const OutputInfo& info_;
  std::string group_;
  Dimensions shape_;
  Scales scales_;
};

void write_history(h5::Writer& file, const Run& run) {
  std::vector<u64> samples;
  for (const HistoryEntry& entry : run.history) samples.push_back(entry.samples);
  file.counts("/history/samples", {samples.size()}, samples);
  const auto followed = followed_outputs(run.plan);
  for (std::size_t i = 0; i < followed.size(); ++i) {
    for (const auto& [name, member] : {std::pair{"/mean", &HistoryEntry::means}, {"/stderr", &HistoryEntry::errors}}) {
      std::vector<double> values;
      for (const HistoryEntry& entry : run.history) values.push_back((entry.*member).at(i));
      file.numbers("/history/results/" + followed[i]->name + name, {values.size()}, values);
    }
  }
}

void write_checkpoint(h5::Writer& file, const Run& run) {
  file.text("/checkpoint/run", write_run(run));
  std::vector<u64> words;
  for (const auto* partials : {&run.partials, &run.tails}) {
    for (const Partial& partial : *partials) partial.write(words);
  }
  file.counts("/checkpoint/sums", {words.size()}, words);
  std::vector<double> kept;
  for (const auto& of_point : run.kept) kept.insert(kept.end(), of_point.begin(), of_point.end());
  file.numbers("/checkpoint/kept", {kept.size()}, kept);
}

}  // namespace

std::string rerun_config(const Run& run) {
  std::string parts;
  for (const Span& span : run.spans)
    parts += fmt::format("#   seed {}: {} {} to {}\n", span.seed, run.plan.chain() ? "chains" : "streams", span.first,
                         span.end - 1);
  const std::string config = write_toml(resolved_config(run.plan, false));
  return run.spans.size() > 1
             ? "# This result was merged from these parts. Run each and merge them to repeat it.\n" + parts + config
             : config;
}

void write_header(h5::Writer& writer, const std::string& content, const std::string& version) {
  writer.attribute("/", "format", "mcsim");
  writer.attribute("/", "format_version", format_version);
  writer.attribute("/", "mcsim_version", version);
  writer.attribute("/", "content", content);
  writer.attribute("/", "written", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))));
}

std::string encode(const Run& run, const Report& report) {
  const Plan& plan = run.plan;
  h5::Writer file;
  write_header(file, "run", run.version);
  file.attribute("/", "model", plan.model);
  file.attribute("/", "backend", run.backend);
  file.attribute("/", "stop_reason", name_of(run.stop_reason));
  file.attribute("/", "seconds", run.seconds);
  file.attribute("/", "draw_layout_version", run.draw_layout);
  file.text("/config", rerun_config(run));
  file.texts("/warnings", texts_of(report.warnings));
  file.group("/device");
  for (const auto& [name, value] : run.facts) file.attribute("/device", name, value);

  std::vector<u64> samples, skipped;
  std::vector<double> covariance;
  for (const Result& point : report.points) {
    samples.push_back(point.samples);
    skipped.push_back(point.skipped);
    covariance.insert(covariance.end(), point.covariance.begin(), point.covariance.end());
  }
  file.counts("/samples", plan.sweep.shape(), samples);
  file.counts("/skipped", plan.sweep.shape(), skipped);
  if (plan.options.covariance)
    file.numbers("/covariance", plan.sweep.shape() + Dimensions{plan.values, plan.values}, covariance);
  const Scales scales = write_sweep(file, plan.sweep);
  std::vector<std::string> names;
  for (std::size_t output = 0; output < plan.outputs.size(); ++output) {
    OutputWriter(file, plan, report, output, scales).write();
    names.push_back(plan.outputs[output].name);
  }
  file.texts("/outputs", names);
  write_history(file, run);

  if (!plan.source.empty()) file.text("/sources/model", plan.source);
  names.clear();
  for (const DataFile& data : run.data_files) {
    file.text(fmt::format("/sources/data/{}", names.size()), data.text);
    names.push_back(data.name);
  }
  file.texts("/sources/data_names", names);
  write_checkpoint(file, run);
  return file.finish();
}

}  // namespace mc::detail
