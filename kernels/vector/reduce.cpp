// Shape::reduce: long contiguous windows, folded in kReduceLanes lanes whatever the vector width.
// Shape::find_nan is a reduction too.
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

template <class In, class Fold>
HWY_INLINE float fold_block(Fold fold, const std::byte* src, std::int64_t count) {
  const Floats d;
  hn::Vec<Floats> lanes[kVectors];
  for (auto& vector : lanes) vector = Fold::identity(d);
  const auto term = [&](std::int64_t x, int i) RESPOOL_BODY {
    return fold.start(Whole<Floats, kVectors>{x}.template load<In>(src, i));
  };
  std::int64_t x = 0;
  for (; x + 2 * kReduceLanes <= count; x += 2 * kReduceLanes) {
    for (int i = 0; i < kVectors; ++i) {
      lanes[i] = Fold::combine(lanes[i], Fold::combine(term(x, i), term(x + kReduceLanes, i)));
    }
  }
  if (x + kReduceLanes <= count) {
    for (int i = 0; i < kVectors; ++i) lanes[i] = Fold::combine(lanes[i], term(x, i));
    x += kReduceLanes;
  }
  for (int i = 0; i < kVectors && x < count; ++i) {
    const auto lane = hn::Iota(d, i * kLanes<Floats>);
    if (HWY_LIKELY(count >= kReduceLanes)) {
      const auto counted = hn::Lt(lane, hn::Set(d, static_cast<float>(kReduceLanes - (count - x))));
      lanes[i] = Fold::combine(
          lanes[i], hn::IfThenElse(counted, Fold::identity(d), term(count - kReduceLanes, i)));
    } else if (const std::int64_t first = i * kLanes<Floats>; first < count) {
      const auto part = Part<Floats>{count - first}.template load<In>(src + first * sizeof(In), 0);
      lanes[i] = hn::IfThenElse(hn::Lt(lane, hn::Set(d, static_cast<float>(count))),
                                fold.start(part), lanes[i]);
    }
  }
  for (int half = kVectors / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) lanes[i] = Fold::combine(lanes[i], lanes[i + half]);
  }
  return fold_lanes<Fold>(d, lanes[0]);
}

template <class In, class Fold>
HWY_NOINLINE float sum_blocks(Fold fold, const std::byte* src, std::int64_t count) {
  double total = 0;
  for (std::int64_t x = 0; x < count; x += kReduceBlock) {
    total += fold_block<In>(fold, src + x * sizeof(In), std::min(kReduceBlock, count - x));
  }
  return static_cast<float>(total);
}

template <class Fold, class In>
void reduce(const Block& given, const Setup& setup) {
  const Block block = given;
  const Fold fold{setup.power};
  const auto fold_window = [&](const Run& run, std::int64_t y, std::int64_t j) RESPOOL_BODY {
    const std::byte* src = block.src + y * block.rows.src_stride + run.first * sizeof(In);
    float result = Fold::kAdds && run.count > kReduceBlock ? sum_blocks<In>(fold, src, run.count)
                                                           : fold_block<In>(fold, src, run.count);
    if constexpr (Fold::kAdds) result *= run.scale;
    hwy::CopyBytes<sizeof result>(
        &result, block.dst + y * block.rows.dst_stride + j * block.columns.dst_stride);
  };
  if (block.columns.count == 1) {  // With one window, its masks are worked out once.
    const Run run = block.runs[0];
    for (std::int64_t y = 0; y < block.rows.count; ++y) fold_window(run, y, 0);
    return;
  }
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    for (std::int64_t j = 0; j < block.columns.count; ++j) fold_window(block.runs[j], y, j);
  }
}

void find_nan(const Block& block, const Setup& /*setup*/) {
  const Floats d;
  auto found = hn::MaskFalse(d);
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* src = block.src + y * block.rows.src_stride;
    for_each_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      for (int i = 0; i < Piece::kVectors; i += 2) {
        found = hn::Or(found,
                       hn::IsEitherNaN(piece.template load<float>(src, i),
                                       piece.template load<float>(src, (i + 1) % Piece::kVectors)));
      }
    });
  }
  if (!hn::AllFalse(d, found)) *block.dst = std::byte{1};
}

}  // namespace
}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();

respool::Kernel respool::RESPOOL_TARGET::find_reduce(const Setup& setup) {
  if (setup.shape == Shape::find_nan)
    return setup.src_type == DataType::float32 ? find_nan : nullptr;
  if (setup.dst_type != DataType::float32) return nullptr;
  switch (setup.op) {
    case Op::sum:
      return AllTypes::find(setup.src_type, []<class In>() { return reduce<Sum<false>, In>; });
    case Op::power_sum:
      return FloatTypes::find(setup.src_type, []<class In>() { return reduce<Sum<true>, In>; });
    default:
      return AllTypes::find(setup.src_type,
                            []<class In>() { return reduce<Max<!std::is_integral_v<In>>, In>; });
  }
}
