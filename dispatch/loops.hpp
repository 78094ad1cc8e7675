// Arranges the axes of a pass into as few loops as its strides allow.
#pragma once

#include "dispatch/program.hpp"

namespace respool {

// Sets the loops of a pass whose operands and Setup are known. `order` is outermost first.
// Returns whether they are contiguous where a vector kernel needs it.
bool arrange_loops(const Program& program, const Order& order, bool has_vectors, Pass& pass);

// Makes the innermost outer loop `Block::planes`, unless it is over a pooled axis.
void hand_planes_to_kernel(Pass& pass);

}  // namespace respool
