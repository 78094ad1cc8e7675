#include <cstring>

#include "tests/oracle/families.hpp"

namespace respool::oracle {
namespace {

Dims inferred_shape(const MaxUnpool& op, Dims shape) {
  const std::size_t rank = shape.size() - 2;
  require(op.convention == Convention::frameworks || op.convention == Convention::onnx,
          "a picture library only resizes");
  require(!op.kernel_shape.empty(), "kernel_shape is given");
  const Dims kernel = entries_or_default(op.kernel_shape, rank, 1);
  const Dims strides = entries_or_default(op.strides, rank, 1);
  const Dims pads = entries_or_default(op.pads, 2 * rank, 0);
  for (std::size_t i = 0; i < rank; ++i) {
    shape[2 + i] = (shape[2 + i] - 1) * strides[i] + kernel[i] - pads[i] - pads[rank + i];
  }
  return shape;
}

// The position in `larger` of the element that has flat position `index` in its corner `shape`.
std::int64_t embedded(std::int64_t index, const Dims& shape, const Dims& larger) {
  std::int64_t position = 0;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    require(shape[axis] <= larger[axis], "output_shape holds the inferred shape");
    position += index % shape[axis] * stride;
    index /= shape[axis];
    stride *= larger[axis];
  }
  return position;
}

}  // namespace

Dims unpool_shape(const MaxUnpool& op, const Dims& input_shape) {
  const Dims inferred = inferred_shape(op, input_shape);
  return entries_or_default(op.output_shape.empty() ? inferred : op.output_shape, inferred.size(),
                            0);
}

Answer unpool(const MaxUnpool& op, const Tensor& input, const std::vector<std::int64_t>& indices) {
  const Dims shape = unpool_shape(op, input.shape);
  if (count(shape) == 0) throw Undecided("indices into an empty output");
  const Dims addressed =
      op.convention == Convention::onnx ? inferred_shape(op, input.shape) : shape;
  Tensor output(input.type, shape);
  for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
    require(indices[i] >= 0 && indices[i] < count(addressed), "an index is in range");
    std::memcpy(output.at(embedded(indices[i], addressed, shape)), input.at(i), input.width);
  }
  return {.shape = shape, .bits = std::move(output)};
}

}  // namespace respool::oracle
