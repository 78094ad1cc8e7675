#include "needed_input.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <variant>

namespace respool::bench {
namespace {

constexpr std::int64_t kCacheLine = 64;
constexpr std::size_t kFirstSpatialAxis = 2;

// The inputs that one output reads along an axis, or nothing if the outputs always cover it.
using Taps = std::optional<std::int64_t>;

Taps taps(const Resize& op, std::size_t /*axis*/) {
  if (op.mode == ResizeMode::nearest) return 1;
  if (op.antialias || op.mode == ResizeMode::area || op.convention == Convention::pillow ||
      op.convention == Convention::pillow12) {
    return std::nullopt;
  }
  if (op.mode == ResizeMode::lanczos) return 2 * op.lanczos_radius;
  return op.mode == ResizeMode::linear ? 2 : 4;
}

template <class Pool>
Taps taps([[maybe_unused]] const Pool& op, [[maybe_unused]] std::size_t axis) {
  if constexpr (requires { op.kernel_shape; }) return op.kernel_shape[axis - kFirstSpatialAxis];
  return std::nullopt;
}

}  // namespace

std::size_t needed_input_bytes(const Workload& workload) {
  const Layout& input = workload.layouts.input;
  const auto element = static_cast<std::int64_t>(element_size(input.type));
  std::int64_t bytes = element * input.shape[0] * input.shape[1];
  for (std::size_t axis = kFirstSpatialAxis; axis < input.shape.size(); ++axis) {
    const Taps count = std::visit([axis](const auto& op) { return taps(op, axis); }, workload.op);
    const std::int64_t per_line = kCacheLine / (input.strides[axis] * element);
    const std::int64_t per_output = std::max(count.value_or(input.shape[axis]), per_line);
    bytes *= std::min(input.shape[axis], workload.layouts.output.shape[axis] * per_output);
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace respool::bench
