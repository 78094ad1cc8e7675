// Maxima of windows that overlap, at three comparisons per output however long they are. The
// windows that share a pivot row split there into a suffix and a prefix, and each of those extends
// its neighbour's.
#include "kernels/params/sliding.hpp"
#include "kernels/vector/ops.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// The rows of the block that each output's window covers.
struct Reach {
  std::int64_t start;
  std::int64_t stride;
  std::int64_t kernel;
  std::int64_t rows;

  [[nodiscard]] std::int64_t first(std::int64_t j) const {
    return std::max<std::int64_t>(start + j * stride, 0);
  }
  [[nodiscard]] std::int64_t end(std::int64_t j) const {
    return std::min(start + j * stride + kernel, rows);
  }
};

// Outputs [begin, end) all hold the source row `pivot`.
template <class Fold, class D, class Piece>
HWY_INLINE void fold_around(const Block& block, const Reach& reach, std::int64_t begin,
                            std::int64_t end, std::int64_t pivot, Piece piece) {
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
    for (; source >= reach.first(j); --source) extend(source);
    piece.template store<T>(best, block.dst + j * block.rows.dst_stride);
  }
  for (auto& vector : best) vector = Fold::identity(D{});
  for (std::int64_t j = begin + 1, source = pivot + 1; j < end; ++j) {
    for (; source < reach.end(j); ++source) extend(source);
    std::byte* dst = block.dst + j * block.rows.dst_stride;
    hn::Vec<D> whole[Piece::kVectors];
    for (int i = 0; i < Piece::kVectors; ++i) {
      whole[i] = Fold::combine(best[i], piece.template load<T>(dst, i));
    }
    piece.template store<T>(whole, dst);
  }
}

template <class Fold, class T>
void slide(const Block& given, const Sliding& params) {
  const Block block = given;
  const Windows& windows = *params.windows;
  const Range& range = *block.rows.range;
  const Reach reach{windows.start(range.out_begin) - range.in_begin, windows.stride, windows.kernel,
                    windows.in_length - range.in_begin};
  with_fitting_vector(hn::ScalableTag<T>{}, block.columns.count, [&]<class D>(D d) RESPOOL_BODY {
    for (std::int64_t begin = 0, end = 0; begin < block.rows.count; begin = end) {
      const std::int64_t pivot = reach.end(begin) - 1;
      while (end < block.rows.count && reach.first(end) <= pivot) ++end;
      for_each_piece(d, block.columns.count, [&](auto piece) RESPOOL_BODY {
        fold_around<Fold, D>(block, reach, begin, end, pivot, piece);
      });
    }
  });
}

}  // namespace

Kernel<Sliding> find(const Sliding& params) {
  if (params.src_type == DataType::float32) {
    return find_max(params, []<class Fold>() { return slide<Fold, float>; });
  }
  return ByteTypes::find(params.src_type, []<class T>() { return slide<Max<false>, T>; });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
