// Long contiguous windows, folded in kReduceLanes lanes whatever the vector width.
#include "kernels/params/reduce.hpp"
#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

constexpr int kVectors = kReduceLanes / kLanes<Floats>;

// Lane i meets lane i + half, for ever smaller halves.
template <class Fold, class D>
HWY_INLINE float fold_lanes(D /*d*/, hn::Vec<D> v) {
  if constexpr (kLanes < D >> 4) {
    const hn::Half<D> half;
    return fold_lanes<Fold>(half, Fold::combine(hn::LowerHalf(half, v), hn::UpperHalf(half, v)));
  } else {
    v = Fold::combine(v, hn::Shuffle1032(v));
    return hn::GetLane(Fold::combine(v, hn::Shuffle2301(v)));
  }
}

// Folds `count` contiguous elements. What depends on the count alone is worked out once.
template <class In, class Fold>
struct BlockFold {
  Fold fold;
  std::int64_t count;
  // A ragged end is read as the last whole group of lanes, less those already counted.
  hn::Mask<Floats> spare[kVectors];

  static HWY_INLINE BlockFold of(Fold fold, std::int64_t count) {
    const Floats d;
    BlockFold made{fold, count, {}};
    const auto ragged = hn::Set(d, static_cast<float>(count % kReduceLanes));
    for (int i = 0; i < kVectors; ++i) {
      const auto lane = hn::Iota(d, i * kLanes<Floats>);
      made.spare[i] = count < kReduceLanes
                          ? hn::Ge(lane, ragged)
                          : hn::Lt(lane, hn::Sub(hn::Set(d, kReduceLanes), ragged));
    }
    return made;
  }

  HWY_INLINE float operator()(const std::byte* src) const {
    const Floats d;
    const auto term = [&](std::int64_t x, int i) RESPOOL_BODY {
      return fold.start(Whole<Floats, kVectors>{x}.template load<In>(src, i));
    };
    const auto pair = [&](std::int64_t x, int i) RESPOOL_BODY {
      return Fold::combine(term(x, i), term(x + kReduceLanes, i));
    };
    hn::Vec<Floats> lanes[kVectors];
    const std::int64_t paired = count & -(2 * kReduceLanes);
    for (int i = 0; i < kVectors; ++i) lanes[i] = paired > 0 ? pair(0, i) : Fold::identity(d);
    for (std::int64_t x = 2 * kReduceLanes; x < paired; x += 2 * kReduceLanes) {
      for (int i = 0; i < kVectors; ++i) lanes[i] = Fold::combine(lanes[i], pair(x, i));
    }
    if ((count & kReduceLanes) != 0) {
      for (int i = 0; i < kVectors; ++i) lanes[i] = Fold::combine(lanes[i], term(paired, i));
    }
    if (HWY_UNLIKELY(count < kReduceLanes)) {
      for (std::int64_t i = 0, x = 0; i < kVectors && x < count; ++i, x += kLanes<Floats>) {
        const auto part = Part<Floats>{count - x}.template load<In>(src + x * sizeof(In), 0);
        lanes[i] = hn::IfThenElse(spare[i], lanes[i], fold.start(part));
      }
    } else if (count % kReduceLanes != 0) {
      for (int i = 0; i < kVectors; ++i) {
        const auto last = term(count - kReduceLanes, i);
        lanes[i] = Fold::combine(lanes[i], Fold::kAdds ? hn::IfThenZeroElse(spare[i], last) : last);
      }
    }
    for (int half = kVectors / 2; half > 0; half /= 2) {
      for (int i = 0; i < half; ++i) lanes[i] = Fold::combine(lanes[i], lanes[i + half]);
    }
    return fold_lanes<Fold>(d, lanes[0]);
  }
};

template <class In, class Fold>
HWY_NOINLINE float sum_blocks(Fold fold, const std::byte* src, std::int64_t count) {
  double total = 0;
  for (std::int64_t x = 0; x < count; x += kReduceBlock) {
    total += BlockFold<In, Fold>::of(fold, std::min(kReduceBlock, count - x))(src + x * sizeof(In));
  }
  return static_cast<float>(total);
}

template <class Fold, class In>
void reduce(const Block& block, const Reduce& params) {
  const Fold fold{params.power};
  std::int64_t j = 0;
  for (const Run& run : block.columns.range->runs) {
    const auto fold_block = BlockFold<In, Fold>::of(fold, run.count);
    const float scale = params.scale(run, block);
    const std::byte* src = block.src + run.first * sizeof(In);
    std::byte* dst = block.dst + j * block.columns.dst_stride;
    const std::ptrdiff_t step = run.count > 0 ? params.windows->stride * sizeof(In) : 0;
    // A run's own outputs go innermost if there are several, so that memory is read in order.
    Loop inner{run.outputs, step, block.columns.dst_stride};
    Loop outer = block.rows;
    if (run.outputs == 1) std::swap(inner, outer);
    for (std::int64_t y = 0; y < outer.count; ++y) {
      for (std::int64_t x = 0; x < inner.count; ++x) {
        const std::byte* window = src + y * outer.src_stride + x * inner.src_stride;
        float result = Fold::kAdds && fold_block.count > kReduceBlock
                           ? sum_blocks<In>(fold, window, fold_block.count)
                           : fold_block(window);
        if constexpr (Fold::kAdds) result *= scale;
        hwy::CopyBytes<sizeof result>(&result, dst + y * outer.dst_stride + x * inner.dst_stride);
      }
    }
    j += run.outputs;
  }
}

}  // namespace

Kernel<Reduce> find(const Reduce& params) {
  if (params.combine == Combine::power_sum) {
    return FloatTypes::find(params.src_type, []<class In>() { return reduce<Sum<true>, In>; });
  }
  return AllTypes::find(params.src_type, [&]<class In>() {
    if (!params.is_max()) return reduce<Sum<false>, In>;
    if constexpr (std::is_integral_v<In>) {
      return reduce<Max<false>, In>;
    } else {
      return find_max(params, []<class Fold>() { return reduce<Fold, In>; });
    }
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
