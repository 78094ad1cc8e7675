#include "kernels/common/bands.hpp"

#include <cstdlib>

#include "tables/arena.hpp"

namespace respool {

Band::Band(const Block& block, const BandedFold& fold)
    : planes(block.planes), dst_stride(block.rows.dst_stride), block_(block), fold_(fold) {
  // Half of the smallest first-level cache.
  constexpr std::int64_t kSourceBytes = 16 << 10;
  constexpr std::int64_t kFewestRows = 4;
  const Loop& loop = block.rows;
  const bool folds_rows = fold.filter != nullptr || fold.windows != nullptr;
  const std::int64_t src_rows = folds_rows ? loop.range->in_count : loop.count;
  const std::int64_t row_bytes = std::max<std::int64_t>(std::abs(loop.src_stride), 1);
  const bool long_rows = row_bytes >= kLongRowBytes;
  const std::int64_t fitting =
      long_rows ? kFewestRows : kSourceBytes * loop.count / (src_rows * row_bytes);
  const std::int64_t bands = ceil_div(loop.count, std::clamp(fitting, kFewestRows, kMostRows));
  rows_in_band_ = ceil_div(loop.count, bands);
  overlaps = fold.filter != nullptr
                 ? fold.filter->step + 1 <= fold.filter->most_taps
                 : fold.windows != nullptr && fold.windows->stride < fold.windows->kernel;
  // Prefetch further along the same rows, or a later plane, or the next band.
  if (long_rows) {
    read_ahead = write_ahead = kFarAhead / 2;
  } else if (bands == 1 && block.planes.count > 1) {
    planes_in_band_ = ceil_div(4 * kFarAhead, src_rows * row_bytes);
    read_ahead = planes_in_band_ * block.planes.src_stride;
    write_ahead = planes_in_band_ * block.planes.dst_stride;
  } else {
    read_ahead = ceil_div(src_rows, bands) * loop.src_stride;
    write_ahead = rows_in_band_ * loop.dst_stride;
  }
  if (!fold.streams_dst) write_ahead = 0;
}

bool Band::next() {
  first_row_ += count;
  if (first_row_ == block_.rows.count) {
    first_row_ = 0;
    plane_ += planes_in_band_;
    if (plane_ >= block_.planes.count) return false;
  }
  planes.count = std::min(planes_in_band_, block_.planes.count - plane_);
  count = std::min(rows_in_band_, block_.rows.count - first_row_);
  src = block_.src + plane_ * block_.planes.src_stride;
  dst = block_.dst + plane_ * block_.planes.dst_stride + first_row_ * dst_stride;
  // Every plane has the same taps, so a band that covers its plane lists them only once.
  if (plane_ == 0 || count < block_.rows.count) list_taps();
  return true;
}

void Band::list_taps() {
  const Loop& loop = block_.rows;
  for (std::int64_t j = first_row_; j < first_row_ + count; ++j) {
    RowTaps& taps = rows[j - first_row_];
    if (const Filter* filter = fold_.filter) {
      const std::int64_t first = (loop.range->out_begin + j) * filter->pitch;
      taps.count = filter->most_taps;
      for (std::int64_t t = 0; t < taps.count; ++t) {
        taps.offsets[t] = (filter->sources[first + t] - loop.range->in_begin) * loop.src_stride;
        taps.weights[t] = filter->weights[first + t];
      }
    } else if (const Windows* windows = fold_.windows) {
      const Window window = windows->at(loop.range->out_begin + j);
      taps.count = window.count;
      taps.scale = fold_.divides ? mean_factor(static_cast<double>(window.divisor)) : 1;
      for (std::int64_t t = 0; t < taps.count; ++t) {
        taps.offsets[t] =
            (window.first + t * windows->dilation - loop.range->in_begin) * loop.src_stride;
      }
    } else {
      taps = {1, {j * loop.src_stride}, {1}, 1};
    }
  }
}

}  // namespace respool
