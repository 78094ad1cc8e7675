// One load takes a window of the source, one byte shuffle puts its pixels in order, and one store
// writes them. The gaps between pixels are not ours to read: AVX-512 masks them out of the load,
// and the other targets load each pixel by itself.
#include "kernels/move/reorder_channels.hpp"

#include "kernels/simd/pieces.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::move::RESPOOL_TARGET {
namespace {

using ByteWindow = hn::CappedTag<std::uint8_t, kTarget.byte_window>;
using WindowVector = hn::Vec<ByteWindow>;

template <class V>
HWY_INLINE V shuffle_window(V window, V places) {
  if constexpr (kLanes<hn::DFromV<V>> == 16) {
    return hn::TableLookupBytes(window, places);
  } else {
    return hn::TableLookupLanes(window,
                                decltype(hn::IndicesFromVec(hn::DFromV<V>{}, places)){places.raw});
  }
}

// How far ahead to prefetch the source. A tile may take only part of each long row, so there the
// bytes that are needed next lie in a later row.
HWY_INLINE std::int64_t distance_ahead(const Loop& rows, std::int64_t step) {
  if (rows.count > 2 && std::abs(rows.src_stride) >= kFarAhead) return 2 * rows.src_stride;
  return step > 0 ? 2 * kFarAhead : -2 * kFarAhead;
}

template <bool kGaps>
void reorder(const Block& block, const ReorderChannels& params) {
  const ByteWindow d;
  constexpr std::int64_t kBytes = kLanes<ByteWindow>;
  const Loop rows = block.rows;
  const std::int64_t count = block.columns.count;
  const std::int64_t first = block.columns.dst_stride < 0 ? count - 1 : 0;
  const std::byte* src = block.src + first * block.columns.src_stride + params.src_low;
  std::byte* dst = block.dst + first * block.columns.dst_stride + params.dst_low;
  const std::int64_t pixel = std::abs(block.columns.dst_stride);
  const std::int64_t step =
      block.columns.dst_stride < 0 ? -block.columns.src_stride : block.columns.src_stride;
  const std::int64_t back = std::min<std::int64_t>(step, 0);
  const std::int64_t most = params.pixels;
  const std::int64_t span = params.src_span;
  const WindowVector places = hn::LoadU(d, params.places.data());
  const auto wanted = hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&params.wanted));
  const std::int64_t ahead = distance_ahead(rows, step);
  // A whole vector reaches this many pixels beyond its own, so near a row's ends only parts will
  // do.
  const std::int64_t spare = (kBytes - 1) / pixel + 1;
  for (std::int64_t y = 0; y < rows.count; ++y) {
    const std::byte* from = src + y * rows.src_stride;
    std::byte* to = dst + y * rows.dst_stride;
    // Touches no byte beyond the row. Fewer pixels that run backwards lie `nearer` the load's
    // start.
    const auto move_exactly = [&](std::int64_t x) RESPOOL_BODY {
      const std::int64_t taken = std::min(most, count - x);
      const std::byte* low = from + x * step + (taken - 1) * back;
      const std::int64_t length = (taken - 1) * std::abs(step) + span;
      const WindowVector window = kGaps ? hn::MaskedLoad(hn::And(wanted, hn::FirstN(d, length)), d,
                                                         elements<std::uint8_t>(low))
                                        : load_bytes(d, low, length);
      const auto nearer = hn::Set(d, static_cast<std::uint8_t>((most - taken) * back));
      const WindowVector moved = shuffle_window(window, hn::Add(places, nearer));
      if (taken * pixel == kBytes)
        return hn::StoreU(moved, d, elements<std::uint8_t>(to + x * pixel));
      store_bytes(moved, to + x * pixel, taken * pixel);
    };
    move_exactly(0);
    std::int64_t x = most;
    for (; x + spare <= count; x += most) {
      const std::byte* low = from + x * step + (most - 1) * back;
      if (kGaps) prefetch(low, ahead);
      const WindowVector window = kGaps ? hn::MaskedLoad(wanted, d, elements<std::uint8_t>(low))
                                        : hn::LoadU(d, elements<std::uint8_t>(low));
      hn::StoreU(shuffle_window(window, places), d, elements<std::uint8_t>(to + x * pixel));
    }
    for (; x < count; x += most) move_exactly(x);
  }
}

template <class T, class V>
HWY_INLINE V insert_bytes(V window, int place, const std::byte* from) {
  const hn::Repartition<T, hn::DFromV<V>> d;
  T value;
  hwy::CopyBytes<sizeof value>(from, &value);
  return hn::BitCast(hn::DFromV<V>{},
                     hn::InsertLane(hn::BitCast(d, window), place / sizeof value, value));
}

// For pixels of `kSpan` bytes with gaps between them, on a target without masks.
template <int kSpan>
void reorder_by_slots(const Block& block, const ReorderChannels& params) {
  const hn::Full128<std::uint8_t> d;
  constexpr int kBytes = kLanes<decltype(d)>;
  constexpr int kSlot = slot_for(kSpan);
  constexpr int kPixels = kBytes / kSlot;
  const Loop rows = block.rows;
  const std::int64_t count = block.columns.count;
  const std::int64_t step = block.columns.src_stride;
  const std::int64_t ahead = distance_ahead(rows, step);
  const std::byte* const src = block.src + params.src_low;
  std::byte* const dst = block.dst;
  const auto places = hn::LoadU(d, params.places.data());
  const auto load = [&](const std::byte* first, std::int64_t last) RESPOOL_BODY {
    auto window = hn::Zero(d);
    unrolled<kPixels>([&](int p) RESPOOL_BODY {
      const std::byte* from = first + std::min<std::int64_t>(p, last) * step;
      window = insert_bytes<hwy::UnsignedFromSize<kSpan == 3 ? 2 : kSpan>>(window, p * kSlot, from);
      if (kSpan == 3) window = insert_bytes<std::uint8_t>(window, p * kSlot + 2, from + 2);
    });
    return hn::TableLookupBytes(window, places);
  };
  for (std::int64_t y = 0; y < rows.count; ++y) {
    const std::byte* from = src + y * rows.src_stride;
    std::byte* to = dst + y * rows.dst_stride;
    std::int64_t x = 0;
    for (; x * kSpan + kBytes <= count * kSpan; x += kPixels) {
      prefetch(from, x * step + ahead);
      hn::StoreU(load(from + x * step, kPixels), d, elements<std::uint8_t>(to + x * kSpan));
    }
    for (; x < count; x += kPixels) {
      const std::int64_t taken = std::min<std::int64_t>(kPixels, count - x);
      store_bytes(load(from + x * step, taken - 1), to + x * kSpan, taken * kSpan);
    }
  }
}

}  // namespace

Kernel<ReorderChannels> find(const ReorderChannels& params) {
  if (params.wanted == 0) return reorder<false>;
  if constexpr (kTarget.masks) {
    return reorder<kTarget.masks>;
  } else {
    if (params.src_span == 1) return reorder_by_slots<1>;
    if (params.src_span == 2) return reorder_by_slots<2>;
    return params.src_span == 3 ? reorder_by_slots<3> : reorder_by_slots<4>;
  }
}

}  // namespace respool::move::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
