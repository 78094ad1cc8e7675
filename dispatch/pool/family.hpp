// The pool family: MaxPool, AveragePool and LpPool, and their global and adaptive forms.
// Each output folds one window on each pooled axis, and padding is never a tap:
//
//   maximum   out = max of the window's x, and with indices also where the first such x lies
//   average   out = (sum of x) / divisor
//   Lp        out = (sum of |x|^p) ^ (1/p)
//
// The folds are separable, so a pass may take one axis or several. arithmetic.cpp fixes their order
// and precision. These kinds are general: they take any window, and have scalar kernels too.
//
// vertical                Across rows. A row is a pixel's channels, a row of a plane, or what a
//                         transposition has put in lanes.
// sliding                 The same for long windows that overlap.
// long_window             Along long contiguous windows, as in global pooling of planes.
// finish                  The root of an Lp norm, or the division that ends an integer average.
// indices                 Stores the values of a maximum, and turns its positions into indices.
//
// These are only quicker ways to do some of the same work:
//
// pixels                  Channels last: windows of 3, 5 or 7 on two axes or more, in one loop.
//                         Its variant `in_order` reads wide pixels whole.
// planes_stride1          Planes: square windows of 3, 5 or 7 at stride 1, in one loop.
// planes_stride2          Planes: two or three columns at stride 2, with the rows, in one loop.
// planes_any_stride       Planes: other small windows, by a table of permutes.
// horizontal              Within the rows of planes, at stride 1 or 2. It also takes integers.
// horizontal_integer_sum  The same for long sums of integers, as in a box blur.
#pragma once

#include "dispatch/schedule/pass.hpp"

namespace respool::pool {

extern const PassKind kPixels, kPlanesStride1, kPlanesStride2, kPlanesAnyStride, kVertical,
    kHorizontal, kSliding, kHorizontalIntegerSum, kLongWindow, kIndices, kFinish;

inline constexpr std::array kKinds{
    &kPixels,  &kPlanesStride1,        &kPlanesStride2, &kPlanesAnyStride, &kVertical, &kHorizontal,
    &kSliding, &kHorizontalIntegerSum, &kLongWindow,    &kIndices,         &kFinish};

SettleArithmetic settle_arithmetic;

}  // namespace respool::pool
