// A plane is cut into strips, each a few vectors wide and about kBandRows tall, and a walk goes
// down each strip. In each source row, a tap is one unaligned load, and the walk folds the results
// of the last few rows. At the ends of a row those loads run on into the neighbouring rows, and
// masks leave such lanes out. Where they would leave the tensor, the strip is walked in a copy.
#include "kernels/pool/planes_stride1.hpp"

#include <cstring>
#include <utility>

#include "kernels/pool/folds_simd.hpp"
#include "kernels/simd/walk.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

// A few vectors of columns in some rows of one plane.
struct Strip {
  // Where the first tap of its first lane lies in source row 0. That may be outside any object.
  std::uintptr_t src{};
  std::int64_t src_stride{};
  std::byte* dst{};
  std::int64_t dst_stride{};
  std::int64_t stored{};  // Its width, in elements.
  // Of the elements from `src`, those that lie in the row.
  std::int64_t real_begin{};
  std::int64_t real_end{};
  std::int64_t spacing{};  // Between taps, in elements.
  const float* scales{};
  // Its output rows, counted from the first of `range`.
  const Windows* windows{};
  const Range* range{};
  std::int64_t first_output{};
  std::int64_t outputs{};
  // Each strip prefetches its share of the rows that come after its own.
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
  if constexpr (kPartsAreCheap && std::is_same_v<Fold, Sum>)
    return hn::MaskedAddOr(sum, real, sum, x);
  if constexpr (kPartsAreCheap && std::is_same_v<Fold, Max<false>>) {
    return hn::MaskedMaxOr(sum, real, sum, x);
  }
  return Fold::combine(sum, or_identity<Fold>(real, x));
}

// The last of several vectors lies `strip.stored - kWidth` from the first. To spare registers, only
// the first vector masks its taps left of the middle, and only the last those right of it.
template <class Fold, class T, int kTaps, int kVectors>
void walk_strip(Strip& given) {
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
      auto sum = piece.template load<Loaded<T>>(row, i);
      if (is_masked(i, 0)) sum = or_identity<Fold>(real[i * kTaps], sum);
      unrolled<kTaps - 1>([&](int before) RESPOOL_BODY {
        const int t = before + 1;
        const auto x = piece.template load<Loaded<T>>(row + t * strip.spacing * sizeof(T), i);
        sum =
            is_masked(i, t) ? add_where<Fold>(real[i * kTaps + t], sum, x) : Fold::combine(sum, x);
      });
      sums[i] = Fold::kRounds && !kScalesAtEnd<Fold> ? hn::Mul(sum, scales[i]) : sum;
    });
  };
  const auto consume = [&](Results& results) RESPOOL_BODY {
    if constexpr (kScalesAtEnd<Fold>) {
      unrolled<kVectors>([&](int i)
                             RESPOOL_BODY { results[i] = Fold::round(results[i], scales[i]); });
    }
    std::byte* row = std::exchange(strip.dst, strip.dst + strip.dst_stride);
    if (kVectors == 1 && strip.stored < kWidth) {
      Partial<Floats>{strip.stored}.template store<T>({results[0]}, row);
    } else {
      piece.template store<T>(results, row);
    }
    strip.reads.template advance<kVectors * kWidth * sizeof(T)>(strip.share);
    if (kMayPrefetch && strip.prefetches_dst)
      strip.writes.template advance<kVectors * kWidth * sizeof(T)>(strip.share);
  };
  // On wider vectors than NEON's, a strip is too short for the steady loop to gain.
  auto course = WindowCourse<kTaps, 1, kIsNeon>::of(*strip.windows, *strip.range);
  course.advance(strip.first_output);
  walk<kVectors>(course, Fold{}, strip.outputs, produce, consume);
  given.reads = strip.reads;
  given.writes = strip.writes;
}

// Whether the few masks of a strip of several vectors leave out all that lies beyond the row.
HWY_INLINE bool suits_several_vectors(const Strip& strip) {
  const std::int64_t middle = strip.windows->kernel / 2 * strip.spacing;
  const std::int64_t last = strip.stored - kWidth;
  const std::int64_t before_last = (strip.stored - 1) / kWidth * kWidth - kWidth;
  return strip.real_begin <= std::min({middle, last, kWidth}) &&
         strip.real_end >= kWidth + middle + std::max(before_last + middle, last);
}

constexpr int kWidestStrip = 5;

// For a strip whose loads would leave the tensor: its real elements, with room around them.
struct StripCopy {
  static constexpr std::int64_t kPitch = (kWidestStrip * kWidth + kFarthestShift) * sizeof(float);
  std::byte rows[2 * kBandRows + kWalkedWindowTaps.back()][kPitch];

  // Points the strip at a copy of source rows [top, bottom), of `reach` elements of `size` bytes.
  HWY_NOINLINE void take(Strip& strip, std::int64_t top, std::int64_t bottom, std::int64_t reach,
                         std::int64_t size) {
    const std::int64_t begin = std::max<std::int64_t>(strip.real_begin, 0) * size;
    const std::int64_t end = std::min(strip.real_end, reach) * size;
    for (std::int64_t y = top; y < bottom; ++y) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): see Strip::src.
      const auto* from = reinterpret_cast<const void*>(strip.src + y * strip.src_stride + begin);
      std::memset(rows[y - top], 0, reach * size);
      std::memcpy(rows[y - top] + begin, from, end - begin);
    }
    strip.src = reinterpret_cast<std::uintptr_t>(rows) - top * kPitch;
    strip.src_stride = kPitch;
  }
};

