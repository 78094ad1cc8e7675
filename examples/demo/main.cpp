// A first respool program: it resizes and pools a picture, prepares it for a network, and times
// some layers of real models.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "chart.hpp"
#include "check.hpp"
#include "image.hpp"
#include "layers.hpp"
#include "respool/respool.hpp"

namespace {

using respool::DataType;
using respool::ResizeMode;

// respool describes every tensor as N, C, H, W. The strides say that these pixels are interleaved.
respool::Layout layout_of(const Picture& image) {
  return respool::channels_last(DataType::uint8, {1, 3, image.height, image.width});
}

// Asks for the output's shape, makes room for it, and runs the operator.
Picture apply(const respool::Operator& op, const respool::ConstView& input) {
  const respool::Dims shape = check(respool::output_shape(op, input.layout.shape));
  Picture output(shape[2], shape[3]);
  check(respool::run(op, input, {output.pixels.data(), layout_of(output)}));
  return output;
}

void save(const Picture& image, const std::string& name) {
  const std::string path = "out/" + name + ".png";
  std::filesystem::create_directories("out");
  write_png(image, path);
  std::printf("  %-34s %d x %d\n", path.c_str(), static_cast<int>(image.width),
              static_cast<int>(image.height));
}

// Without antialias, detail that is too fine for the small picture turns into false patterns.
void shrink(const respool::ConstView& photo) {
  const respool::Dims& shape = photo.layout.shape;
  for (const ResizeMode mode : {ResizeMode::nearest, ResizeMode::linear, ResizeMode::cubic}) {
    const std::string name = std::string("shrink-") + respool::name(mode);
    respool::Resize op{.sizes = {1, 3, (shape[2] + 3) / 4, (shape[3] + 3) / 4}, .mode = mode};
    save(apply(op, photo), name);
    if (mode == ResizeMode::nearest) continue;
    op.antialias = true;
    save(apply(op, photo), name + "-antialias");
  }
}

// A crop needs no copy: it is a smaller shape, the same strides and a later address.
void enlarge_centre(const Picture& image) {
  const std::int64_t side = std::min({image.height, image.width, std::int64_t{48}});
  const std::int64_t top = (image.height - side) / 2;
  const std::int64_t left = (image.width - side) / 2;
  const respool::ConstView centre{image.pixels.data() + 3 * (top * image.width + left),
                                  {DataType::uint8, {1, 3, side, side}, layout_of(image).strides}};
  for (const ResizeMode mode : {ResizeMode::nearest, ResizeMode::linear, ResizeMode::cubic}) {
    save(apply(respool::Resize{.scales = {1, 1, 8, 8}, .mode = mode}, centre),
         std::string("enlarge-") + respool::name(mode));
  }
}

void pool(const respool::ConstView& photo) {
  const respool::Dims window{4, 4};
  const auto pad = respool::AutoPad::same_upper;
  save(apply(respool::MaxPool{.kernel_shape = window, .strides = window, .auto_pad = pad}, photo),
       "pool-max");
  save(apply(respool::AveragePool{.kernel_shape = window, .strides = window, .auto_pad = pad},
             photo),
       "pool-average");
}

// One call resizes, converts, normalises with ImageNet's statistics and separates the planes.
void preprocess(const respool::ConstView& photo) {
  const std::array scale{1 / 58.395F, 1 / 57.12F, 1 / 57.375F};
  const std::array bias{-123.675F * scale[0], -116.28F * scale[1], -103.53F * scale[2]};
  std::vector<float> planes(3 * 224 * 224);
  const respool::View tensor{planes.data(), {DataType::float32, {1, 3, 224, 224}}};
  const respool::Resize op{.sizes = tensor.layout.shape,
                           .mode = ResizeMode::linear,
                           .antialias = true,
                           .channel_scale = scale,
                           .channel_bias = bias};
  check(respool::run(op, photo, tensor));

  std::array<float, 3> means{};
  check(respool::run(respool::GlobalAveragePool{}, tensor,
                     {means.data(), {DataType::float32, {1, 3, 1, 1}}}));
  std::printf("\nuint8 pixels to a normalised 1x3x224x224 float32 tensor in one pass\n");
  std::printf("  channel means: %.3f %.3f %.3f\n", means[0], means[1], means[2]);
}

// A plan knows which instruction set it chose: the CPU's best, unless RESPOOL_TARGET names one.
void print_target() {
  const respool::Layout one{DataType::float32, {1, 1, 1}};
  const respool::Plan plan = check(respool::Plan::create(respool::GlobalMaxPool{}, {one, one}));
  std::printf("target: %s\n", respool::name(plan.target()));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    throw std::runtime_error("give the path of one PNG or JPEG file, or nothing for a test chart");
  }
  const Picture image = argc == 2 ? read_image(argv[1]) : test_chart();
  const respool::ConstView photo{image.pixels.data(), layout_of(image)};

  print_target();
  std::printf("\npictures\n");
  if (argc < 2) save(image, "chart");
  shrink(photo);
  enlarge_centre(image);
  pool(photo);
  preprocess(photo);
  time_model_layers();
  return EXIT_SUCCESS;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "demo: %s\n", failure.what());
  return EXIT_FAILURE;
}
