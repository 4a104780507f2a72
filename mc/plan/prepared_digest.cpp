#include "prepared_digest.hpp"

#include <bit>
#include <cstring>

namespace mc::detail {

void Mixer::add(u64 word) { mixed_ = (std::rotl(mixed_, 5) ^ word) * 0x9e3779b97f4a7c15; }

void PreparedDigest::add_bytes(const void* data, std::size_t bytes) {
  mixer_.add(bytes);
  for (std::size_t at = 0; at < bytes; at += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + at, std::min(sizeof word, bytes - at));
    // Linux puts a program's memory from 2^46 to 2^48, elsewhere at each start. As a double, such a word is subnormal.
    const bool is_address = word >> 46 != 0 && word >> 48 == 0;
    mixer_.add(is_address ? 0 : word);
  }
}

void PreparedDigest::add(const BoundModel& model, bool quasi) {
  for (const BoundModel& rung : model.rungs) add(rung, quasi);
  // Every array seems to lie here. Handles may count from that address, but nothing on the host follows them.
  const auto* nowhere = reinterpret_cast<const void*>(u64{1} << 32);  // NOLINT(performance-no-int-to-ptr)
  const Placer place = [&](const void* data, std::size_t bytes) {
    add_bytes(data, bytes);
    return nowhere;
  };
  Declarations declared(place, quasi);
  declared.for_digest = true;
  const SamplerBytes sampler = prepare_sampler(model.instance, model.outputs, declared);
  add_bytes(sampler.data(), model.instance.kernels->sampler_bytes);
  const auto add_numbers = [&](const std::vector<double>& all) { add_bytes(all.data(), all.size() * sizeof(double)); };
  add_numbers(declared.control_means);
  for (const std::vector<double>& sizes : declared.bin_sizes) add_numbers(sizes);
  add_bytes(model.constants.data(), model.constants.size());
  hidden_bytes_ += declared.hidden_bytes;
}

}  // namespace mc::detail
