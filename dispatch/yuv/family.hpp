// The yuv family turns a video frame into RGB:
//
//   out[c][y][x] = clamp(matrix(Y'[y][x], U'[y][x], V'[y][x])[c], 0, 255) * scale[c] + bias[c]
//
// Y', U' and V' are the three planes, each resized to the output's size and left unrounded. The
// routes of a resize make those, so they read only the samples that carry weight. All three go tile
// by tile together, and the one kernel of this family colours each tile while it is in cache.
#pragma once

#include "dispatch/compile.hpp"

namespace respool::yuv {

Status plan_frame(const Compiler& compiler, const ResizeYuv& op, const Layouts& layouts,
                  const Runner*& runner);

}  // namespace respool::yuv
