// Copying pixels that run backwards or have gaps.
#include "kernels/params/regroup.hpp"

#include "kernels/vector/pieces.hpp"
#include "kernels/vector/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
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

template <bool kGaps>
void regroup(const Block& block, const Regroup& params) {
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
  // Whole vectors reach into the pixels on either side, so those at a row's ends are exact.
  const std::int64_t spare = (kBytes - 1) / pixel + 1;
  for (std::int64_t y = 0; y < rows.count; ++y) {
    const std::byte* from = src + y * rows.src_stride;
    std::byte* to = dst + y * rows.dst_stride;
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
      if (kGaps) prefetch(low, step > 0 ? 2 * kFarAhead : -2 * kFarAhead);
      const WindowVector window = kGaps ? hn::MaskedLoad(wanted, d, elements<std::uint8_t>(low))
                                        : hn::LoadU(d, elements<std::uint8_t>(low));
      hn::StoreU(shuffle_window(window, places), d, elements<std::uint8_t>(to + x * pixel));
    }
    for (; x < count; x += most) move_exactly(x);
  }
}

}  // namespace

Kernel<Regroup> find([[maybe_unused]] const Regroup& params) {
  if constexpr (kTarget.masks) {
    if (params.wanted != 0) return regroup<kTarget.masks>;
  }
  return regroup<false>;
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
