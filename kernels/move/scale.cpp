// A scale and a bias for each channel, in float32 lanes.
#include "kernels/move/scale.hpp"

#include "kernels/simd/map.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::move::RESPOOL_TARGET {
namespace {

template <class In, class Out>
void scale(const Block& block, const Scale& params) {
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

}  // namespace

Kernel<Scale> find(const Scale& params) {
  return find_typed<Scale>(params, []<class In, class Out>() { return scale<In, Out>; });
}

}  // namespace respool::move::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
