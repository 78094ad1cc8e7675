// Interpolation of planes. This walk's vectors are a stretch of a row, too many for registers, so
// it holds them in a ring in the first-level cache. In return it writes its output in order.
#include "kernels/params/weigh_planes.hpp"

#include "kernels/vector/walk.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// The ring and the table of a stretch should stay in the first-level cache together.
constexpr std::int64_t kRingFloats = 2048;

// Some Patches of a row.
struct Stretch {
  const Patch* patches;
  const std::int32_t* entries;
  std::int64_t count;
  std::int64_t whole;   // The first ones, which store a whole vector.
  std::int64_t loaded;  // Elements in each load, on a target with masks.
  // From what is read or written now to what should be fetched.
  std::ptrdiff_t read_ahead;
  std::ptrdiff_t write_ahead;
};

template <class In, int kTaps>
HWY_INLINE hn::Vec<Floats> weigh_within(const std::byte* src, std::int64_t loaded,
                                        const std::int32_t* entries) {
  const Floats d;
  const hn::RebindToSigned<Floats> ints;
  const auto first = kPartsAreCheap ? Part<Floats>{loaded}.template load<In>(src, 0)
                                    : Whole<Floats, 1>{0}.template load<In>(src, 0);
  hn::Vec<Floats> sum;
  unrolled<kTaps>([&](int t) RESPOOL_BODY {
    const auto lanes = hn::IndicesFromVec(d, hn::Load(ints, entries + 2 * t * kWidth));
    const auto weights = hn::BitCast(d, hn::Load(ints, entries + (2 * t + 1) * kWidth));
    hn::Vec<Floats> tap;
    if constexpr (loaded_vectors(kTarget) == 1) {
      tap = hn::TableLookupLanes(first, lanes);
    } else {
      tap =
          hn::TwoTablesLookupLanes(d, first, Whole<Floats, 2>{0}.template load<In>(src, 1), lanes);
    }
    sum = t == 0 ? hn::Mul(tap, weights) : hn::MulAdd(tap, weights, sum);
  });
  return sum;
}

