#include "hdf5.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <utility>

#include "../../rng/base/error.hpp"

namespace mc::detail::h5 {
namespace {

/// HDF5 looks on the disk for a file in memory too, and can find none here.
constexpr const char* no_path = "/dev/null/mcsim";

void check(i64 status, const std::string& what) {
  if (status < 0) throw Error("HDF5 failed on " + what);
}

Id in_memory() {
  Id access(H5Pcreate(H5P_FILE_ACCESS), "a property list");
  check(H5Pset_fapl_core(access, 4096, false), "a property list");
  return access;
}

/// The file's bytes live in `image`, where they stay after it is closed.
hid_t create_in(std::string& image) {
  const Id access = in_memory();
  // The 1.10 format checksums all of its own structures.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110), "a property list");
  H5FD_file_image_callbacks_t callbacks{};
  callbacks.image_realloc = [](void* /*old*/, size_t size, H5FD_file_image_op_t /*why*/, void* to) -> void* {
    try {
      static_cast<std::string*>(to)->resize(size);
    } catch (const std::exception&) {
      return nullptr;
    }
    return static_cast<std::string*>(to)->data();
  };
  callbacks.image_free = [](void* /*bytes*/, H5FD_file_image_op_t /*why*/, void* /*to*/) -> herr_t { return 0; };
  callbacks.udata_copy = [](void* to) { return to; };
  callbacks.udata_free = [](void* /*to*/) -> herr_t { return 0; };
  callbacks.udata = &image;
  check(H5Pset_file_image_callbacks(access, &callbacks), "a property list");
  return H5Fcreate(no_path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
}

hid_t open_image(std::string bytes) {
  const Id access = in_memory();
  if (bytes.empty()) return -1;
  check(H5Pset_file_image(access, bytes.data(), bytes.size()), "the file's bytes");
  return H5Fopen(no_path, H5F_ACC_RDONLY, access);
}

/// Fixed lengths, because HDF5 does not checksum strings of variable length.
Id text_type(std::size_t size) {
  Id type(H5Tcopy(H5T_C_S1), "a string type");
  check(H5Tset_size(type, std::max<std::size_t>(size, 1)), "a string type");
  check(H5Tset_strpad(type, H5T_STR_NULLPAD), "a string type");
  check(H5Tset_cset(type, H5T_CSET_UTF8), "a string type");
  return type;
}

/// A dataset's items as `type`, in units of T.
template <class T>
std::vector<T> read_all(hid_t dataset, hid_t type, const std::string& path) {
  const hssize_t count = H5Sget_simple_extent_npoints(Id(H5Dget_space(dataset), path));
  check(count, path);
  std::vector<T> values(count * H5Tget_size(type) / sizeof(T));
  if (!values.empty()) check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), path);
  return values;
}

void verify_group(hid_t group, int depth) {
  H5G_info_t info{};
  check(H5Gget_info(group, &info), "a group");
  for (hsize_t i = 0; i < info.nlinks && depth < 8; ++i) {
    const Id object(H5Oopen_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_NATIVE, i, H5P_DEFAULT), "a group's member");
    if (H5Iget_type(object) == H5I_GROUP) verify_group(object, depth + 1);
    if (H5Iget_type(object) == H5I_DATASET)
      read_all<char>(object, Id(H5Dget_type(object), "a dataset"), "a dataset's checksum");
  }
}

}  // namespace

Id::Id(hid_t id, const std::string& what) : id_(id) { check(id, what); }
Id::Id(Id&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
Id::~Id() {
  if (id_ >= 0) H5Idec_ref(id_);
}
void Id::close() { check(H5Idec_ref(std::exchange(id_, -1)), "closing"); }

Quiet::Quiet() {
  H5Eget_auto2(H5E_DEFAULT, &handler_, &data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}
Quiet::~Quiet() { H5Eset_auto2(H5E_DEFAULT, handler_, data_); }

Writer::Writer() : links_(H5Pcreate(H5P_LINK_CREATE), "a property list"), file_(create_in(image_), "a new file") {
  check(H5Pset_create_intermediate_group(links_, 1), "a property list");
}

void Writer::write_attribute(const std::string& path, const std::string& name, hid_t type, const void* data) {
  const Id space(H5Screate(H5S_SCALAR), name);
  const Id made(
      H5Acreate_by_name(file_, path.c_str(), name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), name);
  check(H5Awrite(made, type, data), name);
}

void Writer::attribute(const std::string& path, const std::string& name, const std::string& text) {
  write_attribute(path, name, text_type(text.size()), text.c_str());
}
void Writer::attribute(const std::string& path, const std::string& name, double number) {
  write_attribute(path, name, H5T_NATIVE_DOUBLE, &number);
}
void Writer::attribute(const std::string& path, const std::string& name, int number) {
  write_attribute(path, name, H5T_NATIVE_INT, &number);
}

void Writer::group(const std::string& path) {
  Id(H5Gcreate2(file_, path.c_str(), links_, H5P_DEFAULT, H5P_DEFAULT), path).close();
}

void Writer::write(const std::string& path, hid_t type, const Dimensions& dimensions, const void* data) {
  std::vector<hsize_t> sizes(dimensions.begin(), dimensions.end());
  const Id space(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr), path);
  const Id properties(H5Pcreate(H5P_DATASET_CREATE), path);
  const std::size_t bytes = H5Sget_simple_extent_npoints(space) * H5Tget_size(type);
  if (sizes.empty()) {
    // A scalar cannot have chunks, but its header has a checksum.
    check(H5Pset_layout(properties, H5D_COMPACT), path);
  } else if (bytes > 0) {
    std::size_t chunk = bytes;
    for (hsize_t& size : sizes) {
      for (; chunk > 1 << 20 && size > 1; size = divide_up<hsize_t>(size, 2)) chunk /= 2;
    }
    check(H5Pset_chunk(properties, static_cast<int>(sizes.size()), sizes.data()), path);
    if (bytes > 1024 && H5Zfilter_avail(H5Z_FILTER_DEFLATE) > 0) check(H5Pset_deflate(properties, 1), path);
    check(H5Pset_fletcher32(properties), path);
  }
  Id dataset(H5Dcreate2(file_, path.c_str(), type, space, links_, properties, H5P_DEFAULT), path);
  if (bytes > 0) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data), path);
  dataset.close();
}

