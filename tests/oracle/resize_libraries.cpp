// Which calls each library accepts, and which of its paths a call takes.
#include "tests/oracle/resize_libraries.hpp"

#include <algorithm>
#include <cmath>

namespace respool::oracle {
namespace {

void check_pytorch(const Resize& op, std::size_t sides) {
  using enum ResizeMode;
  const bool aligned = op.coordinate_transformation_mode == CoordinateMode::align_corners;
  require(op.mode != area, "PyTorch's area is a pooling");
  require(op.coordinate_transformation_mode == CoordinateMode::half_pixel ||
              (aligned && (op.mode == linear || op.mode == cubic)),
          "PyTorch has two coordinate modes");
  require(op.nearest_mode == NearestMode::round_prefer_floor ||
              op.nearest_mode == NearestMode::round_prefer_ceil,
          "PyTorch has two nearest modes");
  require(op.mode != lanczos || op.antialias, "PyTorch's Lanczos antialiases");
  const bool takes_volumes = op.mode == nearest || (op.mode == linear && !op.antialias);
  require(sides <= (takes_volumes ? 3U : 2U), "PyTorch resizes two or three axes");
}

}  // namespace

std::vector<std::size_t> library_sides(const Resize& op, const std::vector<ResizeAxis>& axes) {
  const bool pytorch = op.convention == Convention::pytorch;
  require(!op.exclude_outside && op.cubic_coeff_a == -0.75F && op.lanczos_radius == 3,
          "what a library settles is not given");
  for (const float edge : op.box) {
    require(is_pillow(op) || edge == std::floor(edge), "a box is a slice");
  }
  std::vector<std::size_t> sides = named_axes(op, std::ssize(axes));
  const std::size_t listed = sides.size();
  std::sort(sides.begin(), sides.end());
  if (listed > (pytorch && !op.axes.empty() ? 3U : 2U)) {
    std::erase_if(
        sides, [&](std::size_t axis) { return axes[axis].copied() && axes[axis].keeps_length(); });
  }
  if (pytorch) {
    check_pytorch(op, sides.size());
  } else {
    require(op.coordinate_transformation_mode == CoordinateMode::half_pixel &&
                op.nearest_mode == NearestMode::round_prefer_floor && !op.antialias,
            "what a library settles is not given");
    require(listed >= 2 && sides.size() <= 2, "a library resizes two axes");
  }
  return sides;
}

LibraryCall::LibraryCall(const Resize& op, const std::vector<ResizeAxis>& axes, const Layout& input)
    : op_(op), axes_(axes), input_(input), sides_(library_sides(op, axes)) {
  using enum DataType;
  if (input_.strides.empty()) {
    input_.strides = input.shape;
    for (std::int64_t i = std::ssize(axes), inside = 1; i-- > 0; inside *= input.shape[i]) {
      input_.strides[i] = inside;
    }
  }
  if (op.mode == ResizeMode::nearest) return;
  const DataType type = input.type;
  if (op.convention == Convention::pytorch) {
    require(is_float(type) || (type == uint8 && sides_.size() < 3), "PyTorch filters the type");
    const std::vector<std::size_t> spatial = pytorch_spatial_axes();
    const auto channels = channel_axis();
    if (spatial.size() == 2 && (type == uint8 ? channels && axes[*channels].n > 4 : op.antialias)) {
      require(axes[spatial[1]].m != 1 || axes[spatial[0]].m < 2 || !is_resampled(spatial[0]),
              "PyTorch's single column is not promised");
    }
  } else if (op.convention == Convention::opencv) {
    require(is_float(type) || type == uint8 || type == uint16 || type == int16,
            "OpenCV filters the type");
    const bool heeds_channels = (type == uint16 || type == int16) && resamples() &&
                                (op.mode == ResizeMode::linear || op.mode == ResizeMode::cubic);
    if (sides_.size() == 1 && (heeds_channels || opencv_blends_bytes())) {
      const std::size_t only = sides_[0];
      require(only == 0 || only + 1 == axes.size(), "the height is not in doubt");
      sides_ = only == 0 ? std::vector<std::size_t>{0, 1} : std::vector{only - 1, only};
    }
  } else if (premultiplies()) {
    const auto channels = channel_axis();
    require(type == uint8 && channels.has_value(), "alpha is a channel of uint8");
    const ResizeAxis& axis = axes[channels.value_or(0)];
    require((axis.n == 2 || axis.n == 4) && axis.m == axis.n && axis.crop[0] <= 0 &&
                axis.crop[1] >= axis.n,
            "alpha is the last of 2 or 4 channels");
  } else if (const auto inner = interleaved_axis(); inner && type == uint8 && resamples()) {
    require(op.alpha.has_value() || (axes[*inner].n != 2 && axes[*inner].n != 4),
            "alpha is given for 2 or 4 channels");
  }
}

bool LibraryCall::is_side(std::size_t axis) const {
  return std::count(sides_.begin(), sides_.end(), axis) > 0;
}

bool LibraryCall::is_resampled(std::size_t index) const {
  const ResizeAxis& axis = axes_[index];
  if (axis.copied() && axis.keeps_length()) return false;
  if (op_.convention == Convention::opencv) {
    return !std::all_of(axes_.begin(), axes_.end(),
                        [](const ResizeAxis& a) { return a.keeps_length(); });
  }
  const bool heeds_any_factor =
      op_.mode == ResizeMode::nearest ||
      (op_.mode == ResizeMode::cubic && !op_.antialias && is_float(input_.type));
  return is_pillow(op_) || heeds_any_factor || !axis.keeps_length();
}

bool LibraryCall::resamples() const {
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (is_resampled(axis) || (is_pillow(op_) && axes_[axis].box)) return true;
  }
  return false;
}

