// Pooling of planes at stride 1: a walk down strips of one vector. At the ends of a row the shifted
// loads run on into its neighbours, and masks leave those lanes out.
#include "kernels/params/pool_planes.hpp"

#include <cstring>
#include <utility>

#include "kernels/vector/walk.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// One vector of columns in some rows of one plane.
struct Strip {
  // Where the first tap of its first lane lies in source row 0. That may be outside any object.
  std::uintptr_t src{};
  std::ptrdiff_t src_stride{};
  std::byte* dst{};
  std::ptrdiff_t dst_stride{};
  std::int64_t stored{};
  // Of the elements from `src`, those that lie in the row.
  std::int64_t real_begin{};
  std::int64_t real_end{};
  std::int64_t spacing{};  // Between taps, in elements.
  const float* scales{};
  std::int64_t outputs{};
  Lookahead reads{};
  Lookahead writes{};
  std::ptrdiff_t share{};  // How far those move on for each row.
};

// `sum` and, in the lanes of `real`, `x`.
template <class Fold, class M, class V>
HWY_INLINE V add_where(M real, V sum, V x) {
  if constexpr (kPartsAreCheap && Fold::kAdds) return hn::MaskedAddOr(sum, real, sum, x);
  if constexpr (kPartsAreCheap && std::is_same_v<Fold, Max<false>>) {
    return hn::MaskedMaxOr(sum, real, sum, x);
  }
  return Fold::combine(sum, Fold::kAdds ? hn::IfThenElseZero(real, x)
                                        : hn::IfThenElse(real, x, Fold::identity(Floats{})));
}

template <class Fold, class T, int kTaps, bool kMasked>
HWY_NOINLINE void walk_strip(const WindowCourse<kTaps, 1>& course, Strip& given) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  using Vectors = hn::Vec<Floats>[1];
  Strip strip = given;
  const auto all = [&](std::int64_t value)
                       RESPOOL_BODY { return hn::Set(ints, static_cast<std::int32_t>(value)); };
  hn::Mask<Floats> real[kTaps];
  auto places = hn::Iota(ints, 0);
  unrolled<kTaps>([&](int t) RESPOOL_BODY {
    real[t] = hn::RebindMask(
        d, hn::AndNot(hn::Lt(places, all(strip.real_begin)), hn::Lt(places, all(strip.real_end))));
    places = hn::Add(places, all(strip.spacing));
  });
  const auto scales = Fold::kAdds ? hn::LoadU(d, strip.scales) : hn::Zero(d);
  const auto produce = [&](std::int64_t source, Vectors& sums) RESPOOL_BODY {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): see Strip::src.
    const auto* row = reinterpret_cast<const std::byte*>(strip.src + source * strip.src_stride);
    auto sum = Whole<Floats, 1>{0}.template load<T>(row, 0);
    if constexpr (kMasked) sum = hn::IfThenElse(real[0], sum, Fold::identity(d));
    unrolled<kTaps - 1>([&](int before) RESPOOL_BODY {
      const int t = before + 1;
      const auto x = Whole<Floats, 1>{t * strip.spacing}.template load<T>(row, 0);
      sum = kMasked ? add_where<Fold>(real[t], sum, x) : Fold::combine(sum, x);
    });
    sums[0] = Fold::kAdds ? hn::Mul(sum, scales) : sum;
  };
  const auto consume = [&](const Vectors& results) RESPOOL_BODY {
    std::byte* row = std::exchange(strip.dst, strip.dst + strip.dst_stride);
    if (kMasked && (kPartsAreCheap || strip.stored < kWidth)) {
      Part<Floats>{strip.stored}.template store<T>(results, row);
    } else {
      Whole<Floats, 1>{0}.template store<T>(results, row);
    }
    strip.reads.template advance<1>(strip.share);
    strip.writes.template advance<1>(strip.share);
  };
  walk<1>(course, Fold{}, strip.outputs, produce, consume);
  given.reads = strip.reads;
  given.writes = strip.writes;
}

// For a strip whose loads would leave the tensor: its real elements, with room around them.
template <class T>
struct StripCopy {
  static constexpr std::int64_t kPitch = (kWidth + kFarthestShift) * sizeof(T);
  static constexpr std::int64_t kRows = kBandRows + kWalkedWindowTaps.back();
  std::byte rows[kRows][kPitch];

