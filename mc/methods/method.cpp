#include "method.hpp"

#include "../../rng/base/error.hpp"
#include "weighting.hpp"

namespace mc::detail {
namespace {

class PlainSampling final : public Method {
 public:
  [[nodiscard]] u64 stages(const Plan& /*plan*/) const override { return 0; }
  void take_stage(Plan& /*plan*/, Executor& /*executor*/, const std::atomic<bool>& /*cancel*/) const override {}
  void adopt(const Plan& /*plan*/, Job& /*job*/) const override {}
};

}  // namespace

const KernelTable& kernels_for(const Options& options, const KernelTable& model) {
  if (!steers_draws(options)) return model.weighs ? *model.weighted : model;
  if (model.kind == Kind::chain)
    throw InputError("importance", "a Markov chain's steps depend on each other, so they cannot be given weights");
  if (model.steered == nullptr) {
    throw InputError("importance",
                     "the model takes its draws from cuRAND itself, which cannot be steered; or it was "
                     "compiled with MC_NO_IMPORTANCE");
  }
  return *model.steered;
}

std::shared_ptr<const Method> wrap_job(const Plan& plan, const KernelTable& model, Job& job) {
  if (plan.weighted) return weigh_job(plan, model, job);
  return std::make_shared<PlainSampling>();
}

}  // namespace mc::detail
