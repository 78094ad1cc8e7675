// Shape::map: a conversion of each element, with what the operator does after its last fold.
#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

using V = hn::Vec<Floats>;

HWY_INLINE V all(double value) { return hn::Set(Floats{}, static_cast<float>(value)); }

// `function(v, x)` maps the vector at column x.
template <class In, class Out, class Function>
HWY_INLINE void map(const Block& given, const Function& function) {
  const Block block = given;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* src = block.src + y * block.rows.src_stride;
    for_each_piece(Floats{}, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      V results[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        results[i] = function(piece.template load<In>(src, i), piece.at(i));
        if constexpr (std::is_same_v<Out, hwy::bfloat16_t>) {
          // Rounding could carry out of a NaN with low bits.
          results[i] = hn::IfThenElse(hn::IsNaN(results[i]),
                                      all(std::numeric_limits<double>::quiet_NaN()), results[i]);
        }
      }
      piece.template store<Out>(results, block.dst + y * block.rows.dst_stride);
    });
  }
}

template <class In, class Out>
void convert(const Block& block, const Setup& /*setup*/) {
  map<In, Out>(block, [](V v, std::int64_t) RESPOOL_BODY { return v; });
}

template <class In, class Out>
void affine(const Block& block, const Setup& setup) {
  const ChannelFactors factors = setup.factors;
  const auto first = static_cast<std::uint32_t>(block.first_channel);
  const V lowest = all(factors.lowest);
  const V highest = all(factors.highest);
  const auto apply = [&](V v, V scale, V bias) RESPOOL_BODY {
    return hn::MulAdd(factors.clamp ? hn::Clamp(v, lowest, highest) : v, scale, bias);
  };
  if (factors.interleaved) {
    const auto channels = static_cast<std::uint32_t>(factors.channels);
    map<In, Out>(block, [&](V v, std::int64_t x) RESPOOL_BODY {
      const std::uint32_t channel = (first + static_cast<std::uint32_t>(x)) % channels;
      return apply(v, hn::LoadU(Floats{}, factors.scales + channel),
                   hn::LoadU(Floats{}, factors.biases + channel));
    });
  } else {
    const V scale = all(factors.scales[first]);
    const V bias = all(factors.biases[first]);
    map<In, Out>(block, [&](V v, std::int64_t) RESPOOL_BODY { return apply(v, scale, bias); });
  }
}

template <class Out>
void root(const Block& block, const Setup& setup) {
  const double exponent = 1 / setup.power;
  map<float, Out>(block, [&](V v, std::int64_t) RESPOOL_BODY {
    return exponent == 0.5 ? hn::Sqrt(v) : raise(v, exponent);
  });
}

// Below 2^16 terms, a rounded quotient is a tie only if the exact one is.
template <class Out>
void divide(const Block& block, const Setup& setup) {
  const V divisor = all(block.divisor);
  const float* divisors = setup.divisors;
  const std::int64_t first = block.first_output * setup.pixel;
  map<float, Out>(block, [&](V v, std::int64_t x) RESPOOL_BODY {
    return hn::Div(v, divisors == nullptr
                          ? divisor
                          : hn::Mul(divisor, hn::LoadU(Floats{}, divisors + first + x)));
  });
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
  const auto round = [&](V v) RESPOOL_BODY {
    return hn::Add(hn::Round(hn::Clamp(v, all(-512), all(512))), all(q.y_zero_point));
  };
  if (setup.divisors == nullptr) {
    const V factor = all(multiplier(q, block.divisor));
    return map<float, Out>(block, [&](V v, std::int64_t) RESPOOL_BODY {
      return round(hn::Mul(hn::Sub(v, offset), factor));
    });
  }
  const V divisor = all(block.divisor);
  const float* counts = setup.counts + block.first_output * setup.pixel;
  const float* divisors = setup.divisors + block.first_output * setup.pixel;
  map<float, Out>(block, [&](V v, std::int64_t x) RESPOOL_BODY {
    return round(hn::Mul(hn::Sub(v, hn::Mul(offset, hn::LoadU(d, counts + x))),
                         multipliers(q, hn::Mul(divisor, hn::LoadU(d, divisors + x)))));
  });
}

}  // namespace
}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();

respool::Kernel respool::RESPOOL_TARGET::find_map(const Setup& setup) {
  if (setup.op == Op::convert) {
    return find_conversion<AllTypes, AllTypes>(
        setup, []<class In, class Out>() { return convert<In, Out>; });
  }
  if (setup.op == Op::affine) {
    return find_conversion<AllTypes, FloatTypes>(
        setup, []<class In, class Out>() { return affine<In, Out>; });
  }
  if (setup.src_type != DataType::float32) return nullptr;
  if (setup.op == Op::root)
    return FloatTypes::find(setup.dst_type, []<class Out>() { return root<Out>; });
  return Types<float, std::uint8_t, std::int8_t>::find(setup.dst_type, [&]<class Out>() {
    return setup.op == Op::divide ? divide<Out> : requantize<Out>;
  });
}
