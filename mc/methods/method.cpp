#include "method.hpp"

#include "../../rng/base/error.hpp"
#include "hybrids.hpp"
#include "posterior_pilot.hpp"
#include "weighting.hpp"

namespace mc::detail {
namespace {

class PlainSampling final : public Method {
 public:
  [[nodiscard]] u64 stages(const Plan& /*plan*/) const override { return 0; }
  void take_stage(Plan& /*plan*/, Executor& /*executor*/, const std::atomic<bool>& /*cancel*/) const override {}
  void adopt(const Plan& /*plan*/, Job& /*job*/) const override {}
};

const KernelTable& pick_freeze_kernels(const KernelTable& model) {
  if (model.kind != Kind::sample) {
    throw InputError(
        "sensitivity",
        "a draw of a walk or a chain does not mean the same thing in every sample, so it is no input; to see "
        "what a parameter does, use [derivatives] or a [sweep]");
  }
  if (model.weighs) {
    throw InputError("sensitivity",
                     "is not for samples with weights, which tie the inputs to each other; give the product of the "
                     "weight and the value as an output");
  }
  if (model.pick_freeze == nullptr) {
    throw InputError(
        "sensitivity",
        "the model takes its draws from cuRAND itself, so they cannot be exchanged; or it was compiled with "
        "MC_NO_SENSITIVITY");
  }
  return *model.pick_freeze;
}

const KernelTable& tempered_kernels(const KernelTable& model) {
  if (!model.tempers) {
    const std::string reason =
        "needs a chain model with a log_weight, by which swaps are decided: the logarithm of a state's probability, "
        "less any constant";
    const char* of_posteriors =
        ". A posterior cannot be tempered even with one, since its moves are tuned to one density";
    throw InputError("tempering", reason + (model.kind == Kind::chain ? of_posteriors : ""));
  }
  if (model.tempered == nullptr) throw InputError("tempering", "the model was compiled without the code for it");
  return *model.tempered;
}

}  // namespace

const KernelTable& kernels_for(const Options& options, const KernelTable& model) {
  if (finds_indices(options)) return pick_freeze_kernels(model);
  if (tempers(options)) return tempered_kernels(model);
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

std::shared_ptr<const Method> wrap_job(const Plan& plan, const KernelTable& model, const DrawGroups& groups, Job& job) {
  if (finds_indices(plan.options)) return add_hybrids(plan, groups.of_draw, job);
  if (plan.weighted) return weigh_job(plan, model, job);
  if (plan.dimensions > 0) return tune_posterior(job);
  return std::make_shared<PlainSampling>();
}

}  // namespace mc::detail
