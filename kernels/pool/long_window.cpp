// There is a loop for each sort of source. Floats and wide types keep their kSumLanes lanes in
// registers. Pixels of several channels need that many for each channel, and keep them in memory.
// Integers are exact in any order, so they are folded as they are.
#include "kernels/pool/long_window.hpp"

#include <cstring>

#include "kernels/pool/folds_simd.hpp"
#include "kernels/simd/wide.hpp"
#include "kernels/simd/widener.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

// Lane i meets lane i + half, for ever smaller halves.
template <class Fold, class D>
HWY_INLINE hn::TFromD<D> fold_lanes(D d, hn::Vec<D> v) {
  if constexpr (sizeof(v) > 16) {
    const hn::Half<D> half;
    return fold_lanes<Fold>(half, Fold::combine(hn::LowerHalf(half, v), hn::UpperHalf(half, v)));
  } else {
    if constexpr (kLanes<D> == 4) v = Fold::combine(v, hn::Shuffle1032(v));
    return hn::GetLane(Fold::combine(v, hn::Reverse2(d, v)));
  }
}

// Folds `count` contiguous elements. What depends on the count alone is worked out once.
template <class Fold, class In, class D = Floats>
struct ContiguousFold {
  static constexpr int kVectors = kSumLanes / kLanes<D>;
  Fold fold;
  std::int64_t count;
  // The taps that are left over are read as one more group of lanes, in which these are spare.
  hn::Mask<D> spare[kVectors];

  static HWY_INLINE ContiguousFold of(Fold fold, std::int64_t count) {
    ContiguousFold made{fold, count, {}};
    const std::int64_t edge = count < kSumLanes ? count : kSumLanes - count % kSumLanes;
    for (int i = 0; i < kVectors; ++i) {
      const auto below =
          hn::FirstN(D{}, std::clamp<std::int64_t>(edge - i * kLanes<D>, 0, kLanes<D>));
      made.spare[i] = count < kSumLanes ? hn::Not(below) : below;
    }
    return made;
  }

  HWY_INLINE hn::TFromD<D> operator()(const std::byte* src) const {
    const auto term = [&](std::int64_t x, int i) RESPOOL_BODY {
      return fold.start(Whole<D, kVectors>{x}.template load<In>(src, i));
    };
    const auto pair = [&](std::int64_t x, int i) RESPOOL_BODY {
      return Fold::combine(term(x, i), term(x + kSumLanes, i));
    };
    hn::Vec<D> lanes[kVectors];
    const std::int64_t paired = count & -(2 * kSumLanes);
    for (int i = 0; i < kVectors; ++i) lanes[i] = paired > 0 ? pair(0, i) : Fold::identity(D{});
    std::int64_t x = 2 * kSumLanes;
    // A maximum may take any order, so it folds eight groups as a tree, and waits less for itself.
    constexpr bool kUsesTree = !Fold::kRounds && !kIsRare<Fold> && sizeof(In) < 8;
    for (; kUsesTree && x + 8 * kSumLanes <= paired; x += 8 * kSumLanes) {
      for (int i = 0; i < kVectors; ++i) {
        const auto four = [&](std::int64_t at) RESPOOL_BODY {
          return Fold::combine(pair(at, i), pair(at + 2 * kSumLanes, i));
        };
        lanes[i] = Fold::combine(lanes[i], Fold::combine(four(x), four(x + 4 * kSumLanes)));
      }
    }
    for (; x < paired; x += 2 * kSumLanes) {
      for (int i = 0; i < kVectors; ++i) lanes[i] = Fold::combine(lanes[i], pair(x, i));
    }
    if ((count & kSumLanes) != 0) {
      for (int i = 0; i < kVectors; ++i) lanes[i] = Fold::combine(lanes[i], term(paired, i));
    }
    if (HWY_UNLIKELY(count < kSumLanes)) {
      for (std::int64_t i = 0, at = 0; i < kVectors && at < count; ++i, at += kLanes<D>) {
        const auto part = Partial<D>{count - at}.template load<In>(src + at * sizeof(In), 0);
        lanes[i] = hn::IfThenElse(spare[i], lanes[i], fold.start(part));
      }
    } else if (count % kSumLanes != 0) {
      for (int i = 0; i < kVectors; ++i) {
        const auto last = term(count - kSumLanes, i);
        lanes[i] =
            Fold::combine(lanes[i], Fold::kRounds ? hn::IfThenZeroElse(spare[i], last) : last);
      }
    }
    for (int half = kVectors / 2; half > 0; half /= 2) {
      for (int i = 0; i < half; ++i) lanes[i] = Fold::combine(lanes[i], lanes[i + half]);
    }
    return fold_lanes<Fold>(D{}, lanes[0]);
  }
};

