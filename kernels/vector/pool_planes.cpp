// Pooling of planes at stride 1: a walk down narrow strips. At the ends of a row the shifted
// loads run on into its neighbours, and masks leave those lanes out.
#include "kernels/params/pool_planes.hpp"

#include <cstring>
#include <utility>

#include "kernels/vector/walk.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// A strip is too short for a steady loop to gain on wider vectors.
template <int kTaps>
using StripCourse = WindowCourse<kTaps, 1, kIsNeon>;

// A few vectors of columns in some rows of one plane.
struct Strip {
  // Where the first tap of its first lane lies in source row 0. That may be outside any object.
  std::uintptr_t src{};
  std::int64_t src_stride{};
  std::byte* dst{};
  std::int64_t dst_stride{};
  std::int64_t stored{};
  // Of the elements from `src`, those that lie in the row.
  std::int64_t real_begin{};
  std::int64_t real_end{};
  std::int64_t spacing{};  // Between taps, in elements.
  const float* scales{};
  std::int64_t outputs{};
  Lookahead reads{};
  Lookahead writes{};
  std::int64_t share{};  // How far those move on for each row.
  bool prefetches_dst{};
};

template <class Fold, class M, class V>
HWY_INLINE V or_identity(M real, V x) {
  return Fold::kRounds ? hn::IfThenElseZero(real, x)
                       : hn::IfThenElse(real, x, Fold::identity(Floats{}));
}

// `sum` and, in the lanes of `real`, `x`.
template <class Fold, class M, class V>
HWY_INLINE V add_where(M real, V sum, V x) {
  if constexpr (kPartsAreCheap && Fold::kRounds) return hn::MaskedAddOr(sum, real, sum, x);
  if constexpr (kPartsAreCheap && std::is_same_v<Fold, Max<false>>) {
    return hn::MaskedMaxOr(sum, real, sum, x);
  }
  return Fold::combine(sum, or_identity<Fold>(real, x));
}

// The last of several vectors lies `strip.stored - kWidth` from the first. Only those two have
// masks, each for its own side of the row.
template <class Fold, class T, int kTaps, int kVectors>
HWY_NOINLINE void walk_strip(const StripCourse<kTaps>& course, Strip& given) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  using Results = hn::Vec<Floats>[kVectors];
  Strip strip = given;
  const Whole<Floats, kVectors, true> piece{0, kVectors == 1 ? 0 : strip.stored - kWidth};
  const auto all = [&](std::int64_t value)
                       RESPOOL_BODY { return hn::Set(ints, static_cast<std::int32_t>(value)); };
  const auto is_masked = [](int i, int t) RESPOOL_BODY {
    return kVectors == 1 || (i == 0 && 2 * t < kTaps - 1) ||
           (i == kVectors - 1 && 2 * t > kTaps - 1);
  };
  hn::Mask<Floats> real[kVectors * kTaps];
  Results scales;
  unrolled<kVectors>([&](int i) RESPOOL_BODY {
    unrolled<kTaps>([&](int t) RESPOOL_BODY {
      const auto places = hn::Add(hn::Iota(ints, 0), all(piece.at(i) + t * strip.spacing));
      real[i * kTaps + t] = hn::RebindMask(d, hn::AndNot(hn::Lt(places, all(strip.real_begin)),
                                                         hn::Lt(places, all(strip.real_end))));
    });
    scales[i] = Fold::kRounds ? hn::LoadU(d, strip.scales + piece.at(i)) : hn::Zero(d);
  });
  const auto produce = [&](std::int64_t source, Results& sums) RESPOOL_BODY {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): see Strip::src.
    const auto* row = reinterpret_cast<const std::byte*>(strip.src + source * strip.src_stride);
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      auto sum = piece.template load<T>(row, i);
      if (is_masked(i, 0)) sum = or_identity<Fold>(real[i * kTaps], sum);
      unrolled<kTaps - 1>([&](int before) RESPOOL_BODY {
        const int t = before + 1;
        const auto x = piece.template load<T>(row + t * strip.spacing * sizeof(T), i);
        sum =
            is_masked(i, t) ? add_where<Fold>(real[i * kTaps + t], sum, x) : Fold::combine(sum, x);
      });
      sums[i] = Fold::kRounds ? hn::Mul(sum, scales[i]) : sum;
    });
  };
  const auto consume = [&](const Results& results) RESPOOL_BODY {
    std::byte* row = std::exchange(strip.dst, strip.dst + strip.dst_stride);
    if (kVectors == 1 && strip.stored < kWidth) {
      Part<Floats>{strip.stored}.template store<T>({results[0]}, row);
    } else {
      piece.template store<T>(results, row);
    }
    strip.reads.template advance<kVectors * kWidth * sizeof(T)>(strip.share);
    if (kMayPrefetch && strip.prefetches_dst)
      strip.writes.template advance<kVectors * kWidth * sizeof(T)>(strip.share);
  };
  walk<kVectors>(course, Fold{}, strip.outputs, produce, consume);
  given.reads = strip.reads;
  given.writes = strip.writes;
}

