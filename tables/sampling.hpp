// RoiAlign and GridSample sample their input at coordinates that are data. So planning only checks
// them, and their tables are built while they run.
#pragma once

#include <cstdint>

#include "respool/plan.hpp"

namespace respool {

// Up to here float32 holds every half pixel, and sums of a few of them.
inline constexpr std::int64_t kFarthestCoordinate = 1 << 22;
inline constexpr std::int64_t kLongestSampledAxis = kFarthestCoordinate / 2;

inline bool samples(const Operator& op) {
  return std::holds_alternative<RoiAlign>(op) || std::holds_alternative<GridSample>(op);
}

inline const char* coordinates_name(const Operator& op) {
  return std::holds_alternative<RoiAlign>(op) ? "rois" : "grid";
}

// The output shape of an operator that samples.
Result<Dims> sampling_shape(const Operator& op, const Dims& input_shape,
                            const Dims& coordinates_shape);

// Checks an operator that samples against checked layouts.
Status check_sampling(const Operator& op, const Layouts& layouts);

}  // namespace respool
