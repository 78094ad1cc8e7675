// The outputs are taken one Run at a time, since the windows of a Run have their taps at the same
// offsets. A short window lists those offsets and is folded in registers. A long one has evenly
// spaced rows, and is folded in memory as kernels/simd/across.hpp describes.
#include "kernels/pool/vertical.hpp"

#include <utility>

#include "kernels/pool/folds_simd.hpp"
#include "kernels/simd/across.hpp"
#include "kernels/simd/wide.hpp"
#include "kernels/simd/widener.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

// The windows of one Run, in every plane.
struct AlikeWindows {
  const std::byte* src;
  std::byte* dst;
  std::int64_t length;  // Of a row, in elements.
  // The loops over the outputs and over the planes.
  Loop inner;
  Loop outer;
  // The taps lie at `offsets` if the window is short, and else `spacing` bytes apart.
  std::int64_t count;
  const std::int64_t* offsets;
  std::int64_t spacing;
  double divisor;

  [[nodiscard]] HWY_INLINE bool is_short() const { return 0 < count && count <= kMostFusedTaps; }

  // Calls `visit(first source row, output row)` for each window.
  template <class Visit>
  HWY_INLINE void for_each(const Visit& visit) const {
    const AlikeWindows own = *this;
    for (std::int64_t p = 0; p < own.outer.count; ++p) {
      for (std::int64_t y = 0; y < own.inner.count; ++y) {
        visit(own.src + p * own.outer.src_stride + y * own.inner.src_stride,
              own.dst + p * own.outer.dst_stride + y * own.inner.dst_stride);
      }
    }
  }
};

// The source rows of a short window.
struct ListedTaps {
  const std::byte* first;
  const std::int64_t* offsets;
  std::int64_t count;
  float scale;

  [[nodiscard]] HWY_INLINE const std::byte* row(std::int64_t t) const { return first + offsets[t]; }
  [[nodiscard]] static HWY_INLINE float weight(std::int64_t /*t*/) { return 1; }
};

// `kTaps` is 0 when the count is not a constant.
template <class Fold, class In, class Out, int kTaps, class D>
HWY_NOINLINE void fold_short_windows(D d, const AlikeWindows& windows, const Vertical& params) {
  const Fold fold = fold_for<Fold>(params);
  std::int64_t copied[std::max(kTaps, 1)];
  for (int t = 0; t < kTaps; ++t) copied[t] = windows.offsets[t];
  const float scale = params.scale(windows.divisor);
  const std::int64_t* offsets = windows.offsets;
  const std::int64_t count = windows.count;
  const std::int64_t length = windows.length;
  windows.for_each([&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
    if constexpr (kTaps != 0) {
      fold_row<In, Out>(d, fold, hold<kTaps>(ListedTaps{src, copied, kTaps, scale}), dst, length);
    } else {
      for_each_piece<true, kIsBulky<Fold>, kMostVectors>(d, length, [&](auto piece) RESPOOL_BODY {
        fold_in_registers<In, Out>(d, fold, ListedTaps{src, offsets, count, scale}, piece, dst);
      });
    }
  });
}

// The pixel of the blocked layouts that most libraries keep on x86.
constexpr std::int64_t kBlockedChannels = 8;

// The commonest window over such pixels. Choosing the pieces of so short a row would take longer
// than folding it.
template <class Fold>
HWY_NOINLINE void fold_four_blocks(const AlikeWindows& windows, const Vertical& params) {
  using D = hn::CappedTag<float, kBlockedChannels>;
  std::int64_t offsets[4];
  std::copy_n(windows.offsets, 4, offsets);
  const float scale = params.scale(windows.divisor);
  windows.for_each([&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
    fold_in_registers<float, float>(D{}, Fold{}, hold<4>(ListedTaps{src, offsets, 4, scale}),
                                    Whole<D, kBlockedChannels / kLanes<D>, false>{0}, dst);
  });
}

// For long sums of integers. Each block is added in lanes twice as wide as a sample, and the blocks
// in the floats of the destination, which are exact too.
template <class In, class Out>
void sum_many_integers(const AlikeWindows& windows, const Vertical& params) {
  using Part = hwy::MakeSigned<hwy::MakeWide<In>>;
  constexpr std::int64_t kTerms = sizeof(In) == 1 ? kMostShortTerms : kMostInt32Terms;
  const hn::ScalableTag<Out> d;
  const hn::Rebind<Part, decltype(d)> parts;
  HWY_ALIGN Part buffers[2][kChunk<Part>];
  HWY_ALIGN Out totals[kChunk<Part>];
  windows.for_each([&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
    const SpacedTaps taps{src, windows.spacing, windows.count, 1, params.few_streams};
    for (std::int64_t x = 0; x < windows.length; x += kChunk<Part>) {
      const std::int64_t width = std::min(kChunk<Part>, windows.length - x);
      std::int64_t begin = 0;
      do {
        const Part* block = fold_groups<In>(hn::ScalableTag<Part>{}, ExactSum{}, taps, begin,
                                            std::min(begin + kTerms, taps.count), x * sizeof(In),
                                            width, buffers[0], buffers[1]);
        for (std::int64_t i = 0; i < width; i += kLanes<decltype(d)>) {
          const auto part = widen<Part>(d, hn::Load(parts, block + i));
          hn::Store(begin == 0 ? part : hn::Add(hn::Load(d, totals + i), part), d, totals + i);
        }
      } while ((begin += kTerms) < taps.count);
      store_chunk<Out, false>(d, totals, 1, dst + x * sizeof(Out), width);
    }
  });
}