void Writer::numbers(const std::string& path, const Dimensions& dimensions, std::span<const double> values) {
  write(path, H5T_NATIVE_DOUBLE, dimensions, values.data());
}
void Writer::counts(const std::string& path, const Dimensions& dimensions, std::span<const u64> values) {
  write(path, H5T_NATIVE_UINT64, dimensions, values.data());
}

void Writer::texts(const std::string& path, const Dimensions& dimensions, const std::vector<std::string>& values) {
  std::size_t size = 1;
  for (const std::string& value : values) size = std::max(size, value.size());
  std::string padded;
  for (const std::string& value : values) padded += value + std::string(size - value.size(), '\0');
  write(path, text_type(size), dimensions, padded.data());
}

void Writer::text(const std::string& path, const std::string& value) { texts(path, {value}); }

void Writer::make_scale(const std::string& path, const std::string& name) {
  check(H5DSset_scale(Id(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path), name.c_str()), path);
}

void Writer::attach_scale(const std::string& path, unsigned dimension, const std::string& scale) {
  const Id dataset(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path);
  check(H5DSattach_scale(dataset, Id(H5Dopen2(file_, scale.c_str(), H5P_DEFAULT), scale), dimension), path);
}

std::string Writer::finish() {
  file_.close();
  return std::move(image_);
}

Reader::Reader(std::string bytes) : file_(open_image(std::move(bytes)), "opening the file") {}

bool Reader::has(const std::string& path) const { return H5LTpath_valid(file_, path.c_str(), true) > 0; }
bool Reader::has_attribute(const std::string& name) const {
  const htri_t found = H5Aexists(file_, name.c_str());
  check(found, name);
  return found > 0;
}

std::string Reader::text_attribute(const std::string& name) const {
  const Id attribute(H5Aopen(file_, name.c_str(), H5P_DEFAULT), name);
  const Id type(H5Aget_type(attribute), name);
  if (H5Tis_variable_str(type) != 0) throw Error("the attribute " + name + " is not a fixed-length string");
  std::string text(H5Aget_storage_size(attribute), '\0');
  check(H5Aread(attribute, type, text.data()), name);
  return text.substr(0, text.find('\0'));
}

int Reader::integer_attribute(const std::string& name) const {
  const Id attribute(H5Aopen(file_, name.c_str(), H5P_DEFAULT), name);
  check(H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute), name)) == 1 ? 0 : -1, name);
  int value = 0;
  check(H5Aread(attribute, H5T_NATIVE_INT, &value), name);
  return value;
}

std::vector<double> Reader::numbers(const std::string& path) const {
  return read_all<double>(Id(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path), H5T_NATIVE_DOUBLE, path);
}
std::vector<u64> Reader::counts(const std::string& path) const {
  return read_all<u64>(Id(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path), H5T_NATIVE_UINT64, path);
}

std::vector<std::string> Reader::texts(const std::string& path) const {
  const Id dataset(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path);
  const std::size_t size = H5Tget_size(Id(H5Dget_type(dataset), path));
  const std::vector<char> padded = read_all<char>(dataset, text_type(size), path);
  std::vector<std::string> values;
  for (const char* at = padded.data(); at != padded.data() + padded.size(); at += size)
    values.emplace_back(at, std::find(at, at + size, '\0'));
  return values;
}

std::string Reader::text(const std::string& path) const {
  std::vector<std::string> values = texts(path);
  check(values.size() == 1 ? 0 : -1, path);
  return std::move(values.front());
}

void Reader::verify() const { verify_group(Id(H5Gopen2(file_, "/", H5P_DEFAULT), "the root"), 0); }

}  // namespace mc::detail::h5
