// Each vector is loaded, adjusted and stored. Alpha is applied in float32, which has a division.
#include "kernels/filter/adjust.hpp"

#include "kernels/simd/blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

// Each lane holds one pixel, or one sample of a plane.
using PixelLanes = hn::ScalableTag<std::int32_t>;
using PixelVector = hn::Vec<PixelLanes>;

// Both directions are `colour * factor + offset`, rounded down. The exact value lies at least 1/510
// from where it would round the other way, and float32 errs by far less.
struct AlphaFactor {
  hn::Vec<Floats> factor;
  hn::Vec<Floats> offset;

  static HWY_INLINE AlphaFactor of(Adjustment adjustment, PixelVector alpha) {
    const Floats d;
    const auto share = hn::Mul(hn::ConvertTo(d, alpha), hn::Set(d, 1.0F / 255));
    if (adjustment == Adjustment::premultiply) return {share, hn::Set(d, 0.5F)};
    const auto one = hn::Set(d, 1.0F);
    return {hn::Div(one, hn::IfThenElse(hn::Eq(share, hn::Zero(d)), one, share)),
            hn::Set(d, 1.0F / 512)};
  }

  HWY_INLINE PixelVector operator()(PixelVector colour) const {
    const Floats d;
    const auto value = hn::MulAdd(hn::ConvertTo(d, colour), factor, offset);
    return hn::ConvertInRangeTo(PixelLanes{}, hn::Min(value, hn::Set(d, 255.0F)));
  }
};

// Calls `body(src, dst, count)` for each vector of columns in each row. Only a row's last vector
// may have fewer than `kLanes<D>`.
template <class D, class Body>
HWY_INLINE void for_each_vector(const Block& given, const Body& body) {
  const Block block = given;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* src = block.src + y * block.rows.src_stride;
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    for (std::int64_t x = 0; x < block.columns.count; x += kLanes<D>) {
      body(src + x * block.columns.src_stride, dst + x * block.columns.dst_stride,
           std::min(kLanes<D>, block.columns.count - x));
    }
  }
}

template <class D>
HWY_INLINE hn::Vec<D> load_up_to(D d, const std::byte* from, std::int64_t count) {
  using T = hn::TFromD<D>;
  if (HWY_LIKELY(count == kLanes<D>)) return hn::LoadU(d, elements<T>(from));
  return load_bytes(d, from, count * sizeof(T));
}

// `Pixel` is the unsigned type that is as wide as a pixel, whose top byte is alpha.
template <class Pixel>
void adjust_interleaved(const Block& block, const Adjust& params) {
  constexpr int kColours = sizeof(Pixel) - 1;
  const hn::Rebind<Pixel, PixelLanes> stored;
  const auto byte = hn::Set(PixelLanes{}, 0xFF);
  const Adjustment adjustment = params.adjustment;
  for_each_vector<PixelLanes>(
      block, [&](const std::byte* src, std::byte* dst, std::int64_t count) RESPOOL_BODY {
        PixelVector pixels;
        if constexpr (sizeof(Pixel) == 4) {
          pixels = load_up_to(PixelLanes{}, src, count);
        } else {
          pixels = hn::PromoteTo(PixelLanes{}, load_up_to(stored, src, count));
        }
        const auto channel = [&](int c) RESPOOL_BODY {
          return hn::And(hn::ShiftRightSame(pixels, 8 * c), byte);
        };
        auto result = channel(kColours);
        const AlphaFactor weigh = AlphaFactor::of(adjustment, result);
        unrolled<kColours>([&](int i) RESPOOL_BODY {
          result = hn::Or(hn::ShiftLeft<8>(result), weigh(channel(kColours - 1 - i)));
        });
        if constexpr (sizeof(Pixel) == 4) {
          store_up_to(result, dst, count * sizeof(Pixel));
        } else {
          store_up_to(hn::DemoteTo(stored, result), dst, count * sizeof(Pixel));
        }
      });
}

template <class T>
void adjust_pixels(const Block& block, const Adjust& params) {
  if (params.interleaved && block.planes.count == 4)
    return adjust_interleaved<std::uint32_t>(block, params);
  if (params.interleaved) return adjust_interleaved<std::uint16_t>(block, params);
  const hn::Rebind<T, PixelLanes> stored;
  const Loop channels = block.planes;
  const std::int64_t last = channels.count - 1;
  const Adjustment adjustment = params.adjustment;
  for_each_vector<PixelLanes>(
      block, [&](const std::byte* src, std::byte* dst, std::int64_t count) RESPOOL_BODY {
        const auto alpha = load_up_to(stored, src + last * channels.src_stride, count);
        const AlphaFactor weigh = AlphaFactor::of(adjustment, hn::PromoteTo(PixelLanes{}, alpha));
        for (std::int64_t c = 0; c < last; ++c) {
          const auto colour = load_up_to(stored, src + c * channels.src_stride, count);
          store_up_to(hn::DemoteTo(stored, weigh(hn::PromoteTo(PixelLanes{}, colour))),
                      dst + c * channels.dst_stride, count);
        }
        store_up_to(alpha, dst + last * channels.dst_stride, count);
      });
}

template <class T>
void adjust_values(const Block& block, const Adjust& params) {
  using D = hn::ScalableTag<T>;
  const bool rounds = params.adjustment == Adjustment::round;
  const auto lowest = hn::Set(D{}, static_cast<T>(params.range.lowest));
  const auto highest = hn::Set(D{}, static_cast<T>(params.range.highest));
  for_each_vector<D>(block,
                     [&](const std::byte* src, std::byte* dst, std::int64_t count) RESPOOL_BODY {
                       const auto values = load_up_to(D{}, src, count);
                       store_up_to(rounds ? hn::Round(values) : hn::Clamp(values, lowest, highest),
                                   dst, count * sizeof(T));
                     });
}

}  // namespace

Kernel<Adjust> find(const Adjust& params) {
  return find_typed<Adjust>({params.type, params.type}, []<class T, class /*Out*/>() {
    if constexpr (sizeof(T) == 1) {
      return adjust_pixels<T>;
    } else {
      return adjust_values<T>;
    }
  });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
