// The oracle says what a call must produce. It follows the written semantics as literally as it
// can, in exact rationals and float64, and shares only the public option structs with the library.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

#include "respool/operators.hpp"
#include "tests/oracle/tensor.hpp"

namespace respool::oracle {

// The semantics demand that the call be refused.
struct Invalid : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The semantics promise nothing here, or the numbers are too large for the oracle.
struct Undecided : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Answer {
  Dims shape{};
  // Set by operators that move elements bit for bit, in place of `values`.
  std::optional<Tensor> bits{};
  // An element is right if some number within `slack` of its value rounds to it.
  std::vector<double> values{};
  double slack = 0;
  double relative_slack = 0;  // This share of an element's own value adds to its slack.
  std::vector<std::int64_t> indices{};
  // If it is not empty, each element's entry adds to its slack.
  std::vector<double> own_slack{};
  // For labels: whether element `i` may have this other one, because its scores are so close.
  std::function<bool(std::int64_t i, double label)> also_right{};
};

// RoiAlign and GridSample, which alone have coordinates.
bool samples(const Operator& op);

Dims shape_of(const Operator& op, const Dims& input_shape, const Dims& coordinates_shape = {});

// Throws what answer() would throw for these attributes, without the cost of any data.
void check_decided(const Resize& op, const Layout& input);
void check_decided(const ResizeYuv& op, const Dims& y, const Dims& u, const Dims& v);

// Only a library's convention heeds the strides.
Answer answer(const Operator& op, const Tensor& input, DataType output_type,
              const std::vector<std::int64_t>& input_indices = {}, const Tensor& coordinates = {},
              const Dims& input_strides = {});

// Y, U and V.
using Planes = std::array<const Tensor*, 3>;
Answer frame_answer(const ResizeYuv& op, const Planes& planes, DataType output_type);

}  // namespace respool::oracle
