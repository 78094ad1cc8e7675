// Interpolation within rows in fixed point, which picks its bytes straight from the source. Where
// outputs share few source rows, it folds those too.
#include "kernels/params/along_bytes.hpp"

#include <cstdlib>
#include <cstring>

#include "dispatch/passes/walk.hpp"

namespace respool {
namespace {
namespace along_bytes {

std::int64_t pairs_of(const Axis& axis) { return ceil_div(axis.taps(), 2); }

// The bytes from a row's first window to the end of its last.
std::int64_t reach_of(const Axis& axis, std::int64_t pixel, std::int64_t window) {
  return 2 * (pairs_of(axis) - 1) * pixel + window;
}

// About how many outputs a window feeds.
double yield_of(const Axis& axis, std::int64_t pixel, std::int64_t window) {
  const double spare = std::max(static_cast<double>(window) / static_cast<double>(pixel) - 2, 0.0);
  const double pixels = spare / std::max(axis.step(), 1e-6) + 1;
  return std::min(pixels * static_cast<double>(pixel), static_cast<double>(window - pixel));
}

std::int64_t window_for(const Job& job, const Axis& axis, std::int64_t pixel) {
  constexpr std::int64_t kBlock = 16;
  // Short rows share a vector.
  if (axis.out_length * pixel <= kBlock) return kBlock;
  const std::int64_t window = job.vectors.byte_window;
  const bool doubles = job.vectors.joins_windows &&
                       2.2 * yield_of(axis, pixel, window) < static_cast<double>(window) &&
                       axis.in_length * pixel >= reach_of(axis, pixel, 2 * window);
  return doubles ? 2 * window : window;
}

// Cuts rows into Picks, greedily: each takes as many outputs as one window can feed.
class PickPacker {
 public:
  PickPacker(const Builder& builder, int axis)
      : filter_(*builder.axes[axis].filter),
        pixel_(pixel_of(builder.job, builder.pass.src, axis)),
        pairs_(pairs_of(builder.axes[axis])),
        window_(window_for(builder.job, builder.axes[axis], pixel_)),
        entry_(std::min(window_, builder.job.vectors.byte_window)),
        adds_pairs_(builder.job.vectors.adds_pairs) {
    // In scratch a load may run past the end of a row.
    if (builder.src.place == Place::scratch) return;
    const std::int64_t length = builder.axes[axis].in_length;
    last_source_ = length - 2 * pairs_;
    last_window_ = length * pixel_ - reach_of(builder.axes[axis], pixel_, window_);
  }

  [[nodiscard]] std::int64_t bytes_per_pick() const { return (2 * pairs_ + 2) * entry_; }

  // Calls `visit(pick, its first element in the whole row, how many it computes)` for each Pick.
  template <class Visit>
  void cut(const Range& range, Visit visit) const {
    const std::int64_t lanes = entry_ / 2;
    const std::int64_t begin = range.out_begin * pixel_;
    const std::int64_t end = begin + range.out_count * pixel_;
    for (std::int64_t x = begin; x < end;) {
      std::int64_t low = 0;
      // A whole vector that overlaps the last is quicker to store than a partial one.
      if (const std::int64_t back = end - lanes;
          x > back && back >= begin && fitting(back, lanes, low) == lanes) {
        x = back;
      }
      const std::int64_t count = fitting(x, std::min(lanes, end - x), low);
      visit(Pick{static_cast<std::int32_t>(std::min(low, last_window_) - range.in_begin * pixel_),
                 static_cast<std::int32_t>(x - begin),
                 static_cast<std::int32_t>(std::min(lanes, end - x))},
            x, count);
      x += count;
    }
  }

