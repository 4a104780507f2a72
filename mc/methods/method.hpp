// A way of sampling that wraps the model's sampler.
//
// A run is stages. Each but the last is a pilot: it depends only on the plan and the stages before it, and what it
// finds is frozen in the plan, and so stored. The last is ordinary sampling of the wrapped sampler, so goals,
// checkpoints, shards and ranks know nothing of the method. A plain run has that stage alone.
#pragma once

#include <cstring>

#include "../plan/plan.hpp"

namespace mc::detail {

class Method {
 public:
  Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  /// How many pilot stages a new run has.
  [[nodiscard]] virtual u64 stages(const Plan& plan) const = 0;

  /// Takes the next of the plan's stages_left, unless it is cancelled first. The executor must then load a job before
  /// it is used.
  virtual void take_stage(Plan& plan, Executor& executor, const std::atomic<bool>& cancel) const = 0;

  /// Gives the job's samplers what the stages have found so far.
  virtual void adopt(const Plan& plan, Job& job) const = 0;
};

/// The code that runs a model with these options. Throws InputError if their method cannot serve it.
const KernelTable& kernels_for(const Options& options, const KernelTable& model);

/// The plan's method. The job has the model's own samplers, and is left with wrapped ones, as they are before any
/// stage.
std::shared_ptr<const Method> wrap_job(const Plan& plan, const KernelTable& model, const DrawGroups& groups, Job& job);

/// The bytes of a wrapping sampler are its rules, and then those of the sampler that it wraps.
template <class WrapperRules>
SamplerBytes wrapped_bytes(const WrapperRules& rules, const SamplerBytes& wrapped) {
  SamplerBytes bytes(wrapped.size() + divide_up(sizeof rules, sizeof(std::max_align_t)));
  std::memcpy(bytes.data(), &rules, sizeof rules);
  std::memcpy(reinterpret_cast<char*>(bytes.data()) + sizeof rules, wrapped.data(), std::span(wrapped).size_bytes());
  return bytes;
}

}  // namespace mc::detail