template <class In, class Out, int kTaps>
HWY_NOINLINE void walk_stretch(const Filter& filter, const Loop& given_rows, const Stretch& given,
                               const std::byte* src, std::byte* dst) {
  const Floats d;
  const Loop rows = given_rows;
  const Stretch stretch = given;
  const std::int32_t* sources = filter.sources + rows.range->out_begin * kTaps;
  const float* row_weights = filter.weights + rows.range->out_begin * kTaps;
  const std::int64_t first_input = rows.range->in_begin;
  // Source row i has slot i modulo kTaps, so the rows of one output never share a slot.
  HWY_ALIGN float ring[kTaps][kRingFloats / kTaps];
  std::int32_t in_slot[kTaps];
  for (std::int32_t& source : in_slot) source = -1;
  const auto slot_of = [](std::int32_t source) RESPOOL_BODY { return source & (kTaps - 1); };

  // Claims the source's slot, and returns what makes each of its vectors.
  const auto take_up = [&](std::int32_t source) RESPOOL_BODY {
    in_slot[slot_of(source)] = source;
    float* slot = ring[slot_of(source)];
    const std::byte* row = src + (source - first_input) * rows.src_stride;
    return [&, slot, row](std::int64_t i) RESPOOL_BODY {
      const std::byte* from = row + stretch.patches[i].src_offset * std::ptrdiff_t{sizeof(In)};
      const auto v =
          weigh_within<In, kTaps>(from, stretch.loaded, stretch.entries + i * 2 * kTaps * kWidth);
      prefetch(from, stretch.read_ahead);
      hn::Store(v, d, slot + i * kWidth);
      return v;
    };
  };
  const auto write_row = [&](const auto& newest) RESPOOL_BODY {
    hn::Vec<Floats> weights[kTaps];
    const float* held[kTaps];
    unrolled<kTaps>([&](int t) RESPOOL_BODY {
      weights[t] = hn::Set(d, row_weights[t]);
      held[t] = ring[slot_of(sources[t])];
    });
    const auto write = [&](std::int64_t i, auto piece) RESPOOL_BODY {
      auto sum = hn::Mul(hn::Load(d, held[0] + i * kWidth), weights[0]);
      unrolled<kTaps - 2>([&](int t) RESPOOL_BODY {
        sum = hn::MulAdd(hn::Load(d, held[t + 1] + i * kWidth), weights[t + 1], sum);
      });
      std::byte* to = dst + stretch.patches[i].dst_offset * sizeof(Out);
      piece.template store<Out>({hn::MulAdd(newest(i), weights[kTaps - 1], sum)}, to);
      prefetch(to, stretch.write_ahead);
    };
    std::int64_t i = 0;
    for (; i < stretch.whole; ++i) write(i, Whole<Floats, 1>{0});
    for (; i < stretch.count; ++i) write(i, Part<Floats>{stretch.patches[i].stored});
  };

  for (std::int64_t j = 0; j < rows.count; ++j, sources += kTaps, row_weights += kTaps) {
    if (j > 0) dst += rows.dst_stride;
    const auto is_held = [&](int t)
                             RESPOOL_BODY { return in_slot[slot_of(sources[t])] == sources[t]; };
    bool all_held = true;
    unrolled<kTaps - 1>([&](int t) RESPOOL_BODY { all_held &= is_held(t); });
    for (int t = 0; HWY_UNLIKELY(!all_held) && t < kTaps - 1; ++t) {
      if (is_held(t)) continue;
      const auto produce = take_up(sources[t]);
      for (std::int64_t i = 0; i < stretch.count; ++i) produce(i);
    }
    // The last row is made while the output is written, so its arithmetic hides.
    if (is_held(kTaps - 1)) {
      const float* last = ring[slot_of(sources[kTaps - 1])];
      write_row([&](std::int64_t i) RESPOOL_BODY { return hn::Load(d, last + i * kWidth); });
    } else {
      write_row(take_up(sources[kTaps - 1]));
    }
  }
}

template <class In, class Out, int kTaps>
void weigh_planes(const Block& block, const WeighPlanes& params) {
  const Patches& patches = params.patches;
  const std::int64_t first = patches.first[block.columns.range->tile];
  const std::int64_t end = patches.first[block.columns.range->tile + 1];
  const std::int64_t longest =
      ceil_div(end - first, ceil_div(end - first, kRingFloats / kTaps / kWidth));
  const std::int64_t rows_ahead = ceil_div(3 * kFarAhead, longest * kWidth * sizeof(Out));
  for (std::int64_t p = 0; p < block.planes.count; ++p) {
    for (std::int64_t begin = first; begin < end; begin += longest) {
      const std::int64_t count = std::min(longest, end - begin);
      Stretch stretch{patches.list + begin,
                      patches.vectors + begin * patches.entries_per_patch,
                      count,
                      count,
                      patches.short_row != 0 ? patches.short_row : kWidth,
                      rows_ahead * block.rows.src_stride,
                      rows_ahead * block.rows.dst_stride};
      while (stretch.whole > 0 && stretch.patches[stretch.whole - 1].stored < kWidth)
        --stretch.whole;
      walk_stretch<In, Out, kTaps>(*params.walked, block.rows, stretch,
                                   block.src + p * block.planes.src_stride,
                                   block.dst + p * block.planes.dst_stride);
    }
  }
}

}  // namespace

Kernel<WeighPlanes> find(const WeighPlanes& params) {
  return find_conversion_or_same<AllTypes, AllTypes>(params, [&]<class In, class Out>() {
    return find_taps<kWalkedFilterTaps>(params.patches.taps,
                                        []<int kTaps>() { return weigh_planes<In, Out, kTaps>; });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
