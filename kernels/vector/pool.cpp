// Pooling across rows.
#include <utility>

#include "kernels/params/pool.hpp"
#include "kernels/vector/across.hpp"
#include "kernels/vector/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// The source rows of one window: at `offsets` if it is short, else evenly spaced.
template <bool kListed>
struct WindowTaps {
  const std::byte* first;
  const std::int64_t* offsets;
  std::int64_t spacing;
  std::int64_t count;
  float scale;
  bool few_streams = false;

  [[nodiscard]] HWY_INLINE const std::byte* row(std::int64_t t) const {
    return first + (kListed || count <= kMostFusedTaps ? offsets[t] : t * spacing);
  }
  [[nodiscard]] static HWY_INLINE float weight(std::int64_t /*t*/) { return 1; }
};

// Where the outputs of one Run go, in every plane.
struct Rows {
  Loop planes;
  Loop outputs;
  std::byte* dst;
  std::int64_t length;

  template <class Visit>
  HWY_INLINE void for_each(const Visit& visit) const {
    const Rows rows = *this;
    for (std::int64_t p = 0; p < rows.planes.count; ++p) {
      for (std::int64_t y = 0; y < rows.outputs.count; ++y) {
        visit(p * rows.planes.src_stride + y * rows.outputs.src_stride,
              rows.dst + p * rows.planes.dst_stride + y * rows.outputs.dst_stride);
      }
    }
  }
};

// `kTaps` is 0 when the count is not fixed.
template <class In, class Out, int kTaps, class D, class Fold>
HWY_NOINLINE void pool_rows(D d, Fold fold, const WindowTaps<false>& given, const Rows& rows) {
  std::int64_t offsets[std::max(kTaps, 1)];
  for (int t = 0; t < kTaps; ++t) offsets[t] = given.offsets[t];
  const WindowTaps<true> first{given.first, kTaps == 0 ? given.offsets : offsets, 0, given.count,
                               given.scale};
  const std::int64_t length = rows.length;
  rows.for_each([&](std::int64_t offset, std::byte* dst) RESPOOL_BODY {
    WindowTaps<true> taps = first;
    taps.first += offset;
    if constexpr (kTaps == 0) {
      fold_row<In, Out>(d, fold, taps, dst, length);
    } else {
      fold_row<In, Out>(d, fold, hold<kTaps>(taps), dst, length);
    }
  });
}

// For more bytes than 16 bits can sum: blocks of them are added up in float32, which is exact too.
template <class In>
HWY_NOINLINE void sum_many_bytes(const WindowTaps<false>& taps, std::byte* dst,
                                 std::int64_t length) {
  using Sum16 = std::int16_t;
  HWY_ALIGN Sum16 buffers[2][kChunk<Sum16>];
  HWY_ALIGN float totals[kChunk<Sum16>];
  for (std::int64_t x = 0; x < length; x += kChunk<Sum16>) {
    const std::int64_t width = std::min(kChunk<Sum16>, length - x);
    std::int64_t begin = 0;
    do {
      const Sum16* block = fold_groups<In>(hn::ScalableTag<Sum16>{}, ExactSum{}, taps, begin,
                                           std::min(begin + kMostShortTerms, taps.count), x, width,
                                           buffers[0], buffers[1]);
      for (std::int64_t i = 0; i < width; i += kWidth) {
        const auto part = widen<Sum16>(Floats{}, hn::Load(hn::Rebind<Sum16, Floats>{}, block + i));
        hn::Store(begin == 0 ? part : hn::Add(hn::Load(Floats{}, totals + i), part), Floats{},
                  totals + i);
      }
    } while ((begin += kMostShortTerms) < taps.count);
    store_chunk<float, false>(Floats{}, totals, 1, dst + x * sizeof(float), width);
  }
}

// The usual kinds of global pooling, on targets whose registers hold many channels.
template <class In, class Fold>
constexpr bool kHasDenseFold = kTarget.bytes > 16 &&
                               (std::is_same_v<Fold, Sum<false>> ||
                                (std::is_same_v<Fold, Max<false>> && std::is_same_v<In, float>));

