// A window is read in order, a group of pixels at a time. Each lane keeps its own maximum and the
// number of the group that it came from, and the lanes of a channel meet only at the end.
#include "kernels/params/locate.hpp"

#include <cstring>

#include "kernels/scalar/terms.hpp"
#include "kernels/vector/wide.hpp"
#include "kernels/vector/widener.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class T>
struct LaneWinners {
  using D = hn::ScalableTag<T>;
  using Position = hwy::MakeSigned<T>;
  static constexpr std::int64_t kRoom = kWidestLocatedPixel * kLanes<D>;
  HWY_ALIGN T best[kRoom];
  HWY_ALIGN T groups[kRoom];

  HWY_INLINE void start(std::int64_t length) {
    for (std::int64_t x = 0; x < length; x += kLanes<D>) {
      hn::Store(Max<false>::identity(D{}), D{}, best + x);
      hn::Store(hn::Zero(D{}), D{}, groups + x);
    }
  }

  // Takes `kCount` groups in a row, of which the first has this number.
  template <int kCount>
  HWY_INLINE void take(const std::byte* src, std::int64_t length, std::int64_t number) {
    for (std::int64_t x = 0; x < length; x += kLanes<D>) {
      auto value = hn::Load(D{}, best + x);
      auto group = hn::Load(D{}, groups + x);
      unrolled<kCount>([&](int g) RESPOOL_BODY {
        challenge(value, group, Whole<D, 1>{g * length + x}.template load<T>(src, 0),
                  as_positions(D{}, number + g));
      });
      hn::Store(value, D{}, best + x);
      hn::Store(group, D{}, groups + x);
    }
  }

  // Its position counts pixels from the window's first.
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
void locate(const Block& block, const Locate& params) {
  using D = hn::ScalableTag<T>;
  constexpr std::int64_t kRoom = 2 * LaneWinners<T>::kRoom;
  const std::int64_t pixel = params.pixel;
  // Enough vectors to hide each one's trip through memory.
  const std::int64_t pixels = ceil_div(4, pixel) * kLanes<D>;
  const std::int64_t group = pixels * pixel;
  const std::int64_t stretch = kRoom / (2 * group) * 2 * group;
  Widener<T, kRoom> widener(params);
  LaneWinners<T> lanes;
  HWY_ALIGN T last[LaneWinners<T>::kRoom];
  const auto scan = [&](const std::byte* src, std::int64_t length) RESPOOL_BODY {
    lanes.start(group);
    for (std::int64_t done = 0, number = 0; done < length; done += stretch) {
      std::int64_t left = std::min(stretch, length - done);
      const std::byte* from = widener(src, done, left);
      for (; left >= 2 * group; left -= 2 * group, from += 2 * group * sizeof(T), number += 2) {
        lanes.template take<2>(from, group, number);
      }
      for (; left > 0; left -= group, from += group * sizeof(T), ++number) {
        for (std::int64_t x = 0; x < group; x += kLanes<D>)
          hn::Store(Max<false>::identity(D{}), D{}, last + x);
        std::memcpy(last, from, std::min(left, group) * sizeof(T));
        lanes.template take<1>(reinterpret_cast<const std::byte*>(last), group, number);
        if (left <= group) break;
      }
    }
  };
  const Loop& columns = block.columns;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    for (std::int64_t j = 0; j < columns.count; ++j) {
      const Window window = params.windows->at(columns.range->out_begin + j);
      std::byte* dst = block.dst + y * block.rows.dst_stride + j * columns.dst_stride;
      if (window.count > 0) {
        scan(block.src + y * block.rows.src_stride +
                 (window.first - columns.range->in_begin) * columns.src_stride,
             window.count * pixel);
      }
      for (std::int64_t c = 0; c < pixel; ++c) {
        auto found = lanes.winner(c, pixel, window.count > 0 ? pixels : 0);
        if (window.count > 0) found.where = (window.first + found.where) * columns.index_step;
        found.write(dst + c * sizeof(T), params.positions.dst);
      }
    }
  }
}

}  // namespace

Kernel<Locate> find(const Locate& params) {
  if (!params.precise) return locate<float>;
  return find_wide_type(params.dst_type, []<class T>() { return locate<T>; });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
