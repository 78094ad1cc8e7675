// One pixel at a time, to a destination of any strides.
#include "kernels/common/scalar_loops.hpp"
#include "kernels/yuv/colour.hpp"

namespace respool::yuv::scalar {
namespace {

void colour(const Block& block, const Colour& params) {
  const ColourMatrix& matrix = params.matrix;
  for_each_element(block, [&](const std::byte* src, std::byte* dst, std::int64_t, std::int64_t) {
    const std::int64_t place = (src - block.src) / std::int64_t{sizeof(float)} * params.chroma_step;
    const float luma = add_product(matrix.luma_offset, read<float>(src), matrix.luma_gain);
    const float u = params.u[place] - matrix.neutral;
    const float v = params.v[place] - matrix.neutral;
    const std::array colours{
        add_product(luma, v, matrix.red_from_v),
        add_product(add_product(luma, u, matrix.green_from_u), v, matrix.green_from_v),
        add_product(luma, u, matrix.blue_from_u)};
    for (int c = 0; c < 3; ++c) {
      store(params.dst_type, dst + c * block.planes.dst_stride,
            add_product(params.biases[c], std::clamp(colours[c], 0.0F, 255.0F), params.scales[c]));
    }
  });
}

}  // namespace

Kernel<Colour> find(const Colour& /*params*/) { return colour; }

}  // namespace respool::yuv::scalar
