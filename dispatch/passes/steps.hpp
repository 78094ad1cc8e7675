// What the passes that permute within rows share: their rules, and packing a table into Steps.
#pragma once

#include "dispatch/passes/builder.hpp"
#include "kernels/params/steps.hpp"

namespace respool {

bool can_permute(const Job& job, const Buffer& src, int index);
double permuting_cost(const Job& job, const Pass& pass, int index);
Needs permuting_needs(const Job& job, const Pass& pass);

// For the axis that the builder's pass folds.
Status pack_permutation(const Builder& builder, Permutation& params);

}  // namespace respool
