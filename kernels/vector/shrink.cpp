// Folding two vectors of columns across their rows, and then within them by permutes.
#include "kernels/vector/shrink.hpp"

#include "kernels/vector/prefetch.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

constexpr std::int64_t kMostBandRows = 32;
// A band's source rows should stay in the first-level cache from one Patch to the next.
constexpr std::int64_t kShrinkBandBytes = 16 << 10;
constexpr std::int64_t kLongRowsInBand = 4;

// The source rows of one output row.
struct RowTaps {
  std::int64_t count;
  std::int64_t offsets[kMostUniformTaps];
  float weights[kMostUniformTaps];
  float scale;
};

// Some output rows. Their taps are the same in every plane.
struct Band {
  std::int64_t count = 0;
  RowTaps rows[kMostBandRows];
  std::int64_t dst_stride = 0;
  // From what is read or written now to what should be fetched.
  std::int64_t read_ahead = 0;
  std::int64_t write_ahead = 0;
  bool overlaps = false;  // Whether an output's first row was also an earlier one's.

  void list(const Loop& loop, const Shrink& params, std::int64_t begin, std::int64_t end) {
    count = end - begin;
    for (std::int64_t j = begin; j < end; ++j) {
      RowTaps& taps = rows[j - begin];
      if (const Filter* filter = params.filter) {
        const std::int64_t first = (loop.range->out_begin + j) * filter->pitch;
        taps.count = filter->most_taps;
        for (std::int64_t t = 0; t < taps.count; ++t) {
          taps.offsets[t] = (filter->sources[first + t] - loop.range->in_begin) * loop.src_stride;
          taps.weights[t] = filter->weights[first + t];
        }
      } else if (const Windows* windows = params.windows) {
        const Window window = windows->at(loop.range->out_begin + j);
        taps.count = window.count;
        taps.scale = params.scale(static_cast<double>(window.divisor));
        for (std::int64_t t = 0; t < taps.count; ++t) {
          taps.offsets[t] =
              (window.first + t * windows->dilation - loop.range->in_begin) * loop.src_stride;
        }
      } else {
        taps = {1, {j * loop.src_stride}, {1}, 1};
      }
    }
  }
};

// Takes one Patch down a band. `load(row, i)` gives vector i of the pair.
template <class In, class Out, int kTaps, class Fold, class Load>
HWY_INLINE void shrink_patch(Fold fold, const Band& band, const Load& load, const std::byte* src,
                             std::byte* dst, std::int64_t stored,
                             const Entries<Fold, kTaps>& entries, std::int64_t taps) {
  const std::int64_t read_ahead = band.read_ahead;
  const std::int64_t write_ahead = band.write_ahead;
  const std::int64_t dst_stride = band.dst_stride;
  const bool overlaps = band.overlaps;
  const RowTaps* end = band.rows + band.count;
  for (const RowTaps* rows = band.rows; rows != end; ++rows, dst += dst_stride) {
    const std::byte* row = src + rows->offsets[0];
    const auto fetch = [&]() RESPOOL_BODY {
      Lookahead::at(row, read_ahead).fetch<2 * kWidth * sizeof(In)>();
    };
    auto low = fold.start(load(row, 0), rows->weights[0]);
    auto high = fold.start(load(row, 1), rows->weights[0]);
    if (!overlaps) fetch();
    for_later_taps<kTaps>(rows->count, [&](std::int64_t t) RESPOOL_BODY {
      row = src + rows->offsets[t];
      low = fold.add(low, load(row, 0), rows->weights[t]);
      high = fold.add(high, load(row, 1), rows->weights[t]);
      fetch();
    });
    const hn::Vec<Floats> result[] = {fold_within<Fold, kTaps>(
        Fold::finish(low, rows->scale), Fold::finish(high, rows->scale), entries, taps)};
    if (stored < kWidth) {
      Part<Floats>{stored}.template store<Out>(result, dst);
    } else {
      Whole<Floats, 1>{0}.template store<Out>(result, dst);
    }
    if (write_ahead != 0) prefetch(dst, write_ahead);
  }
}

