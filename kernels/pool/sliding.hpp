// Long overlapping windows across rows, at a cost that does not grow with their length:
//
//   out[y][x] = fold(fold of in[start(y) .. pivot)[x], fold of in[pivot .. end(y))[x])
//
// A pivot is a row, and the pivots lie one window apart, so each window reaches over exactly one.
// The part before the pivot is the window's suffix, and the rest is its prefix. Going backwards
// from the pivot, each suffix extends the last one, and going forwards so does each prefix. Each
// input is therefore read twice, however long the windows are. This is van Herk's algorithm.
//
// The pivots do not depend on where tiles are cut, so neither do the bits of a sum. After every
// kSumBlock terms, the running part of a sum is added to a carried total, and what that addition
// drops starts the next part.
#pragma once

#include <numeric>

#include "kernels/pool/pool.hpp"
#include "tables/arena.hpp"

namespace respool::pool {

// Up to this many taps, a sum is quicker in table order.
inline constexpr std::int64_t kLongestUnslidWindow = 16;

// The destination has the type of the lanes, since it holds the suffixes for a while.
struct Sliding : Pooling {
  const Windows* windows = nullptr;
  // For a maximum with indices. Suffixes meet their taps backwards, so positions break all ties.
  Positions positions{};

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst, Combine combine) {
    if (is_left_to_avx2(vectors, src, dst, combine)) return false;
    if (dst == DataType::int32) {
      return combine == Combine::sum && (src == DataType::float32 || is_16_bit_integer(src));
    }
    if (!is_narrow_integer(src)) {
      return src == dst && (src == DataType::float32 || folds_in_wide_lanes(src, dst, combine));
    }
    return combine == Combine::max ? dst == src
                                   : combine == Combine::sum && dst == DataType::float32;
  }
};

// The windows of a tile that share one pivot. Their taps are counted in places: the rows that these
// windows can read, which lie a dilation apart.
struct Hinge {
  std::int64_t outputs = 0;
  std::int64_t first_output = 0;  // From the tile's first.
  std::int64_t output_step = 1;
  // The place at which the first window starts, and the places from each window to the next.
  std::int64_t first_start = 0;
  std::int64_t stride = 1;
  std::int64_t kernel = 1;
  std::int64_t pivot = 0;
  // The places that are not padding.
  std::int64_t real_begin = 0;
  std::int64_t real_end = 0;
  // Where place 0 lies, from the tile's first input.
  std::int64_t origin = 0;
  std::int64_t dilation = 1;

  [[nodiscard]] std::int64_t output(std::int64_t i) const { return first_output + i * output_step; }
  [[nodiscard]] std::int64_t source(std::int64_t place) const { return origin + place * dilation; }
  // Window i has the suffix [begin(i), suffix_end()) and the prefix [prefix_begin(), end(i)).
  [[nodiscard]] std::int64_t begin(std::int64_t i) const {
    return std::max(first_start + i * stride, real_begin);
  }
  [[nodiscard]] std::int64_t suffix_end() const { return std::min(pivot, real_end); }
  [[nodiscard]] std::int64_t prefix_begin() const { return std::max(pivot, real_begin); }
  [[nodiscard]] std::int64_t end(std::int64_t i) const {
    return std::min(first_start + i * stride + kernel, real_end);
  }
};

// Calls `visit(hinge)` until the tile's outputs are covered. With dilation, only every few outputs
// share their taps, and each such series has pivots of its own.
template <class Visit>
void for_each_hinge(const Windows& windows, const Range& range, const Visit& visit) {
  const std::int64_t common = std::gcd(windows.stride, windows.dilation);
  Hinge hinge{.output_step = windows.dilation / common,
              .stride = windows.stride / common,
              .kernel = windows.kernel,
              .dilation = windows.dilation};
  for (std::int64_t first = 0; first < std::min(hinge.output_step, range.out_count); ++first) {
    const std::int64_t origin = windows.start((range.out_begin + first) % hinge.output_step);
    hinge.origin = origin - range.in_begin;
    hinge.real_begin = ceil_div(-origin, windows.dilation);
    hinge.real_end = ceil_div(windows.in_length - origin, windows.dilation);
    hinge.first_output = first;
    hinge.first_start = (range.out_begin + first) / hinge.output_step * hinge.stride;
    for (std::int64_t left = ceil_div(range.out_count - first, hinge.output_step); left > 0;
         left -= hinge.outputs) {
      hinge.pivot = round_up(hinge.first_start + 1, hinge.kernel) - 1;
      hinge.outputs = std::min((hinge.pivot - hinge.first_start) / hinge.stride + 1, left);
      visit(hinge);
      hinge.first_output += hinge.outputs * hinge.output_step;
      hinge.first_start += hinge.outputs * hinge.stride;
    }
  }
}

RESPOOL_VECTOR_KERNELS(Sliding)
RESPOOL_SCALAR_KERNELS(Sliding)

}  // namespace respool::pool
