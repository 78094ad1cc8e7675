// Shape::map: a conversion of each element, with what the operator does after its last fold.
#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

using V = hn::Vec<Floats>;

HWY_INLINE V all(double value) { return hn::Set(Floats{}, static_cast<float>(value)); }

template <class Out, class Piece>
HWY_INLINE void store_results(Piece piece, V (&results)[Piece::kVectors], std::byte* dst) {
  if constexpr (std::is_same_v<Out, hwy::bfloat16_t>) {
    // Rounding could carry out of a NaN with low bits.
    for (V& v : results) {
      v = hn::IfThenElse(hn::IsNaN(v), all(std::numeric_limits<double>::quiet_NaN()), v);
    }
  }
  piece.template store<Out>(results, dst);
}

template <class In, class Out, class Function>
HWY_INLINE void map(const Block& given, const Function& function) {
  const Block block = given;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* src = block.src + y * block.rows.src_stride;
    for_each_piece(Floats{}, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      V results[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        results[i] = function(piece.template load<In>(src, i));
      }
      store_results<Out>(piece, results, block.dst + y * block.rows.dst_stride);
    });
  }
}

struct Operands {
  V first;
  V second;
};

// For operands that change along a row: `operands(x)` serves the vector at column x of every row.
template <class In, class Out, class Find, class Function>
HWY_INLINE void map_by_column(const Block& given, const Find& operands, const Function& function) {
  const Block block = given;
  for_each_piece(Floats{}, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
    Operands own[Piece::kVectors];
    for (int i = 0; i < Piece::kVectors; ++i) own[i] = operands(piece.at(i));
    for (std::int64_t y = 0; y < block.rows.count; ++y) {
      V results[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        results[i] =
            function(piece.template load<In>(block.src + y * block.rows.src_stride, i), own[i]);
      }
      store_results<Out>(piece, results, block.dst + y * block.rows.dst_stride);
    }
  });
}

template <class In, class Out>
void convert(const Block& block, const Setup& /*setup*/) {
  map<In, Out>(block, [](V v) RESPOOL_BODY { return v; });
}

struct Affine {
  bool clamps;
  V lowest;
  V highest;

  static HWY_INLINE Affine of(const ChannelFactors& factors) {
    return {factors.clamp, all(factors.clamp ? factors.lowest : 0),
            all(factors.clamp ? factors.highest : 0)};
  }
  HWY_INLINE V operator()(V v, const Operands& scale_and_bias) const {
    return hn::MulAdd(clamps ? hn::Clamp(v, lowest, highest) : v, scale_and_bias.first,
                      scale_and_bias.second);
  }
};

template <class In, class Out>
void affine(const Block& block, const Setup& setup) {
  const ChannelFactors factors = setup.factors;
  const auto first = static_cast<std::uint32_t>(block.first_channel);
  const auto apply = Affine::of(factors);
  if (!factors.interleaved) {
    const Operands own{all(factors.scales[first]), all(factors.biases[first])};
    return map<In, Out>(block, [&](V v) RESPOOL_BODY { return apply(v, own); });
  }
  const auto operands = [&](std::int64_t x) RESPOOL_BODY {
    const std::uint32_t channel =
        (first + static_cast<std::uint32_t>(x)) % static_cast<std::uint32_t>(factors.channels);
    return Operands{hn::LoadU(Floats{}, factors.scales + channel),
                    hn::LoadU(Floats{}, factors.biases + channel)};
  };
  map_by_column<In, Out>(block, operands, apply);
}

// Shape::unzip. The source is in scratch, so a row shorter than a vector may be read past its end.
template <class Out>
void unzip(const Block& given, const Setup& setup) {
  constexpr int kChannels = kUnzippedChannels;
  const Block block = given;
  const auto apply = Affine::of(setup.factors);
  Operands own[kChannels];
  for (int c = 0; c < kChannels; ++c) {
    own[c] = {all(setup.factors.scales[c]), all(setup.factors.biases[c])};
  }
  const auto unzip_piece = [&](auto piece) RESPOOL_BODY {
    V planes[kChannels][1];
    hn::LoadInterleaved3(Floats{}, elements<float>(block.src) + piece.at(0) * kChannels,
                         planes[0][0], planes[1][0], planes[2][0]);
    for (int c = 0; c < kChannels; ++c) {
      planes[c][0] = apply(planes[c][0], own[c]);
      store_results<Out>(piece, planes[c], block.dst + c * block.columns.dst_stride);
    }
  };
  const std::int64_t pixels = block.rows.count;
  if (pixels < kLanes<Floats>) return unzip_piece(Part<Floats>{pixels});
  for (std::int64_t x = 0; x < pixels; x += kLanes<Floats>) {
    unzip_piece(Whole<Floats, 1>{std::min(x, pixels - kLanes<Floats>)});
  }
}

