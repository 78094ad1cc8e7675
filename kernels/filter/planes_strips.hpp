// Short filters on two axes of planes or narrow pixels, for outputs that lie
// close together, as when a picture is enlarged:
//
//   out[y][x] = sum over t of w[y][t] * (sum over u of w[x][u] * in[source[y][t]][source[x][u]])
//
// Each source row is folded once, by Patches, and a walk down the rows folds the results (see
// simd/walk.hpp). Both axes have the same count of taps, and each count has its own loop. A strip
// is a few neighbouring Patches, which go down the rows together while their results stay in
// registers.
#pragma once

#include "kernels/common/patches.hpp"
#include "kernels/common/walk.hpp"
#include "kernels/finders.hpp"

namespace respool::filter {

// The counts of taps that strips are compiled for: linear, cubic and the usual Lanczos.
inline constexpr std::array kStripTaps{2, 4, 6};

// The vectors in a Patch's window. Four lanes cannot hold the taps of four outputs, so 16-byte
// targets load two vectors.
constexpr std::int64_t strip_window(const Vectors& vectors) { return vectors.bytes > 16 ? 1 : 2; }

// One 8-float load cannot span both taps of interleaved channels, so AVX2 can load each separately.
constexpr bool may_load_each_tap(const Vectors& vectors) { return vectors.bytes == 32; }

// Nor can it span six taps of eight outputs, so there each half of the taps has a load of its own.
constexpr std::int64_t strip_loads(const Vectors& vectors, std::int64_t taps) {
  return taps == 6 && may_load_each_tap(vectors) ? 2 : 1;
}

struct PlanesStrips : Conversion {
  Patches patches{};
  WalkedFilter walked{};
  bool streams_dst = false;  // Whether the destination is worth prefetching.

  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    if (is_16_bit_sample(src)) return vectors.specialised && dst == src;
    return vectors.specialised && src == DataType::float32 && is_walked(vectors, dst);
  }
};

// The same for two taps, where whole rows must be written in turn. The last two folded source rows
// are then kept in memory, in a ring. No source row is shorter than a window. For a float32 output,
// the Patches may have a load for each tap.
struct PlanesRing : PlanesStrips {
  static constexpr bool takes(const Vectors& vectors, DataType src, DataType dst) {
    return vectors.specialised && dst == src && (src == DataType::float32 || is_16_bit_sample(src));
  }
};

RESPOOL_VECTOR_KERNELS(PlanesStrips)
RESPOOL_VECTOR_KERNELS(PlanesRing)

}  // namespace respool::filter