template <class In, class Out, class Fold, int kTaps>
HWY_NOINLINE void shrink_band(const Shrink& params, std::int64_t tile, const Band& band,
                              const std::byte* src, std::byte* dst) {
  const Patches& patches = params.patches;
  const Fold fold{params.power};
  const std::int64_t taps = kTaps != 0 ? kTaps : patches.taps;
  const std::int64_t loaded = patches.short_row != 0 ? patches.short_row : 2 * kWidth;
  const std::int64_t counts[] = {std::min(loaded, kWidth),
                                 std::max<std::int64_t>(loaded - kWidth, 0)};
  const auto load = [&](const std::byte* row, int i) RESPOOL_BODY {
    if constexpr (!kPartsAreCheap) return Whole<Floats, 2>{0}.template load<In>(row, i);
    return Part<Floats>{counts[i]}.template load<In>(row + i * counts[0] * sizeof(In), 0);
  };
  for (std::int64_t i = patches.first[tile]; i < patches.first[tile + 1]; ++i) {
    const Patch patch = patches.list[i];
    const auto entries = Entries<Fold, kTaps>::of(patches.vectors + i * patches.entries_per_patch);
    for (std::int64_t r = 0; r < patch.repeats; ++r) {
      shrink_patch<In, Out, kTaps>(
          fold, band, load,
          src + (patch.src_offset + r * patch.src_advance) * std::int64_t{sizeof(In)},
          dst + (patch.dst_offset + r * patch.dst_advance) * sizeof(Out), patch.stored, entries,
          taps);
    }
  }
}

using BandKernel = void (*)(const Shrink&, std::int64_t, const Band&, const std::byte*, std::byte*);

HWY_NOINLINE void shrink_block(const Block& block, const Shrink& params, BandKernel kernel) {
  const Loop& rows = block.rows;
  const std::int64_t src_rows =
      params.filter != nullptr || params.windows != nullptr ? rows.range->in_count : rows.count;
  const std::int64_t row_bytes = std::max<std::int64_t>(std::abs(rows.src_stride), 1);
  const bool long_rows = row_bytes >= kLongRowBytes;
  const std::int64_t fitting =
      long_rows ? kLongRowsInBand : kShrinkBandBytes * rows.count / (src_rows * row_bytes);
  const std::int64_t bands =
      ceil_div(rows.count, std::clamp(fitting, kLongRowsInBand, kMostBandRows));
  const std::int64_t band_rows = ceil_div(rows.count, bands);
  Band band;
  band.dst_stride = rows.dst_stride;
  band.overlaps = params.filter != nullptr ? params.filter->step + 1 <= params.filter->most_taps
                                           : params.windows != nullptr &&
                                                 params.windows->stride < params.windows->kernel;
  if (long_rows) {
    band.read_ahead = band.write_ahead = kFarAhead / 2;
  } else if (bands == 1 && block.planes.count > 1) {
    const std::int64_t planes = ceil_div(2 * kFarAhead, src_rows * row_bytes);
    band.read_ahead = planes * block.planes.src_stride;
    band.write_ahead = planes * block.planes.dst_stride;
  } else {
    band.read_ahead = ceil_div(src_rows, bands) * rows.src_stride;
    band.write_ahead = band_rows * rows.dst_stride;
  }
  if (!params.streams_dst) band.write_ahead = 0;
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    for (std::int64_t begin = 0; begin < rows.count; begin += band_rows) {
      if (p == 0 || bands > 1)
        band.list(rows, params, begin, std::min(begin + band_rows, rows.count));
      kernel(params, block.columns.range->tile, band, block.src + p * block.planes.src_stride,
             block.dst + p * block.planes.dst_stride + begin * rows.dst_stride);
    }
  }
}

template <class Fold, class In, class Out>
void shrink(const Block& block, const Shrink& params) {
  BandKernel kernel = shrink_band<In, Out, Fold, 0>;
  // Only whole operators on the common folds are worth a loop for each small count.
  if constexpr (std::is_same_v<In, Out> && !kIsRare<Fold> && !std::is_same_v<Fold, Sum<true>>) {
    constexpr int kOther = std::is_same_v<Fold, Weighted> ? 2 : 5;
    if (params.patches.taps == kOther) kernel = shrink_band<In, Out, Fold, kOther>;
    if (params.patches.taps == 3) kernel = shrink_band<In, Out, Fold, 3>;
    if (params.patches.taps == 4) kernel = shrink_band<In, Out, Fold, 4>;
  }
  shrink_block(block, params, kernel);
}

template <class Fold, class Ins, class Outs>
Kernel<Shrink> find_types(const Shrink& params) {
  return find_conversion_or_same<Ins, Outs>(
      params, []<class In, class Out>() { return shrink<Fold, In, Out>; });
}

}  // namespace

Kernel<Shrink> find(const Shrink& params) {
  if (const auto narrower = find_narrower(params, params.patches.loads == PatchLoads::halves))
    return narrower;
  if (params.in_order) return shrink_linear;
  using Sources = std::conditional_t<kTarget.narrow_floats, AllTypes, WalkedTypes>;
  if (params.weighs) return find_types<Weighted, Sources, WalkedTypes>(params);
  if (params.combine == Combine::sum) return find_types<Sum<false>, Sources, WalkedTypes>(params);
  if (params.combine == Combine::power_sum) {
    return find_types<Sum<true>, WalkedTypes, Types<float>>(params);
  }
  return find_max(params,
                  [&]<class Fold>() { return find_types<Fold, WalkedTypes, WalkedTypes>(params); });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
