// A thin layer over HDF5's C interface.
//
// Files are built and read in memory, and HDF5 never touches the disk. So a full disk cannot leave the library in the
// state in which version 1.10 crashes at exit, and no file locks are needed.
#pragma once

#include <hdf5.h>

#include <span>
#include <string>
#include <vector>

#include "../../rng/base/portability.hpp"

namespace mc::detail::h5 {

using Dimensions = std::vector<std::size_t>;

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
  void texts(const std::string& path, const std::vector<std::string>& values) { texts(path, {values.size()}, values); }
  void text(const std::string& path, const std::string& value);

  /// Makes a dataset a dimension scale, and labels another's dimension with it.
  void make_scale(const std::string& path, const std::string& name);
  void attach_scale(const std::string& path, unsigned dimension, const std::string& scale);

  /// Closes the file and returns its bytes.
  std::string finish();

 private:
  void write(const std::string& path, hid_t type, const Dimensions& dimensions, const void* data);
  void write_attribute(const std::string& path, const std::string& name, hid_t type, const void* data);

  Quiet quiet_;
  std::string image_;
  Id links_, file_;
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
  [[nodiscard]] std::vector<u64> counts(const std::string& path) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& path) const;
  [[nodiscard]] std::string text(const std::string& path) const;

  /// Reads every dataset, which tests its checksum.
  void verify() const;

 private:
  Quiet quiet_;
  Id file_;
};

}  // namespace mc::detail::h5
