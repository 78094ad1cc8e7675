#include "kernels/vector/byte_means.hpp"

#include "kernels/vector/shorts.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// A sum times its divisor's reciprocal can miss a tie by 2^-15. Adding this even number rounds
// that away, but no true difference from a tie, which is at least 2^-8.
constexpr int kSnap = 6144;
// A greater multiplier saturates every sum but zero too.
constexpr float kLargestMultiplier = 512;

// 2^16 times the lower or the upper lanes of each block, which pack_blocks() puts back in order.
template <class V>
HWY_INLINE auto scaled_half(V shorts, bool upper) {
  const hn::DFromV<V> d;
  const hn::Repartition<std::int32_t, decltype(d)> ints;
  const V spread = upper ? hn::InterleaveUpper(d, hn::Zero(d), shorts)
                         : hn::InterleaveLower(d, hn::Zero(d), shorts);
  return hn::ConvertTo(hn::Rebind<float, decltype(ints)>{}, hn::BitCast(ints, spread));
}

// Takes a vector of sums to whole levels from mid-range.
template <class D>
struct MeanScale {
  using F = hn::Repartition<float, D>;
  hn::Vec<D> offsets;
  hn::Vec<F> factors[2];
  hn::Vec<F> snap;
  hn::Vec<D> zero;

  static HWY_INLINE MeanScale of(const Finishing& params) {
    const bool divides = params.finish == Finish::divide;
    const float factor =
        divides ? 1 / static_cast<float>(params.divisor)
                : std::min(multiplier(params.quantization, params.divisor), kLargestMultiplier);
    const auto factors = hn::Set(F{}, factor * 0x1p-16F);
    const int zero = divides ? -kSnap : params.quantization.y_zero_point;
    return {hn::Set(D{}, static_cast<std::int16_t>(params.offset)),
            {factors, factors},
            hn::Set(F{}, divides ? kSnap : 0),
            hn::Set(D{}, static_cast<std::int16_t>(zero - middle_of(params.dst_type)))};
  }

  // Brings in the tables' entries from column x.
  HWY_INLINE void vary(const Finishing& params, std::int64_t x) {
    const auto load = [&](const float* table) RESPOOL_BODY {
      return hn::OrderedDemote2To(D{}, round_to_ints(F{}, hn::LoadU(F{}, table + x)),
                                  round_to_ints(F{}, hn::LoadU(F{}, table + x + kLanes<F>)));
    };
    offsets = hn::Mul(offsets, load(params.counts));
    const auto unit = hn::Set(F{}, 0x1p-16F);
    unrolled<2>([&](int half) RESPOOL_BODY {
      const auto divisors = hn::Mul(scaled_half(load(params.divisors), half == 1),
                                    hn::Set(F{}, static_cast<float>(params.divisor) * 0x1p-16F));
      factors[half] = params.finish == Finish::divide
                          ? hn::Div(unit, divisors)
                          : hn::Mul(unit, hn::Min(multipliers(params.quantization, divisors),
                                                  hn::Set(F{}, kLargestMultiplier)));
    });
  }

  HWY_INLINE hn::Vec<D> operator()(hn::Vec<D> sums) const {
    sums = hn::Sub(sums, offsets);
    const auto rounded = [&](int half) RESPOOL_BODY {
      return round_to_ints(F{}, hn::MulAdd(scaled_half(sums, half == 1), factors[half], snap));
    };
    return hn::SaturatedAdd(pack_blocks(D{}, rounded(0), rounded(1)), zero);
  }
};

}  // namespace

void finish_byte_means(const Block& given, const Finishing& params) {
  const Block block = given;
  const int middle = middle_of(params.dst_type);
  const auto for_each_row = [&](const auto& visit) RESPOOL_BODY {
    for (std::int64_t p = 0; p < block.planes.count; ++p) {
      const std::byte* src = block.src + p * block.planes.src_stride;
      std::byte* dst = block.dst + p * block.planes.dst_stride;
      for (std::int64_t y = 0; y < block.rows.count; ++y) {
        visit(src + y * block.rows.src_stride, dst + y * block.rows.dst_stride);
      }
    }
  };
  const auto finish = [&]<class Piece>(Piece piece, const auto& scale_of, const std::byte* src,
                                       std::byte* dst) RESPOOL_BODY {
    decltype(load_shorts<std::int16_t>(piece, src, 0)) levels[Piece::kVectors];
    unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
      levels[i] = scale_of(i)(load_shorts<std::int16_t>(piece, src, i));
    });
    store_shorts<std::uint8_t>(piece, levels, middle, dst);
  };
  with_short_pieces(block.columns.count, [&]<class D>(D /*d*/, const auto& pieces) RESPOOL_BODY {
    const auto usual = MeanScale<D>::of(params);
    if (params.divisors == nullptr) {
      return for_each_row([&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
        pieces([&](auto piece) RESPOOL_BODY {
          finish(
              piece, [&](int /*i*/) RESPOOL_BODY { return usual; }, src, dst);
        });
      });
    }
    pieces([&]<class Piece>(Piece piece) RESPOOL_BODY {
      MeanScale<D> own[Piece::kVectors];
      unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
        own[i] = usual;
        own[i].vary(params, piece.at(i));
      });
      for_each_row([&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
        finish(
            piece, [&](int i) RESPOOL_BODY { return own[i]; }, src, dst);
      });
    });
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
