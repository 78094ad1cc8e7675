#include <algorithm>

#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

struct Window {
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

// Windows that leave an axis trivial, what models use, and then anything: long windows, wide
// strides, windows of only padding.
Window random_window(Random& r, std::int64_t n) {
  if (r.one_in(5)) {
    return {r.pick<std::int64_t>({1, 1, n}), r.pick<std::int64_t>({1, 1, 2, 3, n + 1})};
  }
  if (r.one_in(2)) {
    const std::int64_t kernel = r.pick({2, 2, 3, 3, 3, 4, 5, 7, 13});
    const std::int64_t pad = r.pick<std::int64_t>({0, kernel / 2});
    return {kernel, r.pick<std::int64_t>({1, 2, 2, kernel}), 1, pad, pad};
  }
  Window w;
  w.kernel = r.between(1, r.one_in(4) ? std::min<std::int64_t>(n + 2, 200) : 5);
  w.stride = r.one_in(2) ? r.between(1, 2) : r.between(1, w.kernel + 3);
  w.dilation = r.one_in(3) ? r.between(2, 4) : 1;
  w.begin = r.one_in(3) ? 0 : r.between(0, w.kernel + 1);
  w.end = r.one_in(3) ? 0 : r.between(0, w.kernel + 1);
  return w;
}

void drop_if_default(Random& r, Dims& attribute, std::int64_t usual) {
  const auto usual_entries = std::count(attribute.begin(), attribute.end(), usual);
  if (usual_entries == std::ssize(attribute) && r.one_in(2)) attribute = {};
}

MaxPool random_windows(Random& r, const Dims& shape, std::size_t untouched) {
  MaxPool op{.auto_pad = r.one_in(4) ? r.up_to(AutoPad::valid) : AutoPad::notset,
             .ceil_mode = r.one_in(3)};
  const bool square = r.one_in(3);
  Window w;
  Dims ends;
  for (std::size_t axis = 2; axis < shape.size(); ++axis) {
    if (axis == 2 || !square) w = random_window(r, shape[axis]);
    if (axis + untouched >= shape.size()) w = {};
    op.kernel_shape.push_back(w.kernel);
    op.strides.push_back(w.stride);
    op.dilations.push_back(w.dilation);
    op.pads.push_back(op.auto_pad == AutoPad::notset ? w.begin : 0);
    ends.push_back(op.auto_pad == AutoPad::notset ? w.end : 0);
  }
  for (const std::int64_t end : ends) op.pads.push_back(end);
  drop_if_default(r, op.strides, 1);
  drop_if_default(r, op.dilations, 1);
  drop_if_default(r, op.pads, 0);
  op.output_shape = random_host_shape(r, shape, oracle::shape_of(op, shape));
  return op;
}

template <class Pool>
Pool with_windows_of(const MaxPool& from, Pool op) {
  op.kernel_shape = from.kernel_shape;
  op.strides = from.strides;
  op.pads = from.pads;
  op.dilations = from.dilations;
  op.auto_pad = from.auto_pad;
  op.ceil_mode = from.ceil_mode;
  op.output_shape = from.output_shape;
  return op;
}

Dims random_output_size(Random& r, const Dims& shape, std::size_t untouched) {
  Dims size;
  for (std::size_t axis = 2; axis < shape.size(); ++axis) {
    const std::int64_t n = shape[axis];
    const std::int64_t most = r.pick<std::int64_t>({1, 7, n + 1, n + 1, 2 * n + 1});
    size.push_back(axis + untouched >= shape.size() ? n : r.between(1, most));
  }
  return size;
}

// Scales in powers of two make exact ties.
Quantization random_quantization(Random& r, DataType type) {
  const auto least = static_cast<std::int64_t>(oracle::lowest(type));
  const auto scale = [&] {
    return r.one_in(2) ? r.pick({0.25F, 0.5F, 1.0F}) : static_cast<float>(r.real(0.1, 1));
  };
  const auto zero_point = [&] { return static_cast<std::int32_t>(r.between(least, least + 255)); };
  return {scale(), zero_point(), scale(), zero_point()};
}

MaxUnpool random_unpool(Random& r, const Dims& shape, std::size_t untouched) {
  const MaxPool windows = random_windows(r, shape, untouched);
  MaxUnpool op{windows.kernel_shape, windows.strides, windows.pads};
  op.convention = r.up_to(Convention::onnx);
  if (r.one_in(2)) return op;
  Dims larger = oracle::shape_of(op, shape);
  for (std::size_t axis = 2; axis < larger.size(); ++axis) larger[axis] += r.between(0, 1);
  op.output_shape = larger;
  return op;
}

}  // namespace

Operator random_pool(Random& random, Family family, DataType type, const Dims& shape,
                     std::size_t untouched) {
  if (family == Family::unpool) return random_unpool(random, shape, untouched);
  const bool global = random.one_in(8);
  const bool adaptive = random.one_in(7);
  if (family == Family::lp) {
    const double p = random.one_in(4) ? random.pick({1e-9, 0.004, 0.125, 7.5, 16.0, 1000.0, 1e30})
                                      : random.pick({1.0, 1.0, 2.0, 2.0, 2.0, 3.0, 0.5, 1.5});
    if (global) return GlobalLpPool{p};
    return with_windows_of(random_windows(random, shape, untouched), LpPool{.p = p});
  }
  if (family == Family::max || family == Family::max_indices) {
    if (global) return GlobalMaxPool{};
    if (adaptive) return AdaptiveMaxPool{random_output_size(random, shape, untouched)};
    MaxPool op = random_windows(random, shape, untouched);
    op.storage_order = random.one_in(3) ? 1 : 0;
    return op;
  }
  std::optional<Quantization> quantization;
  if (family == Family::quantized) quantization = random_quantization(random, type);
  if (global) return GlobalAveragePool{quantization};
  if (adaptive) {
    return AdaptiveAveragePool{random_output_size(random, shape, untouched), quantization};
  }
  const AveragePool op{.count_include_pad = random.one_in(2), .quantization = quantization};
  return with_windows_of(random_windows(random, shape, untouched), op);
}

}  // namespace respool::test
