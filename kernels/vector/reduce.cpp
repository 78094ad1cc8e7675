// Long contiguous windows, folded in kReduceLanes lanes whatever the vector width.
#include "kernels/params/reduce.hpp"

#include <cstring>

#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"
#include "kernels/vector/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

constexpr int kLaneVectors = kReduceLanes / kLanes<Floats>;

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
  hn::Mask<Floats> spare[kLaneVectors];

  static HWY_INLINE BlockFold of(Fold fold, std::int64_t count) {
    const Floats d;
    BlockFold made{fold, count, {}};
    const auto ragged = hn::Set(d, static_cast<float>(count % kReduceLanes));
    for (int i = 0; i < kLaneVectors; ++i) {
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
      return fold.start(Whole<Floats, kLaneVectors>{x}.template load<In>(src, i));
    };
    const auto pair = [&](std::int64_t x, int i) RESPOOL_BODY {
      return Fold::combine(term(x, i), term(x + kReduceLanes, i));
    };
    hn::Vec<Floats> lanes[kLaneVectors];
    const std::int64_t paired = count & -(2 * kReduceLanes);
    for (int i = 0; i < kLaneVectors; ++i) lanes[i] = paired > 0 ? pair(0, i) : Fold::identity(d);
    std::int64_t x = 2 * kReduceLanes;
    // A maximum may take any order, so its chain of dependent steps can be shorter.
    for (; !Fold::kRounds && x + 8 * kReduceLanes <= paired; x += 8 * kReduceLanes) {
      for (int i = 0; i < kLaneVectors; ++i) {
        const auto four = [&](std::int64_t at) RESPOOL_BODY {
          return Fold::combine(pair(at, i), pair(at + 2 * kReduceLanes, i));
        };
        lanes[i] = Fold::combine(lanes[i], Fold::combine(four(x), four(x + 4 * kReduceLanes)));
      }
    }
    for (; x < paired; x += 2 * kReduceLanes) {
      for (int i = 0; i < kLaneVectors; ++i) lanes[i] = Fold::combine(lanes[i], pair(x, i));
    }
    if ((count & kReduceLanes) != 0) {
      for (int i = 0; i < kLaneVectors; ++i) lanes[i] = Fold::combine(lanes[i], term(paired, i));
    }
    if (HWY_UNLIKELY(count < kReduceLanes)) {
      for (std::int64_t i = 0, at = 0; i < kLaneVectors && at < count; ++i, at += kLanes<Floats>) {
        const auto part = Part<Floats>{count - at}.template load<In>(src + at * sizeof(In), 0);
        lanes[i] = hn::IfThenElse(spare[i], lanes[i], fold.start(part));
      }
    } else if (count % kReduceLanes != 0) {
      for (int i = 0; i < kLaneVectors; ++i) {
        const auto last = term(count - kReduceLanes, i);
        lanes[i] =
            Fold::combine(lanes[i], Fold::kRounds ? hn::IfThenZeroElse(spare[i], last) : last);
      }
    }
    for (int half = kLaneVectors / 2; half > 0; half /= 2) {
      for (int i = 0; i < half; ++i) lanes[i] = Fold::combine(lanes[i], lanes[i + half]);
    }
    return fold_lanes<Fold>(d, lanes[0]);
  }
};

template <class In, class Fold>
HWY_NOINLINE double sum_blocks(Fold fold, const std::byte* src, std::int64_t count) {
  double total = 0;
  for (std::int64_t x = 0; x < count; x += kReduceBlock) {
    total += BlockFold<In, Fold>::of(fold, std::min(kReduceBlock, count - x))(src + x * sizeof(In));
  }
  return total;
}

