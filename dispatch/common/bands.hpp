// What the kinds that follow a BandedFold share. They fold a few rows of a plane, and then a few
// columns at any step.
#pragma once

#include "dispatch/common/two_axes.hpp"
#include "kernels/common/bands.hpp"

namespace respool {

// Whether one pass of Bands can fold both axes.
bool can_band(const Job& job, const Buffer& src, const TwoAxes& two);

// Offers a pass over both axes if it can, else over the columns alone.
void offer_banded(const Job& job, const Buffer& src, Offers& offers);

// `is_unrolled` says whether the kernel has a loop for exactly this pass's number of taps.
double banded_cost(const Job& job, const Pass& pass, bool is_unrolled);

Status pack_banded(const Builder& builder, BandedFold& fold);

}  // namespace respool