  // Points the strip at a copy of its source rows [top, bottom).
  HWY_NOINLINE void take(Strip& strip, std::int64_t top, std::int64_t bottom, std::int64_t reach) {
    const std::int64_t begin = std::max<std::int64_t>(strip.real_begin, 0) * sizeof(T);
    const std::int64_t end = std::min(strip.real_end, reach) * sizeof(T);
    for (std::int64_t y = top; y < bottom; ++y) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): see Strip::src.
      const auto* from = reinterpret_cast<const void*>(strip.src + y * strip.src_stride + begin);
      std::memset(rows[y - top], 0, reach * sizeof(T));
      std::memcpy(rows[y - top] + begin, from, end - begin);
    }
    strip.src = reinterpret_cast<std::uintptr_t>(rows) - top * kPitch;
    strip.src_stride = kPitch;
  }
};

template <class Fold, class T, int kTaps>
void pool_planes(const Block& block, const PoolPlanes& params) {
  const Loop& rows = block.rows;
  const Range& columns = *block.columns.range;
  const auto course = WindowCourse<kTaps, 1>::of(*params.walked, *rows.range);
  const std::int64_t length = columns.out_count * params.pixel;
  const std::int64_t spacing = params.first->dilation * params.pixel;
  const std::int64_t reach = kWidth + (kTaps - 1) * spacing;
  const std::int64_t left =
      (params.first->start(columns.out_begin) - columns.in_begin) * params.pixel;
  const std::int64_t band_rows = ceil_div(rows.count, ceil_div(rows.count, kBandRows));
  const auto readable = reinterpret_cast<std::uintptr_t>(block.readable.data());
  const auto is_readable = [&](std::uintptr_t row) RESPOOL_BODY {
    return row >= readable && row + reach * sizeof(T) <= readable + block.readable.size();
  };
  StripCopy<T> copy;
  Strip strip{.dst_stride = rows.dst_stride,
              .spacing = spacing,
              .share = ceil_div(length * sizeof(T), ceil_div(length, kWidth))};
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    const std::byte* src = block.src + p * block.planes.src_stride;
    std::byte* dst = block.dst + p * block.planes.dst_stride;
    auto band = course;
    for (std::int64_t y = 0; y < rows.count; y += band_rows, band.advance(band_rows)) {
      strip.outputs = std::min(band_rows, rows.count - y);
      const std::int64_t top = std::max<std::int64_t>(band.last_turn() + 1 - kTaps, 0);
      const std::int64_t bottom = std::min(band.last_turn() + strip.outputs, rows.range->in_count);
      strip.reads = Lookahead::past(src + top * rows.src_stride, (bottom - top) * rows.src_stride);
      strip.writes = Lookahead::past(dst + y * rows.dst_stride, strip.outputs * rows.dst_stride);
      for (std::int64_t next = 0; next < length; next += kWidth) {
        const std::int64_t x =
            kPartsAreCheap ? next : std::clamp<std::int64_t>(length - kWidth, 0, next);
        strip.src = reinterpret_cast<std::uintptr_t>(src) + (left + x) * sizeof(T);
        strip.src_stride = rows.src_stride;
        strip.dst = dst + y * rows.dst_stride + x * sizeof(T);
        strip.stored = std::min(kWidth, length - x);
        strip.real_begin = -left - x;
        strip.real_end = columns.in_count * params.pixel - left - x;
        if constexpr (Fold::kAdds)
          strip.scales = params.scales + columns.out_begin * params.pixel + x;
        const bool inside = strip.real_begin <= 0 && strip.real_end >= reach;
        if (!inside && !(is_readable(strip.src + top * rows.src_stride) &&
                         is_readable(strip.src + (bottom - 1) * rows.src_stride))) {
          copy.take(strip, top, bottom, reach);
        }
        if constexpr (!kPartsAreCheap) {
          if (inside) {
            walk_strip<Fold, T, kTaps, false>(band, strip);
            continue;
          }
        }
        walk_strip<Fold, T, kTaps, true>(band, strip);
      }
    }
  }
}

}  // namespace

Kernel<PoolPlanes> find(const PoolPlanes& params) {
  return FloatTypes::find(params.src_type, [&]<class T>() {
    return find_taps<kWalkedWindowTaps>(params.walked->kernel, [&]<int kTaps>() {
      if (!params.is_max()) return pool_planes<Sum<false>, T, kTaps>;
      return find_max(params, []<class Fold>() { return pool_planes<Fold, T, kTaps>; });
    });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
