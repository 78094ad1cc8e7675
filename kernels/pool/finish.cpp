// Each of these maps a block element by element. Where divisors vary along a row, a piece of the
// columns works out its factors once, and then goes down all the rows.
#include "kernels/pool/finish.hpp"

#include "kernels/pool/folds_simd.hpp"
#include "kernels/simd/map.hpp"
#include "kernels/simd/shorts.hpp"
#include "kernels/simd/wide.hpp"
#include "tables/float_guard.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

template <class Out>
void take_roots(const Block& block, const Finishing& params) {
  using D = LanesFor<Out>;
  const D d;
  const double exponent = 1 / params.power;
  const auto least = hn::Set(d, static_cast<hn::TFromD<D>>(params.trusted.least));
  const auto greatest = hn::Set(d, static_cast<hn::TFromD<D>>(params.trusted.greatest));
  auto any_untrusted = hn::FirstN(d, 0);
  const auto root = [&](hn::Vec<D> sum, std::int64_t /*x*/ = 0) RESPOOL_BODY {
    const auto untrusted =
        hn::Or(hn::And(hn::Gt(sum, hn::Zero(d)), hn::Lt(sum, least)), hn::Gt(sum, greatest));
    any_untrusted = hn::Or(any_untrusted, untrusted);
    return hn::IfThenZeroElse(untrusted, exponent == 0.5 ? hn::Sqrt(sum) : raise(sum, exponent));
  };
  if constexpr (sizeof(Out) == 8) {
    map_wide<Out, Out>(block, root);
  } else {
    map<float, Out>(block, root);
  }
  if (!hn::AllFalse(d, any_untrusted)) FloatGuard::raise(FloatFlag::underflow);
}

// multiplier() in each lane.
template <class V>
HWY_INLINE V multipliers(const Quantization& q, V divisors) {
  using D = hn::DFromV<V>;
  const hn::Repartition<double, D> d;
  const auto half = [&](auto divisor) RESPOOL_BODY {
    const auto ratio = hn::Div(hn::Set(d, q.x_scale), hn::Mul(hn::Set(d, q.y_scale), divisor));
    return hn::DemoteTo(hn::Half<D>{},
                        hn::Min(ratio, hn::Set(d, std::numeric_limits<float>::max())));
  };
  return hn::Combine(D{}, half(hn::PromoteUpperTo(d, divisors)),
                     half(hn::PromoteLowerTo(d, divisors)));
}

// A multiplier of this saturates every sum of bytes but zero, and so does a result of this.
constexpr float kSaturating = 512;

// float32 holds only sums of up to most_exact_terms(). For those, a rounded quotient is a tie only
// if the exact one is, so rounding it again gives the right integer.
template <class Out>
void average_float_sums(const Block& block, const Finishing& params) {
  const Quantization q = params.quantization;
  const bool divides = params.finish == Finish::divide;
  const Operands usual{all(params.offset),
                       all(divides ? params.divisor : multiplier(q, params.divisor))};
  const auto operands = [&](std::int64_t x) RESPOOL_BODY {
    if (params.divisors == nullptr) return usual;
    const auto divisors = hn::Mul(all(params.divisor), hn::LoadU(Floats{}, params.divisors + x));
    return Operands{hn::Mul(usual.first, hn::LoadU(Floats{}, params.counts + x)),
                    divides ? divisors : multipliers(q, divisors)};
  };
  map_by_column<float, Out>(
      block, operands, [&](FloatVector sum, const Operands& own) RESPOOL_BODY {
        if (divides) return hn::Div(sum, own.second);
        const FloatVector scaled = hn::Mul(hn::Sub(sum, own.first), own.second);
        return hn::Add(hn::Round(hn::Clamp(scaled, all(-kSaturating), all(kSaturating))),
                       all(q.y_zero_point));
      });
}

// Averages of 16-bit samples. A division would take longer than all the folds, so each sum is
// multiplied by a reciprocal, and its exact remainder then corrects the product.
template <class In, class Out>
void divide_by_reciprocal(const Block& block, const Finishing& params) {
  const Operands usual{all(1 / params.divisor), all(params.divisor)};
  const float* reciprocals = params.reciprocals;
  const float* divisors = params.divisors;
  const auto operands = [&](std::int64_t x) RESPOOL_BODY {
    if (divisors == nullptr) return usual;
    return Operands{hn::Mul(usual.first, hn::LoadU(Floats{}, reciprocals + x)),
                    hn::Mul(usual.second, hn::LoadU(Floats{}, divisors + x))};
  };
  map_by_column<float, Out>(
      block, operands, [](FloatVector bits, const Operands& own) RESPOOL_BODY {
        const Floats d;
        const auto& [reciprocal, divisor] = own;
        if constexpr (std::is_integral_v<In>) {
          // The answer is `below` or the next integer, and a tie takes the even one.
          const hn::RebindToSigned<Floats> ints;
          const auto sum = hn::BitCast(ints, bits);
          const auto below =
              round_to_ints(d, hn::MulSub(hn::ConvertTo(d, sum), reciprocal, all(0.5)));
          const auto terms = round_to_ints(d, divisor);
          const auto left = hn::Sub(sum, hn::Mul(below, terms));
          const auto rises = hn::Gt(hn::OrAnd(hn::Add(left, left), below, hn::Set(ints, 1)), terms);
          return hn::ConvertTo(d, hn::Sub(below, hn::VecFromMask(ints, rises)));
        } else if constexpr (kIsBasic) {
          // Without a fused multiply-add, the remainder would not be exact.
          return hn::Div(bits, divisor);
        } else {
          const FloatVector rough = hn::Mul(bits, reciprocal);
          return hn::MulAdd(hn::NegMulAdd(rough, divisor, bits), reciprocal, rough);
        }
      });
}

