// OpenCV's cv::resize, as its builds for x86 compute it.
#include <algorithm>
#include <cmath>

#include "tables/errors.hpp"
#include "tables/fixed_point.hpp"
#include "tables/libraries.hpp"
#include "tables/library_filters.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {
namespace opencv {

// Its linear weights for uint8 have this many bits of fraction.
constexpr int kBits = 11;

double factor_of(const ResizeAxis& axis) {
  if (axis.factor > 0) return axis.factor;
  return static_cast<double>(axis.out_length) / static_cast<double>(Inputs::of(axis).count);
}

double step_of(const ResizeAxis& axis) { return 1 / factor_of(axis); }

// OpenCV has special code for pixels of 1, 3 or 4 channels, whose results differ a little.
bool has_usual_channels(const Picture& picture) {
  const std::int64_t channels = picture.channels();
  return channels == 1 || channels == 3 || channels == 4;
}

// Intel's IPP keeps its coordinates in float64, where OpenCV's own code rounds them to float32. On
// a wide picture that moves a 16-bit result by several levels.
bool hands_to_ipp(const Picture& picture) {
  if (picture.op.mode == ResizeMode::lanczos || !has_usual_channels(picture)) return false;
  // IPP resizes only sides that are as long as its filter. It warps any, where a factor is not the
  // ratio of the lengths.
  bool resizes = true;
  bool warps = false;
  for (const ResizeAxis& axis : picture.axes) {
    if (axis.side == Side::none) continue;
    const std::int64_t inputs = Inputs::of(axis).count;
    const double ratio = static_cast<double>(axis.out_length) / static_cast<double>(inputs);
    resizes &= inputs >= plain_taps(picture.op);
    warps |= std::fabs(ratio / factor_of(axis) - 1) > 1e-10;
  }
  return resizes || warps;
}

// If a side grows, OpenCV blends two neighbours on both sides instead.
bool averages_areas(const Picture& picture) {
  return picture.op.mode == ResizeMode::area &&
         std::all_of(picture.axes.begin(), picture.axes.end(), [](const ResizeAxis& axis) {
           return axis.side == Side::none || step_of(axis) >= 1;
         });
}

bool halves_both_sides(const Picture& picture) {
  return std::count_if(picture.axes.begin(), picture.axes.end(), [](const ResizeAxis& axis) {
           return axis.side != Side::none && step_of(axis) == 2;
         }) == 2;
}

// An output's place among the inputs.
struct Source {
  double whole;
  double share;
};

Source source_of(const Resize& op, const ResizeAxis& axis, std::int64_t output, bool in_float32) {
  const auto j = static_cast<double>(output);
  if (op.mode == ResizeMode::area) {
    const double whole = std::floor(j * step_of(axis));
    const auto beyond = static_cast<float>((j + 1) - (whole + 1) * factor_of(axis));
    return {whole, beyond <= 0 ? 0 : beyond - std::floor(beyond)};
  }
  const double source = (j + 0.5) * step_of(axis) - 0.5;
  if (!in_float32) return {std::floor(source), source - std::floor(source)};
  const auto rounded = static_cast<float>(source);
  return {std::floor(rounded), rounded - std::floor(rounded)};
}

double scaled_length(double unrounded) { return std::rint(unrounded); }

Status check(const Resize& op, std::size_t sides) {
  if (sides <= 2) return {};
  return refuse_for_library(op, "resizes a height and a width, but the call changes more axes");
}

void settle_filter(Resize& op) { op.lanczos_radius = 4; }

// If only one of more than two listed axes changes, the other side is in doubt, unless that one is
// the first or the last. It matters: the two sides round differently even where they keep their
// length, and so do some counts of channels.
Status find_both_sides(Picture& picture) {
  if (picture.find(Side::height)) return {};
  const std::size_t changed = picture.find(Side::width).value_or(0);
  if (changed == 0) {
    picture.axes[0].side = Side::height;
    picture.axes[1].side = Side::width;
  } else if (changed + 1 == picture.input.shape.size()) {
    picture.axes[changed - 1].side = Side::height;
  } else {
    return invalid(
        "convention opencv rounds a height and a width differently, but only axis %zu changes and "
        "it could be either; name both in axes",
        changed);
  }
  return {};
}

Status pose(Picture& picture, Problem& problem) {
  const Resize& op = picture.op;
  const DataType type = picture.input.type;
  if (op.mode != ResizeMode::nearest && !is_float(type) && type != DataType::uint8 &&
      !is_16_bit_integer(type)) {
    return refuse_for_library(op, "has only mode nearest for ", name(type));
  }
  // OpenCV ignores factors that change neither length.
  if (std::all_of(picture.axes.begin(), picture.axes.end(), [](const ResizeAxis& axis) {
        return axis.out_length == Inputs::of(axis).count;
      })) {
    for (ResizeAxis& axis : picture.axes) axis.scale = {1, 1};
    return {};
  }
  if (is_16_bit_integer(type) && (op.mode == ResizeMode::linear || op.mode == ResizeMode::cubic)) {
    return find_both_sides(picture);
  }
  const bool blends =
      op.mode == ResizeMode::linear || (op.mode == ResizeMode::area && !averages_areas(picture));
  if (type != DataType::uint8 || !blends) return {};
  if (halves_both_sides(picture) && !has_usual_channels(picture)) {
    // It takes the mean of four samples, which float32 holds exactly, and rounds half to even.
    problem.after_folds = Adjustment::round;
    return {};
  }
  RESPOOL_TRY(find_both_sides(picture));
  problem.rounding = Rounding::truncated;
  problem.first_fold = picture.find(Side::width);
  return {};
}

void fill_picks(const Picture& /*picture*/, const ResizeAxis& axis, std::int32_t* picks) {
  const Inputs inputs = Inputs::of(axis);
  const double step = step_of(axis);
  for (std::int64_t j = 0; j < axis.kept(); ++j) {
    picks[j] = inputs.at(static_cast<double>(axis.first_kept() + j) * step);
  }
}

const Filter* build_byte_filter(const Resize& op, const ResizeAxis& axis, Arena& arena) {
  constexpr std::int64_t kPitch = 3;
  const std::int64_t outputs = axis.kept();
  auto* counts = arena.allocate<std::int32_t>(outputs);
  auto* sources = arena.allocate<std::int32_t>(outputs * kPitch);
  std::int16_t* weights = allocate_fixed_weights(outputs * kPitch, arena);
  if (!counts || !sources || !weights) return nullptr;
  const Inputs inputs = Inputs::of(axis);
  const bool is_width = axis.side == Side::width;
  for (std::int64_t j = 0; j < outputs; ++j) {
    const Source source = source_of(op, axis, axis.first_kept() + j, true);
    std::int32_t* own = sources + j * kPitch;
    own[0] = inputs.at(source.whole);
    own[1] = inputs.at(source.whole + 1);
    // Beyond the sides one tap takes all the weight. Beyond the top and bottom both read the edge.
    const bool is_beyond_side = is_width && own[0] == own[1];
    const float share = is_beyond_side ? 0 : static_cast<float>(source.share);
    counts[j] = is_beyond_side ? 1 : 2;
    weights[j * kPitch] = static_cast<std::int16_t>(std::rint((1 - share) * (1 << kBits)));
    weights[j * kPitch + 1] = static_cast<std::int16_t>(std::rint(share * (1 << kBits)));
  }
  return arena.copy(Filter{.pitch = kPitch,
                           .most_taps = 2,
                           .counts = counts,
                           .sources = sources,
                           .fixed = {.weights = weights,
                                     .bits = kBits,
                                     .sums = is_width,
                                     .rounding = Rounding::truncated},
                           .step = step_of(axis)});
}

// Each input weighs as much as it overlaps the output, but for slivers, whose weight is lost.
void weigh_area(Inputs inputs, double step, std::int64_t output, RealFilter::Taps& taps) {
  constexpr double kSliver = 1e-3;
  const auto length = static_cast<double>(inputs.count);
  const double begin = std::min(static_cast<double>(output) * step, length - 2 * kSliver);
  const double end = std::min(begin + step, length);
  taps.first = inputs.at(begin);
  taps.count = inputs.at(end) - taps.first + 1;
  for (std::int32_t t = 0; t < taps.count; ++t) {
    const double left = std::floor(begin) + t;
    const double overlap = std::min(left + 1, end) - std::max(left, begin);
    taps.weights[t] = overlap > kSliver ? overlap / (end - begin) : 0;
  }
}

const Filter* build_filter(const Picture& picture, const ResizeAxis& axis, const Problem& problem,
                           Arena& arena) {
  const Resize& op = picture.op;
  if (problem.rounding == Rounding::truncated) return build_byte_filter(op, axis, arena);
  const Inputs inputs = Inputs::of(axis);
  const double step = step_of(axis);
  const bool averages = averages_areas(picture);
  Resize blend = op;
  if (op.mode == ResizeMode::area) blend.mode = ResizeMode::linear;
  const bool in_float32 = !hands_to_ipp(picture);
  const std::int64_t most_taps =
      averages ? std::min(static_cast<std::int64_t>(step) + 2, inputs.count) : plain_taps(blend);
  const std::int64_t end = axis.first_kept() + axis.kept();
  RealFilter real(axis.first_kept(), end, most_taps, step);
  if (!real) return nullptr;
  for (std::int64_t j = axis.first_kept(); j < end; ++j) {
    if (averages) {
      weigh_area(inputs, step, j, real[j]);
    } else {
      const Source source = source_of(op, axis, j, in_float32);
      weigh_plainly(blend, inputs, source.whole, source.share, real[j]);
    }
  }
  return real.in_floats(axis, problem.precise, arena);
}

}  // namespace opencv
}  // namespace

const Library kOpencv{.scaled_length = opencv::scaled_length,
                      .takes_box = false,
                      .check = opencv::check,
                      .settle_filter = opencv::settle_filter,
                      .pose = opencv::pose,
                      .fill_picks = opencv::fill_picks,
                      .build_filter = opencv::build_filter};

}  // namespace respool
