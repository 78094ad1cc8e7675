// What the passes that fold two axes in one loop share.
#pragma once

#include "dispatch/passes/common.hpp"
#include "kernels/params/walk.hpp"

namespace respool {

// The axes of the next two Foldings, by their order in memory.
struct TwoAxes {
  int outer = kNoAxis;
  int inner = kNoAxis;
  AxisSet further{};  // Any that are folded together with `outer`.
  int foldings = 0;   // Zero if there are not two.
};

// Only if the arithmetic folds them in this order. A maximum allows any.
TwoAxes outer_then_inner(const Job& job, const Buffer& src);
TwoAxes inner_then_outer(const Job& job, const Buffer& src);

// The two axes of a pass that was offered.
TwoAxes two_axes(const Job& job, const Pass& pass);

// About how many sources a walk takes up for each output.
double turns_per_output(const Axis& walked);

Status pack_walked_filter(const Axis& axis, Arena& arena, WalkedFilter& walked);

// With channels in lanes. The columns are the channels, then come the inner and the outer axis.
bool has_channels_in_lanes(const Job& job, const Buffer& buffer, const Order& order, int inner);
// `loads` make one source pixel of the walk.
double cost_of_pixels(const Job& job, const Pass& pass, double loads);
Needs needs_of_pixels(const Job& job, const Pass& pass);
std::int64_t channels_in_lanes(const Builder& builder);
Loops loops_over_pixels(const Builder& builder);

// With rows in lanes. The columns are the inner axis, the rows the outer, and then come planes.
Needs needs_of_planes(const Job& job, const Pass& pass);
Loops loops_over_planes(const Builder& builder);
// The same for a kernel that takes no planes.
Loops loops_over_rows(const Builder& builder);

// For a mean within rows: a factor for each element of an output row. Null if memory runs out.
const float* pack_scales(const Windows& windows, std::int64_t pixel, const Pooling& pooling,
                         Arena& arena);

}  // namespace respool
