// Running a model from C++.
#pragma once

#include <optional>

#include "model/instance.hpp"
#include "options.hpp"
#include "result_set.hpp"

namespace mc {

namespace detail {

/// What a Session does, with the model's type erased.
class SessionBody {
 public:
  virtual ~SessionBody() = default;
  /// Each instance that `make` gives has its own copy of the model.
  virtual Result run(const std::function<Instance()>& make, const Options& options) = 0;
  virtual ResultSet sweep(const EmbeddedModel& model, const std::vector<SweepKey>& keys, const Options& options) = 0;
};

std::unique_ptr<SessionBody> open_session(std::optional<void*> cuda_stream);

}  // namespace detail

/// Keeps devices and buffers between runs. Once it has done a run of some size, others like it allocate no device
/// memory and wait on nothing but their own stream. One thread may use a session at a time.
class Session {
 public:
  Session() : body_(detail::open_session(std::nullopt)) {}
  /// Works on the caller's cudaStream_t, after whatever is queued there, on the device that is current at the first
  /// run.
  explicit Session(void* cuda_stream) : body_(detail::open_session(cuda_stream)) {}

  /// `Real` sets the precision of a model that has none of its own: run<float>(Pi{}).
  template <class Real = void, class Model, unsigned Build = detail::default_build>
  Result run(const Model& model, const Options& options = {}) {
    using Chosen = detail::ChosenReal<Real, Model>;
    return body_->run([&] { return detail::instance_of<Chosen, Build>(std::make_shared<Model>(model)); }, options);
  }

  /// Runs the model at every combination of the keys' values. Its other parameters stay as they are in `model`. With
  /// no keys there is one point, which unlike the Result of run() can be saved.
  template <class Real = void, class Model, unsigned Build = detail::default_build>
  ResultSet sweep(const Model& model, const std::vector<SweepKey>& keys, const Options& options = {}) {
    return body_->sweep(detail::embed<Real, Build>(model), keys, options);
  }

 private:
  std::unique_ptr<detail::SessionBody> body_;
};

/// A session used once. Throws InputError for bad options or parameters, and Error if the run fails.
template <class Real = void, class Model, unsigned Build = detail::default_build>
Result run(const Model& model, const Options& options = {}) {
  return Session().run<Real, Model, Build>(model, options);
}

}  // namespace mc
