#include "layout.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>

#include "respool/operators.hpp"

namespace respool::python {
namespace {

using Steps = List<std::uint64_t>;

// How far apart an axis's elements lie, or 0 where the stride says nothing about its place: a
// broadcast, or an axis of length 1 that was given a token stride.
std::uint64_t step(const Layout& layout, std::size_t axis) {
  const auto stride = static_cast<std::uint64_t>(layout.strides[axis]);
  const std::uint64_t magnitude = layout.strides[axis] < 0 ? -stride : stride;
  return layout.shape[axis] <= 1 && magnitude == 1 ? 0 : magnitude;
}

// Axes of unknown place go outermost if they lead, and otherwise stay with their neighbours.
Steps steps_of(const Layout& layout) {
  Steps steps;
  std::size_t first_known = layout.shape.size();
  std::uint64_t neighbour = 0;
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    steps.push_back(step(layout, axis));
    if (steps[axis] == 0) continue;
    first_known = std::min(first_known, axis);
    neighbour = steps[axis];
  }
  for (std::size_t axis = steps.size(); axis-- > first_known;) {
    if (steps[axis] == 0) steps[axis] = neighbour;
    neighbour = steps[axis];
  }
  std::fill_n(steps.begin(), first_known, std::numeric_limits<std::uint64_t>::max());
  return steps;
}

List<std::size_t> innermost_first(const Layout& layout) {
  const Steps steps = steps_of(layout);
  List<std::size_t> axes;
  for (std::size_t axis = 0; axis < steps.size(); ++axis) axes.push_back(axis);
  std::sort(axes.begin(), axes.end(), [&steps](std::size_t a, std::size_t b) {
    return std::tie(steps[a], b) < std::tie(steps[b], a);
  });
  return axes;
}

std::string as_tuple(const Dims& values, std::size_t factor) {
  std::string text;
  for (const std::int64_t value : values) {
    if (!text.empty()) text += ", ";
    text += std::to_string(static_cast<std::int64_t>(static_cast<std::uint64_t>(value) * factor));
  }
  return "(" + text + (values.size() == 1 ? ",)" : ")");
}

}  // namespace

Layout dense_like(const Layout& model, DataType type, const Dims& shape) {
  Layout layout{type, shape, shape};
  // Unsigned, because a shape that is too large is refused only later.
  std::uint64_t stride = 1;
  for (const std::size_t axis : innermost_first(model)) {
    layout.strides[axis] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(shape[axis]);
  }
  return layout;
}

Layout row_major(DataType type, const Dims& shape) {
  // A broadcast has no order of its own, so its axes stay as they are listed.
  Layout broadcast{type, shape, shape};
  std::fill(broadcast.strides.begin(), broadcast.strides.end(), 0);
  return dense_like(broadcast, type, shape);
}

bool equivalent(const Layout& a, const Layout& b) {
  if (a.type != b.type || a.shape != b.shape) return false;
  bool same_strides = true;
  for (std::size_t axis = 0; axis < a.shape.size(); ++axis) {
    if (a.shape[axis] == 0) return true;
    same_strides = same_strides && (a.shape[axis] == 1 || a.strides[axis] == b.strides[axis]);
  }
  return same_strides;
}

std::string describe(const Layout& layout) {
  return std::string(name(layout.type)) + " of shape " + as_tuple(layout.shape, 1) +
         " with strides " + as_tuple(layout.strides, element_size(layout.type));
}

}  // namespace respool::python