template <class In, class Out, class Work, class Fold>
HWY_INLINE void pool_run(Fold fold, const WindowTaps<false>& taps, Rows& rows) {
  // At stride 1, dense rows are one long row.
  if (rows.outputs.src_stride == rows.length * std::int64_t{sizeof(In)} &&
      rows.outputs.dst_stride == rows.length * std::int64_t{sizeof(Out)}) {
    rows.length *= std::exchange(rows.outputs.count, 1);
  }
  constexpr bool kIsUsual = std::is_same_v<In, float> && std::is_same_v<Out, float> &&
                            std::is_same_v<Fold, Sum<false>> && !kIsBasic;
  if (rows.outputs.count == 1) std::swap(rows.outputs, rows.planes);
  const auto for_each_window = [&](const auto& fold_window) RESPOOL_BODY {
    rows.for_each([&](std::int64_t offset, std::byte* dst) RESPOOL_BODY {
      WindowTaps<false> moved = taps;
      moved.first += offset;
      fold_window(moved, dst, rows.length);
    });
  };
  if constexpr (std::is_same_v<Fold, ExactSum> && std::is_same_v<Out, float>) {
    for_each_window(sum_many_bytes<In>);
  } else {
    with_fitting_vector(hn::ScalableTag<Work>{}, rows.length, [&](auto d) RESPOOL_BODY {
      if constexpr (kHasDenseFold<In, Fold>) {
        if (taps.count > kMostFusedTaps && DenseTaps::fit(rows.length) &&
            taps.spacing == rows.length * std::int64_t{sizeof(In)}) {
          return for_each_window(
              [&](const WindowTaps<false>& window, const auto&... row) RESPOOL_BODY {
                fold_in_memory<In, Out>(
                    d, fold, DenseTaps{window.first, window.count, window.scale}, row...);
              });
        }
      }
      // A list of rows would cost a fifth more instructions.
      if constexpr (kIsNeon ? !std::is_integral_v<Work> : kIsUsual) {
        if (taps.count > kMostFusedTaps) {
          return for_each_window(
              [&](const WindowTaps<false>& window, const auto&... row) RESPOOL_BODY {
                fold_in_memory<In, Out>(d, fold,
                                        SpacedTaps{window.first, window.spacing, window.count,
                                                   window.scale, window.few_streams},
                                        row...);
              });
        }
      }
      if (kIsRare<Fold> || taps.count == 0 || taps.count > kMostFusedTaps ||
          !fills_registers(d, rows.length)) {
        return for_each_window([&](const auto&... window)
                                   RESPOOL_BODY { fold_in_memory<In, Out>(d, fold, window...); });
      }
      // Floats have walks for small windows, so only integers need a loop for each small count.
      if constexpr (std::is_integral_v<Work> &&
                    kLanes<decltype(d)> * sizeof(Work) >= kTarget.bytes / 2) {
        if (taps.count == 2) return pool_rows<In, Out, 2>(d, fold, taps, rows);
        if (taps.count == 3) return pool_rows<In, Out, 3>(d, fold, taps, rows);
      }
      if constexpr (kIsUsual || sizeof(Work) == 1) {
        if (taps.count == 9) return pool_rows<In, Out, 9>(d, fold, taps, rows);
      }
      if constexpr (!kIsRare<Fold>) pool_rows<In, Out, 0>(d, fold, taps, rows);
    });
  }
}

template <class Fold, class In, class Out, class Work = float>
void pool(const Block& block, const Pool& params) {
  const Windows& windows = *params.windows;
  const std::int64_t stride = block.rows.src_stride;
  std::int64_t j = 0;
  for (const Run& run : block.rows.range->runs) {
    const std::int64_t spacing = run.count > 1 ? windows.dilation * stride : 0;
    const std::int64_t count = run.count * std::ssize(block.outer_taps);
    std::int64_t offsets[kMostFusedTaps];
    if (std::int64_t* next = offsets; count <= kMostFusedTaps) {
      for (const OuterTap& outer : block.outer_taps) {
        HWY_UNROLL(1)
        for (std::int64_t t = 0; t < run.count; ++t) *next++ = outer.offset + t * spacing;
      }
    }
    Rows rows{block.planes,
              {run.outputs, run.outputs > 1 && count > 0 ? windows.stride * stride : 0,
               block.rows.dst_stride},
              block.dst + j * block.rows.dst_stride,
              block.columns.count};
    pool_run<In, Out, Work>(Fold{params.power},
                            {block.src + run.first * stride, offsets, spacing, count,
                             params.scale(run, block), params.few_streams},
                            rows);
    j += run.outputs;
  }
}

}  // namespace

Kernel<Pool> find(const Pool& params) {
  if (params.precise) return find_wide(params);
  if (params.combine == Combine::sum && is_integer(params.src_type)) {
    using Sum16 = std::int16_t;
    if (const auto narrower = find_narrower(params, params.row == 8)) return narrower;
    if (params.src_type == DataType::int16) return pool<ExactSum, Sum16, Sum16, Sum16>;
    return ByteTypes::find(params.src_type, [&]<class In>() {
      return params.dst_type == DataType::int16 ? pool<ExactSum, In, Sum16, Sum16>
                                                : pool<ExactSum, In, float>;
    });
  }
  // Unless dense rows run on into each other, these fill only half a vector.
  const bool is_half_full = params.row == kWidth / 2 && params.windows->stride > 1 &&
                            params.src_type == DataType::float32;
  if (const auto narrower = find_narrower(params, is_half_full)) return narrower;
  if (params.combine == Combine::sum) {
    return find_conversion_or_same<FloatTypes, FloatTypes>(
        params, []<class In, class Out>() { return pool<Sum<false>, In, Out>; });
  }
  if (params.combine == Combine::power_sum) {
    return FloatTypes::find(params.src_type, []<class In>() { return pool<Sum<true>, In, float>; });
  }
  if (is_8_bit_integer(params.src_type)) {
    const bool ragged =
        params.row >= kLine / 2 && params.row < 4 * kLine && params.row % kLine != 0;
    // A lone vector of a long window waits for itself.
    const bool waits = params.row == kLine && params.windows->kernel > kMostFusedTaps;
    if (const auto narrower = find_narrower(params, ragged || waits)) return narrower;
    return ByteTypes::find(params.src_type, []<class T>() { return pool<Max<false>, T, T, T>; });
  }
  return find_max(params, [&]<class Fold>() {
    return find_conversion_or_same<FloatTypes, FloatTypes>(
        params, []<class In, class Out>() { return pool<Fold, In, Out>; });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
