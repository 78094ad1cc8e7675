// The rules of the conventions that name a library.
#pragma once

#include <optional>
#include <vector>

#include "tests/oracle/resize_axis.hpp"

namespace respool::oracle {

inline bool is_pillow(const Resize& op) {
  return op.convention == Convention::pillow || op.convention == Convention::pillow12;
}

inline bool follows_library(const Resize& op) {
  return op.convention != Convention::frameworks && op.convention != Convention::onnx;
}

// Requires attributes that the library has. Returns the axes that it resizes, in logical order.
std::vector<std::size_t> library_sides(const Resize& op, const std::vector<ResizeAxis>& axes);

// A resize under such a convention, of an input whose type and strides are known.
class LibraryCall {
 public:
  LibraryCall(const Resize& op, const std::vector<ResizeAxis>& axes, const Layout& input);

  // The picks or the real weights of each position of the crop.
  [[nodiscard]] Windows windows(std::size_t index) const;

  // The result, where the library does more than apply those weights.
  [[nodiscard]] std::optional<std::vector<double>> values(const Tensor& input) const;

 private:
  [[nodiscard]] bool is_side(std::size_t axis) const;
  [[nodiscard]] bool is_resampled(std::size_t index) const;
  [[nodiscard]] bool resamples() const;
  [[nodiscard]] std::optional<std::size_t> interleaved_axis() const;
  [[nodiscard]] std::optional<std::size_t> channel_axis() const;
  [[nodiscard]] bool premultiplies() const;
  [[nodiscard]] bool opencv_has_usual_channels() const;
  [[nodiscard]] bool opencv_averages() const;
  [[nodiscard]] bool opencv_blends_bytes() const;
  [[nodiscard]] bool opencv_rounds_to_even() const;
  [[nodiscard]] std::vector<std::size_t> pytorch_spatial_axes() const;
  [[nodiscard]] bool pytorch_takes_second_nearest() const;

  [[nodiscard]] std::int64_t pick(const ResizeAxis& axis, std::int64_t j) const;
  // Before the weights of one input are added up.
  [[nodiscard]] std::vector<Tap> taps(const ResizeAxis& axis, std::int64_t j) const;
  [[nodiscard]] std::vector<Tap> opencv_taps(const ResizeAxis& axis, std::int64_t j) const;
  [[nodiscard]] std::vector<std::size_t> order_of_folds() const;
  [[nodiscard]] int bits_of_weights(const ResizeAxis& axis) const;

  Resize op_;
  std::vector<ResizeAxis> axes_;
  Layout input_;
  std::vector<std::size_t> sides_;
};

}  // namespace respool::oracle
