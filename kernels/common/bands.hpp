// A Band is a few output rows of one plane, or a few small planes. The kernels that shrink planes
// take each Patch down a whole band before they start the next, so that its table stays in
// registers while the band's source rows stay in the first-level cache.
#pragma once

#include "kernels/common/patches.hpp"
#include "kernels/kernel.hpp"

namespace respool {

// Rows this long are streams of their own to the prefetcher, and only a few advance together.
inline constexpr std::int64_t kLongRowBytes = 2048;

// The fold of two axes of a plane: across its rows first, and then within them by Patches.
struct BandedFold {
  // The table of the rows. If neither is set, each output row has one source row.
  const Filter* filter = nullptr;
  const Windows* windows = nullptr;  // None is empty.
  bool divides = false;              // Whether a window's sum is divided by its divisor.
  Patches patches{};
  bool streams_dst = false;  // Whether the destination is worth prefetching.
};

// The source rows of one output row.
struct RowTaps {
  std::int64_t count;
  std::int64_t offsets[kMostUniformTaps];
  float weights[kMostUniformTaps];
  float scale;
};

// Steps through the bands of a block, plane by plane.
class Band {
 public:
  Band(const Block& block, const BandedFold& fold);

  // Moves to the next band, or to the first. False when there is none.
  bool next();

  static constexpr std::int64_t kMostRows = 32;

  const std::byte* src = nullptr;  // The first plane's.
  std::byte* dst = nullptr;        // The band's first row.
  std::int64_t count = 0;
  // Small planes are taken several at a time, so that they share the work of setting up a Patch.
  Loop planes;
  RowTaps rows[kMostRows];
  std::int64_t dst_stride;
  // From what is read or written now to what should be prefetched, in bytes.
  std::int64_t read_ahead;
  std::int64_t write_ahead;
  // Whether an output's first source row was also an earlier output's, and so needs no prefetch.
  bool overlaps;

 private:
  void list_taps();

  const Block& block_;
  const BandedFold& fold_;
  std::int64_t rows_in_band_;
  std::int64_t planes_in_band_ = 1;
  std::int64_t plane_ = 0;
  std::int64_t first_row_ = 0;
};

}  // namespace respool
