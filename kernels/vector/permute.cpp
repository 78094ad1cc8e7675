// Shape::along and Shape::shuffle: resampling within rows by in-register permutes. Several rows
// share each Step, so that its lanes and weights are loaded once.
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

constexpr std::int64_t kVectorBytes = kLanes<Bytes>;
constexpr int kRowsAtOnce = 4;

// Each kind of step computes one vector for each of `kRows` rows.
struct WeighStep {
  using D = Floats;
  static constexpr std::int64_t kBytesPerTap = 2 * kVectorBytes;

  template <int kRows>
  static HWY_INLINE void compute(const std::byte* const (&src)[kRows], const std::int32_t* windows,
                                 const std::byte* vectors, int taps, hn::Vec<D> (&sums)[kRows]) {
    const D d;
    for (auto& sum : sums) sum = hn::Zero(d);
    for (int t = 0; t < taps; ++t, vectors += kBytesPerTap) {
      const auto lanes = hn::SetTableIndices(d, elements<std::int32_t>(vectors));
      const auto weights = hn::Load(d, elements<float>(vectors + kVectorBytes));
      for (int r = 0; r < kRows; ++r) {
        const auto window = hn::LoadU(d, elements<float>(src[r] + windows[t]));
        sums[r] = hn::MulAdd(hn::TableLookupLanes(window, lanes), weights, sums[r]);
      }
    }
  }
};

template <class Lane>
struct PickStep {
  using D = hn::ScalableTag<Lane>;
  static constexpr std::int64_t kBytesPerTap = kVectorBytes;

  template <int kRows>
  static HWY_INLINE void compute(const std::byte* const (&src)[kRows], const std::int32_t* windows,
                                 const std::byte* vectors, int /*taps*/,
                                 hn::Vec<D> (&picked)[kRows]) {
    const D d;
    const auto lanes = hn::Load(d, elements<Lane>(vectors));
    for (int r = 0; r < kRows; ++r) {
      const Lane* window = elements<Lane>(src[r] + windows[0]);
      if constexpr (sizeof(Lane) == 1 && kByteWindow == 16) {
        picked[r] = hn::TableLookupBytes(hn::LoadDup128(d, window), lanes);
      } else {
        picked[r] = hn::TableLookupLanes(hn::LoadU(d, window), hn::IndicesFromVec(d, lanes));
      }
    }
  }
};

// `kTaps` is 0 when the count is not fixed.
template <class Kind, int kTaps, int kRows>
HWY_INLINE void permute_rows(const Block& block, const Steps& table, std::int64_t y) {
  using D = typename Kind::D;
  using T = hn::TFromD<D>;
  const int taps = kTaps == 0 ? table.taps : kTaps;
  const std::byte* src[kRows];
  for (int r = 0; r < kRows; ++r) src[r] = block.src + block.rows.src_offset(y + r);
  std::byte* dst = block.dst + y * block.rows.dst_stride;
  const std::int64_t end = table.first_step[block.tile + 1];
  for (std::int64_t s = table.first_step[block.tile]; s < end; ++s) {
    const Step step = table.steps[s];
    hn::Vec<D> results[kRows];
    Kind::compute(src, table.windows + s * taps, table.vectors + s * taps * Kind::kBytesPerTap,
                  taps, results);
    for (int r = 0; r < kRows; ++r) {
      T* to = elements<T>(dst + step.dst_offset + r * block.rows.dst_stride);
      if (HWY_LIKELY(step.lanes == kLanes<D>)) {
        hn::StoreU(results[r], D{}, to);
      } else {
        hn::StoreN(results[r], D{}, to, step.lanes);
      }
    }
  }
}

template <class Kind, int kTaps>
void permute(const Block& given, const Setup& setup) {
  const Block block = given;
  const Steps table = setup.steps;
  std::int64_t y = 0;
  for (; y + kRowsAtOnce <= block.rows.count; y += kRowsAtOnce) {
    permute_rows<Kind, kTaps, kRowsAtOnce>(block, table, y);
  }
  for (; y < block.rows.count; ++y) permute_rows<Kind, kTaps, 1>(block, table, y);
}

}  // namespace
}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();

respool::Kernel respool::RESPOOL_TARGET::find_permute(const Setup& setup) {
  if (setup.src_type != setup.dst_type) return nullptr;
  if (setup.shape == Shape::shuffle) {
    return setup.steps.lane_bytes == 1 ? permute<PickStep<std::uint8_t>, 1>
                                       : permute<PickStep<std::uint32_t>, 1>;
  }
  if (setup.src_type != DataType::float32) return nullptr;
  switch (setup.filter->most_taps) {
    case 2:
      return permute<WeighStep, 2>;
    case 4:
      return permute<WeighStep, 4>;
    default:
      return permute<WeighStep, 0>;
  }
}
