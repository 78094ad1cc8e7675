// The move family folds nothing. It changes where elements lie, or their type, so that the other
// families' kernels need to handle only a few layouts and types. Every build has it, and every
// route may use its kinds.
//
// copy: out[y][x] = in[pick(y)][pick(x)]
//   Nearest by whole pixels, fills, and the way into or out of scratch.
// reorder_channels: out[x][c] = in[x][c]
//   Narrow pixels that run backwards or have gaps, such as BGR seen as RGB.
// transpose: out[y][x] = in[y][x], in another memory order
//   Puts a long axis in lanes for a vertical kernel, or reaches the output's order.
// convert: out = round(in)
//   To the type that the lanes compute in, or to the output's.
// scale: out = clamp(in) * scale[c] + bias[c]
//   The last step of fused preprocessing.
#pragma once

#include "dispatch/schedule/pass.hpp"

namespace respool::move {

extern const PassKind kCopy, kReorderChannels, kTranspose, kConvert, kScale;

inline constexpr std::array kKinds{&kCopy, &kReorderChannels, &kTranspose, &kConvert, &kScale};

}  // namespace respool::move
