// Maxima with their positions in long contiguous windows; long_window.hpp has the formula. A window
// is read in order, one group of pixels at a time. Each element of a group has a lane, which keeps
// its own maximum and the number of the group that it came from. The lanes of a channel meet only
// at the end.
#include <cstring>

#include "kernels/pool/folds_simd.hpp"
#include "kernels/pool/long_window.hpp"
#include "kernels/pool/terms_scalar.hpp"
#include "kernels/simd/widener.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

template <class T>
struct LaneWinners {
  using D = hn::ScalableTag<T>;
  using Position = hwy::MakeSigned<T>;
  static constexpr std::int64_t kRoom = kWidestPixelInLanes * kLanes<D>;
  HWY_ALIGN T best[kRoom];
  HWY_ALIGN T groups[kRoom];

  // Takes `kCount` groups of `group` elements each, of which the first has this number.
  template <int kCount>
  HWY_INLINE void take(const std::byte* src, std::int64_t group, std::int64_t number) {
    for (std::int64_t x = 0; x < group; x += kLanes<D>) {
      auto value = hn::Load(D{}, best + x);
      auto where = hn::Load(D{}, groups + x);
      unrolled<kCount>([&](int g) RESPOOL_BODY {
        challenge(value, where, Whole<D, 1>{g * group + x}.template load<T>(src, 0),
                  as_positions(D{}, number + g));
      });
      hn::Store(value, D{}, best + x);
      hn::Store(where, D{}, groups + x);
    }
  }

  // Starts afresh, and takes a window of `length` elements.
  HWY_INLINE void take_window(Widener<T, 2 * kRoom>& widener, const std::byte* src,
                              std::int64_t length, std::int64_t group) {
    const auto fill = [&](T* lanes, hn::Vec<D> value) RESPOOL_BODY {
      for (std::int64_t x = 0; x < group; x += kLanes<D>) hn::Store(value, D{}, lanes + x);
    };
    fill(best, Max<false>::identity(D{}));
    fill(groups, hn::Zero(D{}));
    const std::int64_t most_converted = kRoom / group * 2 * group;
    for (std::int64_t done = 0, number = 0; done < length; done += most_converted) {
      const std::int64_t count = std::min(most_converted, length - done);
      const std::byte* from = widener(src, done, count);
      std::int64_t x = 0;
      for (; x + 2 * group <= count; x += 2 * group, number += 2) {
        take<2>(from + x * sizeof(T), group, number);
      }
      // The last groups are copied, and filled out with a value that never wins.
      for (; x < count; x += group, ++number) {
        HWY_ALIGN T last[kRoom];
        fill(last, Max<false>::identity(D{}));
        std::memcpy(last, from + x * sizeof(T), std::min(count - x, group) * sizeof(T));
        take<1>(reinterpret_cast<const std::byte*>(last), group, number);
      }
    }
  }

  // The best of a channel's lanes. Its position counts pixels from the window's first.
  [[nodiscard]] scalar::Winner<T, Position> winner(std::int64_t channel, std::int64_t pixel,
                                                   std::int64_t pixels) const {
    scalar::Winner<T, Position> found;
    for (std::int64_t i = 0; i < pixels; ++i) {
      const std::int64_t lane = i * pixel + channel;
      const auto group = scalar::read<Position>(reinterpret_cast<const std::byte*>(groups + lane));
      const decltype(found) rival{best[lane],
                                  static_cast<decltype(found.where)>(group * pixels + i)};
      if (rival.beats(found, true)) found = rival;
    }
    return found;
  }
};

template <class T>
void long_window_indices(const Block& block, const LongWindowIndices& params) {
  const Loop& columns = block.columns;
  const std::int64_t pixel = params.pixel;
  // A group has at least four vectors, so that none waits for its own last store.
  const std::int64_t pixels = ceil_div(4, pixel) * kLanes<hn::ScalableTag<T>>;
  Widener<T, 2 * LaneWinners<T>::kRoom> widener(params);
  LaneWinners<T> lanes;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    for (std::int64_t j = 0; j < columns.count; ++j) {
      const Window window = params.windows->at(columns.range->out_begin + j);
      const std::int64_t first = window.count > 0 ? window.first - columns.range->in_begin : 0;
      lanes.take_window(widener, block.src + y * block.rows.src_stride + first * columns.src_stride,
                        window.count * pixel, pixels * pixel);
      std::byte* dst = block.dst + y * block.rows.dst_stride + j * columns.dst_stride;
      for (std::int64_t c = 0; c < pixel; ++c) {
        auto found = lanes.winner(c, pixel, window.count > 0 ? pixels : 0);
        if (window.count > 0) found.where = (window.first + found.where) * columns.index_step;
        found.write(dst + c * sizeof(T), params.positions.dst);
      }
    }
  }
}

}  // namespace

Kernel<LongWindowIndices> find(const LongWindowIndices& params) {
  return find_typed<LongWindowIndices>(
      params, []<class In, class Out>() { return long_window_indices<Out>; });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