// Calls `visit(run, windows)` for each Run. `windows(fold)` stores `fold(its first element)` for
// each of the Run's windows, in every row.
template <class Visit>
HWY_INLINE void for_each_long_run(const Block& block, const LongWindow& params,
                                  const Visit& visit) {
  const Loop& columns = block.columns;
  std::int64_t j = 0;
  for (const Run& run : columns.range->runs) {
    const std::byte* src = block.src + run.first * columns.src_stride;
    std::byte* dst = block.dst + j * columns.dst_stride;
    const bool moves = run.count > 0 && run.outputs > 1;
    // A Run's own outputs go innermost if there are several, so that memory is read in order.
    Loop inner{run.outputs, moves ? params.windows->stride * columns.src_stride : 0,
               columns.dst_stride};
    Loop outer = block.rows;
    if (run.outputs == 1) std::swap(inner, outer);
    visit(run, [&](const auto& fold) RESPOOL_BODY {
      for (std::int64_t y = 0; y < outer.count; ++y) {
        for (std::int64_t x = 0; x < inner.count; ++x) {
          const auto result = fold(src + y * outer.src_stride + x * inner.src_stride);
          std::memcpy(dst + y * outer.dst_stride + x * inner.dst_stride, &result, sizeof result);
        }
      }
    });
    j += run.outputs;
  }
}

template <class Fold, class In>
HWY_NOINLINE float sum_blocks(Fold fold, const std::byte* src, std::int64_t count) {
  double total = 0;
  for (std::int64_t x = 0; x < count; x += kLaneSumBlock) {
    const std::int64_t length = std::min(kLaneSumBlock, count - x);
    total += ContiguousFold<Fold, In>::of(fold, length)(src + x * sizeof(In));
  }
  return static_cast<float>(total);
}

template <class Fold, class In>
void long_window_of_floats(const Block& block, const LongWindow& params) {
  const Fold fold = fold_for<Fold>(params);
  for_each_long_run(block, params, [&](const Run& run, const auto& windows) RESPOOL_BODY {
    const auto whole = ContiguousFold<Fold, In>::of(fold, run.count);
    const float scale = params.scale(run, block);
    windows([&](const std::byte* src) RESPOOL_BODY {
      if constexpr (!Fold::kRounds) return whole(src);
      return scale * (whole.count > kLaneSumBlock ? sum_blocks<Fold, In>(fold, src, whole.count)
                                                  : whole(src));
    });
  });
}

