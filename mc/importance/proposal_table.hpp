// A proposal in the form that samplers read.
#pragma once

#include "../plan/weighting.hpp"

namespace mc::detail {

/// As ProposalView::table, with the standard normal first.
std::vector<double> proposal_table(const Proposal& proposal);

}  // namespace mc::detail
