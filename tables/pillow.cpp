// Pillow's Image.resize. It holds the edges of a box in float32, and computes the rest in float64.
#include <algorithm>

#include "tables/errors.hpp"
#include "tables/libraries.hpp"
#include "tables/library_filters.hpp"

namespace respool {
namespace {
namespace pillow {

// Its weights for uint8 have 22 bits of fraction, which the kernels take in two halves.
constexpr int kBits = 22;
constexpr int kLowBits = 11;

double step_of(const ResizeAxis& axis) {
  const float end = axis.boxed() ? axis.box_end : static_cast<float>(axis.in_length);
  return static_cast<double>(end - axis.box_start) / static_cast<double>(axis.out_length);
}

double centre_of(const ResizeAxis& axis, double step, std::int64_t output) {
  return axis.box_start + (static_cast<double>(output) + 0.5) * step;
}

Status check(const Resize& op, std::size_t sides) {
  if (sides <= 2) return {};
  return refuse_for_library(op, "resizes a height and a width, but sizes changes more axes");
}

void settle_filter(Resize& op) {
  op.antialias = op.mode != ResizeMode::nearest;
  op.cubic_coeff_a = -0.5F;
}

bool folds_height_first(Convention convention, const ResizeAxis& height, const ResizeAxis& width) {
  const std::int64_t lost_rows = height.in_length - height.out_length;
  if (lost_rows <= 0) return false;
  if (convention == Convention::pillow12) return height.in_length > 100 * width.in_length;
  return lost_rows > 2 * (width.in_length - width.out_length);
}

bool has_room_for_alpha(const ResizeAxis& channels) {
  return channels.in_length == 2 || channels.in_length == 4;
}

Status pose_alpha(const Picture& picture, Problem& problem) {
  const Resize& op = picture.op;
  // Pillow returns a copy of a picture whose size and box change nothing.
  const bool resamples =
      op.mode != ResizeMode::nearest &&
      (!picture.only_copies() || std::any_of(picture.axes.begin(), picture.axes.end(),
                                             [](const ResizeAxis& axis) { return axis.boxed(); }));
  const bool is_uint8 = picture.input.type == DataType::uint8;
  if (!op.alpha.has_value()) {
    const auto axis = picture.interleaved_axis();
    if (!is_uint8 || !resamples || !axis || !has_room_for_alpha(picture.axes[*axis])) return {};
    return invalid(
        "alpha is not given, but convention %s needs it for %s channels: true weighs the colours "
        "by the last channel, as Pillow does for RGBA and LA, and false resizes each alone",
        name(op.convention), Text(picture.axes[*axis].in_length).c_str());
  }
  if (!*op.alpha || !resamples) return {};
  if (!is_uint8)
    return refuse_for_library(op, "has alpha only in uint8, not in ", name(picture.input.type));
  const List<std::size_t> candidates = picture.channel_axes();
  const std::size_t* axis =
      std::find_if(candidates.begin(), candidates.end(),
                   [&](std::size_t each) { return has_room_for_alpha(picture.axes[each]); });
  if (axis == candidates.end() || picture.axes[*axis].kept() != picture.axes[*axis].in_length) {
    return invalid(
        "alpha is true, but input shape %s has no axis of 2 or 4 channels that is neither resized "
        "nor cropped; name it in channel_axis",
        Text(picture.input.shape).c_str());
  }
  problem.alpha_axis = *axis;
  problem.before_folds = Adjustment::premultiply;
  problem.after_folds = Adjustment::unpremultiply;
  return {};
}

Status pose(Picture& picture, Problem& problem) {
  RESPOOL_TRY(pose_alpha(picture, problem));
  const ResizeMode mode = picture.op.mode;
  if (mode == ResizeMode::nearest || picture.only_copies()) return {};
  const DataType type = picture.input.type;
  if (type == DataType::uint8) {
    problem.rounding = Rounding::whole;
  } else if (type == DataType::uint16 &&
             (mode == ResizeMode::cubic || mode == ResizeMode::lanczos)) {
    // Pillow rounds there too. That moves its result by under a level, but a tie that we broke the
    // other way could move ours by two, so we only clip.
    problem.between_folds = Adjustment::clip;
  } else {
    return {};
  }
  const auto height = picture.find(Side::height);
  const auto width = picture.find(Side::width);
  const bool height_first =
      height && width &&
      folds_height_first(picture.op.convention, picture.axes[*height], picture.axes[*width]);
  problem.first_fold = height_first ? height : width;
  return {};
}

void fill_picks(const Picture& picture, const ResizeAxis& axis, std::int32_t* picks) {
  const Inputs inputs{0, axis.in_length};
  const double step = step_of(axis);
  const std::int64_t first = axis.first_kept();
  if (picture.input.type == DataType::uint16) {
    for (std::int64_t j = 0; j < axis.kept(); ++j) {
      picks[j] = inputs.at(centre_of(axis, step, first + j));
    }
    return;
  }
  // The errors of the running sum are part of the rule, so it starts before the crop.
  double source = centre_of(axis, step, 0);
  for (std::int64_t j = -first; j < axis.kept(); ++j, source += step) {
    if (j >= 0) picks[j] = inputs.at(source);
  }
}

const Filter* build_filter(const Picture& picture, const ResizeAxis& axis, const Problem& problem,
                           Arena& arena) {
  const double step = step_of(axis);
  // Taps outside a box still read the picture.
  const WidenedFilter widened(picture.op, {0, axis.in_length}, step);
  const std::int64_t end = axis.first_kept() + axis.kept();
  RealFilter real(axis.first_kept(), end, widened.most_taps(), step);
  if (!real) return nullptr;
  for (std::int64_t j = axis.first_kept(); j < end; ++j) {
    widened.weigh(centre_of(axis, step, j), real[j]);
  }
  return problem.rounding == Rounding::whole ? real.in_whole_numbers(axis, kBits, kLowBits, arena)
                                             : real.in_floats(axis, problem.precise, arena);
}

}  // namespace pillow
}  // namespace

const Library kPillow{.scaled_length = nullptr,
                      .takes_box = true,
                      .check = pillow::check,
                      .settle_filter = pillow::settle_filter,
                      .pose = pillow::pose,
                      .fill_picks = pillow::fill_picks,
                      .build_filter = pillow::build_filter};

}  // namespace respool
