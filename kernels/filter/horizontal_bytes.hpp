// A filter in fixed point within dense rows of 8-bit pixels that are narrower than 16 bytes:
//
//   out[y][x] = sum over t of w[x][t] * in[y][first[x] + t]
//
// The products are added exactly, in 32 bits. The destination has samples, or the int16 values
// between folds that tables/fixed_point.hpp describes.
//
// Taps are taken in pairs, since one instruction adds the products of two neighbouring lanes. A
// Patch's places pick the first pair of each output from its window. The same places pick each
// later pair from a window that lies two pixels further on. Up to three pairs of uint8 have
// unrolled loops.
//
// When a linear or cubic filter shrinks a picture, its output rows share few source rows. The
// kernel then folds the rows as well, and stores nothing in between.
#pragma once

#include "kernels/common/patches.hpp"
#include "kernels/filter/vertical_bytes.hpp"
#include "kernels/finders.hpp"

namespace respool::filter {

// How many source rows share each load of a Patch's entries.
inline constexpr int kRowsAtOnce = 4;

struct HorizontalBytes : Conversion {
  FixedPoint fixed{};
  std::int64_t pixel = 1;  // Elements in a column.
  // An entry is as long as Vectors::byte_window, and a Patch has one output for each 16 bits of it.
  // It has two entries of places, and then two of weights for each pair of taps. Of every eight
  // outputs, four have both their taps in the first of two entries, and four in the second. Without
  // Vectors::adds_pairs, each entry has one tap of all eight instead.
  Patches patches{};
  // With Vectors::joins_windows: whether a window is twice as long as an entry.
  bool two_windows = false;
  // Whether each Patch has only the four outputs of one entry, so that two of them share a vector.
  // It then has one entry of places, and one of weights for each pair of taps. It needs `across`.
  bool half_patches = false;
  // If set, the rows are folded too. This filter rounds each product, and has two taps for each
  // pair.
  const Filter* across = nullptr;

  static constexpr bool takes_half_patches(const Vectors& vectors, DataType src) {
    return vectors == kAvx2Vectors && src == DataType::uint8;
  }
  static constexpr bool takes(const Vectors& /*vectors*/, DataType src, DataType dst) {
    return is_8_bit_integer(src) && (dst == src || dst == DataType::int16);
  }
};

RESPOOL_VECTOR_KERNELS(HorizontalBytes)
RESPOOL_VBMI_KERNELS(HorizontalBytes)

}  // namespace respool::filter
