// What happens to each element in float64 lanes: conversions, and finishing.
#include <cstring>

#include "kernels/params/convert.hpp"
#include "kernels/params/finishing.hpp"
#include "kernels/vector/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// Stores `function(the stored lanes, their column)` for each vector of the block.
template <class In, class Out, class Function>
HWY_INLINE void map_wide(const Block& given, const Function& function) {
  constexpr std::int64_t kCount = kLanes<Doubles>;
  const hn::Rebind<In, Doubles> in;
  const Block block = given;
  const std::int64_t length = block.columns.count;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* src = block.src + y * block.rows.src_stride;
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    const auto store_whole = [&](auto results, std::int64_t x) RESPOOL_BODY {
      hn::StoreU(results, hn::Rebind<Out, Doubles>{}, reinterpret_cast<Out*>(dst) + x);
    };
    // It stops a vector early, since qemu 7.2 reads a whole one where a conversion takes half.
    std::int64_t x = 0;
    for (; x + 2 * kCount <= length; x += kCount) {
      store_whole(function(hn::LoadU(in, reinterpret_cast<const In*>(src) + x), x), x);
    }
    for (; x < length; x += kCount) {
      const std::int64_t count = std::min(kCount, length - x);
      HWY_ALIGN In last[2 * kCount] = {};
      std::memcpy(last, src + x * sizeof(In), count * sizeof(In));
      const auto results = function(hn::Load(in, last), x);
      if (count == kCount) {
        store_whole(results, x);
      } else {
        store_bytes(results, dst + x * sizeof(Out), count * sizeof(Out));
      }
    }
  }
}

template <class In>
void to_doubles(const Block& block, const Convert& /*params*/) {
  map_wide<Stored<In>, double>(block, [](auto stored, std::int64_t /*x*/) RESPOOL_BODY {
    if constexpr (sizeof(In) == 4) {
      return hn::PromoteTo(Doubles{}, stored);
    } else if constexpr (std::is_integral_v<In>) {
      return hn::PromoteTo(Doubles{}, hn::PromoteTo(hn::Rebind<std::int32_t, Doubles>{}, stored));
    } else {
      return hn::PromoteTo(Doubles{}, widen<In>(hn::Rebind<float, Doubles>{}, stored));
    }
  });
}

template <class Out>
void from_doubles(const Block& block, const Convert& /*params*/) {
  map_wide<double, Out>(block, [](hn::Vec<Doubles> value, std::int64_t /*x*/) RESPOOL_BODY {
    const hn::Rebind<Out, Doubles> out;
    if constexpr (std::is_integral_v<Out>) {
      using Limits = std::numeric_limits<Out>;
      value = hn::Round(hn::Clamp(value, hn::Set(Doubles{}, Limits::lowest()),
                                  hn::Set(Doubles{}, Limits::max())));
    }
    if constexpr (sizeof(Out) == 4) {
      return hn::DemoteTo(out, value);
    } else {
      return hn::DemoteTo(out, hn::DemoteTo(hn::Rebind<std::int32_t, Doubles>{}, value));
    }
  });
}

void finish_doubles(const Block& block, const Finishing& params) {
  const Doubles d;
  const bool divides = params.finish == Finish::divide;
  const double exponent = 1 / params.power;
  const auto divisor = hn::Set(d, params.divisor);
  const float* divisors = params.divisors;
  map_wide<double, double>(block, [&](hn::Vec<Doubles> value, std::int64_t x) RESPOOL_BODY {
    if (!divides) return exponent == 0.5 ? hn::Sqrt(value) : raise(value, exponent);
    if (divisors == nullptr) return hn::Div(value, divisor);
    const auto own = hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, Doubles>{}, divisors + x));
    return hn::Div(value, hn::Mul(divisor, own));
  });
}

}  // namespace

Kernel<Convert> find_wide(const Convert& params) {
  const bool widens = params.dst_type == DataType::float64;
  const DataType other = widens ? params.src_type : params.dst_type;
  if (other == DataType::float16) return to_doubles<hwy::float16_t>;
  if (other == DataType::bfloat16) return to_doubles<hwy::bfloat16_t>;
  Kernel<Convert> kernel = widens ? to_doubles<float> : from_doubles<float>;
  visit_integer(other, [&]<class T>(T /*zero*/) {
    if constexpr (sizeof(T) < 8) kernel = widens ? to_doubles<T> : from_doubles<T>;
  });
  return kernel;
}

Kernel<Finishing> find_wide(const Finishing& /*params*/) { return finish_doubles; }

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