template <class Out>
void root(const Block& block, const Setup& setup) {
  const double exponent = 1 / setup.power;
  map<float, Out>(
      block, [&](V v) RESPOOL_BODY { return exponent == 0.5 ? hn::Sqrt(v) : raise(v, exponent); });
}

// Below 2^16 terms, a rounded quotient is a tie only if the exact one is.
template <class Out>
void divide(const Block& block, const Setup& setup) {
  const V divisor = all(block.divisor);
  if (setup.divisors == nullptr) {
    return map<float, Out>(block, [&](V v) RESPOOL_BODY { return hn::Div(v, divisor); });
  }
  const float* divisors = setup.divisors + block.first_output * setup.pixel;
  map_by_column<float, Out>(
      block,
      [&](std::int64_t x) RESPOOL_BODY {
        return Operands{hn::Mul(divisor, hn::LoadU(Floats{}, divisors + x)), divisor};
      },
      [](V v, const Operands& own) RESPOOL_BODY { return hn::Div(v, own.first); });
}

// multiplier() in each lane.
HWY_INLINE V multipliers(const Quantization& q, V divisors) {
  const hn::Repartition<double, Floats> d;
  const auto half = [&](auto divisor) RESPOOL_BODY {
    const auto ratio = hn::Div(hn::Set(d, q.x_scale), hn::Mul(hn::Set(d, q.y_scale), divisor));
    return hn::DemoteTo(hn::Half<Floats>{},
                        hn::Min(ratio, hn::Set(d, std::numeric_limits<float>::max())));
  };
  return hn::Combine(Floats{}, half(hn::PromoteUpperTo(d, divisors)),
                     half(hn::PromoteLowerTo(d, divisors)));
}

template <class Out>
void requantize(const Block& block, const Setup& setup) {
  const Floats d;
  const Quantization q = setup.quantization;
  const V offset = all(block.offset);
  const auto apply = [&](V v, const Operands& offset_and_factor) RESPOOL_BODY {
    const V scaled = hn::Mul(hn::Sub(v, offset_and_factor.first), offset_and_factor.second);
    return hn::Add(hn::Round(hn::Clamp(scaled, all(-512), all(512))), all(q.y_zero_point));
  };
  if (setup.divisors == nullptr) {
    const Operands own{offset, all(multiplier(q, block.divisor))};
    return map<float, Out>(block, [&](V v) RESPOOL_BODY { return apply(v, own); });
  }
  const V divisor = all(block.divisor);
  const float* counts = setup.counts + block.first_output * setup.pixel;
  const float* divisors = setup.divisors + block.first_output * setup.pixel;
  const auto operands = [&](std::int64_t x) RESPOOL_BODY {
    return Operands{hn::Mul(offset, hn::LoadU(d, counts + x)),
                    multipliers(q, hn::Mul(divisor, hn::LoadU(d, divisors + x)))};
  };
  map_by_column<float, Out>(block, operands, apply);
}

}  // namespace
}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();

respool::Kernel respool::RESPOOL_TARGET::find_map(const Setup& setup) {
  if (setup.shape == Shape::unzip) {
    return FloatTypes::find(setup.dst_type, []<class Out>() { return unzip<Out>; });
  }
  if (setup.op == Op::convert) {
    return find_conversion<AllTypes, AllTypes>(
        setup, []<class In, class Out>() { return convert<In, Out>; });
  }
  if (setup.op == Op::affine) {
    return find_conversion<AllTypes, FloatTypes>(
        setup, []<class In, class Out>() { return affine<In, Out>; });
  }
  if (setup.src_type != DataType::float32) return nullptr;
  if (setup.op == Op::root) {
    return FloatTypes::find(setup.dst_type, []<class Out>() { return root<Out>; });
  }
  return Types<float, std::uint8_t, std::int8_t>::find(setup.dst_type, [&]<class Out>() {
    return setup.op == Op::divide ? divide<Out> : requantize<Out>;
  });
}
