// What an operator does to each element after its last fold.
#include "kernels/params/finishing.hpp"
#include "kernels/vector/byte_means.hpp"
#include "kernels/vector/map.hpp"
#include "kernels/vector/ops.hpp"
#include "kernels/vector/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class In, class Out>
void affine(const Block& block, const Finishing& params) {
  const ChannelFactors factors = params.factors;
  const auto first = static_cast<std::uint32_t>(params.first_channel);
  const auto apply = Affine<Out>::of(factors);
  if (!params.interleaved) {
    const Operands own{all(factors.scales[first]), all(factors.biases[first])};
    return map<In, Out>(block, [&](FloatVector v) RESPOOL_BODY { return apply(v, own); });
  }
  const auto operands = [&](std::int64_t x) RESPOOL_BODY {
    const std::uint32_t channel =
        (first + static_cast<std::uint32_t>(x)) % static_cast<std::uint32_t>(factors.channels);
    return Operands{hn::LoadU(Floats{}, factors.scales + channel),
                    hn::LoadU(Floats{}, factors.biases + channel)};
  };
  map_by_column<In, Out>(block, operands, apply);
}

template <class Out>
void root(const Block& block, const Finishing& params) {
  const double exponent = 1 / params.power;
  map<float, Out>(block, [&](FloatVector v) RESPOOL_BODY {
    return exponent == 0.5 ? hn::Sqrt(v) : raise(v, exponent);
  });
}

// Up to most_exact_terms(), a rounded quotient is a tie only if the exact one is.
template <class Out>
void divide(const Block& block, const Finishing& params) {
  const FloatVector divisor = all(params.divisor);
  if (params.divisors == nullptr) {
    return map<float, Out>(block, [&](FloatVector v) RESPOOL_BODY { return hn::Div(v, divisor); });
  }
  const float* divisors = params.divisors;
  map_by_column<float, Out>(
      block,
      [&](std::int64_t x) RESPOOL_BODY {
        return Operands{hn::Mul(divisor, hn::LoadU(Floats{}, divisors + x)), divisor};
      },
      [](FloatVector v, const Operands& own) RESPOOL_BODY { return hn::Div(v, own.first); });
}

template <class Out>
void requantize(const Block& block, const Finishing& params) {
  const Floats d;
  const Quantization q = params.quantization;
  const FloatVector offset = all(params.offset);
  const auto apply = [&](FloatVector v, const Operands& offset_and_factor) RESPOOL_BODY {
    const FloatVector scaled =
        hn::Mul(hn::Sub(v, offset_and_factor.first), offset_and_factor.second);
    return hn::Add(hn::Round(hn::Clamp(scaled, all(-512), all(512))), all(q.y_zero_point));
  };
  if (params.divisors == nullptr) {
    const Operands own{offset, all(multiplier(q, params.divisor))};
    return map<float, Out>(block, [&](FloatVector v) RESPOOL_BODY { return apply(v, own); });
  }
  const FloatVector divisor = all(params.divisor);
  const float* counts = params.counts;
  const float* divisors = params.divisors;
  const auto operands = [&](std::int64_t x) RESPOOL_BODY {
    return Operands{hn::Mul(offset, hn::LoadU(d, counts + x)),
                    multipliers(q, hn::Mul(divisor, hn::LoadU(d, divisors + x)))};
  };
  map_by_column<float, Out>(block, operands, apply);
}

}  // namespace

Kernel<Finishing> find(const Finishing& params) {
  if (params.precise) return find_wide(params);
  if (params.finish == Finish::affine) {
    return find_conversion<AllTypes, AllTypes>(
        params, []<class In, class Out>() { return affine<In, Out>; });
  }
  if (params.finish == Finish::root) {
    return FloatTypes::find(params.dst_type, []<class Out>() { return root<Out>; });
  }
  if (params.src_type == DataType::int16) return finish_byte_means;
  if (is_16_bit_integer(params.dst_type)) {
    return ShortTypes::find(params.dst_type, []<class Out>() { return divide<Out>; });
  }
  return ByteTypes::find(params.dst_type, [&]<class Out>() {
    return params.finish == Finish::divide ? divide<Out> : requantize<Out>;
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
