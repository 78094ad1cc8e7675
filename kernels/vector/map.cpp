// Shape::map: a conversion of each element, with what the operator does after its last fold.
#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

using V = hn::Vec<Floats>;

// `function(v, x)` maps the vector at column x.
template <class In, class Out, class Function>
HWY_INLINE void map(const Block& given, const Function& function) {
  const Block block = given;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* src = block.src + y * block.rows.src_stride;
    for_each_piece(Floats{}, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      V results[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        results[i] = function(piece.template load<In>(src, i), piece.x + i * kLanes<Floats>);
      }
      piece.template store<Out>(results, block.dst + y * block.rows.dst_stride);
    });
  }
}

HWY_INLINE V all(double value) { return hn::Set(Floats{}, static_cast<float>(value)); }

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
  const auto clamp = [&](V v)
                         RESPOOL_BODY { return factors.clamp ? hn::Clamp(v, lowest, highest) : v; };
  if (factors.interleaved) {
    map<In, Out>(block, [&](V v, std::int64_t x) RESPOOL_BODY {
      const std::uint32_t channel =
          (first + static_cast<std::uint32_t>(x)) % static_cast<std::uint32_t>(factors.channels);
      return hn::MulAdd(clamp(v), hn::LoadU(Floats{}, factors.scales + channel),
                        hn::LoadU(Floats{}, factors.biases + channel));
    });
  } else {
    const V scale = all(factors.scales[first]);
    const V bias = all(factors.biases[first]);
    map<In, Out>(block,
                 [&](V v, std::int64_t) RESPOOL_BODY { return hn::MulAdd(clamp(v), scale, bias); });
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
void divide(const Block& block, const Setup& /*setup*/) {
  const V divisor = all(block.factor);
  map<float, Out>(block, [&](V v, std::int64_t) RESPOOL_BODY { return hn::Div(v, divisor); });
}

template <class Out>
void requantize(const Block& block, const Setup& setup) {
  const V offset = all(block.offset);
  const V factor = all(block.factor);
  const V zero_point = all(setup.zero_point);
  map<float, Out>(block, [&](V v, std::int64_t) RESPOOL_BODY {
    const V scaled = hn::Clamp(hn::Mul(hn::Sub(v, offset), factor), all(-512), all(512));
    return hn::Add(hn::Round(scaled), zero_point);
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
  return ByteTypes::find(setup.dst_type, [&]<class Out>() {
    return setup.op == Op::divide ? divide<Out> : requantize<Out>;
  });
}
