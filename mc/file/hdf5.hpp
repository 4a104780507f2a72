// A thin layer over HDF5's C interface.
//
// Files are built and read in memory, and HDF5 never touches the disk. So a full disk cannot leave the library in the
// state in which version 1.10 crashes at exit, and no file locks are needed.
#pragma once

#include <hdf5.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "../../rng/base/portability.hpp"

namespace mc::detail::h5 {

/// One dimension of a dataset. netCDF takes its name from the last of the scales, which must lie in the dataset's group
/// or in one above it. A dataset that is to be a scale itself can have none.
struct Dimension {
  std::size_t size = 0;
  /// Their paths.
  std::vector<std::string> scales{};
};
using Dimensions = std::vector<Dimension>;

/// Owns any kind of HDF5 identifier.
class Id {
 public:
  /// Throws Error if `id` reports a failure.
  Id(hid_t id, const std::string& what);
  Id(Id&& other) noexcept;
  Id& operator=(Id&&) = delete;
  ~Id();

  operator hid_t() const { return id_; }
  void close();

 private:
  hid_t id_;
};

/// Stops HDF5 from printing its errors, and afterwards restores the host program's handler.
class Quiet {
 public:
  Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();

 private:
  H5E_auto2_t handler_ = nullptr;
  void* data_ = nullptr;
};

/// Groups are made as paths need them. Every dataset is checksummed.
class Writer {
 public:
  Writer();

  void attribute(const std::string& path, const std::string& name, const std::string& text);
  void attribute(const std::string& path, const std::string& name, double number);
  void attribute(const std::string& path, const std::string& name, int number);

  void group(const std::string& path);
  void numbers(const std::string& path, const Dimensions& dimensions, std::span<const double> values);
  void counts(const std::string& path, const Dimensions& dimensions, std::span<const u64> values);
  void texts(const std::string& path, const Dimensions& dimensions, const std::vector<std::string>& values);
  /// A list with a new dimension of its own, which has that name and lies beside it.
  void list(const std::string& path, const std::string& dimension, const std::vector<std::string>& values);
  /// A list of one. Bytes that are not UTF-8 are stored as bytes, since netCDF's readers would refuse the whole file.
  void text(const std::string& path, const std::string& value);
  /// A long list, which is never all in memory: each call of `next` appends some more of it.
  void counts(const std::string& path, const Dimension& dimension, const std::function<void(std::vector<u64>&)>& next);

  /// Makes a list a dimension scale with this label.
  Dimension make_scale(const std::string& path, const std::string& label);
  /// A dimension that has a name, but no coordinates.
  Dimension dimension(const std::string& path, std::size_t size);

  /// Closes the file and returns its bytes.
  std::string finish();

 private:
  Id create(const std::string& path, hid_t type, const Dimensions& dimensions);
  void write(const std::string& path, hid_t type, const Dimensions& dimensions, const void* data);
  void write_attribute(const std::string& path, const std::string& name, hid_t type, const void* data);

  Quiet quiet_;
  std::string image_;
  Id links_, file_;
  /// That of text(), once there is one.
  Dimension one_text_;
};

/// Everything throws Error if the bytes are damaged or lack what is asked for.
class Reader {
 public:
  explicit Reader(std::string bytes);

  [[nodiscard]] bool has(const std::string& path) const;
  [[nodiscard]] bool has_attribute(const std::string& name) const;
  /// Of the root.
  [[nodiscard]] std::string text_attribute(const std::string& name) const;
  [[nodiscard]] int integer_attribute(const std::string& name) const;

  [[nodiscard]] std::vector<double> numbers(const std::string& path) const;
  /// The items in a dataset, and some of those in a list.
  [[nodiscard]] std::size_t size(const std::string& path) const;
  [[nodiscard]] std::vector<u64> counts(const std::string& path, std::size_t first, std::size_t count) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& path) const;
  [[nodiscard]] std::string text(const std::string& path) const;

  /// Reads every dataset but the one at that path, which tests their checksums.
  void verify(const std::string& except = "") const;

 private:
  Quiet quiet_;
  Id file_;
};

}  // namespace mc::detail::h5
