// Owners of CUDA resources, and the check on every call.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <vector>

#include "../../rng/base/error.hpp"
#include "../../rng/base/portability.hpp"

namespace mc::detail {

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // so that the caller's next CUDA call does not report it again
  throw Error(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status));
}

inline int device_attribute(int device, cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "describing a device");
  return value;
}

/// Makes a device current on this thread, and afterwards the context that was, or none. It touches no other device.
/// Every call that needs a context is made under one of these, freeing too: the runtime would else make one on device
/// 0.
class DeviceGuard {
 public:
  /// Clears an error that the caller's own CUDA calls left behind, since it would be taken for ours.
  explicit DeviceGuard(int device);
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard();
};

/// The caller's stream, or with null one of our own that does not wait for the default stream.
class CudaStream {
 public:
  explicit CudaStream(void* const* borrowed) : owned_(borrowed == nullptr) {
    if (owned_) {
      check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
    } else {
      stream_ = static_cast<cudaStream_t>(*borrowed);
    }
  }
  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;
  ~CudaStream() {
    if (owned_) cudaStreamDestroy(stream_);
  }

  operator cudaStream_t() const { return stream_; }
  void wait() const { check(cudaStreamSynchronize(stream_), "running a kernel"); }
  void copy(void* to, const void* from, std::size_t bytes) const {
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying memory");
  }
  void zero(void* memory, std::size_t bytes) const {
    check(cudaMemsetAsync(memory, 0, bytes, stream_), "clearing memory");
  }

 private:
  bool owned_;
  cudaStream_t stream_ = nullptr;
};

/// Memory that only ever grows, so that a warm session allocates nothing. Growing loses its contents.
template <bool Pinned>
class CudaBuffer {
 public:
  CudaBuffer() = default;
  CudaBuffer(CudaBuffer&& other) noexcept : data_(other.data_), bytes_(other.bytes_) { other.data_ = nullptr; }
  CudaBuffer& operator=(CudaBuffer&&) = delete;
  ~CudaBuffer() { release(); }

  template <class T>
  T* reserve(std::size_t count) {
    if (count * sizeof(T) > bytes_) {
      release();
      const std::size_t bytes = divide_up<std::size_t>(count * sizeof(T), 4096) * 4096;
      check(Pinned ? cudaMallocHost(&data_, bytes) : cudaMalloc(&data_, bytes), "allocating memory");
      bytes_ = bytes;
    }
    return static_cast<T*>(data_);
  }

  /// A copy of `count` items, in this buffer.
  template <class T>
  T* assign(const T* items, std::size_t count, const CudaStream& stream) {
    T* copy = reserve<T>(count);
    stream.copy(copy, items, count * sizeof(T));
    return copy;
  }

  /// The same, once the copy has arrived.
  template <class T>
  T* fetch(const T* items, std::size_t count, const CudaStream& stream) {
    T* copy = assign(items, count, stream);
    stream.wait();
    return copy;
  }

 private:
  void release() {
    if (data_ == nullptr) return;
    if constexpr (Pinned) {
      cudaFreeHost(data_);
    } else {
      cudaFree(data_);
    }
    data_ = nullptr;
    bytes_ = 0;
  }

  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

using DeviceBuffer = CudaBuffer<false>;
using PinnedBuffer = CudaBuffer<true>;

/// Device memory for many small arrays, handed out in order and reused after a reset.
class DeviceArena {
 public:
  void reset() { block_ = used_ = 0; }

  void* take(std::size_t bytes) {
    bytes = divide_up<std::size_t>(bytes, 256) * 256;
    if (used_ > 0 && used_ + bytes > block_size) {
      ++block_;
      used_ = 0;
    }
    if (block_ == blocks_.size()) blocks_.emplace_back();
    char* start = blocks_[block_].reserve<char>(bytes > block_size ? bytes : block_size) + used_;
    used_ += bytes;
    return start;
  }

 private:
  static constexpr std::size_t block_size = 1 << 20;
  std::vector<DeviceBuffer> blocks_;
  std::size_t block_ = 0, used_ = 0;
};

}  // namespace mc::detail
