// The nearest family resizes by copying. Each resized axis has a table of picks, and
//
//   out[z][y][x] = in[pick_z[z]][pick_y[y]][pick_x[x]]
//
// No value is computed, so one pass resizes every axis at once, whatever the element type.
//
//   nearest/permute   Pixels narrower than a vector: planes, and pictures with a few channels.
//                     Its variants `doubled` and `halved` take each column twice or every other
//                     one, with no table. `sparse` serves columns that shrink by half or more, and
//                     `one_by_one` those so far apart that each pixel has a load of its own.
//   move/copy         Wider pixels, and any resize that leaves the innermost axis alone.
#pragma once

#include "dispatch/schedule/pass.hpp"

namespace respool::nearest {

extern const PassKind kPermute;

inline constexpr std::array kKinds{&kPermute};

SettleArithmetic settle_arithmetic;

}  // namespace respool::nearest
