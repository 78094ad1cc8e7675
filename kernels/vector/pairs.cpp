// Shape::pairs: pooling across rows, and then each two neighbouring columns, in one pass. Every
// window is full, so a block has a single Run.
#include "kernels/vector/across.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// Reads twice the columns of a piece of outputs, and folds them in pairs as it stores.
template <class D, class Fold, class Piece>
struct Paired {
  static constexpr int kVectors = 2 * Piece::kVectors;
  Piece outputs;
  float scale;

  template <class T>
  HWY_INLINE hn::Vec<D> load(const std::byte* row, int i) const {
    const std::int64_t x = 2 * outputs.at(i / 2) + i % 2 * kLanes<D>;
    if constexpr (std::is_same_v<Piece, Part<D>>) {
      const std::int64_t count = std::clamp<std::int64_t>(2 * outputs.count - x, 0, kLanes<D>);
      return Part<D>{count}.template load<T>(row + (count > 0 ? x * sizeof(T) : 0), 0);
    } else {
      return Whole<D, 1>{x}.template load<T>(row, 0);
    }
  }

  template <class T>
  HWY_INLINE void store(const hn::Vec<D> (&columns)[kVectors], std::byte* row) const {
    hn::Vec<D> results[Piece::kVectors];
    for (int i = 0; i < Piece::kVectors; ++i) {
      const auto left = hn::ConcatEven(D{}, columns[2 * i + 1], columns[2 * i]);
      const auto right = hn::ConcatOdd(D{}, columns[2 * i + 1], columns[2 * i]);
      results[i] = Fold::finish(Fold::combine(left, right), scale);
    }
    outputs.template store<T>(results, row);
  }
};

template <class Fold, class In, class Out, int kTaps, class D>
HWY_NOINLINE void pool_pairs(D d, const Block& given, const Setup& setup) {
  const Block block = given;
  const Run run = block.runs[0];
  const std::ptrdiff_t stride = block.rows.src_stride;
  const std::ptrdiff_t step = run.outputs > 1 ? setup.windows->stride * stride : 0;
  const float scale = setup.mean ? 0.5F : 1;
  HeldTaps<kTaps> first{.rows = {}, .weights = {}, .scale = scale_of(run, block, setup)};
  for (int t = 0; t < kTaps; ++t) {
    first.rows[t] = block.src + block.outer_taps[t / 2].offset +
                    (run.first + t % 2 * setup.windows->dilation) * stride;
  }
  for (std::int64_t j = 0; j < run.outputs; ++j) {
    HeldTaps<kTaps> taps = first;
    for (auto& row : taps.rows) row += j * step;
    for_each_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      fold_in_registers<In, Out>(d, Fold{}, taps, Paired<D, Fold, Piece>{piece, scale},
                                 block.dst + j * block.rows.dst_stride);
    });
  }
}

template <class Fold, class In, class Out, class Work = float>
void pairs(const Block& block, const Setup& setup) {
  with_fitting_vector(hn::ScalableTag<Work>{}, block.columns.count, [&](auto d) RESPOOL_BODY {
    if (block.outer_taps.size() == 1) return pool_pairs<Fold, In, Out, 2>(d, block, setup);
    pool_pairs<Fold, In, Out, 4>(d, block, setup);
  });
}

}  // namespace
}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();

respool::Kernel respool::RESPOOL_TARGET::find_pairs(const Setup& setup) {
  const bool keeps_type = setup.src_type == setup.dst_type;
  if (setup.op == Op::sum && is_8_bit_integer(setup.src_type)) {
    if (setup.dst_type != DataType::float32) return nullptr;
    return ByteTypes::find(setup.src_type, []<class T>() { return pairs<Sum<false>, T, float>; });
  }
  if (!keeps_type) return nullptr;
  if (setup.op == Op::sum)
    return FloatTypes::find(setup.src_type, []<class T>() { return pairs<Sum<false>, T, T>; });
  if (setup.op != Op::max) return nullptr;
  if (is_8_bit_integer(setup.src_type)) {
    return ByteTypes::find(setup.src_type, []<class T>() { return pairs<Max<false>, T, T, T>; });
  }
  return Types<float, hwy::float16_t>::find(setup.src_type,
                                            []<class T>() { return pairs<Max<true>, T, T>; });
}
