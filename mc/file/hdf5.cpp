#include "hdf5.hpp"

#include <fmt/format.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "../../rng/base/error.hpp"
#include "../system/text_file.hpp"

namespace mc::detail::h5 {
namespace {

/// HDF5 looks on the disk for a file in memory too, and can find none here. It takes two that are open under one name
/// for the same, so each gets its own.
std::string no_path() {
  static std::atomic<u64> opened = 0;
  return "/dev/null/mcsim" + std::to_string(++opened);
}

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
  return H5Fcreate(no_path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
}

hid_t open_image(std::string bytes) {
  const Id access = in_memory();
  if (bytes.empty()) return -1;
  check(H5Pset_file_image(access, bytes.data(), bytes.size()), "the file's bytes");
  return H5Fopen(no_path().c_str(), H5F_ACC_RDONLY, access);
}

/// Fixed lengths, because HDF5 does not checksum strings of variable length.
Id text_type(std::size_t size) {
  Id type(H5Tcopy(H5T_C_S1), "a string type");
  check(H5Tset_size(type, std::max<std::size_t>(size, 1)), "a string type");
  check(H5Tset_strpad(type, H5T_STR_NULLPAD), "a string type");
  check(H5Tset_cset(type, H5T_CSET_UTF8), "a string type");
  return type;
}

std::size_t size_of(hid_t dataset, const std::string& path) {
  const hssize_t count = H5Sget_simple_extent_npoints(Id(H5Dget_space(dataset), path));
  check(count, path);
  return count;
}

/// A dataset's items as `type`, in units of T.
template <class T>
std::vector<T> read_all(hid_t dataset, hid_t type, const std::string& path) {
  std::vector<T> values(size_of(dataset, path) * H5Tget_size(type) / sizeof(T));
  if (!values.empty()) check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), path);
  return values;
}

/// Items [first, first + count) of a list: where they are in it, and their shape in memory.
std::pair<Id, Id> part_of(hid_t dataset, hsize_t first, hsize_t count, const std::string& path) {
  Id stored(H5Dget_space(dataset), path);
  check(H5Sget_simple_extent_ndims(stored) == 1 ? 0 : -1, path);
  check(H5Sselect_hyperslab(stored, H5S_SELECT_SET, &first, nullptr, &count, nullptr), path);
  return {std::move(stored), Id(H5Screate_simple(1, &count, nullptr), path)};
}

/// Halves the first dimensions until a chunk takes about a megabyte at most.
std::vector<hsize_t> chunk_of(std::vector<hsize_t> sizes, std::size_t bytes) {
  for (hsize_t& size : sizes) {
    for (; bytes > 1 << 20 && size > 1; size = divide_up<hsize_t>(size, 2)) bytes /= 2;
  }
  return sizes;
}

void verify_group(hid_t group, int depth, const std::string& except) {
  H5G_info_t info{};
  check(H5Gget_info(group, &info), "a group");
  for (hsize_t i = 0; i < info.nlinks && depth < 8; ++i) {
    const Id object(H5Oopen_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_NATIVE, i, H5P_DEFAULT), "a group's member");
    if (H5Iget_type(object) == H5I_GROUP) verify_group(object, depth + 1, except);
    // A dimension without coordinates has a size, but stores nothing.
    if (H5Iget_type(object) != H5I_DATASET || H5Dget_storage_size(object) == 0) continue;
    std::array<char, 64> path{};
    H5Iget_name(object, path.data(), path.size());
    if (except.empty() || except != path.data())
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

Id Writer::create(const std::string& path, hid_t type, const Dimensions& dimensions) {
  std::vector<hsize_t> sizes;
  for (const Dimension& dimension : dimensions) sizes.push_back(dimension.size);
  const auto rank = static_cast<int>(sizes.size());
  const Id space(H5Screate_simple(rank, sizes.data(), nullptr), path);
  const Id properties(H5Pcreate(H5P_DATASET_CREATE), path);
  const std::size_t bytes = H5Sget_simple_extent_npoints(space) * H5Tget_size(type);
  if (sizes.empty()) {
    // A scalar cannot have chunks, but its header has a checksum.
    check(H5Pset_layout(properties, H5D_COMPACT), path);
  } else if (bytes > 0) {
    check(H5Pset_chunk(properties, rank, chunk_of(sizes, bytes).data()), path);
    if (bytes > 1024 && H5Zfilter_avail(H5Z_FILTER_DEFLATE) > 0) check(H5Pset_deflate(properties, 1), path);
    check(H5Pset_fletcher32(properties), path);
  }
  Id dataset(H5Dcreate2(file_, path.c_str(), type, space, links_, properties, H5P_DEFAULT), path);
  for (unsigned i = 0; i < dimensions.size(); ++i) {
    for (const std::string& scale : dimensions[i].scales)
      check(H5DSattach_scale(dataset, Id(H5Dopen2(file_, scale.c_str(), H5P_DEFAULT), scale), i), path);
  }
  return dataset;
}

void Writer::write(const std::string& path, hid_t type, const Dimensions& dimensions, const void* data) {
  Id dataset = create(path, type, dimensions);
  if (std::ranges::count(dimensions, 0, &Dimension::size) == 0)
    check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data), path);
  dataset.close();
}

