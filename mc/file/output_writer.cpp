#include "output_writer.hpp"

#include <algorithm>

#include "../plan/enum_names.hpp"
#include "output_fields.hpp"

namespace mc::detail {
namespace {

using h5::Dimension, h5::Dimensions;

/// Writes one output's group. Its datasets have the sweep's dimensions, then the output's axes, then their own.
class OutputWriter {
 public:
  OutputWriter(h5::Writer& file, const Plan& plan, const Report& report, std::size_t output,
               const DimensionNames& names)
      : file_(file),
        plan_(plan),
        report_(report),
        output_(output),
        info_(plan.outputs[output]),
        names_(names),
        path_("/results/" + info_.name + "/"),
        group_(file, path_, plan.sweep, names) {}

  void write() {
    file_.attribute(path_, "kind", name_of(info_.kind));
    file_.attribute(path_, "description", info_.help);
    write_axes();
    for (const Field& field : fields_of(plan_, info_)) {
      dataset(field.name, {}, [&](const Estimate& e) { return std::vector{field.get(e)}; });
    }
    dataset("mean_ci95", {group_.scale("bound", {"low", "high"})}, [](const Estimate& e) {
      return std::vector{e.low, e.high};
    });
    write_doubts();
    switch (info_.kind) {
      case Output::Kind::value:
        write_samples();
        break;
      case Output::Kind::tally:
        write_outside();
        write_bin_sizes();
        break;
      case Output::Kind::derived:
        break;
    }
    if (plan_.keeps_spread(info_)) {
      write_distribution();
      write_tails();
    }
    if (plan_.options.differences) write_differences();
    if (info_.name == ranked_output(plan_.options)) write_standings();
    write_derivatives("derivatives/", &Estimate::derivatives, plan_.options.derivatives.parameters);
    write_derivatives("second_derivatives/", &Estimate::second_derivatives, plan_.options.derivatives.second);
    if (!first_element().sensitivity.empty()) write_indices();
    if (extrapolates(plan_.options)) write_levels();
  }

 private:
  /// Those after any ladder.
  [[nodiscard]] std::span<const Axis> own_axes() const { return std::span(info_.axes).subspan(info_.tempered ? 1 : 0); }

  void write_axes() {
    std::set<std::string> taken;
    for (const Axis& axis : info_.axes) {
      const std::vector<double> centres = has_edges(info_, axes_.size()) ? axis.centres().values : axis.values;
      axes_.push_back(group_.scale(names_.within_output(axis.name, taken), centres, axis.name));
      file_.numbers(path_ + "axes/" + axis.name, {axes_.back()}, centres);
    }
    if (!binned(info_)) return;
    std::string names;
    for (const Axis& axis : own_axes()) {
      taken.insert(axis.name);
      names += (names.empty() ? "" : " ") + axis.name;
    }
    // Unless they are called coordinates, xarray hides the edges behind the centres, which have the same names.
    file_.group(path_ + "edges");
    file_.attribute(path_ + "edges", "coordinates", names);
    for (const Axis& axis : own_axes()) {
      const std::string name = names_.within_output(axis.name + "_edge", taken);
      file_.numbers(path_ + "edges/" + axis.name, {group_.dimension("edges/" + name, axis.values.size())}, axis.values);
    }
  }

  template <class Get>
  void dataset(const std::string& name, const Dimensions& own, const Get& get) {
    decltype(get(Estimate())) values;
    for (const Result& point : report_.points) {
      for (const Estimate& element : point.outputs[output_].elements)
        std::ranges::copy(get(element), std::back_inserter(values));
    }
    Dimensions dimensions = axes_;
    dimensions.insert(dimensions.end(), own.begin(), own.end());
    group_.write(name, dimensions, values);
  }

  [[nodiscard]] const Estimate& first_element() const { return report_.points[0].outputs[output_].elements[0]; }

  void write_samples() {
    if (first_element().samples.empty()) return;
    Dimensions own{group_.dimension("sample", first_element().samples.size() / plan_.kept_chains())};
    if (plan_.keeps_by_chain()) own.insert(own.begin(), group_.dimension("chain", plan_.kept_chains()));
    dataset("samples", own, [](const Estimate& e) { return e.samples; });
  }

  void write_histogram() {
    const Histogram& first = first_element().histogram;
    dataset("histogram/edges", {group_.dimension("histogram/edge", first.edges.size())},
            [](const Estimate& e) { return e.histogram.edges; });
    const Dimensions bins{group_.dimension("histogram/bin", first.counts.size())};
    const Dimensions sides{group_.scale("histogram/side", {"under", "over"})};
    const auto write_as = [&](auto Histogram::*inside, auto Histogram::*below, auto Histogram::*above) {
      dataset("histogram/counts", bins, [&](const Estimate& e) { return e.histogram.*inside; });
      dataset("histogram/outside", sides, [&](const Estimate& e) {
        return std::vector{e.histogram.*below, e.histogram.*above};
      });
    };
    if (plan_.weighted) {
      write_as(&Histogram::weights, &Histogram::weight_below, &Histogram::weight_above);
    } else {
      write_as(&Histogram::counts, &Histogram::below, &Histogram::above);
    }
  }

  void write_distribution() {
    if (plan_.options.histogram) write_histogram();
    write_list("quantiles/", plan_.options.quantiles, &Estimate::quantiles,
               {{"value", &Quantile::value}, {"low", &Quantile::low}, {"high", &Quantile::high}});
  }

