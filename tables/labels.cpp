#include "tables/labels.hpp"

#include <cmath>

#include "tables/checks.hpp"
#include "tables/libraries.hpp"
#include "tables/resize.hpp"
#include "tables/types.hpp"

namespace respool {

Status check_labels(const Resize& op, const ResizeAxes& axes, Dims& shape) {
  const char* attribute = op.argmax ? "argmax" : "threshold";
  if (op.argmax && op.threshold) return invalid("argmax and threshold are both given; give one");
  if (!op.channel_scale.empty() || !op.channel_bias.empty()) {
    return invalid("%s is given, but excludes channel_scale and channel_bias", attribute);
  }
  if (library_of(op.convention) != nullptr) {
    return unsupported(
        "%s is given, but convention %s has no such result; drop the convention for "
        "respool's own filter",
        attribute, name(op.convention));
  }
  if (op.threshold) {
    return std::isnan(*op.threshold) ? invalid("threshold is nan, but must be a number") : Status{};
  }
  if (!op.channel_axis) {
    return invalid(
        "channel_axis is not given, but argmax needs it to name the axis of the classes");
  }
  std::size_t axis = 0;
  RESPOOL_TRY(read_channel_axis(op, shape.size(), axis));
  const ResizeAxis& classes = axes[axis];
  if (!classes.copied() || classes.boxed() || classes.crop_begin != 0 ||
      shape[axis] != classes.in_length) {
    return invalid(
        "channel_axis is %s, but argmax needs an axis that is neither resized nor cropped",
        Text(*op.channel_axis).c_str());
  }
  if (classes.in_length == 0)
    return invalid("input shape has no classes, but argmax needs one or more");
  shape[axis] = 1;
  return {};
}

Status pose_labels(const Resize& op, const Layouts& layouts, Problem& problem) {
  const DataType out = layouts.output.type;
  if (!is_real(layouts.input.type)) {
    return unsupported("input type is %s, but argmax and threshold need a float or an integer type",
                       name(layouts.input.type));
  }
  if (op.threshold) {
    problem.finish = Finish::threshold;
    problem.threshold = *op.threshold;
    if (out == DataType::boolean || out == DataType::uint8) return {};
    return invalid("output type is %s, but with threshold it must be bool or uint8", name(out));
  }
  std::size_t axis = 0;
  RESPOOL_TRY(read_channel_axis(op, layouts.input.shape.size(), axis));
  problem.finish = Finish::argmax;
  problem.channel_axis = axis;
  const std::int64_t last = layouts.input.shape[axis] - 1;
  if (last >= kMostExtent)
    return unsupported("input shape has 2^31 classes or more, past the limit");
  if (is_integer(out) && static_cast<double>(last) <= range_of(out).highest) return {};
  return invalid("output type is %s, but with argmax it must be an integer type that holds %s",
                 name(out), Text(last).c_str());
}

}  // namespace respool
