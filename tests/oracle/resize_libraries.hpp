// The rules of the conventions pillow and opencv.
#pragma once

#include <optional>
#include <vector>

#include "tests/oracle/resize_axis.hpp"

namespace respool::oracle {

inline bool follows_library(const Resize& op) {
  return op.convention == Convention::pillow || op.convention == Convention::opencv;
}

void check_picture(const Resize& op, const std::vector<ResizeAxis>& axes);

// With the attributes that the convention settles.
Resize with_library_filter(Resize op);

Windows library_picks(Convention convention, const ResizeAxis& axis);

// The library's own bytes, in the cases where the semantics promise them.
std::optional<std::vector<double>> library_bytes(const Resize& op,
                                                 const std::vector<ResizeAxis>& axes,
                                                 const Tensor& input);

}  // namespace respool::oracle
