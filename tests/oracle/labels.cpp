// Resizes every score, and only then chooses the labels.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>

#include "tests/oracle/resize_libraries.hpp"

namespace respool::oracle {
namespace {

double label_outside(const Resize& op, std::int64_t channel, DataType type) {
  const double value = extrapolation_of(op, channel);
  if (std::isnan(value)) throw Undecided("a label has no NaN");
  return round_to(type, value);
}

// Whether each class has the very scores of an earlier one. No rounding can make such a class win.
std::vector<bool> repeated_classes(const Tensor& input, std::size_t axis) {
  const AxisView view = seen_from(axis, input.shape);
  const auto same = [&](std::int64_t a, std::int64_t b) {
    for (std::int64_t line = 0; view.inner > 0 && line < view.outer; ++line) {
      const auto scores = [&](std::int64_t c) {
        return input.at((line * view.length + c) * view.inner);
      };
      if (std::memcmp(scores(a), scores(b), view.inner * input.width) != 0) return false;
    }
    return true;
  };
  std::vector<bool> repeated(view.length);
  for (std::int64_t c = 0; c < view.length; ++c) {
    for (std::int64_t earlier = 0; earlier < c && !repeated[c]; ++earlier) {
      repeated[c] = same(earlier, c);
    }
  }
  return repeated;
}

Answer argmax(const Resize& op, const Tensor& input, DataType output_type,
              const std::shared_ptr<const RealResize>& scores, double slack) {
  const std::size_t axis = class_axis(op, resize_axes(op, input.shape));
  const AxisView view = seen_from(axis, scores->shape);
  require(is_integer(output_type) && static_cast<double>(view.length - 1) <= highest(output_type),
          "the labels' type holds every class");
  const auto place = [view](std::int64_t i, std::int64_t c) {
    return (i / view.inner * view.length + c) * view.inner + i % view.inner;
  };
  Answer result{.shape = scores->shape};
  result.shape[axis] = 1;
  // Not a number wherever there is no doubt about the label.
  std::vector<double> greatest;
  for (std::int64_t i = 0; i < view.outer * view.inner; ++i) {
    std::int64_t winner = 0;
    double best = scores->values[place(i, 0)];
    for (std::int64_t c = 1; c < view.length && !std::isnan(best); ++c) {
      const double score = scores->values[place(i, c)];
      if (score <= best) continue;
      winner = c;
      best = score;
    }
    const bool outside = scores->outside[place(i, 0)];
    result.values.push_back(outside ? label_outside(op, 0, output_type)
                                    : static_cast<double>(winner));
    greatest.push_back(outside ? std::nan("") : best);
  }
  result.also_right = [=, repeated = repeated_classes(input, axis)](std::int64_t i, double label) {
    if (label < 0 || label >= static_cast<double>(view.length)) return false;
    const auto c = static_cast<std::int64_t>(label);
    return !repeated[c] && greatest[i] - scores->values[place(i, c)] < slack;
  };
  return result;
}

Answer threshold(const Resize& op, const Tensor& input, DataType output_type,
                 const std::shared_ptr<const RealResize>& scores, double slack) {
  require(output_type == DataType::boolean || output_type == DataType::uint8,
          "a mask is bool or uint8");
  const AxisView view = channel_view(op, resize_axes(op, input.shape), scores->shape);
  const double limit = *op.threshold;
  Answer result{.shape = scores->shape};
  for (std::int64_t i = 0; i < std::ssize(scores->values); ++i) {
    const double mask = scores->values[i] > limit ? 1 : 0;
    result.values.push_back(
        scores->outside[i] ? label_outside(op, i / view.inner % view.length, output_type) : mask);
  }
  result.also_right = [=](std::int64_t i, double label) {
    return !scores->outside[i] && (label == 0 || label == 1) &&
           std::abs(scores->values[i] - limit) < slack;
  };
  return result;
}

}  // namespace

std::size_t class_axis(const Resize& op, const std::vector<ResizeAxis>& axes) {
  const std::int64_t rank = std::ssize(axes);
  require(op.channel_axis.has_value(), "argmax names its axis");
  require(*op.channel_axis >= -rank && *op.channel_axis < rank, "channel_axis is in range");
  const std::size_t axis = (*op.channel_axis + rank) % rank;
  const ResizeAxis& classes = axes[axis];
  require(classes.copied() && !classes.box && classes.m == classes.n && classes.crop[0] == 0 &&
              classes.crop[1] == classes.n,
          "the classes are neither resized nor cropped");
  require(classes.n > 0, "there is a class");
  return axis;
}

Dims labels_shape(const Resize& op, const Dims& input_shape) {
  require(!op.argmax || !op.threshold, "argmax and threshold exclude each other");
  require(op.channel_scale.empty() && op.channel_bias.empty(), "labels have no scale or bias");
  require(!follows_library(op), "no library gives labels");
  require(!std::isnan(op.threshold.value_or(0)), "a threshold is a number");
  Dims shape = resize_shape(op, input_shape);
  if (op.argmax) shape[class_axis(op, resize_axes(op, input_shape))] = 1;
  return shape;
}

Answer labels(const Resize& op, const Tensor& input, DataType output_type) {
  require(is_float(input.type) || is_integer(input.type), "scores are real numbers");
  const auto scores = std::make_shared<const RealResize>(real_resize(op, input));
  const double largest = std::max(magnitude(input.values()), magnitude(scores->values));
  const double slack = op.mode == ResizeMode::nearest ? 0 : relative_error(input.type) * largest;
  return (op.argmax ? argmax : threshold)(op, input, output_type, scores, slack);
}

}  // namespace respool::oracle
