#include "kernels/filter/adjust.hpp"

#include "kernels/common/elements.hpp"

namespace respool::filter::scalar {
namespace {

int weigh_by_alpha(Adjustment adjustment, int colour, int alpha) {
  if (adjustment == Adjustment::premultiply) return (colour * alpha + 127) / 255;
  return alpha == 0 ? colour : std::min(colour * 255 / alpha, 255);
}

void adjust_pixel(const std::byte* src, std::byte* dst, const Loop& channels,
                  const Adjust& params) {
  const std::int64_t last = channels.count - 1;
  const int alpha = read<std::uint8_t>(src + last * channels.src_stride);
  for (std::int64_t c = 0; c <= last; ++c) {
    const int sample = read<std::uint8_t>(src + c * channels.src_stride);
    dst[c * channels.dst_stride] = static_cast<std::byte>(
        c == last ? alpha : weigh_by_alpha(params.adjustment, sample, alpha));
  }
}

void adjust_value(const std::byte* src, std::byte* dst, const Loop& /*channels*/,
                  const Adjust& params) {
  const auto value = load<double>(params.type, src);
  store(params.type, dst,
        params.adjustment == Adjustment::round
            ? std::rint(value)
            : std::clamp(value, params.range.lowest, params.range.highest));
}

template <auto kAdjustOne>
void adjust(const Block& block, const Adjust& params) {
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* src = block.src + y * block.rows.src_stride;
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    for (std::int64_t x = 0; x < block.columns.count; ++x) {
      kAdjustOne(src + x * block.columns.src_stride, dst + x * block.columns.dst_stride,
                 block.planes, params);
    }
  }
}

}  // namespace

Kernel<Adjust> find(const Adjust& params) {
  return involves_alpha(params.adjustment) ? adjust<adjust_pixel> : adjust<adjust_value>;
}

}  // namespace respool::filter::scalar
