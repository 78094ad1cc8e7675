// Roots and integer averages, one element at a time.
#include "kernels/common/scalar_loops.hpp"
#include "kernels/pool/finish.hpp"
#include "tables/float_guard.hpp"

namespace respool::pool::scalar {
namespace {

template <class Work>
Work root(const Finishing& params, Work sum) {
  if ((sum > 0 && sum < params.trusted.least) || sum > params.trusted.greatest) {
    FloatGuard::raise(FloatFlag::underflow);
    return 0;
  }
  if (params.power == 2) return std::sqrt(sum);
  return static_cast<Work>(std::pow(static_cast<double>(sum), 1 / params.power));
}

template <class Work>
Work apply(const Finishing& params, Work value) {
  switch (params.finish) {
    case Finish::root:
      return root(params, value);
    case Finish::divide:
      return value / static_cast<Work>(params.divisor);
    case Finish::requantize:
      return std::rint(static_cast<float>(value - static_cast<Work>(params.offset)) *
                       multiplier(params.quantization, params.divisor)) +
             static_cast<float>(params.quantization.y_zero_point);
    case Finish::affine:
    case Finish::convert:
    case Finish::argmax:
    case Finish::threshold:
      break;
  }
  return value;
}

template <class Work>
void finish(const Block& block, const Finishing& params) {
  for_each_element(block, [&](const std::byte* src, std::byte* dst, std::int64_t, std::int64_t) {
    store(params.dst_type, dst, apply(params, load<Work>(params.src_type, src)));
  });
}

}  // namespace

Kernel<Finishing> find(const Finishing& params) {
  return params.precise ? finish<double> : finish<float>;
}

}  // namespace respool::pool::scalar