template <class Fold, class T>
void long_window_in_wide_lanes(const Block& block, const LongWindow& params) {
  using D = hn::ScalableTag<T>;
  Widener<T, kLaneSumBlock> widener(params);
  for_each_long_run(block, params, [&](const Run& run, const auto& windows) RESPOOL_BODY {
    windows([&](const std::byte* src) RESPOOL_BODY {
      [[maybe_unused]] WideTotal total = WideTotal::zero();
      auto best = Fold::identity(D{});
      for (std::int64_t x = 0; x < run.count; x += kLaneSumBlock) {
        const std::int64_t length = std::min(kLaneSumBlock, run.count - x);
        const auto fold = ContiguousFold<Fold, T, D>::of(fold_for<Fold>(params), length);
        const auto part = hn::Set(D{}, fold(widener(src, x, length)));
        if constexpr (Fold::kRounds) total.add(part);
        best = Fold::combine(best, part);
      }
      if constexpr (Fold::kRounds) {
        const double divisor = static_cast<double>(run.divisor) * block.divisor;
        return hn::GetLane(total.value()) / (params.mean && run.count > 0 ? divisor : 1);
      } else {
        return hn::GetLane(best);
      }
    });
  });
}

// T is uint8 or int16, for which CPUs have the quickest sums. The other type of each size is folded
// as T too, by flipping the top bit of each sample and taking what that adds from the result.
template <bool kSums, class T, class Out>
void long_window_of_integers(const Block& block, const LongWindow& params) {
  using D = hn::ScalableTag<T>;
  const D d;
  constexpr std::int64_t kStep = kLanes<D>;
  const std::int64_t lift = params.src_type == DataType::int8     ? 128
                            : params.src_type == DataType::uint16 ? -32768
                                                                  : 0;
  const auto flip = hn::Set(d, static_cast<T>(lift));
  const auto widened = [&](hn::Vec<D> v) RESPOOL_BODY {
    if constexpr (sizeof(T) == 1) {
      return hn::SumsOf8(v);
    } else {
      return hn::WidenMulPairwiseAdd(hn::RepartitionToWide<D>{}, v, hn::Set(d, 1));
    }
  };
  for_each_long_run(block, params, [&](const Run& run, const auto& windows) RESPOOL_BODY {
    const std::int64_t count = run.count;
    const std::int64_t whole = count / kStep * kStep;
    // The taps that are left over are read as the last whole vector, less those already counted.
    const auto fresh =
        whole == 0 ? hn::FirstN(d, count) : hn::Not(hn::FirstN(d, whole + kStep - count));
    windows([&](const std::byte* src) RESPOOL_BODY {
      const auto load = [&](std::int64_t x) RESPOOL_BODY {
        return hn::Xor(hn::LoadU(d, elements<T>(src) + x), flip);
      };
      auto end =
          whole > 0 ? load(count - kStep) : hn::Xor(load_bytes(d, src, count * sizeof(T)), flip);
      if constexpr (kSums) {
        auto sums = widened(hn::IfThenElseZero(fresh, end));
        const hn::DFromV<decltype(sums)> wide;
        std::int64_t total = -lift * count;
        std::int64_t x = 0;
        do {
          const std::int64_t stop = std::min(x + kMostInt32Terms, whole);
          for (; x < stop; x += kStep) sums = hn::Add(sums, widened(load(x)));
          total += static_cast<std::int64_t>(hn::ReduceSum(wide, sums));
          sums = hn::Zero(wide);
        } while (x < whole);
        return static_cast<Out>(total);
      } else {
        end = hn::IfThenElse(fresh, end, Max<false>::identity(d));
        for (std::int64_t x = 0; x < whole; x += kStep) end = hn::Max(end, load(x));
        return static_cast<Out>(hn::ReduceMax(d, end) - lift);
      }
    });
  });
}

