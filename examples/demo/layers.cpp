#include "layers.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <vector>

#include "check.hpp"
#include "respool/respool.hpp"

namespace {

using respool::DataType;
using respool::ResizeMode;

// Every byte is 0x3C, which is an ordinary number in each element type.
std::vector<std::byte> make_tensor(const respool::Layout& layout) {
  std::size_t size = respool::element_size(layout.type);
  for (const std::int64_t extent : layout.shape) size *= static_cast<std::size_t>(extent);
  return std::vector<std::byte>(size, std::byte{0x3C});
}

void time_layer(const char* title, const respool::Operator& op, DataType type,
                const respool::Dims& shape) {
  const respool::Layouts layouts{.input = {type, shape},
                                 .output = {type, check(respool::output_shape(op, shape))}};
  const respool::Plan plan = check(respool::Plan::create(op, layouts, {.threads = 1}));
  const std::vector<std::byte> input = make_tensor(layouts.input);
  std::vector<std::byte> output = make_tensor(layouts.output);

  using Microseconds = std::chrono::duration<double, std::micro>;
  Microseconds best = Microseconds::max();
  for (int run = 0; run < 50; ++run) {
    const auto start = std::chrono::steady_clock::now();
    check(plan.run({.input = input.data(), .output = output.data()}));
    best = std::min<Microseconds>(best, std::chrono::steady_clock::now() - start);
  }
  const auto bytes = static_cast<double>(input.size() + output.size());
  std::printf("  %-34s %-8s %8.1f us %6.1f GB/s\n", title, respool::name(type), best.count(),
              bytes / best.count() / 1e3);
}

}  // namespace

void time_model_layers() {
  std::printf("\nmodel layers on one thread (best of 50 runs; bytes in and out per second)\n");
  time_layer("YOLO neck, nearest 2x", respool::Resize{.scales = {1, 1, 2, 2}}, DataType::float32,
             {1, 256, 40, 40});
  time_layer("U-Net decoder, linear 2x",
             respool::Resize{.scales = {1, 1, 2, 2}, .mode = ResizeMode::linear}, DataType::float32,
             {1, 128, 64, 64});
  time_layer(
      "CLIP input, antialiased cubic",
      respool::Resize{.sizes = {1, 3, 224, 398}, .mode = ResizeMode::cubic, .antialias = true},
      DataType::uint8, {1, 3, 1080, 1920});
  time_layer("ResNet stem, 3x3 max",
             respool::MaxPool{.kernel_shape = {3, 3}, .strides = {2, 2}, .pads = {1, 1, 1, 1}},
             DataType::float32, {1, 64, 112, 112});
  time_layer("DenseNet transition, 2x2 average",
             respool::AveragePool{.kernel_shape = {2, 2}, .strides = {2, 2}}, DataType::float16,
             {1, 128, 56, 56});
  time_layer("ResNet head, global average", respool::GlobalAveragePool{}, DataType::float32,
             {1, 2048, 7, 7});
}
