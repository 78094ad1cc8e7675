// The oracle says what a call must produce. It follows the written semantics as literally as it
// can, in exact rationals and float64, and shares only the public option structs with the library.
#pragma once

#include <cstdint>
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
  std::vector<std::int64_t> indices{};
};

// RoiAlign and GridSample, which alone have coordinates.
bool samples(const Operator& op);

Dims shape_of(const Operator& op, const Dims& input_shape, const Dims& coordinates_shape = {});

// Throws what answer() would throw for these attributes, without the cost of any data.
void check_decided(const Resize& op, const Dims& input_shape);

Answer answer(const Operator& op, const Tensor& input, DataType output_type,
              const std::vector<std::int64_t>& input_indices = {}, const Tensor& coordinates = {});

}  // namespace respool::oracle
