// The class with the greatest score, at each position:
//
//   out[y][x] = the first c whose score[c][y][x] is a NaN, or else the first whose score is
//   greatest
//
// A Block's planes are the classes, and the destination does not advance with them. The scores are
// the source itself, or with a filter its last fold, which then never reaches memory:
//
//   score[c][y][x] = w[y][0] * in[c][source[y][0]][x] + w[y][1] * in[c][source[y][1]][x]
#pragma once

#include "kernels/finders.hpp"

namespace respool::labels {

inline constexpr int kFusedTaps = 2;

// The destination has any integer type.
struct Argmax : Conversion {
  const Filter* filter = nullptr;  // Of the rows, with kFusedTaps taps. It may be null.

  static constexpr bool takes(const Vectors& /*vectors*/, DataType src) {
    return src == DataType::float32;
  }
};

// Where one row of scores comes from. Without a filter, it is the first source with a weight of
// one.
struct ScoreRow {
  std::array<std::int64_t, kFusedTaps> offsets;  // In bytes.
  std::array<float, kFusedTaps> weights;

  static ScoreRow of(const Loop& rows, const Filter* filter, std::int64_t y) {
    if (filter == nullptr) return {{y * rows.src_stride}, {1}};
    const std::int64_t entry = (rows.range->out_begin + y) * filter->pitch;
    const auto offset = [&](int t) {
      return (filter->sources[entry + t] - rows.range->in_begin) * rows.src_stride;
    };
    return {{offset(0), offset(1)}, {filter->weights[entry], filter->weights[entry + 1]}};
  }
};

RESPOOL_VECTOR_KERNELS(Argmax)
RESPOOL_SCALAR_KERNELS(Argmax)

}  // namespace respool::labels
