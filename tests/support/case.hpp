// A Case is one whole call: the operator, the layouts, the data and where it lies in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "respool/respool.hpp"
#include "tests/oracle/oracle.hpp"

namespace respool::test {

using oracle::Tensor;

// Every buffer lies between two guard pages, `gap` bytes from one of them.
struct Placement {
  bool at_end = true;
  std::size_t gap = 0;
};

struct Case {
  Operator op{};
  Layouts layouts{};
  Tensor input{};
  std::vector<std::int64_t> input_indices{};  // MaxUnpool's, or RoiAlign's batch indices.
  Tensor coordinates{};
  Placement placement{};
  // What a fused Resize's spans point to.
  std::shared_ptr<std::vector<float>> channel_values{};
  std::shared_ptr<std::vector<double>> extrapolation_values{};
  // A frame's chroma. If `v_after_u` is not zero, the two share a layout and a buffer, in which V
  // begins that many samples after U.
  Tensor u{};
  Tensor v{};
  std::int64_t v_after_u = 0;

  [[nodiscard]] oracle::Answer answer() const {
    if (const auto* frame = std::get_if<ResizeYuv>(&op))
      return oracle::frame_answer(*frame, {&input, &u, &v}, layouts.output.type);
    return oracle::answer(op, input, layouts.output.type, input_indices, coordinates,
                          layouts.input.strides);
  }
  [[nodiscard]] bool reads_indices() const {
    return std::holds_alternative<MaxUnpool>(op) || oracle::samples(op);
  }
  // As the library tells it.
  [[nodiscard]] Result<Dims> queried_shape() const {
    return layouts.coordinates ? sampled_shape(op, layouts.input.shape, layouts.coordinates->shape)
                               : output_shape(op, layouts.input.shape);
  }
};

// As designated initialisers, ready to paste into a test.
std::string describe(const Dims& dims);
std::string describe(const Operator& op);
std::string describe(const Case& c);

}  // namespace respool::test
