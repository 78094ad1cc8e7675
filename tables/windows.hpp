// Reads the pooling operators' attributes into the windows of each spatial axis.
#pragma once

#include <array>

#include "respool/operators.hpp"
#include "tables/table.hpp"

namespace respool {

inline constexpr std::size_t kFirstSpatialAxis = 2;

// Indexed by logical axis: the entries for batch and channels are unused.
using PoolAxes = std::array<Windows, kMaxRank>;

// The attributes that the windowed operators share.
struct Windowing {
  Dims kernel_shape{};
  Dims strides{};
  Dims pads{};
  Dims dilations{};
  AutoPad auto_pad = AutoPad::notset;
  bool ceil_mode = false;
  bool count_include_pad = false;
  Dims output_shape{};
};

// Each of these needs an input with a spatial axis.
Status check_pooled_rank(const Dims& input_shape);

// Everything but the output lengths, which MaxUnpool works out the other way round.
Status read_kernels(const Windowing& op, const Dims& input_shape, PoolAxes& axes);
Status read_windows(const Windowing& op, const Dims& input_shape, PoolAxes& axes);
Status read_adaptive_windows(const Dims& output_size, const Dims& input_shape, PoolAxes& axes);
Status read_global_windows(const Dims& input_shape, PoolAxes& axes);

}  // namespace respool