std::optional<std::size_t> LibraryCall::interleaved_axis() const {
  std::optional<std::size_t> last;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::int64_t stride = input_.strides[axis];
    if (axes_[axis].n > 1 && (stride == 1 || stride == -1)) last = axis;
  }
  return last && !is_side(*last) ? last : std::nullopt;
}

std::optional<std::size_t> LibraryCall::channel_axis() const {
  const std::int64_t rank = std::ssize(axes_);
  std::vector<std::int64_t> wanted{rank - 1, 1};
  if (op_.channel_axis) wanted = {*op_.channel_axis + (*op_.channel_axis < 0 ? rank : 0)};
  if (const auto inner = interleaved_axis())
    wanted.insert(wanted.begin(), static_cast<std::int64_t>(*inner));
  for (const std::int64_t axis : wanted) {
    if (axis < 0 || axis >= rank || is_side(axis)) continue;
    if (!premultiplies() || axes_[axis].n == 2 || axes_[axis].n == 4) return axis;
  }
  return std::nullopt;
}

bool LibraryCall::premultiplies() const {
  return op_.alpha.value_or(false) && op_.mode != ResizeMode::nearest && resamples();
}

bool LibraryCall::opencv_has_usual_channels() const {
  const auto axis = channel_axis();
  return !axis || axes_[*axis].n == 1 || axes_[*axis].n == 3 || axes_[*axis].n == 4;
}

bool LibraryCall::opencv_averages() const {
  return op_.mode == ResizeMode::area &&
         std::all_of(sides_.begin(), sides_.end(),
                     [&](std::size_t axis) { return 1 / axes_[axis].factor_or_ratio() >= 1; });
}

bool LibraryCall::opencv_rounds_to_even() const {
  return op_.convention == Convention::opencv && input_.type == DataType::uint8 &&
         op_.mode == ResizeMode::linear && resamples() && sides_.size() == 2 &&
         1 / axes_[sides_[0]].factor_or_ratio() == 2 &&
         1 / axes_[sides_[1]].factor_or_ratio() == 2 && !opencv_has_usual_channels();
}

bool LibraryCall::opencv_blends_bytes() const {
  return op_.convention == Convention::opencv && input_.type == DataType::uint8 && resamples() &&
         !opencv_rounds_to_even() &&
         (op_.mode == ResizeMode::linear || (op_.mode == ResizeMode::area && !opencv_averages()));
}

std::vector<std::size_t> LibraryCall::pytorch_spatial_axes() const {
  const std::size_t rank = axes_.size();
  if (!op_.axes.empty() || rank < 3 || rank > 5 || is_side(0) || is_side(1)) return sides_;
  std::vector<std::size_t> spatial;
  for (std::size_t axis = 2; axis < rank; ++axis) spatial.push_back(axis);
  return spatial;
}

bool LibraryCall::pytorch_takes_second_nearest() const {
  const std::vector<std::size_t> spatial = pytorch_spatial_axes();
  if (spatial.size() < 2) return false;
  if (spatial.size() == 2 && axes_[spatial[0]].m + axes_[spatial[1]].m <= 128) return true;
  const auto channels = interleaved_axis();
  if (!channels || axes_[*channels].n <= 3 || input_.strides[*channels] < 0) return false;
  std::int64_t dense = axes_[*channels].n;
  for (std::size_t i = spatial.size(); i-- > 0;) {
    const std::size_t axis = spatial[i];
    if (axes_[axis].sliced() > 1 && input_.strides[axis] != dense) return false;
    dense *= axes_[axis].sliced();
  }
  return true;
}

}  // namespace respool::oracle
