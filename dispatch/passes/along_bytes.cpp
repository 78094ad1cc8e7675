// Interpolation within rows in fixed point, which picks its bytes straight from the source.
#include "kernels/params/along_bytes.hpp"

#include <cstring>

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {

std::int64_t pairs_of(const Axis& axis) { return ceil_div(axis.taps(), 2); }

// The bytes from a row's first window to the end of its last.
std::int64_t reach_of(const Job& job, const Axis& axis, std::int64_t pixel) {
  return 2 * (pairs_of(axis) - 1) * pixel + job.vectors.byte_window;
}

// Cuts rows into Picks, greedily: each takes as many outputs as one window can feed.
class PickPacker {
 public:
  PickPacker(const Builder& builder, int axis)
      : filter_(*builder.axes[axis].filter),
        pixel_(pixel_of(builder.job, builder.pass.src, axis)),
        pairs_(pairs_of(builder.axes[axis])),
        window_(builder.job.vectors.byte_window) {
    // In scratch a load may run past the end of a row.
    if (builder.src.place == Place::scratch) return;
    const std::int64_t length = builder.axes[axis].in_length;
    last_source_ = length - 2 * pairs_;
    last_window_ = length * pixel_ - reach_of(builder.job, builder.axes[axis], pixel_);
  }

  [[nodiscard]] std::int64_t bytes_per_pick() const { return (2 * pairs_ + 2) * window_; }

  // Calls `visit(pick, its first element in the whole row, how many it computes)` for each Pick.
  template <class Visit>
  void cut(const Range& range, Visit visit) const {
    const std::int64_t lanes = window_ / 2;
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
    std::memset(entries, kZero, 2 * window_);
    std::memset(entries + 2 * window_, 0, 2 * pairs_ * window_);
    std::int64_t output = x / pixel_;
    std::int64_t channel = x % pixel_;
    for (std::int64_t i = 0; i < count; ++i) {
      std::byte* lane = entries + (i >> 2 & 1) * window_ + (i >> 3) * 16 + (i & 3) * 4;
      const std::int64_t first = first_source(output);
      const std::int64_t place = first * pixel_ + channel - window;
      lane[0] = static_cast<std::byte>(place);
      lane[2] = static_cast<std::byte>(place + pixel_);
      const std::int64_t at = output * filter_.pitch;
      for (std::int64_t t = 0, tap = filter_.sources[at] - first; t < filter_.counts[output];
           ++t, ++tap) {
        std::memcpy(lane + (tap / 2 + 1) * 2 * window_ + tap % 2 * 2,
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
  if (!axis.filter->fixed.sums || pixel >= kNarrowestByteRow || axis.taps() > kMostTaps ||
      !fits_row_table(axis, pixel) || !is_row_of_pixels(job, src, index)) {
    return;
  }
  if (src.place == Place::input && (axis.in_length < 2 * pairs_of(axis) ||
                                    axis.in_length * pixel < reach_of(job, axis, pixel))) {
    return;
  }
  offer_folded(job, job.after(src), fits_output_along(job, src, index), offers);
}

// The axis outside the folded one if a later fold skips some of its rows, else kNoAxis.
int sparse_axis(const Job& job, const Buffer& src) {
  const auto* place = std::find(src.order.begin(), src.order.end(), job.next(src)->axis);
  if (place == src.order.begin()) return kNoAxis;
  const Axis& rows = job.axes[place[-1]];
  return rows.folded() && rows.step() > static_cast<double>(rows.taps()) ? place[-1] : kNoAxis;
}

double cost(const Job& job, const Pass& pass) {
  const int index = job.next(pass.src)->axis;
  const Axis& axis = job.axes[index];
  const auto window = static_cast<double>(job.vectors.byte_window);
  const auto pixel = static_cast<double>(pixel_of(job, pass.src, index));
  const double pixels = std::max(window / pixel - 2, 0.0) / std::max(axis.step(), 1e-6) + 1;
  const double rows_in_vector = static_cast<double>(job.vectors.bytes) / window;
  const auto pairs = static_cast<double>(pairs_of(axis));
  const int rows = sparse_axis(job, pass.src);
  const double needed =
      rows == kNoAxis ? 1 : static_cast<double>(job.axes[rows].taps()) / job.axes[rows].step();
  return needed * cost_of(job, pass,
                          {.row = row_along(job, pass, index),
                           .lanes = std::min({pixels * pixel, window / 2, window - pixel}),
                           .per_vector = pairs * (0.4 + 1.4 * job.tuning.permute / rows_in_vector) +
                                         job.tuning.store,
                           .per_row = 6,
                           .parts = 1});
}

Needs needs(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  Needs needs = whole_pixels(job, pass.src, axis);
  const Order& order = pass.src.order;
  if (const auto* place = std::find(order.begin(), order.end(), axis); place != order.begin()) {
    needs.in(job.axes, pass.dst, place[-1], 4 * kRowsAtOnce, kRowsAtOnce);
  }
  return needs;
}

Status list_needed_rows(const Axis& axis, Arena& arena, AlongBytes& params) {
  const Filter& filter = *axis.filter;
  auto* rows = arena.allocate<std::int32_t>(axis.out_length * filter.pitch);
  if (rows == nullptr) return out_of_memory("a plan's tables");
  std::int32_t* end = rows;
  // A flipped roi has its outputs in falling order.
  const bool falls = filter.sources[0] > filter.sources[(axis.out_length - 1) * filter.pitch];
  for (std::int64_t i = 0; i < axis.out_length; ++i) {
    const std::int64_t j = falls ? axis.out_length - 1 - i : i;
    for (const std::int32_t source :
         std::span(filter.sources + j * filter.pitch, filter.counts[j])) {
      std::int32_t* place = end;
      while (place != rows && place[-1] >= source) --place;
      if (place != end && *place == source) continue;
      std::copy_backward(place, end, end + 1);
      *place = source;
      ++end;
    }
  }
  params.needed_rows = {rows, end};
  return {};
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
  AlongBytes params{builder.conversion(), builder.axes[axis].filter->fixed,
                    pairs_of(builder.axes[axis]), pixel_of(builder.job, builder.pass.src, axis)};
  RESPOOL_TRY(pack_picks(builder, axis, params));
  const int sparse = sparse_axis(builder.job, builder.pass.src);
  if (sparse == kNoAxis) return builder.add(loops_along(builder), params);
  RESPOOL_TRY(list_needed_rows(builder.axes[sparse], builder.arena, params));
  Nest nest(builder, {.order = builder.pass.src.order,
                      .apart = AxisSet().set(axis).set(sparse),
                      .pixel_axis = axis});
  const TileLoop columns = nest.take(axis);
  return builder.add(nest.finish(columns, nest.take(sparse)), params);
}

}  // namespace

const PassKind kAlongBytes{"along bytes", offer, cost, needs, prepare};

}  // namespace respool
