#include "kernels/unpool/scatter.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/common/elements.hpp"
#include "tables/fraction.hpp"
#include "tables/portable.hpp"

namespace respool::unpool::scalar {
namespace {

using respool::scalar::read;

constexpr std::int64_t kIndexBytes = sizeof(std::int64_t);

// One line of inputs along the last axis, with its indices.
struct Line {
  const std::byte* values;
  const std::byte* indices;
  std::int64_t length;
  std::int64_t value_stride;
  std::int64_t index_stride;

  [[nodiscard]] std::int64_t index(std::int64_t i) const {
    return read<std::int64_t>(indices + i * index_stride);
  }
};

// In row-major order, so that the last of two equal indices wins.
template <class Visit>
RESPOOL_NOINLINE void for_each_line(const Layouts& layouts, const std::byte* values,
                                    const std::byte* indices, std::size_t axis, Visit& visit) {
  const Line line{values, indices, layouts.input.shape[axis],
                  layouts.input.strides[axis] * bytes_of(layouts.input.type),
                  layouts.indices->strides[axis] * kIndexBytes};
  if (axis + 1 == layouts.input.shape.size()) return visit(line);
  for (std::int64_t i = 0; i < line.length; ++i) {
    for_each_line(layouts, values + i * line.value_stride, indices + i * line.index_stride,
                  axis + 1, visit);
  }
}

// Finds an index's place in the output. Neighbouring indices mostly fall in one evenly strided
// run of it, so the last run is remembered and few indices need dividing.
class Locator {
 public:
  Locator(const Dims& shape, const Layout& output)
      : shape_(shape), output_(output), outer_axes_(shape.size()) {
    for (; outer_axes_ > 0; --outer_axes_) {
      const std::size_t axis = outer_axes_ - 1;
      if (run_length_ == 1) stride_ = output.strides[axis];
      if (shape[axis] > 1 && output.strides[axis] != Int128{stride_} * run_length_) break;
      run_length_ *= shape[axis];
    }
  }

  // In elements.
  std::int64_t offset(std::int64_t index) {
    if (static_cast<std::uint64_t>(index - first_) >= static_cast<std::uint64_t>(run_length_)) {
      std::int64_t rest = index / run_length_;
      first_ = rest * run_length_;
      base_ = 0;
      for (std::size_t axis = outer_axes_; axis-- > 0; rest /= shape_[axis]) {
        base_ += rest % shape_[axis] * output_.strides[axis];
      }
    }
    return base_ + (index - first_) * stride_;
  }

 private:
  const Dims& shape_;
  const Layout& output_;
  std::size_t outer_axes_;
  std::int64_t run_length_ = 1;
  std::int64_t stride_ = 0;
  std::int64_t first_ = 0;
  std::int64_t base_ = 0;
};

// Calls `visit(line, image)` with the channels of each pixel.
template <class Visit>
void for_each_pixel(const Layouts& layouts, const std::byte* values, const std::byte* indices,
                    const Visit& visit) {
  Layouts last = layouts;
  for (Dims* dims : {&last.input.shape, &last.input.strides, &last.indices->strides}) {
    std::rotate(dims->begin() + 1, dims->begin() + 2, dims->end());
  }
  for (std::int64_t image = 0; image < last.input.shape[0]; ++image) {
    auto visit_line = [&](const Line line) { visit(line, image); };
    for_each_line(last, values + image * last.input.strides[0] * bytes_of(last.input.type),
                  indices + image * last.indices->strides[0] * kIndexBytes, 1, visit_line);
  }
}

// The elements of a plane, and the stride between them in the output, if that is the same
// throughout.
struct Plane {
  std::int64_t size = 1;
  std::int64_t stride = 0;
  bool is_even = true;

  explicit Plane(const Unpool& unpool) {
    const Dims& shape = unpool.indexed_shape;
    for (std::size_t axis = shape.size(); axis-- > 2; size *= shape[axis]) {
      if (size == 1) stride = unpool.layouts.output.strides[axis];
      is_even &= shape[axis] == 1 || unpool.layouts.output.strides[axis] == Int128{stride} * size;
    }
  }
};

// Zeroes the output just ahead of the farthest write, so that each line is fetched only once.
class Canvas {
 public:
  Canvas(std::byte* output, std::int64_t unzeroed_bytes)
      : output_(output), size_(unzeroed_bytes), zeroed_(size_ > 0 ? 0 : kAll) {}