// Folds `count` pixels. The lanes of all channels lie as kReduceLanes pixels do, so the source is
// read in order. The results are the first pixel of `lanes`.
template <class In, class Fold>
HWY_INLINE void fold_pixels(Fold fold, const std::byte* src, std::int64_t count, std::int64_t pixel,
                            float* lanes) {
  const Floats d;
  const std::int64_t group = kReduceLanes * pixel;
  const auto term = [&](std::int64_t x) RESPOOL_BODY {
    return fold.start(Whole<Floats, 1>{x}.template load<In>(src, 0));
  };
  const auto add = [&](std::int64_t lane, hn::Vec<Floats> v) RESPOOL_BODY {
    hn::StoreU(Fold::combine(hn::LoadU(d, lanes + lane), v), d, lanes + lane);
  };
  for (std::int64_t x = 0; x <= group; x += kLanes<Floats>)
    hn::Store(Fold::identity(d), d, lanes + x);
  std::int64_t at = 0;
  std::int64_t left = count * pixel;
  for (; left >= 2 * group; at += 2 * group, left -= 2 * group) {
    for (std::int64_t x = 0; x < group; x += kLanes<Floats>) {
      add(x, Fold::combine(term(at + x), term(at + group + x)));
    }
  }
  for (std::int64_t length = 0; left > 0; at += length, left -= length) {
    length = std::min(left, group);
    // A ragged end takes the last lanes.
    const std::int64_t first = at == 0 ? 0 : group - length;
    std::int64_t x = 0;
    for (; x + kLanes<Floats> <= length; x += kLanes<Floats>) add(first + x, term(at + x));
    if (x == length) continue;
    const auto part = Part<Floats>{length - x}.template load<In>(src + (at + x) * sizeof(In), 0);
    add(first + x, hn::IfThenElse(hn::FirstN(d, length - x), fold.start(part), Fold::identity(d)));
  }
  for (std::int64_t half = group / 2; half >= pixel; half /= 2) {
    for (std::int64_t x = 0; x < half; x += kLanes<Floats>) add(x, hn::LoadU(d, lanes + half + x));
  }
}

// For a single window.
template <class Fold, class In>
HWY_NOINLINE void reduce_pixels(const Block& block, const Reduce& params) {
  const Run& run = block.columns.range->runs[0];
  const std::int64_t pixel = params.pixel;
  const std::int64_t most = Fold::kRounds ? kReduceBlock : std::max<std::int64_t>(run.count, 1);
  const float scale = params.scale(run, block);
  HWY_ALIGN float lanes[kReduceLanes * (kWidestReducedPixel + 1)];
  double totals[kWidestReducedPixel];
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    std::int64_t done = 0;
    do {
      fold_pixels<In>(
          Fold{params.power},
          block.src + y * block.rows.src_stride + (run.first + done) * pixel * sizeof(In),
          std::min(most, run.count - done), pixel, lanes);
      for (std::int64_t c = 0; (run.count > most || params.precise) && c < pixel; ++c) {
        totals[c] = (done == 0 ? 0 : totals[c]) + lanes[c];
        lanes[c] = static_cast<float>(totals[c]);
      }
    } while ((done += most) < run.count);
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    if (params.precise) {
      std::memcpy(dst, totals, pixel * sizeof(double));
      continue;
    }
    for (std::int64_t c = 0; c < pixel; c += kLanes<Floats>) {
      const auto results = Fold::finish(hn::Load(Floats{}, lanes + c), scale);
      if (pixel - c >= kLanes<Floats>) {
        Whole<Floats, 1>{c}.template store<float>({results}, dst);
      } else {
        Part<Floats>{pixel - c}.template store<float>({results}, dst + c * sizeof(float));
      }
    }
  }
}

// Calls `visit(run, windows)` for each Run, where `windows(fold)` calls `fold(src, dst)` for each
// of its windows in every row.
template <class In, class Visit>
HWY_INLINE void for_each_reduced_run(const Block& block, const Reduce& params, const Visit& visit) {
  std::int64_t j = 0;
  for (const Run& run : block.columns.range->runs) {
    const std::byte* src = block.src + run.first * sizeof(In);
    std::byte* dst = block.dst + j * block.columns.dst_stride;
    const std::int64_t step = run.count > 0 ? params.windows->stride * sizeof(In) : 0;
    // A run's own outputs go innermost if there are several, so that memory is read in order.
    Loop inner{run.outputs, step, block.columns.dst_stride};
    Loop outer = block.rows;
    if (run.outputs == 1) std::swap(inner, outer);
    visit(run, [&](const auto& fold) RESPOOL_BODY {
      for (std::int64_t y = 0; y < outer.count; ++y) {
        for (std::int64_t x = 0; x < inner.count; ++x) {
          fold(src + y * outer.src_stride + x * inner.src_stride,
               dst + y * outer.dst_stride + x * inner.dst_stride);
        }
      }
    });
    j += run.outputs;
  }
}

