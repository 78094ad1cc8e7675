#include "operators.hpp"

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tensors.hpp"

namespace respool::et {
namespace {

using ::executorch::runtime::EValue;

// The stock kernels compute positions in float32, which counts no further than this.
constexpr std::int64_t kMostPositions = 1 << 24;

Dims sides_of(const EValue& input) {
  const Dims shape = shape_of(input.toTensor());
  return {shape[2], shape[3]};
}

Dims optional_ints(const EValue& value) { return value.isNone() ? Dims{} : value.toIntList(); }

List<double> optional_doubles(const EValue& value) {
  return value.isNone() ? List<double>{} : value.toDoubleList();
}

// Gives `op` the output's `sizes`, the `factors` that the sides grow by, or both if they agree.
std::optional<Operator> resize_to(Resize op, const Dims& sides, const Dims& sizes,
                                  const List<double>& factors) {
  if (sizes.size() != 2 && (!sizes.empty() || factors.empty())) return {};
  if (factors.size() != 2 && !factors.empty()) return {};
  op.axes = {2, 3};
  op.convention = Convention::pytorch;
  for (std::size_t i = 0; i < 2; ++i) {
    const auto side = static_cast<double>(sides[i]);
    const double exact = factors.empty() ? static_cast<double>(sizes[i]) : side * factors[i];
    const double size = std::floor(exact);
    if (!(size > 0 && size < kMostPositions && side < kMostPositions)) return {};
    if (!sizes.empty() && size != static_cast<double>(sizes[i])) return {};
    // PyTorch may ignore a factor such as 1.01 or 2.01 here, where ExecuTorch applies it.
    if (size != exact && (size == side || size == 2 * side)) return {};
    if (factors.empty() || op.coordinate_transformation_mode == CoordinateMode::align_corners) {
      op.sizes.push_back(static_cast<std::int64_t>(size));
    } else {
      op.scales.push_back(factors[i]);
    }
  }
  return op;
}

std::optional<Operator> resize_by_one_of(const Resize& op, const EValue& input, const EValue& sizes,
                                         const EValue& factors) {
  if (sizes.isNone() == factors.isNone()) return {};
  return resize_to(op, sides_of(input), optional_ints(sizes), optional_doubles(factors));
}

// input, output_size, align_corners, scales_h?, scales_w?
std::optional<Operator> read_antialiased(ResizeMode mode, Arguments arguments) {
  const Dims sizes = arguments[1]->toIntList();
  if (sizes.empty() || arguments[2]->toBool()) return {};
  if (arguments[3]->isNone() != arguments[4]->isNone()) return {};
  List<double> factors;
  if (!arguments[3]->isNone()) factors = {arguments[3]->toDouble(), arguments[4]->toDouble()};
  return resize_to({.mode = mode, .antialias = true}, sides_of(*arguments[0]), sizes, factors);
}

// One entry stands for both sides.
Dims pair_of(const EValue& value) {
  const Dims list = value.toIntList();
  return list.size() == 1 ? Dims{list[0], list[0]} : list;
}

// input, kernel_size, stride, padding. respool checks the rest, and so refuses an empty kernel.
template <class Pool>
std::optional<Operator> with_window(Pool op, Arguments arguments) {
  const Dims kernel = pair_of(*arguments[1]);
  const Dims strides = pair_of(*arguments[2]);
  const Dims pads = pair_of(*arguments[3]);
  if (pads.size() != 2 || pads[0] > kernel[0] / 2 || pads[1] > kernel[1] / 2) return {};
  op.kernel_shape = kernel;
  op.strides = strides.empty() ? kernel : strides;
  op.pads = {pads[0], pads[1], pads[0], pads[1]};
  return op;
}

}  // namespace

// input, output_size?, scale_factors?
std::optional<Operator> read_nearest(Arguments arguments) {
  return resize_by_one_of({}, *arguments[0], *arguments[1], *arguments[2]);
}

// input, output_size?, align_corners, scale_factors?
std::optional<Operator> read_bilinear(Arguments arguments) {
  Resize op{.mode = ResizeMode::linear};
  if (arguments[2]->toBool()) op.coordinate_transformation_mode = CoordinateMode::align_corners;
  return resize_by_one_of(op, *arguments[0], *arguments[1], *arguments[3]);
}

std::optional<Operator> read_antialiased_bilinear(Arguments arguments) {
  return read_antialiased(ResizeMode::linear, arguments);
}

std::optional<Operator> read_antialiased_bicubic(Arguments arguments) {
  return read_antialiased(ResizeMode::cubic, arguments);
}

// input, kernel_size, stride, padding, dilation, ceil_mode
std::optional<Operator> read_max_pool(Arguments arguments) {
  const MaxPool op{.dilations = pair_of(*arguments[4]), .ceil_mode = arguments[5]->toBool()};
  return with_window(op, arguments);
}

// input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override?
std::optional<Operator> read_average_pool(Arguments arguments) {
  if (!arguments[6]->isNone()) return {};
  const AveragePool op{.ceil_mode = arguments[4]->toBool(),
                       .count_include_pad = arguments[5]->toBool()};
  return with_window(op, arguments);
}

// input, output_size
std::optional<Operator> read_adaptive_average_pool(Arguments arguments) {
  const Dims sides = sides_of(*arguments[0]);
  const Dims sizes = arguments[1]->toIntList();
  for (std::size_t i = 0; i < 2; ++i) {
    // The stock kernel finds a window's ends from the product of these two.
    if (sides[i] == 0 || sizes[i] > kMostPositions / sides[i]) return {};
  }
  return AdaptiveAveragePool{.output_size = sizes};
}

// input, grid, interpolation_mode, padding_mode, align_corners
std::optional<Operator> read_grid_sample(Arguments arguments) {
  constexpr std::int64_t kBilinear = 0;
  constexpr std::int64_t kBicubic = 2;
  constexpr std::array kPaddings{PaddingMode::zeros, PaddingMode::border, PaddingMode::reflection};
  const std::int64_t mode = arguments[2]->toInt();
  const auto padding = static_cast<std::uint64_t>(arguments[3]->toInt());
  // Which pixel is nearest, close to a tie, depends on how the stock kernel was compiled. Its
  // bicubic rounds coordinates to the input's type.
  const bool is_float32 = arguments[0]->toTensor().scalar_type() == ScalarType::Float;
  if (mode != kBilinear && !(mode == kBicubic && is_float32)) return {};
  if (padding >= kPaddings.size()) return {};
  return GridSample{.mode = mode == kBicubic ? GridMode::cubic : GridMode::linear,
                    .padding_mode = kPaddings[padding],
                    .align_corners = arguments[4]->toBool()};
}

}  // namespace respool::et