  void write_tails() {
    write_list("expected_shortfall/", plan_.options.expected_shortfall, &Estimate::expected_shortfall,
               {{"value", &Estimate::Shortfall::value}, {"stderr", &Estimate::Shortfall::error}});
    if (plan_.options.shortest_interval == 0) return;
    file_.numbers(path_ + "shortest_interval/p", {}, {&plan_.options.shortest_interval, 1});
    dataset("shortest_interval/low", {}, [](const Estimate& e) { return std::vector{e.shortest_interval.low}; });
    dataset("shortest_interval/high", {}, [](const Estimate& e) { return std::vector{e.shortest_interval.high}; });
  }

  /// A group for a list with an item at each of these probabilities, which has a dataset for each part of an item.
  template <class Item>
  void write_list(const std::string& name, const std::vector<double>& probabilities, std::vector<Item> Estimate::*list,
                  const std::vector<std::pair<const char*, double Item::*>>& parts) {
    if (probabilities.empty()) return;
    const Dimension p = group_.scale(name + "p", probabilities, "p");
    for (const auto& part : parts) {
      dataset(name + part.first, {p}, [&](const Estimate& e) {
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
    group_.write("doubts", {}, of_points);
    if (!info_.axes.empty()) group_.write("element_doubts", axes_, of_elements);
  }

  void write_outside() {
    std::vector<double> means, errors;
    for (const Result& point : report_.points) {
      for (const Estimate& element : point.outputs[output_].outside) {
        means.push_back(element.mean);
        errors.push_back(element.error);
      }
    }
    std::vector<std::string> axes;
    axes.reserve(info_.axes.size());
    for (const Axis& axis : own_axes()) axes.push_back(axis.name);
    Dimensions own{group_.scale("outside/axis", axes), group_.scale("outside/side", {"under", "over", "nan"})};
    if (info_.tempered) own.insert(own.begin(), axes_.front());
    group_.write("outside/mean", own, means);
    group_.write("outside/stderr", own, errors);
  }

  void write_bin_sizes() {
    if (!info_.per_size) return;
    std::vector<double> sizes;
    for (const Result& point : report_.points)
      std::ranges::copy(point.outputs[output_].bin_sizes, std::back_inserter(sizes));
    group_.write("bin_size", axes_, sizes);
  }

  void write_standings() {
    dataset("behind_best/mean", {}, [](const Estimate& e) { return std::vector{e.standing.behind.mean}; });
    dataset("behind_best/stderr", {}, [](const Estimate& e) { return std::vector{e.standing.behind.error}; });
    dataset("may_be_best", {}, [](const Estimate& e) { return std::vector<u64>{e.standing.may_be_best ? 1U : 0U}; });
  }

  void write_differences() {
    dataset("difference/mean", {}, [](const Estimate& e) { return std::vector{e.difference.mean}; });
    dataset("difference/stderr", {}, [](const Estimate& e) { return std::vector{e.difference.error}; });
  }

  /// A group's `mean` and `stderr`, where get(estimate, i) is the value at place i along the dimension.
  template <class Get>
  void write_values(const std::string& group, const Dimension& along, std::size_t size, const Get& get) {
    for (const auto& part : {std::pair{"mean", &Estimate::Value::mean}, {"stderr", &Estimate::Value::error}})
      write_along(group + part.first, along, size,
                  [&](const Estimate& e, std::size_t i) { return get(e, i).*part.second; });
  }

  template <class Get>
  void write_along(const std::string& name, const Dimension& along, std::size_t size, const Get& get) {
    dataset(name, {along}, [&](const Estimate& e) {
      std::vector<double> values(size);
      for (std::size_t i = 0; i < size; ++i) values[i] = get(e, i);
      return values;
    });
  }

  void write_derivatives(const std::string& group, std::map<std::string, Estimate::Value> Estimate::*all,
                         const std::vector<std::string>& keys) {
    if ((first_element().*all).empty()) return;
    write_values(group, group_.scale(group + "parameter", keys), keys.size(),
                 [&](const Estimate& e, std::size_t i) { return (e.*all).at(keys[i]); });
  }

  void write_indices() {
    const Dimension input = group_.scale("sensitivity/input", plan_.groups);
    const std::size_t size = plan_.groups.size();
    write_along("sensitivity/sd", input, size, [](const Estimate& e, std::size_t i) { return e.sensitivity[i].sd; });
    write_values("sensitivity/first/", input, size,
                 [](const Estimate& e, std::size_t i) { return e.sensitivity[i].first; });
    write_values("sensitivity/total/", input, size,
                 [](const Estimate& e, std::size_t i) { return e.sensitivity[i].total; });
  }

  void write_levels() {
    dataset("bias", {}, [](const Estimate& e) { return std::vector{e.bias}; });
    const std::size_t size = plan_.legs.levels;
    const Dimension level = group_.dimension("levels/level", size);
    write_values("levels/", level, size, [](const Estimate& e, std::size_t i) { return e.levels[i].value; });
    write_along("levels/step_count", level, size,
                [](const Estimate& e, std::size_t i) { return static_cast<double>(e.levels[i].steps); });
    write_along("levels/change", level, size, [](const Estimate& e, std::size_t i) { return e.levels[i].change.mean; });
    write_along("levels/change_stderr", level, size,
                [](const Estimate& e, std::size_t i) { return e.levels[i].change.error; });
  }

  h5::Writer& file_;
  const Plan& plan_;
  const Report& report_;
  std::size_t output_;
  const OutputInfo& info_;
  const DimensionNames& names_;
  std::string path_;
  LabelledGroup group_;
  Dimensions axes_;
};

}  // namespace

void write_output(h5::Writer& file, const Plan& plan, const Report& report, std::size_t output,
                  const DimensionNames& names) {
  file.group("/results/" + plan.outputs[output].name);
  OutputWriter(file, plan, report, output, names).write();
}

}  // namespace mc::detail
