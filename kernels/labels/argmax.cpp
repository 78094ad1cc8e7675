// Columns lie in lanes. For one vector of them, the best score so far and its class stay in
// registers while all the classes go by. When a picture is enlarged, several output rows have the
// same two source rows, so up to four of them share each pair of loads.
#include "kernels/labels/argmax.hpp"

#include <cstring>

#include "kernels/simd/folds.hpp"
#include "kernels/simd/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::labels::RESPOOL_TARGET {
namespace {

using Classes = hn::RebindToSigned<Floats>;

constexpr int kMostRows = 4;

template <class T>
HWY_INLINE void store_narrowed(hn::Vec<Classes> winners, std::byte* to) {
  const hn::Rebind<T, Classes> narrow;
  const hn::Repartition<std::uint8_t, decltype(narrow)> bytes;
  const auto labels = hn::TruncateTo(narrow, hn::BitCast(hn::RebindToUnsigned<Classes>{}, winners));
  hn::StoreU(hn::BitCast(bytes, labels), bytes, elements<std::uint8_t>(to));
}

// Writes `count` labels of `size` bytes each.
HWY_NOINLINE void store_labels(hn::Vec<Classes> winners, std::int64_t size, std::int64_t count,
                               std::byte* dst) {
  std::byte whole[kWidth * sizeof(std::int64_t)];
  std::byte* to = count == kWidth ? dst : whole;
  const auto store = [&](auto labels, std::int64_t offset) RESPOOL_BODY {
    hn::StoreU(hn::BitCast(Bytes{}, labels), Bytes{}, elements<std::uint8_t>(to + offset));
  };
  if (size == 1) store_narrowed<std::uint8_t>(winners, to);
  if (size == 2) store_narrowed<std::uint16_t>(winners, to);
  if (size == 4) store(winners, 0);
  if (size == 8) {
    const hn::ScalableTag<std::int64_t> wide;
    store(hn::PromoteLowerTo(wide, winners), 0);
    store(hn::PromoteUpperTo(wide, winners), kLanes<Bytes>);
  }
  if (count < kWidth) std::memcpy(dst, whole, count * size);
}

// Sets the winners of one vector of columns, in `kRows` rows that have the same sources. Unless it
// is `kCareful`, it ignores NaNs, and returns false if a score may have been one.
template <int kRows, bool kFolds, bool kCareful, class Piece>
HWY_INLINE bool find_winners(Piece piece, const std::byte* src, const Loop& classes,
                             const ScoreRow* rows, hn::Vec<Classes> (&winners)[kRows]) {
  const Floats d;
  hn::Vec<Floats> best[kRows];
  unrolled<kRows>([&](int r) RESPOOL_BODY {
    best[r] = hn::Set(d, -std::numeric_limits<float>::infinity());
    winners[r] = hn::Zero(Classes{});
  });
  // A score can be a NaN only if a source is not finite, and then neither is the sum of all
  // sources.
  auto total = hn::Zero(d);
  auto each = hn::Zero(Classes{});
  for (std::int64_t c = 0; c < classes.count; ++c, src += classes.src_stride) {
    const auto upper = piece.template load<float>(src + rows->offsets[0], 0);
    const auto lower = kFolds ? piece.template load<float>(src + rows->offsets[1], 0) : upper;
    total = hn::Add(total, kFolds ? hn::Add(upper, lower) : upper);
    unrolled<kRows>([&](int r) RESPOOL_BODY {
      const auto score = kFolds ? add_product(hn::Mul(upper, hn::Set(d, rows[r].weights[0])), lower,
                                              hn::Set(d, rows[r].weights[1]))
                                : upper;
      const auto wins = kCareful ? hn::AndNot(hn::Le(score, best[r]), hn::Eq(best[r], best[r]))
                                 : hn::Gt(score, best[r]);
      best[r] = kCareful ? hn::IfThenElse(wins, score, best[r]) : hn::Max(score, best[r]);
      // Classes rise, so a maximum does what a select would, and without masks it is quicker.
      const auto won = hn::RebindMask(Classes{}, wins);
      winners[r] = kTarget.masks ? hn::IfThenElse(won, each, winners[r])
                                 : hn::Max(winners[r], hn::IfThenElseZero(won, each));
    });
    each = hn::Add(each, hn::Set(Classes{}, 1));
  }
  return kCareful || hn::AllTrue(d, hn::IsFinite(total));
}

// One vector of one row, for short rows and for scores that are not finite.
template <bool kFolds>
HWY_NOINLINE void label_carefully(const Block& block, const ScoreRow& row, std::int64_t x,
                                  std::int64_t size, std::byte* dst) {
  const std::int64_t count = std::min(block.columns.count, kWidth);
  hn::Vec<Classes> winners[1];
  find_winners<1, kFolds, true>(Partial<Floats>{count, x}, block.src, block.planes, &row, winners);
  store_labels(winners[0], size, count, dst + x * size);
}

template <int kRows, bool kFolds>
void label_rows(const Block& block, const ScoreRow* given, std::int64_t size, std::byte* dst) {
  const std::int64_t length = block.columns.count;
  // Copies cannot be changed by a store, so they stay in registers.
  const Loop classes = block.planes;
  ScoreRow rows[kRows];
  std::copy_n(given, kRows, rows);
  for (std::int64_t next = 0; next < length; next += kWidth) {
    const std::int64_t x = std::clamp<std::int64_t>(length - kWidth, 0, next);
    hn::Vec<Classes> winners[kRows]{};
    const bool is_right =
        length >= kWidth &&
        find_winners<kRows, kFolds, false>(Whole<Floats, 1>{x}, block.src, classes, rows, winners);
    unrolled<kRows>([&](int r) RESPOOL_BODY {
      std::byte* row = dst + r * block.rows.dst_stride;
      if (!is_right) return label_carefully<kFolds>(block, given[r], x, size, row);
      store_labels(winners[r], size, kWidth, row + x * size);
    });
  }
}

void argmax(const Block& block, const Argmax& params) {
  static constexpr std::array kFolded{label_rows<1, true>, label_rows<2, true>, label_rows<3, true>,
                                      label_rows<kMostRows, true>};
  for (std::int64_t y = 0, count = 0; y < block.rows.count; y += count) {
    ScoreRow rows[kMostRows];
    for (count = 0; count < kMostRows && y + count < block.rows.count; ++count) {
      rows[count] = ScoreRow::of(block.rows, params.filter, y + count);
      if (count > 0 && (params.filter == nullptr || rows[count].offsets != rows[0].offsets)) break;
    }
    const auto label = params.filter != nullptr ? kFolded[count - 1] : label_rows<1, false>;
    label(block, rows, bytes_of(params.dst_type), block.dst + y * block.rows.dst_stride);
  }
}

}  // namespace

Kernel<Argmax> find(const Argmax& params) {
  return Argmax::takes(kTarget, params.src_type) ? argmax : nullptr;
}

}  // namespace respool::labels::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
