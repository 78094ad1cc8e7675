// Labels and masks, one element at a time.
#include "kernels/common/scalar_loops.hpp"
#include "kernels/labels/argmax.hpp"
#include "kernels/labels/threshold.hpp"

namespace respool::labels::scalar {
namespace {

template <class Work>
Work score_at(const Argmax& params, const ScoreRow& row, const std::byte* column) {
  const Work upper = load<Work>(params.src_type, column + row.offsets[0]);
  if (params.filter == nullptr) return upper;
  return add_product<Work>(upper * row.weights[0],
                           load<Work>(params.src_type, column + row.offsets[1]), row.weights[1]);
}

template <class Work>
void argmax(const Block& block, const Argmax& params) {
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const ScoreRow row = ScoreRow::of(block.rows, params.filter, y);
    for (std::int64_t x = 0; x < block.columns.count; ++x) {
      const std::byte* column = block.src + x * block.columns.src_stride;
      Work best = kLowest<Work>;
      std::int64_t winner = 0;
      for (std::int64_t c = 0; c < block.planes.count; ++c) {
        const Work score = score_at<Work>(params, row, column + c * block.planes.src_stride);
        if (!beats(score, best)) continue;
        best = score;
        winner = c;
      }
      store(params.dst_type, block.dst + y * block.rows.dst_stride + x * block.columns.dst_stride,
            static_cast<double>(winner));
    }
  }
}

void threshold(const Block& block, const Threshold& params) {
  for_each_element(block, [&](const std::byte* src, std::byte* dst, std::int64_t, std::int64_t) {
    write<std::uint8_t>(dst, load<double>(params.src_type, src) > params.threshold ? 1 : 0);
  });
}

}  // namespace

Kernel<Argmax> find(const Argmax& params) {
  return params.precise ? argmax<double> : argmax<float>;
}

Kernel<Threshold> find(const Threshold& /*params*/) { return threshold; }

}  // namespace respool::labels::scalar
