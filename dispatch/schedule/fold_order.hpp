// The order in which the axes are folded. As part of the Arithmetic, it sees no target.
#pragma once

#include <span>

#include "dispatch/schedule/axes.hpp"

namespace respool {

// Fewer elements than this inside an axis make its rows narrow.
inline constexpr std::int64_t kNarrowestRow = 8;
inline constexpr std::int64_t kNarrowestByteRow = 16;

// Whether this is fused preprocessing of a dense uint8 picture to planes, by two taps on each axis.
// That takes the columns first.
bool suits_unpacking(const Problem& problem, DataType type, const Axes& axes);

// How many elements lie inside one step of the axis.
double width_inside(const Axes& axes, int axis);

// Puts the folded axes, which are outermost first, in the order of their folds. Returns how many of
// the first round as one. If `bytes`, they are filters over 8-bit samples in fixed point.
std::size_t arrange_folds(const Problem& problem, DataType type, bool bytes, const Axes& axes,
                          std::span<int> order);

}  // namespace respool