  template <std::int64_t kBytes>
  void write(std::int64_t element, const std::byte* value) {
    if (element * kBytes >= zeroed_) zero_to(std::min((element + 1) * kBytes + 4096, size_));
    std::memcpy(output_ + element * kBytes, value, kBytes);
  }
  void finish() {
    if (zeroed_ < size_) zero_to(size_);
  }

 private:
  static constexpr std::int64_t kAll = std::numeric_limits<std::int64_t>::max();

  void zero_to(std::int64_t end) {
    std::memset(output_ + zeroed_, 0, end - zeroed_);
    zeroed_ = end;
  }

  std::byte* output_;
  std::int64_t size_;
  std::int64_t zeroed_;
};

template <std::int64_t kBytes>
void scatter_pixels(const Unpool& unpool, const std::byte* values, const std::byte* indices,
                    Canvas& output) {
  const Plane plane(unpool);
  const Dims& strides = unpool.layouts.output.strides;
  const auto write = [size = plane.size, stride = plane.stride, image_stride = strides[0],
                      channel_stride = strides[1], &output](const Line line, std::int64_t image) {
    Canvas canvas = output;
    std::int64_t first = image * line.length * size;
    std::int64_t offset = image * image_stride;
    for (std::int64_t c = 0; c < line.length; ++c, first += size, offset += channel_stride) {
      canvas.write<kBytes>(offset + (line.index(c) - first) * stride,
                           line.values + c * line.value_stride);
    }
    output = canvas;
  };
  for_each_pixel(unpool.layouts, values, indices, write);
}

template <std::int64_t kBytes>
void scatter_elements(const Unpool& unpool, const std::byte* values, const std::byte* indices,
                      Canvas& output, bool by_pixel) {
  if constexpr (kBytes > 1) {
    if (bytes_of(unpool.layouts.input.type) < kBytes) {
      return scatter_elements<kBytes / 2>(unpool, values, indices, output, by_pixel);
    }
  }
  if (by_pixel) return scatter_pixels<kBytes>(unpool, values, indices, output);
  Locator shared(unpool.indexed_shape, unpool.layouts.output);
  auto write = [&](const Line line) {
    Locator locator = shared;
    Canvas canvas = output;
    for (std::int64_t i = 0; i < line.length; ++i) {
      canvas.write<kBytes>(locator.offset(line.index(i)), line.values + i * line.value_stride);
    }
    output = canvas;
  };
  for_each_line(unpool.layouts, values, indices, 0, write);
}

const std::byte* values_of(const Buffers& buffers) {
  return static_cast<const std::byte*>(buffers.input);
}

const std::byte* indices_of(const Buffers& buffers) {
  return reinterpret_cast<const std::byte*>(buffers.unpool_indices);
}

}  // namespace

std::uint64_t largest_index(const Unpool& unpool, const Buffers& buffers) {
  std::uint64_t largest = 0;
  auto search = [&](const Line line) {
    std::uint64_t found = largest;
    for (std::int64_t i = 0; i < line.length; ++i) {
      found = std::max<std::uint64_t>(found, line.index(i));
    }
    largest = found;
  };
  for_each_line(unpool.layouts, values_of(buffers), indices_of(buffers), 0, search);
  return largest;
}

bool goes_by_pixel(const Unpool& unpool, const Buffers& buffers) {
  const Plane plane(unpool);
  if (!plane.is_even || unpool.layouts.indices->strides[1] != 1) return false;
  // Negative once an index lies before its plane or after it.
  std::uint64_t strays = 0;
  const auto size = static_cast<std::uint64_t>(plane.size);
  const auto search = [&](const Line line, std::int64_t image) {
    std::uint64_t found = strays;
    std::uint64_t first = image * line.length * size;
    for (std::int64_t c = 0; c < line.length; ++c, first += size) {
      const std::uint64_t place = read<std::uint64_t>(line.indices + c * kIndexBytes) - first;
      found |= place | (size - 1 - place);
    }
    strays = found;
  };
  for_each_pixel(unpool.layouts, values_of(buffers), indices_of(buffers), search);
  return strays >> 63 == 0;
}

void scatter(const Unpool& unpool, const Buffers& buffers, bool by_pixel) {
  Canvas output(static_cast<std::byte*>(buffers.output), unpool.unzeroed_bytes);
  scatter_elements<16>(unpool, values_of(buffers), indices_of(buffers), output, by_pixel);
  output.finish();
}

}  // namespace respool::unpool::scalar
