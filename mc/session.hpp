// Running a model from C++.
#pragma once

#include "../rng/base/error.hpp"
#include "model/instance.hpp"
#include "options.hpp"
#include "result.hpp"

namespace mc {

namespace detail {
class Engine;
}

/// Keeps devices and buffers between runs. Once it has done a run of some size, others like it allocate no device
/// memory and wait on nothing but their own stream. One thread may use a session at a time.
class Session {
 public:
  Session();
  /// Works on the caller's cudaStream_t, after whatever is queued there, on the device that is current at the first
  /// run.
  explicit Session(void* cuda_stream);
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  /// `Real` sets the precision of a model that has none of its own: run<float>(Pi{}).
  template <class Real = void, class Model, unsigned Build = detail::default_build>
  Result run(const Model& model, const Options& options = {}) {
    using Chosen = std::conditional_t<std::is_void_v<Real>, typename detail::ModelReal<Model>::Type, Real>;
    return run_instance(detail::instance_of<Chosen, Build>(std::make_shared<Model>(model)), options);
  }

 private:
  Result run_instance(const detail::Instance& instance, const Options& options);

  std::unique_ptr<detail::Engine> engine_;
};

/// A session used once. Throws InputError for bad options or parameters, and Error if the run fails.
template <class Real = void, class Model, unsigned Build = detail::default_build>
Result run(const Model& model, const Options& options = {}) {
  return Session().run<Real, Model, Build>(model, options);
}

}  // namespace mc
