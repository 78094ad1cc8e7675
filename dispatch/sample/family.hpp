// The sample family reads its input at places that a second tensor gives, so no table can be made
// with the plan. It has no route: each operator is a Runner that builds small tables in scratch as
// it goes.
//
// RoiAlign: out[box][c][y][x] = the mean or maximum of the bilinear samples in bin (y, x) of a box
//   Both are separable. FoldBins folds the height, and then the width with channels in lanes.
//   Planes are transposed in between.
// GridSample: out[c][p] = sum over t of w[t][p] * in[c][place[t][p]], for each point p of a grid
//   Neighbours lists the places and weights once, and Blend applies them to every channel. Its
//   lanes are channels where those are contiguous, and otherwise points.
#pragma once

#include "dispatch/compile.hpp"

namespace respool::sample {

// Each returns null when memory runs out. The layouts are checked, and the output is not empty.
const Runner* plan_roi_align(const Compiler& compiler, const RoiAlign& op, const Layouts& layouts);
const Runner* plan_grid_sample(const Compiler& compiler, const GridSample& op,
                               const Layouts& layouts);

}  // namespace respool::sample
