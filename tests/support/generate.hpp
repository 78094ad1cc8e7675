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
  lanczos,
  area,
  pillow,
  opencv,
  pytorch,
  fused,
  max,
  max_indices,
  average,
  quantized,
  lp,
  unpool,
  roi_align,
  grid_sample,
  argmax,
  threshold,
  padded,  // Any resize, with an extrapolation value for each channel.
  frame
};

inline constexpr std::array kFamilyNames{
    "nearest", "linear",    "cubic",       "lanczos",     "area",      "pillow",    "opencv",
    "pytorch", "fused",     "max",         "max_indices", "average",   "quantized", "lp",
    "unpool",  "roi_align", "grid_sample", "argmax",      "threshold", "padded",    "frame"};

// RESPOOL_TEST_SEED chooses another sequence.
Case generate(Family family, std::int64_t index);

// An environment variable's value as a number.
double setting(const char* variable, double absent);

// `usual` times RESPOOL_TEST_SCALE, and at least one.
std::int64_t repetitions(std::int64_t usual);

// The parts of a case. Shapes are N, C, spatial..., and the last `untouched` axes are a block of
// channels that the operator leaves alone.
Resize random_resize(Random& random, ResizeMode mode, const Dims& shape, std::size_t untouched);
Resize random_library_resize(Random& random, Convention convention, const Dims& shape,
                             std::size_t untouched);
void add_random_fusion(Random& random, const Dims& output_shape, Case& c);
// A crop that reaches outside the result, and then the values to be found there.
void add_random_margins(Random& random, const Dims& shape, Resize& op);
void add_random_extrapolation_values(Random& random, Case& c);
// Makes a resize give labels. The ties come once the case has its data.
void add_random_labels(Random& random, Family family, Case& c);
void add_random_ties(Random& random, Case& c);
ResizeYuv random_frame_resize(Random& random, const Dims& shape);
Operator random_pool(Random& random, Family family, DataType type, const Dims& shape,
                     std::size_t untouched);
// Gives a case of RoiAlign or GridSample its operator, coordinates and batch indices. It has about
// `outputs` for each channel.
void add_random_sampling(Random& random, Family family, std::int64_t outputs, Case& c);
// Mostly around the input, with exact positions and wild values among them.
Tensor random_coordinates(Random& random, const Case& c);
Tensor random_data(Random& random, Family family, DataType type, const Dims& shape);
// A broadcast input holds one value for all the elements that share an address.
void apply_broadcast(const Layout& layout, Tensor& input);
// Gives strides to each of the layouts.
void add_random_strides(Random& random, Layouts& layouts, bool blocked);

// Now and then, a shape within one of `own` on the axes where it differs from `input`.
Dims random_host_shape(Random& random, const Dims& input, Dims own);

}  // namespace respool::test