// Folds `count` pixels. `lanes` is laid out as kSumLanes pixels are, so the source is read in order
// whatever the count of channels. The results are its first pixel.
template <class In, class Fold>
HWY_INLINE void fold_pixels(Fold fold, const std::byte* src, std::int64_t count, std::int64_t pixel,
                            float* lanes) {
  const Floats d;
  const std::int64_t group = kSumLanes * pixel;
  const auto term = [&](std::int64_t x) RESPOOL_BODY {
    return fold.start(Whole<Floats, 1>{x}.template load<In>(src, 0));
  };
  const auto add = [&](std::int64_t lane, hn::Vec<Floats> v) RESPOOL_BODY {
    hn::StoreU(Fold::combine(hn::LoadU(d, lanes + lane), v), d, lanes + lane);
  };
  for (std::int64_t x = 0; x <= group; x += kWidth) hn::Store(Fold::identity(d), d, lanes + x);
  std::int64_t at = 0;
  std::int64_t left = count * pixel;
  for (; left >= 2 * group; at += 2 * group, left -= 2 * group) {
    for (std::int64_t x = 0; x < group; x += kWidth) {
      add(x, Fold::combine(term(at + x), term(at + group + x)));
    }
  }
  for (std::int64_t length = 0; left > 0; at += length, left -= length) {
    length = std::min(left, group);
    const std::int64_t first = at == 0 ? 0 : group - length;
    std::int64_t x = 0;
    for (; x + kWidth <= length; x += kWidth) add(first + x, term(at + x));
    if (x == length) continue;
    const auto part = Partial<Floats>{length - x}.template load<In>(src + (at + x) * sizeof(In), 0);
    add(first + x, hn::IfThenElse(hn::FirstN(d, length - x), fold.start(part), Fold::identity(d)));
  }
  for (std::int64_t half = group / 2; half >= pixel; half /= 2) {
    for (std::int64_t x = 0; x < half; x += kWidth) add(x, hn::LoadU(d, lanes + half + x));
  }
}

// A sum of very many integers is stored in float64, although each of its blocks is exact in
// float32.
template <class Fold, class In>
void long_window_of_pixels(const Block& block, const LongWindow& params) {
  const Run& run = block.columns.range->runs[0];
  const std::int64_t pixel = params.pixel;
  constexpr std::int64_t kBlock = kIs16BitInteger<In> ? 256 : kLaneSumBlock;
  const std::int64_t most = Fold::kRounds ? kBlock : std::max<std::int64_t>(run.count, 1);
  const float scale = params.scale(run, block);
  HWY_ALIGN float lanes[kSumLanes * (kWidestPixelInLanes + 1)];
  double totals[kWidestPixelInLanes];
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* src = block.src + y * block.rows.src_stride + run.first * pixel * sizeof(In);
    std::int64_t done = 0;
    do {
      fold_pixels<In>(fold_for<Fold>(params), src + done * pixel * sizeof(In),
                      std::min(most, run.count - done), pixel, lanes);
      for (std::int64_t c = 0; (run.count > most || params.precise) && c < pixel; ++c) {
        totals[c] = (done == 0 ? 0 : totals[c]) + lanes[c];
        lanes[c] = static_cast<float>(totals[c]);
      }
    } while ((done += most) < run.count);
    for (std::int64_t c = 0; c < pixel; c += kWidth) {
      hn::Store(Fold::finish(hn::Load(Floats{}, lanes + c), scale), Floats{}, lanes + c);
    }
    std::memcpy(block.dst + y * block.rows.dst_stride,
                params.precise ? static_cast<const void*>(totals) : lanes,
                pixel * bytes_of(params.dst_type));
  }
}

}  // namespace

Kernel<LongWindow> find(const LongWindow& params) {
  return find_pooling(params, [&]<class Fold, class In, class Out>() {
    if constexpr ((sizeof(In) == 1 || kIs16BitInteger<In>)&&(sizeof(Out) == 4 ||
                                                             std::is_same_v<Fold, Sum>)) {
      using T = std::conditional_t<sizeof(In) == 1, std::uint8_t, std::int16_t>;
      return params.pixel > 1 ? long_window_of_pixels<Fold, In>
                              : long_window_of_integers<Fold::kRounds, T, Out>;
    } else if constexpr (sizeof(Out) == 8) {
      return long_window_in_wide_lanes<Fold, Out>;
    } else {
      return params.pixel > 1 ? long_window_of_pixels<Fold, In> : long_window_of_floats<Fold, In>;
    }
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
