// Telling apart what two hosts made of one model. A user's prepare() or Python code may call the platform's
// mathematics, and so is outside the promise of portable arithmetic.
#pragma once

#include "bound_model.hpp"

namespace mc::detail {

/// Mixes words into 64 bits. Any change of one word changes those.
class Mixer {
 public:
  void add(u64 word);
  [[nodiscard]] u64 value() const { return mixed_; }

 private:
  u64 mixed_ = 0;
};

/// Takes in the samplers, arrays, control means and bin sizes of each model that it is shown.
class PreparedDigest {
 public:
  void add(const BoundModel& model, bool quasi);
  [[nodiscard]] u64 value() const { return mixer_.value(); }
  /// The bytes that it left out, since the compiler could not tell them from padding. Digests that differ in this
  /// cannot be compared.
  [[nodiscard]] u64 hidden_bytes() const { return hidden_bytes_; }

 private:
  void add_bytes(const void* data, std::size_t bytes);

  Mixer mixer_;
  u64 hidden_bytes_ = 0;
};

}  // namespace mc::detail
