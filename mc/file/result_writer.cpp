#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "../config/config.hpp"
#include "../config/toml.hpp"
#include "../plan/enum_names.hpp"
#include "importance_writer.hpp"
#include "output_writer.hpp"
#include "result_file.hpp"
#include "run_text.hpp"

namespace mc::detail {
namespace {

void write_history(h5::Writer& file, const Run& run) {
  std::vector<u64> samples;
  samples.reserve(run.history.size());
  for (const HistoryEntry& entry : run.history) samples.push_back(entry.samples);
  file.counts("/history/samples", {{samples.size()}}, samples);
  const h5::Dimension entries = file.make_scale("/history/samples", "samples");
  const auto followed = followed_outputs(run.plan);
  for (std::size_t i = 0; i < followed.size(); ++i) {
    for (const auto& [name, member] : {std::pair{"/mean", &HistoryEntry::means}, {"/stderr", &HistoryEntry::errors}}) {
      std::vector<double> values;
      values.reserve(run.history.size());
      for (const HistoryEntry& entry : run.history) values.push_back((entry.*member).at(i));
      file.numbers("/history/results/" + followed[i]->name + name, {entries}, values);
    }
  }
}

void write_ladder(h5::Writer& file, const Plan& plan, const Report& report, const DimensionNames& names) {
  const auto& [parameter, values] = plan.options.tempering;
  std::vector<double> rates;
  std::vector<u64> trips;
  for (const Result& point : report.points) {
    std::ranges::copy(point.swap_rates, std::back_inserter(rates));
    trips.push_back(point.round_trips);
  }
  file.group("/tempering");
  file.attribute("/tempering", "parameter", parameter);
  LabelledGroup group(file, "/tempering/", plan.sweep, names);
  group.scale("rung", values, parameter);
  group.write("swap_rates", {group.dimension("pair", values.size() - 1)}, rates);
  group.write("round_trips", {}, trips);
}

/// The points' partials, and then their tails. All have as many words.
void write_sums(h5::Writer& file, const Run& run) {
  std::vector<u64> first;
  run.partials.front().write(first);
  const std::size_t points = run.partials.size(), size = first.size() * (points + run.short_streams.size());
  const Shape shape = shape_of(run.plan.bare_job());
  std::size_t next = 0;
  file.counts("/checkpoint/sums", file.dimension("/checkpoint/word", size), [&](std::vector<u64>& words) {
    if (next < points) {
      run.partials[next].write(words);
    } else {
      run.short_streams.at(next - points).unpack(shape).write(words);
    }
    ++next;
  });
}

void write_checkpoint(h5::Writer& file, const Run& run) {
  file.text("/checkpoint/run", write_run(run));
  write_sums(file, run);
  std::vector<double> kept;
  for (const auto& of_point : run.kept) kept.insert(kept.end(), of_point.begin(), of_point.end());
  file.numbers("/checkpoint/kept", {file.dimension("/checkpoint/kept_value", kept.size())}, kept);
  const PilotProgress& pilot = run.plan.pilot;
  if (pilot.units == 0) return;
  file.numbers("/checkpoint/pilot_values", {file.dimension("/checkpoint/pilot_value", pilot.values.size())},
               pilot.values);
  file.counts("/checkpoint/pilot_chains", {file.dimension("/checkpoint/pilot_cell", pilot.chains.size())},
              pilot.chains);
}

/// That of the first release that could read such a run.
int least_format_version(const Plan& plan) {
  if (plan.portable()) return 5;
  if (tempers(plan.options) || plan.dimensions > 0 || plan.pace().thin > 1 || plan.keeps_by_chain()) return 4;
  if (has_legs(plan.options) || finds_indices(plan.options)) return 3;
  return plan.weighted ? 2 : 1;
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

void write_header(h5::Writer& writer, const std::string& content, const std::string& version, int format) {
  writer.attribute("/", "format", "mcsim");
  writer.attribute("/", "format_version", format);
  writer.attribute("/", "mcsim_version", version);
  writer.attribute("/", "content", content);
  writer.attribute("/", "written", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))));
}

std::string encode(const Run& run, const Report& report) {
  const Plan& plan = run.plan;
  h5::Writer file;
  write_header(file, "run", run.version, least_format_version(plan));
  file.attribute("/", "model", plan.model);
  file.attribute("/", "backend", run.backend);
  file.attribute("/", "arithmetic", name_of(plan.options.arithmetic));
  file.attribute("/", "stop_reason", name_of(run.stop_reason));
  file.attribute("/", "seconds", run.seconds);
  file.attribute("/", "draw_layout_version", run.draw_layout);
  file.text("/config", rerun_config(run));
  file.list("/warnings", "warning", texts_of(report.warnings));
  file.group("/device");
  for (const auto& [name, value] : run.facts) file.attribute("/device", name, value);

  std::vector<u64> samples, skipped, evaluations;
  std::vector<double> covariance, sample_weights;
  for (const Result& point : report.points) {
    samples.push_back(point.samples);
    skipped.push_back(point.skipped);
    evaluations.push_back(point.evaluations);
    sample_weights.insert(sample_weights.end(), point.sample_weights.begin(), point.sample_weights.end());
    covariance.insert(covariance.end(), point.covariance.begin(), point.covariance.end());
  }
  write_sweep(file, plan.sweep);
  const DimensionNames dimension_names(plan);
  LabelledGroup root(file, "/", plan.sweep, dimension_names);
  root.write("samples", {}, samples);
  root.write("skipped", {}, skipped);
  root.write(dimension_names.beside_keys("evaluations"), {}, evaluations);
  if (!sample_weights.empty())
    root.write("sample_weights", {root.dimension("sample", sample_weights.size() / samples.size())}, sample_weights);
  if (steers_draws(plan.options)) write_importance(file, plan, report, dimension_names);
  if (tempers(plan.options)) write_ladder(file, plan, report, dimension_names);
  if (plan.options.covariance) {
    std::vector<std::string> values;
    values.reserve(plan.values);
    for (u32 value = 0; value < plan.values; ++value) values.push_back(plan.value_name(value));
    root.write("covariance", {root.scale("row", values), root.scale("column", values)}, covariance);
  }
  std::vector<std::string> names;
  for (std::size_t output = 0; output < plan.outputs.size(); ++output) {
    write_output(file, plan, report, output, dimension_names);
    names.push_back(plan.outputs[output].name);
  }
  file.list("/outputs", "output", names);
  write_history(file, run);

  if (!plan.source.empty()) file.text("/sources/model", plan.source);
  names.clear();
  for (const DataFile& data : run.data_files) {
    file.text(fmt::format("/sources/data/{}", names.size()), data.text);
    names.push_back(data.name);
  }
  file.list("/sources/data_names", "data_file", names);
  write_checkpoint(file, run);
  return file.finish();
}

}  // namespace mc::detail
