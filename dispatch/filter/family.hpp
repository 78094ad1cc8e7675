// The filter family resizes by weighted sums: linear, cubic, area and Lanczos, with or without
// antialiasing. Each resized axis has a Filter, and is folded in turn by
//
//   out[j] = sum over t of weight[j][t] * in[source[j][t]]
//
// arithmetic.cpp settles the order of the axes and the precision, and so the result's bits. A
// resize from 8 bits to 8 bits stays in fixed point if it can, and takes the kinds on the right.
//
//   Layout                                    Floats                 Fixed point
//   One axis, across wide rows or pixels      vertical               vertical_bytes
//   One axis, within rows of narrow pixels    horizontal             horizontal_bytes
//     ... rounded as Pillow and PyTorch do                           horizontal_pillow
//   Two axes, pixels of many channels         pixels                 pixels_bytes
//   Two axes, planes that grow                planes_strips
//   Two axes, planes that shrink              planes_rows            horizontal_bytes
//     ... from integers, skipping most        planes_sparse
//     ... by exactly half                                            halve_bytes
//   Two axes, from RGB to scaled planes       rgb_linear_to_planes
//
// The first line and a transposition can do any resize, and the rest are quicker ways. `adjust`
// folds nothing: it premultiplies, clips or rounds between folds, where a library does so.
#pragma once

#include "dispatch/schedule/pass.hpp"

namespace respool::filter {

extern const PassKind kPixels, kPlanesStrips, kPlanesRows, kPlanesSparse, kVertical, kHorizontal,
    kPixelsBytes, kVerticalBytes, kHorizontalBytes, kHalveBytes, kHorizontalPillow,
    kRgbLinearToPlanes, kAdjust;

inline constexpr std::array kKinds{
    &kPixels,           &kPlanesStrips,      &kPlanesRows,    &kPlanesSparse,    &kVertical,
    &kHorizontal,       &kPixelsBytes,       &kVerticalBytes, &kHorizontalBytes, &kHalveBytes,
    &kHorizontalPillow, &kRgbLinearToPlanes, &kAdjust};

SettleArithmetic settle_arithmetic;

// Whether this is fused preprocessing of a dense uint8 picture to planes, by two taps on each axis.
// Every target then folds the columns first, as rgb_linear_to_planes does.
bool is_rgb_linear_to_planes(const Problem& problem, DataType type, const Axes& axes);

}  // namespace respool::filter
