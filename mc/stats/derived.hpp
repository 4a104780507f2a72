// Functions of means, with jackknife errors.
#pragma once

#include "../expression/parser.hpp"
#include "../plan/plan.hpp"
#include "batches.hpp"

namespace mc::detail {

/// Its variables are the plan's outputs by number; only scalar values may be named.
ParsedFormula parse_derived(const Plan& plan, std::size_t point, const OutputInfo& output);

/// The formula at the inputs' means. Its deviations are the jackknife's pseudo-values, so they can be treated as any
/// batch means. `inputs` has a series for each variable, or null for those that cannot be named.
Series jackknife(const ParsedFormula& formula, const std::vector<const Series*>& inputs, const Batches& batches);

}  // namespace mc::detail