// Whether the masks of a strip of several vectors leave out all that lies beyond the row.
template <int kTaps>
bool suits_several_vectors(const Strip& strip) {
  const std::int64_t middle = kTaps / 2 * strip.spacing;
  const std::int64_t last = strip.stored - kWidth;
  const std::int64_t before_last = (strip.stored - 1) / kWidth * kWidth - kWidth;
  return last > 0 && strip.real_begin <= std::min({middle, last, kWidth}) &&
         strip.real_end >= kWidth + middle + std::max(before_last + middle, last);
}

// Whole rows are written in order, so strips are as wide as the registers allow.
template <class Fold, class T, int kTaps>
constexpr int widest_strip() {
  if (kIsRare<Fold> || 4 * kTaps >= kRegisters + 8) return 1;
  if (!std::is_same_v<T, float>) return 2;
  return kTaps == 3 ? 5 : kTaps == 5 && kIsNeon ? 3 : 2;
}

template <class Fold, class T, int kTaps, int kVectors>
HWY_INLINE void walk_fitting_strip(const StripCourse<kTaps>& course, Strip& strip) {
  if constexpr (kVectors > 1) {
    if (strip.stored <= (kVectors - 1) * kWidth) {
      return walk_fitting_strip<Fold, T, kTaps, kVectors - 1>(course, strip);
    }
  }
  walk_strip<Fold, T, kTaps, kVectors>(course, strip);
}

// For a strip whose loads would leave the tensor: its real elements, with room around them.
template <class T, int kVectors>
struct StripCopy {
  static constexpr std::int64_t kPitch = (kVectors * kWidth + kFarthestShift) * sizeof(T);
  static constexpr std::int64_t kRows = 2 * kBandRows + kWalkedWindowTaps.back();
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
  const auto course = StripCourse<kTaps>::of(*params.walked, *rows.range);
  const std::int64_t length = columns.out_count * params.pixel;
  const std::int64_t spacing = params.first->dilation * params.pixel;
  const std::int64_t left =
      (params.first->start(columns.out_begin) - columns.in_begin) * params.pixel;
  const std::int64_t band_rows =
      ceil_div(rows.count, std::max<std::int64_t>(rows.count / kBandRows, 1));
  const auto readable = reinterpret_cast<std::uintptr_t>(block.readable.data());
  const auto is_readable = [&](std::uintptr_t row, std::int64_t reach) RESPOOL_BODY {
    return row >= readable && row + reach * sizeof(T) <= readable + block.readable.size();
  };
  constexpr int kWidest = widest_strip<Fold, T, kTaps>();
  StripCopy<T, kWidest> copy;
  Strip strip{
      .dst_stride = rows.dst_stride, .spacing = spacing, .prefetches_dst = params.streams_dst};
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
      for (std::int64_t next = 0; next < length; next += strip.stored) {
        const std::int64_t x = std::clamp<std::int64_t>(length - kWidth, 0, next);
        strip.src = reinterpret_cast<std::uintptr_t>(src) + (left + x) * sizeof(T);
        strip.src_stride = rows.src_stride;
        strip.dst = dst + y * rows.dst_stride + x * sizeof(T);
        strip.stored = std::min(kWidest * kWidth, length - x);
        strip.real_begin = -left - x;
        strip.real_end = columns.in_count * params.pixel - left - x;
        if constexpr (Fold::kRounds)
          strip.scales = params.scales + columns.out_begin * params.pixel + x;
        while (strip.stored > kWidth && !suits_several_vectors<kTaps>(strip)) {
          strip.stored = (strip.stored - 1) / kWidth * kWidth;
        }
        strip.share = std::min(strip.stored, length - next) * sizeof(T);
        const std::int64_t reach = std::max(strip.stored, kWidth) + (kTaps - 1) * spacing;
        const bool inside = strip.real_begin <= 0 && strip.real_end >= reach;
        if (!inside && !(is_readable(strip.src + top * rows.src_stride, reach) &&
                         is_readable(strip.src + (bottom - 1) * rows.src_stride, reach))) {
          copy.take(strip, top, bottom, reach);
        }
        walk_fitting_strip<Fold, T, kTaps, kWidest>(band, strip);
      }
    }
  }
}

}  // namespace

Kernel<PoolPlanes> find(const PoolPlanes& params) {
  return WalkedTypes::find(params.src_type, [&]<class T>() {
    return find_taps<kWalkedWindowTaps>(params.walked->kernel, [&]<int kTaps>() {
      if (!params.is_max()) return pool_planes<Sum<false>, T, kTaps>;
      return find_max(params, []<class Fold>() { return pool_planes<Fold, T, kTaps>; });
    });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
