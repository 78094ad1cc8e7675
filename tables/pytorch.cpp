// PyTorch's F.interpolate on a CPU.
#include <algorithm>
#include <cmath>

#include "tables/errors.hpp"
#include "tables/libraries.hpp"
#include "tables/library_filters.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {
namespace pytorch {

bool aligns_corners(const Resize& op) {
  return op.coordinate_transformation_mode == CoordinateMode::align_corners;
}

bool is_nearest_exact(const Resize& op) {
  return op.nearest_mode == NearestMode::round_prefer_ceil;
}

template <class Float>
Float step_of(const Resize& op, const ResizeAxis& axis) {
  const std::int64_t inputs = Inputs::of(axis).count;
  if (aligns_corners(op)) {
    if (axis.out_length == 1) return 0;
    return static_cast<Float>(inputs - 1) / static_cast<Float>(axis.out_length - 1);
  }
  if (axis.factor > 0) return static_cast<Float>(1 / axis.factor);
  return static_cast<Float>(inputs) / static_cast<Float>(axis.out_length);
}

// The axes that PyTorch would be asked to resize, the width first. Unless `axes` names them, they
// are those after N and C, whether or not they change.
Dims sides_from_last(const Picture& picture) {
  const std::size_t rank = picture.input.shape.size();
  const bool follow_channels = picture.op.axes.empty() && rank > 2 && rank <= 5 &&
                               picture.axes[0].side == Side::none &&
                               picture.axes[1].side == Side::none;
  Dims sides;
  for (std::size_t axis = rank; axis-- > 0;) {
    if (follow_channels ? axis >= 2 : picture.axes[axis].side != Side::none) {
      sides.push_back(static_cast<std::int64_t>(axis));
    }
  }
  return sides;
}

// PyTorch has two kernels for nearest, and they do not always pick alike. The second one serves
// small pictures, and dense channels-last tensors of more than three channels.
bool takes_channels_last_kernel(const Picture& picture) {
  const Dims sides = sides_from_last(picture);
  if (sides.size() < 2) return false;
  if (sides.size() == 2 &&
      picture.axes[sides[0]].out_length + picture.axes[sides[1]].out_length <= 128) {
    return true;
  }
  const auto channels = picture.interleaved_axis();
  if (!channels || picture.input.strides[*channels] != 1) return false;
  std::int64_t inside = picture.input.shape[*channels];
  for (const std::int64_t axis : sides) {
    const std::int64_t length = Inputs::of(picture.axes[axis]).count;
    if (length > 1 && picture.input.strides[axis] != inside) return false;
    inside *= length;
  }
  return picture.input.shape[*channels] > 3;
}

// PyTorch's general kernel for antialias, and for uint8 of more than four channels, is wrong where
// the result is a single column: it gives every row the weights of the first.
bool meets_single_column_fault(const Picture& picture) {
  const bool is_general =
      picture.input.type == DataType::uint8 ? picture.channels() > 4 : picture.op.antialias;
  const Dims sides = sides_from_last(picture);
  if (!is_general || sides.size() != 2) return false;
  const ResizeAxis& rows = picture.axes[sides[1]];
  return picture.axes[sides[0]].out_length == 1 && !rows.copied() && rows.out_length > 1;
}

double scaled_length(double unrounded) { return std::floor(unrounded); }

Status check(const Resize& op, std::size_t sides) {
  const bool is_nearest = op.mode == ResizeMode::nearest;
  const bool is_lanczos = op.mode == ResizeMode::lanczos;
  if (op.mode == ResizeMode::area) {
    return refuse_for_library(op, "has no mode area, since PyTorch's is adaptive_average_pool");
  }
  if (op.coordinate_transformation_mode != CoordinateMode::half_pixel &&
      (is_nearest || is_lanczos || !aligns_corners(op))) {
    return refuse_for_library(op, "lacks, for this mode, coordinate_transformation_mode ",
                              name(op.coordinate_transformation_mode));
  }
  if (op.nearest_mode != NearestMode::round_prefer_floor && !is_nearest_exact(op)) {
    return refuse_for_library(
        op,
        "takes the default nearest_mode for nearest and round_prefer_ceil for nearest-exact, not ",
        name(op.nearest_mode));
  }
  if (is_lanczos && !op.antialias) return refuse_for_library(op, "has lanczos only with antialias");
  const bool takes_volumes = is_nearest || (op.mode == ResizeMode::linear && !op.antialias);
  if (sides <= (takes_volumes ? 3U : 2U)) return {};
  return refuse_for_library(op,
                            "resizes two axes, or three by nearest or linear without antialias");
}

void settle_filter(Resize& op) { op.cubic_coeff_a = op.antialias ? -0.5F : -0.75F; }

Status pose(Picture& picture, Problem& problem) {
  const Resize& op = picture.op;
  if (op.mode == ResizeMode::nearest) return {};
  const DataType type = picture.input.type;
  const bool is_uint8 = type == DataType::uint8;
  if (!is_float(type) && !is_uint8) {
    return refuse_for_library(op, "has only mode nearest for ", name(type));
  }
  if (is_uint8 && picture.find(Side::depth)) {
    return refuse_for_library(op, "has only mode nearest for a volume of uint8");
  }
  // All its filters but the plain cubic of floats ignore a factor that leaves the length as it is.
  if (is_uint8 || op.antialias || op.mode == ResizeMode::linear) {
    for (ResizeAxis& axis : picture.axes) {
      if (axis.out_length == Inputs::of(axis).count) axis.scale = {1, 1};
    }
  }
  if (meets_single_column_fault(picture)) {
    return refuse_for_library(op, "cannot give a single column here, since PyTorch's own is wrong");
  }
  if (!is_uint8 || picture.only_copies()) return {};
  problem.rounding = Rounding::whole;
  problem.first_fold = picture.find(Side::width);
  return {};
}

void fill_picks(const Picture& picture, const ResizeAxis& given, std::int32_t* picks) {
  const Inputs inputs = Inputs::of(given);
  const bool exact = is_nearest_exact(picture.op);
  const bool channels_last = takes_channels_last_kernel(picture);
  ResizeAxis axis = given;
  // That kernel's plain nearest ignores a factor that keeps the length or doubles it.
  if (channels_last && !exact &&
      (axis.out_length == inputs.count || axis.out_length == 2 * inputs.count)) {
    axis.factor = 0;
  }
  const bool in_float64 = !channels_last && picture.input.type == DataType::float64;
  const double step =
      in_float64 ? step_of<double>(picture.op, axis) : step_of<float>(picture.op, axis);
  for (std::int64_t j = 0; j < axis.kept(); ++j) {
    double source = (static_cast<double>(axis.first_kept() + j) + (exact ? 0.5 : 0)) * step;
    // The other kernel takes away a half in a fused multiply-add, and then adds it again.
    if (exact && !channels_last && !in_float64) source = static_cast<float>(source - 0.5) + 0.5;
    // Even a float64 source is rounded to float32 before it is rounded down.
    picks[j] = inputs.at(static_cast<float>(source));
  }
}

// Returns the largest weight.
double weigh_output(const Resize& op, Inputs inputs, double step, std::int64_t output,
                    RealFilter::Taps& taps) {
  const auto j = static_cast<double>(output);
  if (op.antialias) {
    WidenedFilter(op, inputs, step).weigh(step * (j + 0.5), taps);
    return *std::max_element(taps.weights, taps.weights + taps.count);
  }
  double source = aligns_corners(op) ? step * j : step * (j + 0.5) - 0.5;
  if (op.mode == ResizeMode::linear) source = std::max(source, 0.0);
  // PyTorch rounds down in float32, so a source just short of an input counts as that input.
  const double whole = std::min<double>(std::floor(static_cast<float>(source)),
                                        static_cast<double>(inputs.count - 1));
  return weigh_plainly(op, inputs, whole, std::clamp(source - whole, 0.0, 1.0), taps);
}

// As many bits of fraction as leave the largest weight in an int16, up to 22.
int bits_for(double largest) {
  int bits = 0;
  while (bits < 22 && 0.5 + largest * (2 << bits) < (1 << 15)) ++bits;
  return bits;
}

const Filter* build_filter(const Picture& picture, const ResizeAxis& axis, const Problem& problem,
                           Arena& arena) {
  const Resize& op = picture.op;
  const Inputs inputs = Inputs::of(axis);
  const auto step = step_of<double>(op, axis);
  // The outputs outside the crop have a say in how many bits the weights get.
  const bool in_bytes = problem.rounding == Rounding::whole;
  const std::int64_t begin = in_bytes ? 0 : axis.first_kept();
  const std::int64_t end = in_bytes ? axis.out_length : begin + axis.kept();
  RealFilter real(begin, end,
                  op.antialias ? WidenedFilter(op, inputs, step).most_taps() : plain_taps(op),
                  step);
  if (!real) return nullptr;
  double largest = 0;
  for (std::int64_t j = begin; j < end; ++j) {
    largest = std::max(largest, weigh_output(op, inputs, step, j, real[j]));
  }
  return in_bytes ? real.in_whole_numbers(axis, bits_for(largest), 0, arena)
                  : real.in_floats(axis, problem.precise, arena);
}

}  // namespace pytorch
}  // namespace

const Library kPytorch{.scaled_length = pytorch::scaled_length,
                       .takes_box = false,
                       .check = pytorch::check,
                       .settle_filter = pytorch::settle_filter,
                       .pose = pytorch::pose,
                       .fill_picks = pytorch::fill_picks,
                       .build_filter = pytorch::build_filter};

}  // namespace respool