// The quotients stay in float64, and a later pass rounds them.
template <class T>
void divide_wide_sums(const Block& block, const Finishing& params) {
  const hn::ScalableTag<T> d;
  const auto divisor = hn::Set(d, params.divisor);
  const float* divisors = params.divisors;
  map_wide<T, T>(block, [&](DoubleVector sum, std::int64_t x) RESPOOL_BODY {
    if (divisors == nullptr) return hn::Div(sum, divisor);
    const auto own = hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, Doubles>{}, divisors + x));
    return hn::Div(sum, hn::Mul(divisor, own));
  });
}

// Half of a vector of shorts as floats, which are 2^16 times too large. They are the lower or the
// upper lanes of each 16-byte block, and pack_blocks() puts those back in order.
template <class V>
HWY_INLINE auto scaled_half(V shorts, bool upper) {
  const hn::DFromV<V> d;
  const hn::Repartition<std::int32_t, decltype(d)> ints;
  const V spread = upper ? hn::InterleaveUpper(d, hn::Zero(d), shorts)
                         : hn::InterleaveLower(d, hn::Zero(d), shorts);
  return hn::ConvertTo(hn::Rebind<float, decltype(ints)>{}, hn::BitCast(ints, spread));
}

// Takes a vector of 16-bit sums to their averages, as the levels that store_shorts() takes.
template <class D>
struct ShortAverage {
  // Finish::divide multiplies by a reciprocal, and the product can miss a tie by 2^-15. Adding this
  // even number rounds that error away, but no true distance from a tie, which is at least 2^-8.
  static constexpr int kSnap = 6144;
  using F = hn::Repartition<float, D>;
  hn::Vec<D> offsets;
  hn::Vec<F> factors[2];
  hn::Vec<F> snap;
  hn::Vec<D> zero;

  static HWY_INLINE ShortAverage of(const Finishing& params) {
    const bool divides = params.finish == Finish::divide;
    const float factor =
        divides ? 1 / static_cast<float>(params.divisor)
                : std::min(multiplier(params.quantization, params.divisor), kSaturating);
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
                                                  hn::Set(F{}, kSaturating)));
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

// For sums of up to kMostShortTerms bytes, of either sign.
template <class In>
void average_short_sums(const Block& given, const Finishing& params) {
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
  // `average_of(i)` serves vector i of the piece.
  const auto finish = [&]<class Piece>(Piece piece, const std::byte* src, std::byte* dst,
                                       const auto& average_of) RESPOOL_BODY {
    decltype(load_shorts<In>(piece, src, 0)) levels[Piece::kVectors];
    unrolled<Piece::kVectors>(
        [&](int i) RESPOOL_BODY { levels[i] = average_of(i)(load_shorts<In>(piece, src, i)); });
    store_shorts<std::uint8_t>(piece, levels, middle, dst);
  };
  with_short_pieces(block.columns.count, [&]<class D>(D /*d*/, const auto& pieces) RESPOOL_BODY {
    const auto usual = ShortAverage<D>::of(params);
    if (params.divisors == nullptr) {
      return for_each_row([&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
        pieces([&](auto piece) RESPOOL_BODY {
          finish(piece, src, dst, [&](int /*i*/) RESPOOL_BODY { return usual; });
        });
      });
    }
    pieces([&]<class Piece>(Piece piece) RESPOOL_BODY {
      ShortAverage<D> own[Piece::kVectors];
      unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
        own[i] = usual;
        own[i].vary(params, piece.at(i));
      });
      for_each_row([&](const std::byte* src, std::byte* dst) RESPOOL_BODY {
        finish(piece, src, dst, [&](int i) RESPOOL_BODY { return own[i]; });
      });
    });
  });
}

}  // namespace

Kernel<Finishing> find(const Finishing& params) {
  return find_typed<Finishing>(params, [&]<class In, class Out>() {
    if constexpr (kIs16BitInteger<Out>) {
      return divide_by_reciprocal<In, Out>;
    } else if constexpr (std::is_integral_v<In>) {
      return average_short_sums<In>;
    } else if constexpr (std::is_integral_v<Out>) {
      return average_float_sums<Out>;
    } else if constexpr (sizeof(Out) == 8) {
      return params.finish == Finish::root ? take_roots<Out> : divide_wide_sums<Out>;
    } else {
      return take_roots<Out>;
    }
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
