// A Buffer is the data between two passes: one of the caller's tensors, or a tile in scratch.
#pragma once

#include <cstdint>

#include "dispatch/schedule/axes.hpp"

namespace respool {

enum class Place : std::uint8_t { input, output, indices, scratch };

using Order = PerAxis<std::int8_t>;  // Outermost axis first.

struct Buffer {
  Order order{};
  AxisSet folded{};
  DataType type = DataType::float32;
  Place place = Place::scratch;
  // How much of the Arithmetic lies behind it: this many Foldings, and perhaps the finish.
  std::int8_t foldings = 0;
  bool finished = false;
  // What must be done to the values before their next Folding, or their finish.
  Adjustment due = Adjustment::none;
  // Whether each value has a position, in a second buffer of the same layout.
  bool positions = false;

  friend bool operator==(const Buffer&, const Buffer&) = default;

  // The same values in scratch.
  [[nodiscard]] Buffer in_scratch(DataType as) const {
    Buffer copy = *this;
    copy.place = Place::scratch;
    copy.type = as;
    return copy;
  }
};

// Of the whole tensor, not one tile.
inline std::int64_t extent(const Axes& axes, const Buffer& buffer, int axis) {
  return buffer.folded[axis] ? axes[axis].out_length : axes[axis].in_length;
}
double elements_in(const Axes& axes, const Buffer& buffer);
double bytes_in(const Axes& axes, const Buffer& buffer);

// The stride in the caller's tensor.
std::int64_t tensor_stride(const Axis& axis, Place place);

// The innermost axis longer than 1, or kNoAxis.
int innermost(const Axes& axes, const Buffer& buffer);

// Whether their axes longer than 1 are in the same order.
bool lie_alike(const Axes& axes, const Buffer& a, const Buffer& b);

// The dense run of elements at the inner end of a buffer.
struct DenseRun {
  // Capped, since only short runs matter.
  std::int64_t length = 1;
  // Whether nothing but `limit` ended it.
  bool unbroken = true;
};

// Follows `order` outwards, up to the axis `limit`.
DenseRun dense_run(const Axes& axes, const Buffer& buffer, const Order& order, int limit);

// Whether the axis and everything inside it, in `order`, is dense.
bool dense_through(const Axes& axes, const Buffer& buffer, const Order& order, int axis);

// How many elements at the inner end of `a` are neighbours in `b` too, at whatever stride.
std::int64_t shared_run(const Axes& axes, const Buffer& a, const Buffer& b);

}  // namespace respool