  // `window` is where the Pick's first load starts in the whole row.
  void write(std::int64_t x, std::int64_t count, std::int64_t window, std::byte* entries) const {
    constexpr std::uint8_t kZero = 0x80;
    std::memset(entries, kZero, 2 * entry_);
    std::memset(entries + 2 * entry_, 0, 2 * pairs_ * entry_);
    const std::int64_t to_second = adds_pairs_ ? 2 : entry_;
    std::int64_t output = x / pixel_;
    std::int64_t channel = x % pixel_;
    for (std::int64_t i = 0; i < count; ++i) {
      std::byte* lane =
          entries + (adds_pairs_ ? (i >> 2 & 1) * entry_ + (i >> 3) * 16 + (i & 3) * 4 : 2 * i);
      const std::int64_t first = first_source(output);
      const std::int64_t place = first * pixel_ + channel - window;
      lane[0] = static_cast<std::byte>(place);
      lane[to_second] = static_cast<std::byte>(place + pixel_);
      const std::int64_t at = output * filter_.pitch;
      for (std::int64_t t = 0, tap = filter_.sources[at] - first; t < filter_.counts[output];
           ++t, ++tap) {
        std::memcpy(lane + (tap / 2 + 1) * 2 * entry_ + tap % 2 * to_second,
                    filter_.fixed.weights + at + t, 2);
      }
      if (++channel == pixel_) {
        channel = 0;
        ++output;
      }
    }
  }

 private:
  // Near the end of a row it lies early, so that all the pairs are inside.
  [[nodiscard]] std::int64_t first_source(std::int64_t output) const {
    return std::min<std::int64_t>(filter_.sources[output * filter_.pitch], last_source_);
  }

  // How many of `most` elements from x have their first pair within one window, from `low`.
  std::int64_t fitting(std::int64_t x, std::int64_t most, std::int64_t& low) const {
    std::int64_t output = x / pixel_;
    std::int64_t channel = x % pixel_;
    std::int64_t high = low = first_source(output) * pixel_ + channel;
    for (std::int64_t count = 1; count < most; ++count) {
      if (++channel == pixel_) {
        channel = 0;
        ++output;
      }
      const std::int64_t place = first_source(output) * pixel_ + channel;
      high = std::max(high, place);
      if (high + pixel_ - std::min(low, place) >= window_) return count;
      low = std::min(low, place);
    }
    return most;
  }

