// A Stage is the data between two passes: one of the caller's tensors, or a tile in scratch.
#pragma once

#include <bitset>
#include <cstdint>

#include "dispatch/axes.hpp"

namespace respool {

enum class Place { input, output, indices, scratch };

using AxisSet = std::bitset<kMaxRank>;
using Order = PerAxis<std::int8_t>;  // Outermost axis first.

struct Stage {
  Place place = Place::scratch;
  DataType type = DataType::float32;
  Order order{};
  AxisSet folded{};
  // Whether each value has a position, in a second buffer of the same layout.
  bool positions = false;
  // Its rows hold the padding of this axis's windows.
  int padded_axis = kNoAxis;
};

Stage input_stage(DataType type);
Stage output_stage(const Axes& axes, DataType type);

inline std::int64_t extent(const Axes& axes, const Stage& stage, int axis) {
  return stage.folded[axis] ? axes[axis].out_length : axes[axis].in_length;
}

// Of the whole stage, not one tile.
double stage_bytes(const Axes& axes, const Stage& stage);

// The stride in the caller's tensor.
std::ptrdiff_t tensor_stride(const Axis& axis, Place place);

// The innermost axis longer than 1, or kNoAxis.
int innermost(const Axes& axes, const Stage& stage);

// The dense run of elements at the inner end of a stage.
struct DenseRun {
  // Capped, since only short runs matter.
  std::int64_t length = 1;
  // Whether nothing but `limit` ended it.
  bool unbroken = true;
};

// Follows `order` outwards, up to the axis `limit`.
DenseRun dense_run(const Axes& axes, const Stage& stage, const Order& order, int limit);

// Whether the axis and everything inside it, in `order`, is dense.
bool dense_through(const Axes& axes, const Stage& stage, const Order& order, int axis);

}  // namespace respool