template <class Fold, class In, class Out>
void fold_alike_windows(const AlikeWindows& windows, const Vertical& params) {
  if constexpr (std::is_same_v<In, float> && std::is_same_v<Out, float> && !kIsBulky<Fold>) {
    if (windows.count == 4 && windows.length == kBlockedChannels)
      return fold_four_blocks<Fold>(windows, params);
  }
  constexpr bool kSumsToFloats = std::is_integral_v<In> && std::is_same_v<Out, float>;
  using Lanes = std::conditional_t<kSumsToFloats, hn::ScalableTag<std::int32_t>, LanesFor<Out>>;
  with_fitting_vector(Lanes{}, windows.length, [&]<class D>(D d) RESPOOL_BODY {
    // Floats have the walks for 3x3 windows. Integers come here, by one axis at a time or by both.
    if constexpr (std::is_integral_v<Out> && kLanes<D> * sizeof(Out) >= kTarget.bytes / 2) {
      const std::int64_t count = fills_registers(d, windows.length) ? windows.count : 0;
      if (count == 3) return fold_short_windows<Fold, In, Out, 3>(d, windows, params);
      if constexpr (sizeof(Out) == 1) {
        if (count == 9) return fold_short_windows<Fold, In, Out, 9>(d, windows, params);
      }
    }
    if (windows.is_short()) return fold_short_windows<Fold, In, Out, 0>(d, windows, params);
    if constexpr (kSumsToFloats) {
      sum_many_integers<In, Out>(windows, params);
    } else {
      windows.for_each([&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
        const SpacedTaps taps{src, windows.spacing, windows.count, params.scale(windows.divisor),
                              params.few_streams};
        fold_in_memory<In, Out>(d, fold_for<Fold>(params), taps, dst, windows.length);
      });
    }
  });
}

// Lanes of 8 bytes have one loop for any window, and for a source of any type.
template <class Fold, class T>
void fold_wide_windows(const AlikeWindows& given, const Vertical& params) {
  const hn::ScalableTag<T> d;
  const AlikeWindows windows = given;
  const Fold fold = fold_for<Fold>(params);
  Widener<T> widener(params);
  windows.for_each([&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
    for_each_plain_piece(d, windows.length, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      const auto terms = [&](std::int64_t t) RESPOOL_BODY {
        const std::byte* row =
            src + (windows.is_short() ? windows.offsets[t] : t * windows.spacing);
        return [&, load = widener.vectors(row, piece)](int i)
                   RESPOOL_BODY { return fold.start(load(i)); };
      };
      hn::Vec<decltype(d)> results[Piece::kVectors];
      if constexpr (Fold::kRounds) {
        sum_in_blocks(windows.count, terms, results);
        if (params.mean && windows.count > 0) {
          for (auto& result : results) result = hn::Div(result, hn::Set(d, windows.divisor));
        }
      } else {
        for (auto& result : results) result = Fold::identity(d);
        for (std::int64_t t = 0; t < windows.count; ++t) {
          const auto term = terms(t);
          unrolled<Piece::kVectors>(
              [&](int i) RESPOOL_BODY { results[i] = Fold::combine(results[i], term(i)); });
        }
      }
      piece.template store<T>(results, dst);
    });
  });
}

HWY_NOINLINE void fold_each_run(const Block& block, const Vertical& params,
                                void (*fold)(const AlikeWindows&, const Vertical&)) {
  const std::int64_t stride = block.rows.src_stride;
  const std::int64_t length = block.columns.count;
  std::int64_t offsets[kMostFusedTaps];
  std::int64_t first_output = 0;
  for (const Run& run : block.rows.range->runs) {
    const std::int64_t step =
        run.outputs > 1 && run.count > 0 ? params.windows->stride * stride : 0;
    AlikeWindows windows{.src = block.src + run.first * stride,
                         .dst = block.dst + first_output * block.rows.dst_stride,
                         .length = length,
                         .inner = {run.outputs, step, block.rows.dst_stride},
                         .outer = block.planes,
                         .count = run.count * std::ssize(block.outer_taps),
                         .offsets = offsets,
                         .spacing = run.count > 1 ? params.windows->dilation * stride : 0,
                         .divisor = static_cast<double>(run.divisor) * block.divisor};
    if (std::int64_t* next = offsets; windows.is_short()) {
      for (const OuterTap& outer : block.outer_taps) {
        for (std::int64_t t = 0; t < run.count; ++t) *next++ = outer.offset + t * windows.spacing;
      }
    }
    // At stride 1, dense rows are one long row.
    if (step == length * bytes_of(params.src_type) &&
        block.rows.dst_stride == length * bytes_of(params.dst_type)) {
      windows.length *= std::exchange(windows.inner.count, 1);
    }
    if (windows.inner.count == 1) std::swap(windows.inner, windows.outer);
    fold(windows, params);
    first_output += run.outputs;
  }
}

template <auto kFold>
void vertical(const Block& block, const Vertical& params) {
  fold_each_run(block, params, kFold);
}

}  // namespace

Kernel<Vertical> find(const Vertical& params) {
  return find_pooling(params, [&]<class Fold, class In, class Out>() {
    constexpr bool kSumsIntegers = std::is_integral_v<In> && std::is_same_v<Fold, Sum>;
    if constexpr (kSumsIntegers && sizeof(In) == 2 && sizeof(Out) == 8) {
      return params.windows->most_taps() > kMostFusedTaps ? vertical<sum_many_integers<In, Out>>
                                                          : vertical<fold_wide_windows<Fold, Out>>;
    } else if constexpr (sizeof(Out) == 8) {
      return vertical<fold_wide_windows<Fold, Out>>;
    } else if constexpr (kSumsIntegers) {
      return vertical<fold_alike_windows<ExactSum, In, Out>>;
    } else {
      return vertical<fold_alike_windows<Fold, In, Out>>;
    }
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
