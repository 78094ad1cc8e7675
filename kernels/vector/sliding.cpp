// Shape::sliding: maxima of windows that overlap, at three comparisons per output however long
// they are. The windows that share a pivot row split there into a suffix and a prefix, and each
// of those extends its neighbour's. Windows are not dilated, and none is empty.
#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// Outputs [begin, end) all hold the source row `pivot`.
template <class Fold, class D, class Piece>
HWY_INLINE void fold_around(const Block& block, std::int64_t begin, std::int64_t end,
                            std::int64_t pivot, Piece piece) {
  using T = hn::TFromD<D>;
  hn::Vec<D> best[Piece::kVectors];
  const auto extend = [&](std::int64_t source) RESPOOL_BODY {
    const std::byte* row = block.src + source * block.rows.src_stride;
    for (int i = 0; i < Piece::kVectors; ++i) {
      best[i] = Fold::combine(best[i], piece.template load<T>(row, i));
    }
  };
  for (auto& vector : best) vector = Fold::identity(D{});
  for (std::int64_t j = end - 1, source = pivot; j >= begin; --j) {
    for (; source >= block.runs[j].first; --source) extend(source);
    piece.template store<T>(best, block.dst + j * block.rows.dst_stride);
  }
  for (auto& vector : best) vector = Fold::identity(D{});
  for (std::int64_t j = begin + 1, source = pivot + 1; j < end; ++j) {
    for (; source < block.runs[j].first + block.runs[j].count; ++source) extend(source);
    std::byte* dst = block.dst + j * block.rows.dst_stride;
    hn::Vec<D> whole[Piece::kVectors];
    for (int i = 0; i < Piece::kVectors; ++i) {
      whole[i] = Fold::combine(best[i], piece.template load<T>(dst, i));
    }
    piece.template store<T>(whole, dst);
  }
}

template <class Fold, class T>
void slide(const Block& given, const Setup& /*setup*/) {
  const Block block = given;
  with_fitting_vector(hn::ScalableTag<T>{}, block.columns.count, [&]<class D>(D d) RESPOOL_BODY {
    for (std::int64_t begin = 0, end = 0; begin < block.rows.count; begin = end) {
      const std::int64_t pivot = block.runs[begin].first + block.runs[begin].count - 1;
      while (end < block.rows.count && block.runs[end].first <= pivot) ++end;
      for_each_piece(d, block.columns.count, [&](auto piece) RESPOOL_BODY {
        fold_around<Fold, D>(block, begin, end, pivot, piece);
      });
    }
  });
}

}  // namespace
}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();

respool::Kernel respool::RESPOOL_TARGET::find_sliding(const Setup& setup) {
  if (setup.src_type != setup.dst_type) return nullptr;
  if (setup.src_type == DataType::float32) {
    return setup.op == Op::max ? slide<Max<true>, float> : slide<Max<false>, float>;
  }
  return ByteTypes::find(setup.src_type, []<class T>() { return slide<Max<false>, T>; });
}
