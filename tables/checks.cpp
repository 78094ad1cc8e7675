#include "tables/checks.hpp"

#include <algorithm>
#include <cstdlib>

#include "tables/problem.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// Leaves room to add and subtract a few offsets without overflow.
constexpr int kReachBits = addressable_bits(60);
constexpr Int128 kMostElements = Int128{1} << 60;

// Fills in dense strides for axes listed from innermost to outermost. A shape past the limits
// wraps around here and is refused when it is used.
Dims dense_strides(const Dims& shape, const Dims& inside_out) {
  Dims strides = shape;
  std::uint64_t stride = 1;
  for (const std::int64_t axis : inside_out) {
    strides[axis] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(std::max<std::int64_t>(shape[axis], 1));
  }
  return strides;
}

}  // namespace

std::size_t element_size(DataType type) noexcept { return bytes_of(type); }

Layout channels_last(DataType type, const Dims& shape) noexcept {
  const auto rank = static_cast<std::int64_t>(shape.size());
  Dims inside_out;
  if (rank > 1) inside_out.push_back(1);
  for (std::int64_t axis = rank - 1; axis >= 0; --axis) {
    if (axis != 1) inside_out.push_back(axis);
  }
  return {type, shape, dense_strides(shape, inside_out)};
}

Status complete_layouts(Layouts& layouts) {
  const auto complete = [](const char* what, const char* its_shape, Layout& layout) {
    RESPOOL_TRY(check_shape(its_shape, layout.shape));
    return complete_layout(what, layout);
  };
  RESPOOL_TRY(complete("input", "input shape", layouts.input));
  RESPOOL_TRY(complete("output", "output shape", layouts.output));
  if (layouts.coordinates)
    RESPOOL_TRY(complete("coordinates", "coordinates shape", *layouts.coordinates));
  if (layouts.indices) RESPOOL_TRY(complete("indices", "indices shape", *layouts.indices));
  if (layouts.u) RESPOOL_TRY(complete("u", "u shape", *layouts.u));
  if (layouts.v) RESPOOL_TRY(complete("v", "v shape", *layouts.v));
  return {};
}

bool is_empty(const Dims& shape) { return std::find(shape.begin(), shape.end(), 0) != shape.end(); }

Status check_count(const char* attribute, std::size_t count, std::size_t expected) {
  if (count == expected) return {};
  return invalid("%s has %zu entries, but needs %zu", attribute, count, expected);
}

Status check_entries(const char* attribute, const Dims& values, std::int64_t least) {
  for (const std::int64_t value : values) {
    if (value < least) {
      return invalid("%s is %s, but each entry must be at least %d", attribute,
                     Text(values).c_str(), static_cast<int>(least));
    }
    if (value > kMostExtent) {
      return unsupported("%s is %s, but the limit for an entry is 2^31 - 1", attribute,
                         Text(values).c_str());
    }
  }
  return {};
}

Status check_shape(const char* what, const Dims& shape) {
  if (shape.size() > kMaxRank) {
    return unsupported("%s %s has rank %zu, but the limit is %zu", what, Text(shape).c_str(),
                       shape.size(), kMaxRank);
  }
  RESPOOL_TRY(check_entries(what, shape, 0));
  if (is_empty(shape)) return {};
  Int128 count = 1;
  for (const std::int64_t extent : shape) {
    count *= extent;
    if (count > kMostElements) {
      return unsupported("%s %s has more elements than the limit of 2^60", what,
                         Text(shape).c_str());
    }
  }
  return {};
}

Status check_same_shape(const char* what, const Dims& shape, const Dims& expected) {
  if (shape == expected) return {};
  return invalid("%s is %s, but must be %s", what, Text(shape).c_str(), Text(expected).c_str());
}

Status check_same_type(const Layouts& layouts) {
  if (layouts.output.type == layouts.input.type) return {};
  return invalid("output type is %s, but must be the input's, %s", name(layouts.output.type),
                 name(layouts.input.type));
}

Status adopt_host_length(const Dims& output_shape, std::size_t axis, std::int64_t& length) {
  if (std::abs(output_shape[axis] - length) > 1) {
    return invalid("output_shape is %s, but axis %zu must be within one of %s",
                   Text(output_shape).c_str(), axis, Text(length).c_str());
  }
  length = output_shape[axis];
  return {};
}

Status complete_layout(const char* what, Layout& layout) {
  const std::size_t rank = layout.shape.size();
  if (bytes_of(layout.type) == 0) {
    return invalid("%s type is %d, which is not a DataType", what, static_cast<int>(layout.type));
  }
  if (layout.strides.empty()) {
    Dims inside_out;
    for (std::size_t axis = rank; axis-- > 0;) inside_out.push_back(static_cast<int>(axis));
    layout.strides = dense_strides(layout.shape, inside_out);
  } else if (layout.strides.size() != rank) {
    return invalid("%s strides has %zu entries, but needs none or %zu", what, layout.strides.size(),
                   rank);
  }
  const bool empty = is_empty(layout.shape);
  Int128 reach = 0;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (empty || layout.shape[axis] == 1) layout.strides[axis] = 0;
    const Int128 extent = Int128{layout.strides[axis]} * (layout.shape[axis] - 1);
    reach += (extent < 0 ? -extent : extent) * bytes_of(layout.type);
  }
  if (reach > Int128{1} << kReachBits) {
    return unsupported("%s strides %s reach further than the limit of 2^%d bytes", what,
                       Text(layout.strides).c_str(), kReachBits);
  }
  return {};
}

}  // namespace respool
