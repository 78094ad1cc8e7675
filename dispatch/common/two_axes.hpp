// What the passes that fold two axes in one loop share.
#pragma once

#include "dispatch/common/rules.hpp"
#include "kernels/common/walk.hpp"

namespace respool {

// The two axes that such a pass folds. `inner` lies inside `outer` in memory.
struct TwoAxes {
  int outer = kNoAxis;
  int inner = kNoAxis;
  AxisSet further{};  // Any that are folded together with `outer`.
  int foldings = 0;   // How many Foldings they make. Zero if no such pass is legal.
};

// The next two axes that `src` folds, if the arithmetic folds them in this order. A maximum is the
// same in any order, so it always does.
TwoAxes outer_then_inner(const Job& job, const Buffer& src);
TwoAxes inner_then_outer(const Job& job, const Buffer& src);

// The two axes of a pass that was offered.
TwoAxes two_axes(const Job& job, const Pass& pass);

// About how many sources a walk takes up for each output.
double turns_per_output(const Axis& walked);

// How many times dearer a pass over planes is where each output row has more source rows than the
// hardware can fetch side by side from beyond the caches.
double many_rows_factor(const Job& job, const Pass& pass);

Status pack_walked_filter(const Axis& axis, Arena& arena, WalkedFilter& walked);

// For the walks with channels in lanes. A block's columns are the channels, its rows are the inner
// axis and its planes the outer.
bool has_channels_in_lanes(const Job& job, const Buffer& buffer, const Order& order, int inner);
// `loads` is how many taps of the outer axes make one source pixel of the walk.
double cost_of_pixels(const Job& job, const Pass& pass, double loads);
Needs needs_of_pixels(const Job& job, const Pass& pass);
Loops loops_over_pixels(const Builder& builder);

// For the kernels with neighbouring columns in lanes. A block's columns are the inner axis, its
// rows are the outer, and its planes are an axis that is not folded.
Needs needs_of_planes(const Job& job, const Pass& pass);
Loops loops_over_planes(const Builder& builder);
// The same for a kernel that takes no planes.
Loops loops_over_rows(const Builder& builder);

}  // namespace respool