using WalkStrip = void (*)(Strip&);

// `walks[i]` takes a strip of i + 1 vectors.
[[maybe_unused]] HWY_NOINLINE void walk_strips(const Block& block, const PlanesStride1& params,
                                               std::span<const WalkStrip> walks) {
  const Loop& rows = block.rows;
  const Range& columns = *block.columns.range;
  const std::int64_t size = bytes_of(params.src_type);
  const std::int64_t taps = params.rows->kernel;
  const std::int64_t length = columns.out_count * params.pixel;
  const std::int64_t left =
      (params.columns->start(columns.out_begin) - columns.in_begin) * params.pixel;
  const std::int64_t band_rows =
      ceil_div(rows.count, std::max<std::int64_t>(rows.count / kBandRows, 1));
  const auto readable = reinterpret_cast<std::uintptr_t>(block.readable.data());
  const auto is_readable = [&](std::uintptr_t row, std::int64_t reach) RESPOOL_BODY {
    return row >= readable && row + reach * size <= readable + block.readable.size();
  };
  StripCopy copy;
  Strip strip{.dst_stride = rows.dst_stride,
              .spacing = params.columns->dilation * params.pixel,
              .windows = params.rows,
              .range = rows.range,
              .prefetches_dst = params.streams_dst};
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    const std::byte* src = block.src + p * block.planes.src_stride;
    for (std::int64_t y = 0; y < rows.count; y += band_rows) {
      std::byte* dst = block.dst + p * block.planes.dst_stride + y * rows.dst_stride;
      strip.first_output = y;
      strip.outputs = std::min(band_rows, rows.count - y);
      const std::int64_t start =
          params.rows->start(rows.range->out_begin + y) - rows.range->in_begin;
      const std::int64_t top = std::max<std::int64_t>(start, 0);
      const std::int64_t bottom = std::min(start + taps - 1 + strip.outputs, rows.range->in_count);
      strip.reads = Lookahead::past(src + top * rows.src_stride, (bottom - top) * rows.src_stride);
      strip.writes = Lookahead::past(dst, strip.outputs * rows.dst_stride);
      for (std::int64_t next = 0; next < length; next += strip.stored) {
        // The last strip moves back to be at least a whole vector, if the row is.
        const std::int64_t x = std::clamp<std::int64_t>(length - kWidth, 0, next);
        strip.src = reinterpret_cast<std::uintptr_t>(src) + (left + x) * size;
        strip.src_stride = rows.src_stride;
        strip.dst = dst + x * size;
        strip.stored = std::min<std::int64_t>(std::ssize(walks) * kWidth, length - x);
        strip.real_begin = -left - x;
        strip.real_end = columns.in_count * params.pixel - left - x;
        if (params.mean) strip.scales = params.scales + columns.out_begin * params.pixel + x;
        while (strip.stored > kWidth && !suits_several_vectors(strip)) {
          strip.stored = (strip.stored - 1) / kWidth * kWidth;
        }
        strip.share = std::min(strip.stored, length - next) * size;
        const std::int64_t reach = std::max(strip.stored, kWidth) + (taps - 1) * strip.spacing;
        const bool inside = strip.real_begin <= 0 && strip.real_end >= reach;
        if (!inside && !(is_readable(strip.src + top * rows.src_stride, reach) &&
                         is_readable(strip.src + (bottom - 1) * rows.src_stride, reach))) {
          copy.take(strip, top, bottom, reach, size);
        }
        walks[(strip.stored - 1) / kWidth](strip);
      }
    }
  }
}

// A wider strip writes its rows more nearly in order, so strips are as wide as the registers allow.
template <class Fold, class T, int kTaps>
constexpr int widest_strip() {
  if (kIsRare<Fold> || 4 * kTaps >= kRegisters + 8) return 1;
  if (!std::is_same_v<T, float>) return 2;
  return kTaps == 3 ? kWidestStrip : kTaps == 5 && kIsNeon ? 3 : 2;
}

template <class Fold, class T, int kTaps>
void planes_stride1(const Block& block, const PlanesStride1& params) {
  [&]<int... kLess>(std::integer_sequence<int, kLess...>) {
    const WalkStrip walks[] = {walk_strip<Fold, T, kTaps, kLess + 1>...};
    walk_strips(block, params, walks);
  }
  (std::make_integer_sequence<int, widest_strip<Fold, T, kTaps>()>{});
}

}  // namespace

Kernel<PlanesStride1> find(const PlanesStride1& params) {
  return find_pooling(params, [&]<class Fold, class T, class Out>() {
    return find_taps<kWalkedTapsOf<T>>(params.rows->kernel, []<int kTaps>() {
      return planes_stride1<WalkedFold<Fold>, T, kTaps>;
    });
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