template <class Fold, class In>
void reduce_floats(const Block& block, const Reduce& params) {
  const Fold fold{params.power};
  for_each_reduced_run<In>(block, params, [&](const Run& run, const auto& windows) RESPOOL_BODY {
    const auto fold_block = BlockFold<In, Fold>::of(fold, run.count);
    const float scale = params.scale(run, block);
    windows([&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
      float result = Fold::kRounds && fold_block.count > kReduceBlock
                         ? static_cast<float>(sum_blocks<In>(fold, src, fold_block.count))
                         : fold_block(src);
      if constexpr (Fold::kRounds) result *= scale;
      hwy::CopyBytes<sizeof result>(&result, dst);
    });
  });
}

// Bytes are folded as they are, since any order is exact. Signed ones are lifted to unsigned.
template <bool kSums>
void reduce_bytes(const Block& block, const Reduce& params) {
  const Bytes d;
  const hn::Repartition<std::uint64_t, Bytes> longs;
  constexpr std::int64_t kStep = kLanes<Bytes>;
  const std::int64_t lift = params.src_type == DataType::int8 ? 128 : 0;
  const auto flip = hn::Set(d, static_cast<std::uint8_t>(lift));
  const bool precise = params.precise;
  const std::byte* readable_end =
      block.readable.empty() ? nullptr : block.readable.data() + block.readable.size();
  for_each_reduced_run<std::uint8_t>(
      block, params, [&](const Run& run, const auto& windows) RESPOOL_BODY {
        const std::int64_t count = run.count;
        const std::int64_t whole = count / kStep * kStep;
        // A ragged end is read as the last whole vector, less the bytes already counted.
        const auto fresh =
            whole == 0 ? hn::FirstN(d, count) : hn::Not(hn::FirstN(d, whole + kStep - count));
        windows([&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
          const auto load = [&](std::int64_t x) RESPOOL_BODY {
            return hn::LoadU(d, elements<std::uint8_t>(src + x));
          };
          const bool overreads =
              !kPartsAreCheap && readable_end != nullptr && readable_end - src >= kStep;
          const auto last = whole > 0   ? load(count - kStep)
                            : overreads ? load(0)
                                        : load_bytes(d, src, count);
          const auto end = hn::IfThenElseZero(fresh, hn::Xor(last, flip));
          std::int64_t result = 0;
          if constexpr (kSums) {
            auto sums = hn::SumsOf8(end);
            for (std::int64_t x = 0; x < whole; x += kStep) {
              sums = hn::Add(sums, hn::SumsOf8(hn::Xor(load(x), flip)));
            }
            result = static_cast<std::int64_t>(hn::ReduceSum(longs, sums)) - lift * count;
          } else {
            auto best = end;
            for (std::int64_t x = 0; x < whole; x += kStep)
              best = hn::Max(best, hn::Xor(load(x), flip));
            result = hn::ReduceMax(d, best) - lift;
          }
          const auto store = [&](auto value)
                                 RESPOOL_BODY { hwy::CopyBytes<sizeof value>(&value, dst); };
          precise ? store(static_cast<double>(result)) : store(static_cast<float>(result));
        });
      });
}

template <class Fold, class In>
Kernel<Reduce> find_reduction(const Reduce& params) {
  if (params.pixel > 1) return reduce_pixels<Fold, In>;
  if constexpr (sizeof(In) == 1) {
    return reduce_bytes<Fold::kRounds>;
  } else {
    return reduce_floats<Fold, In>;
  }
}

}  // namespace

Kernel<Reduce> find(const Reduce& params) {
  const bool sums_bytes = is_8_bit_integer(params.src_type) && !params.is_max();
  if (params.precise && !sums_bytes) return find_wide(params);
  // Wide vectors gain nothing where lanes are folded often, or every load crosses a cache line.
  const std::int64_t length = params.windows->kernel;
  const bool ragged = params.src_type == DataType::float32 && length % kReduceLanes != 0;
  const bool prefers_narrower =
      params.pixel == 1 && (bytes_of(params.src_type) > 1 ? ragged || length < 4 * kReduceLanes
                                                          : length < kLanes<Bytes>);
  if (const auto narrower = find_narrower(params, prefers_narrower)) return narrower;
  if (params.combine == Combine::power_sum) {
    return FloatTypes::find(params.src_type,
                            [&]<class In>() { return find_reduction<Sum<true>, In>(params); });
  }
  return AllTypes::find(params.src_type, [&]<class In>() {
    if (!params.is_max()) return find_reduction<Sum<false>, In>(params);
    if constexpr (std::is_integral_v<In>) {
      return find_reduction<Max<false>, In>(params);
    } else {
      return find_max(params, [&]<class Fold>() { return find_reduction<Fold, In>(params); });
    }
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
