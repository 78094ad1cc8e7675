#include "preprocess.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "preprocess.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace respool::bench::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void convert_vectors(const std::uint8_t* pixels, std::size_t count, const Resize& op, T* planes) {
  const hn::ScalableTag<float> floats;
  const hn::RebindToSigned<decltype(floats)> integers;
  const hn::Rebind<std::uint8_t, decltype(floats)> bytes;
  const hn::Rebind<T, decltype(floats)> results;
  const float* HWY_RESTRICT scale = op.channel_scale.data();
  const float* HWY_RESTRICT bias = op.channel_bias.data();
  for (std::size_t start = 0; start < count; start += hn::Lanes(floats)) {
    const std::size_t i = std::min(start, count - hn::Lanes(floats));
    const auto store = [&](auto samples, std::size_t channel) HWY_ATTR {
      const auto value =
          hn::MulAdd(hn::ConvertTo(floats, hn::PromoteTo(integers, samples)),
                     hn::Set(floats, scale[channel]), hn::Set(floats, bias[channel]));
      if constexpr (std::is_same_v<T, float>) {
        hn::StoreU(value, results, planes + channel * count + i);
      } else {
        hn::StoreU(hn::DemoteTo(results, value), results, planes + channel * count + i);
      }
    };
    hn::Vec<decltype(bytes)> red;
    hn::Vec<decltype(bytes)> green;
    hn::Vec<decltype(bytes)> blue;
    hn::LoadInterleaved3(bytes, pixels + 3 * i, red, green, blue);
    store(red, 0);
    store(green, 1);
    store(blue, 2);
  }
}

void vector_loop(const Tensor& pixels, const Resize& op, const Tensor& planes) {
  const std::size_t count = pixels.bytes().size() / 3;
  if (planes.view().layout.type == DataType::float32) {
    convert_vectors(pixels.as<std::uint8_t>(), count, op, planes.as<float>());
  } else {
    convert_vectors(pixels.as<std::uint8_t>(), count, op, planes.as<hwy::float16_t>());
  }
}

}  // namespace respool::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace respool::bench {
namespace {

HWY_EXPORT(vector_loop);

template <class T>
void plain_loop(const Tensor& image, const Resize& op, const Tensor& planes) {
  const std::size_t count = image.bytes().size() / 3;
  const auto* pixels = image.as<std::uint8_t>();
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const float scale = op.channel_scale[channel];
    const float bias = op.channel_bias[channel];
    T* HWY_RESTRICT plane = planes.as<T>() + channel * count;
    for (std::size_t i = 0; i < count; ++i) {
      plane[i] =
          hwy::ConvertScalarTo<T>(static_cast<float>(pixels[3 * i + channel]) * scale + bias);
    }
  }
}

auto* conversion(Loop loop, DataType type) {
  if (loop == Loop::vector) {
    return +[](const Tensor& pixels, const Resize& op, const Tensor& planes) {
      HWY_DYNAMIC_DISPATCH(vector_loop)(pixels, op, planes);
    };
  }
  return type == DataType::float32 ? plain_loop<float> : plain_loop<hwy::float16_t>;
}

Workload unfused(Workload workload) {
  auto& op = std::get<Resize>(workload.op);
  op.channel_scale = op.channel_bias = {};
  workload.output = workload.input;
  return with_shape(workload, workload.layouts.input.shape);
}

}  // namespace

Call resize_then_convert(const Workload& fused, const Layer& layer, const Execution& execution,
                         Loop loop) {
  // Layers of one input layout hold the same pixels.
  const auto first_step = std::make_shared<const Layer>(unfused(fused));
  const auto& op = std::get<Resize>(fused.op);
  Call call = [first_step, resize = first_step->planned(execution),
               convert = conversion(loop, fused.output.type), &op, &layer] {
    resize();
    convert(first_step->output(), op, layer.output());
  };
  std::ranges::fill(layer.output().bytes(), std::byte{0xFF});
  call();
  // Rounding to uint8 between the steps costs less than one level.
  if (layer.output().distance(layer.expected_output()) > std::ranges::max(op.channel_scale)) {
    throw std::runtime_error("the two steps disagree with the fused resize");
  }
  return call;
}

}  // namespace respool::bench
#endif