  const Filter& filter_;
  std::int64_t pixel_;
  std::int64_t pairs_;
  std::int64_t window_;
  std::int64_t entry_;
  bool adds_pairs_;
  std::int64_t last_source_ = kMostExtent;
  std::int64_t last_window_ = kMostExtent;
};

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.arithmetic.fixed_point || src.foldings > 0 || !job.has_vectors()) return;
  const int index = job.next(src)->axis;
  const Axis& axis = job.axes[index];
  const std::int64_t pixel = pixel_of(job, src, index);
  // Each lane has all the pairs, so a few long filters would make the table huge.
  constexpr std::int64_t kMostTaps = 64;
  const FixedPoint& fixed = axis.filter->fixed;
  if (!fixed.sums || fixed.low_weights != nullptr || pixel >= kNarrowestByteRow ||
      axis.taps() > kMostTaps || !fits_row_table(axis, pixel) ||
      !is_row_of_pixels(job, src, index)) {
    return;
  }
  if (src.place == Place::input &&
      (axis.in_length < 2 * pairs_of(axis) ||
       axis.in_length * pixel < reach_of(axis, pixel, window_for(job, axis, pixel)))) {
    return;
  }
  const bool fits_output = fits_output_along(job, src, index);
  offer_folded(job, job.after(src), fits_output, offers);
  const TwoAxes two = inner_then_outer(job, src);
  if (two.foldings != job.arithmetic.count) return;
  const Filter& across = *job.axes[two.outer].filter;
  if (!across.fixed.sums && across.most_taps == 2 * pairs_of(axis)) {
    const Buffer folded = job.after(src, two.foldings).in_scratch(src.type);
    offers.add(fits_output && job.complete(folded) ? job.output : folded);
  }
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const Axis& axis = job.axes[two.inner];
  const std::int64_t pixel = pixel_of(job, pass.src, two.inner);
  const std::int64_t window = window_for(job, axis, pixel);
  const auto entry = static_cast<double>(std::min(window, job.vectors.byte_window));
  const double yield = std::min(yield_of(axis, pixel, window), entry / 2);
  const double rows_in_vector = static_cast<double>(job.vectors.bytes) / entry;
  // A row that is folded across too has a product of its own.
  const double rows =
      two.outer != kNoAxis ? 1.2 * static_cast<double>(job.axes[two.outer].taps()) : 1;
  const double per_row =
      static_cast<double>(pairs_of(axis)) * (0.4 + job.tuning.permute / rows_in_vector);
  return cost_of(job, pass,
                 {.row = row_along(job, pass, two.inner),
                  .lanes = yield,
                  .per_vector = rows * per_row + job.tuning.store * (yield < entry / 2 ? 2 : 1),
                  .per_row = 8 + 4 * rows,
                  .parts = 1});
}

Needs needs(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  Needs needs = whole_pixels(job, pass.src, axis);
  const Order& order = pass.src.order;
  if (const auto place = std::find(order.begin(), order.end(), axis); place != order.begin()) {
    // Few of these are then recomputed at a tile's edge, or repeated to fill its last group.
    needs.in(job.axes, pass.dst, place[-1], 8 * kRowsAtOnce, kRowsAtOnce);
  }
  return needs;
}

Status pack_picks(const Builder& builder, int index, AlongBytes& params) {
  const Axis& axis = builder.axes[index];
  const AxisTiling& tiling = builder.tiling[index];
  const PickPacker packer(builder, index);
  std::int64_t total = 0;
  for (std::int64_t tile = 0; tile < tiling.tiles; ++tile) {
    packer.cut(tile_range(axis, tiling, tile),
               [&](const Pick&, std::int64_t, std::int64_t) { ++total; });
  }
  auto* first = builder.arena.allocate<std::int32_t>(tiling.tiles + 1);
  auto* picks = builder.arena.allocate<Pick>(total);
  auto* entries = builder.arena.allocate<std::byte>(total * packer.bytes_per_pick());
  if (!first || !picks || !entries) return out_of_memory("a plan's tables");
  std::int32_t made = 0;
  for (std::int64_t tile = 0; tile < tiling.tiles; ++tile) {
    const Range range = tile_range(axis, tiling, tile);
    first[tile] = made;
    packer.cut(range, [&](const Pick& pick, std::int64_t x, std::int64_t count) {
      packer.write(x, count, pick.src_offset + range.in_begin * params.pixel,
                   entries + made * packer.bytes_per_pick());
      picks[made++] = pick;
    });
  }
  first[tiling.tiles] = made;
  params.first = first;
  params.picks = picks;
  params.entries = entries;
  return {};
}

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  const Axis& table = builder.axes[axis];
  const std::int64_t pixel = pixel_of(builder.job, builder.pass.src, axis);
  AlongBytes params{builder.conversion(), table.filter->fixed, pairs_of(table),
                    window_for(builder.job, table, pixel), pixel};
  RESPOOL_TRY(pack_picks(builder, axis, params));
  const int outer = two_axes(builder.job, builder.pass).outer;
  if (outer == kNoAxis) return builder.add(loops_along(builder), params);
  params.across = builder.axes[outer].filter;
  const Tuning& tuning = builder.job.tuning;
  params.fetches_within_rows =
      static_cast<double>(builder.tiling[axis].inputs * pixel) > tuning.crowding_row_bytes &&
      static_cast<double>(std::abs(builder.src.strides[outer])) <= tuning.distant_row_bytes;
  return builder.add(loops_over_rows(builder), params);
}

}  // namespace along_bytes
}  // namespace

const PassKind kAlongBytes{"along bytes", along_bytes::offer, along_bytes::cost, along_bytes::needs,
                           along_bytes::prepare};

}  // namespace respool