void Writer::counts(const std::string& path, const Dimension& dimension,
                    const std::function<void(std::vector<u64>&)>& next) {
  Id dataset = create(path, H5T_NATIVE_UINT64, {dimension});
  // Whole chunks, so that none is compressed twice.
  const std::size_t chunk = chunk_of({dimension.size}, dimension.size * sizeof(u64)).front();
  std::vector<u64> waiting;
  for (std::size_t written = 0; written < dimension.size;) {
    next(waiting);
    const std::size_t count =
        written + waiting.size() == dimension.size ? waiting.size() : waiting.size() / chunk * chunk;
    if (count == 0) continue;
    const auto [stored, held] = part_of(dataset, written, count, path);
    check(H5Dwrite(dataset, H5T_NATIVE_UINT64, held, stored, H5P_DEFAULT, waiting.data()), path);
    waiting.erase(waiting.begin(), waiting.begin() + static_cast<std::ptrdiff_t>(count));
    written += count;
  }
  dataset.close();
}

void Writer::numbers(const std::string& path, const Dimensions& dimensions, std::span<const double> values) {
  write(path, H5T_NATIVE_DOUBLE, dimensions, values.data());
}
void Writer::counts(const std::string& path, const Dimensions& dimensions, std::span<const u64> values) {
  write(path, H5T_NATIVE_UINT64, dimensions, values.data());
}

void Writer::texts(const std::string& path, const Dimensions& dimensions, const std::vector<std::string>& values) {
  std::size_t size = 2;  // netCDF takes strings of one byte for the characters of a single string
  for (const std::string& value : values) size = std::max(size, value.size());
  std::string padded;
  for (const std::string& value : values) padded += value + std::string(size - value.size(), '\0');
  write(path, text_type(size), dimensions, padded.data());
}

void Writer::list(const std::string& path, const std::string& dimension, const std::vector<std::string>& values) {
  texts(path, {this->dimension(path.substr(0, path.rfind('/') + 1) + dimension, values.size())}, values);
}

void Writer::text(const std::string& path, const std::string& value) {
  if (!is_utf8(value)) {
    write(path, H5T_NATIVE_UINT8, {dimension(path + "_byte", value.size())}, value.data());
    return;
  }
  if (one_text_.size == 0) one_text_ = dimension("/text", 1);
  texts(path, {one_text_}, {value});
}

Dimension Writer::make_scale(const std::string& path, const std::string& label) {
  const Id dataset(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path);
  check(H5DSset_scale(dataset, label.c_str()), path);
  return {size_of(dataset, path), {path}};
}

Dimension Writer::dimension(const std::string& path, std::size_t size) {
  const hsize_t extent = size;
  const Id space(H5Screate_simple(1, &extent, nullptr), path);
  Id(H5Dcreate2(file_, path.c_str(), H5T_NATIVE_FLOAT, space, links_, H5P_DEFAULT, H5P_DEFAULT), path).close();
  // The netCDF-4 format prescribes this label.
  return make_scale(path, fmt::format("This is a netCDF dimension but not a netCDF variable.{:10}", size));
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

std::size_t Reader::size(const std::string& path) const {
  return size_of(Id(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path), path);
}

std::vector<u64> Reader::counts(const std::string& path, std::size_t first, std::size_t count) const {
  std::vector<u64> values(count);
  if (count == 0) return values;
  const Id dataset(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path);
  const auto [stored, held] = part_of(dataset, first, count, path);
  check(H5Dread(dataset, H5T_NATIVE_UINT64, held, stored, H5P_DEFAULT, values.data()), path);
  return values;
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
  const Id dataset(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path);
  if (H5Tget_class(Id(H5Dget_type(dataset), path)) == H5T_INTEGER) {
    const std::vector<char> bytes = read_all<char>(dataset, H5T_NATIVE_UINT8, path);
    return {bytes.begin(), bytes.end()};
  }
  std::vector<std::string> values = texts(path);
  check(values.size() == 1 ? 0 : -1, path);
  return std::move(values.front());
}

void Reader::verify(const std::string& except) const {
  verify_group(Id(H5Gopen2(file_, "/", H5P_DEFAULT), "the root"), 0, except);
}

}  // namespace mc::detail::h5
