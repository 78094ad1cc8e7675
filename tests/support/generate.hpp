// Seeded random cases. They are valid, and the same on every compiler and architecture.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "tests/support/case.hpp"
#include "tests/support/random.hpp"

namespace respool::test {

enum class Family {
  nearest,
  linear,
  cubic,
  fused,
  max,
  max_indices,
  average,
  quantized,
  lp,
  unpool
};

inline constexpr std::array kFamilyNames{"nearest",     "linear",  "cubic",     "fused", "max",
                                         "max_indices", "average", "quantized", "lp",    "unpool"};

// RESPOOL_TEST_SEED chooses another sequence.
Case generate(Family family, std::int64_t index);

// An environment variable's value as a number.
double setting(const char* variable, double absent);

// `usual` times RESPOOL_TEST_SCALE, and at least one.
std::int64_t repetitions(std::int64_t usual);

// The parts of a case. Shapes are N, C, spatial..., and the last `untouched` axes are a block of
// channels that the operator leaves alone.
Resize random_resize(Random& random, ResizeMode mode, const Dims& shape, std::size_t untouched);
void add_random_fusion(Random& random, const Dims& output_shape, Case& c);
Operator random_pool(Random& random, Family family, DataType type, const Dims& shape,
                     std::size_t untouched);
Tensor random_data(Random& random, Family family, DataType type, const Dims& shape);
// Gives strides to each of the layouts.
void add_random_strides(Random& random, Layouts& layouts, bool blocked);

// Now and then, a shape within one of `own` on the axes where it differs from `input`.
Dims random_host_shape(Random& random, const Dims& input, Dims own);

}  // namespace respool::test
