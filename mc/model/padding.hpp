// Telling a struct's members from the bytes between them, which mean nothing and may hold anything.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <vector>

namespace mc::detail {

/// For each byte of a T, the bits that belong to members. Empty if the compiler cannot say.
template <class T>
std::vector<unsigned char> member_bits() {
  if constexpr (std::is_arithmetic_v<T> || std::has_unique_object_representations_v<T>) {
    return std::vector<unsigned char>(sizeof(T), 0xff);
  } else {
#if __has_builtin(__builtin_clear_padding) && !defined(__CUDA_ARCH__)
    // Some releases of g++ lose their place after a long array of structs. They then miss the last bytes here too.
    struct Followed {
      T item;
      alignas(16) char last;
    };
    std::vector<std::max_align_t> room(sizeof(Followed) / sizeof(std::max_align_t) + 1);
    std::memset(room.data(), 0xff, sizeof(Followed));
    __builtin_clear_padding(reinterpret_cast<Followed*>(room.data()));
    const auto* bits = reinterpret_cast<const unsigned char*>(room.data());
    if (bits[sizeof(Followed) - 1] == 0) return {bits, bits + sizeof(T)};
#endif
    return {};
  }
}

}  // namespace mc::detail
