// The names and coordinates of a result file's dimensions, as netCDF and xarray want them.
#pragma once

#include <set>

#include "../plan/plan.hpp"
#include "hdf5.hpp"

namespace mc::detail {

/// A dimension is named after its sweep key or axis. xarray lets a group inherit those above it, so one whose name a
/// dataset or a group has too gets underscores after it.
class DimensionNames {
 public:
  explicit DimensionNames(const Plan& plan);

  [[nodiscard]] const std::string& of_key(std::size_t key) const { return keys_[key]; }
  /// That of a sweep that is a list of points.
  [[nodiscard]] const std::string& of_points() const { return points_; }
  /// That of a dataset of the root which the format gained after a key could have its name. The key keeps it.
  [[nodiscard]] std::string beside_keys(const std::string& name) const;
  /// `name` is that of an axis, or one that is made from it; `taken` has those of its group so far, and gains it.
  [[nodiscard]] std::string within_output(const std::string& name, std::set<std::string>& taken) const;

 private:
  std::set<std::string> in_outputs_;
  std::vector<std::string> keys_;
  std::string points_;
};

/// Writes /sweep/KEY for every key.
void write_sweep(h5::Writer& file, const Sweep& sweep);

/// A group with its own copy of the sweep's coordinates, so that it can be opened alone.
class LabelledGroup {
 public:
  /// The path ends in a slash, and write_sweep() has been called.
  LabelledGroup(h5::Writer& file, std::string path, const Sweep& sweep, const DimensionNames& names);

  /// Each writes a dataset with the sweep's dimensions, and then these.
  void write(const std::string& name, const h5::Dimensions& own, const std::vector<double>& values);
  void write(const std::string& name, const h5::Dimensions& own, const std::vector<u64>& values);
  void write(const std::string& name, const h5::Dimensions& own, const std::vector<std::string>& values);

  /// Each writes a dimension's coordinates. h5py shows the label.
  h5::Dimension scale(const std::string& name, const std::vector<double>& values, const std::string& label);
  h5::Dimension scale(const std::string& name, const std::vector<std::string>& values);
  h5::Dimension dimension(const std::string& name, std::size_t size) { return file_.dimension(path_ + name, size); }

 private:
  [[nodiscard]] h5::Dimensions with_sweep(const h5::Dimensions& own) const;
  void name_coordinates(const std::string& name);

  h5::Writer& file_;
  std::string path_;
  h5::Dimensions sweep_;
  /// In a list of points, the datasets that have the keys' values, with spaces between.
  std::string coordinates_;
};

}  // namespace mc::detail
