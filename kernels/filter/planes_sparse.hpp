// Short filters that shrink planes or narrow pixels of 8- or 16-bit integers by much:
//
//   out[y][x] = sum over u of w[x][u] * (sum over t of w[y][t] * in[source[y][t]][source[x][u]])
//
// Most of the source then carries no weight, so only what does is converted. A vector of outputs is
// a Group. Its source vector is put together from parts, and each part comes from a load at a place
// of its own in the row. A byte shuffle then moves one tap to each output's lane, where it is
// converted to float32. The taps within a row go in pairs, and each pair has its own loads.
//
// A part is usually a load of 4, 8 or 16 bytes. A CPU that can permute the bytes of a whole vector
// needs fewer parts: it loads a wide window for each, and picks both taps of each lane from that.
//
// The shuffles come from the table, so one loop serves every integer type and any pixel.
#pragma once

#include "kernels/finders.hpp"
#include "tables/types.hpp"

namespace respool::filter {

// The most output rows that share each load of the table.
inline constexpr int kMostSparseRows = 4;

// A tile has whole rows, and its source is the input.
struct PlanesSparse : Conversion {
  const Filter* rows = nullptr;  // Uniform.
  std::int64_t out_rows = 0;     // In all of that filter.
  std::int64_t taps = 1;         // Within a row.
  std::int64_t parts = 1;        // In each Group.
  bool has_windows = false;
  std::int64_t row = 0;  // Outputs in each.
  // For each Group and each pair of taps: where each load starts in the row, in bytes.
  const std::int32_t* starts = nullptr;
  // For each Group and each pair of taps: a vector with the picks, if there are windows, and then
  // for each tap one with the shuffle and one with the weights.
  const std::byte* entries = nullptr;
  // A signed sample is shuffled to the top of its lane, which keeps its sign. This power of two
  // undoes that.
  float sample_scale = 1;
  bool streams_src = false;  // Whether the source is worth prefetching.

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    return vectors.specialised && (is_8_bit_integer(src) || is_16_bit_sample(src)) &&
           (dst == DataType::float32 || (dst == src && is_16_bit_sample(dst)));
  }
};

RESPOOL_VECTOR_KERNELS(PlanesSparse)
RESPOOL_VBMI_KERNELS(PlanesSparse)

}  // namespace respool::filter
