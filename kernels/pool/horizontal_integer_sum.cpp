// A vector of outputs is the running total, within each channel, of the samples that enter less the
// samples that leave. Padding counts as zero.
#include "kernels/pool/horizontal_integer_sum.hpp"

#include <bit>

#include "kernels/pool/folds_simd.hpp"
#include "kernels/simd/pieces.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

// Adds to each lane all the earlier ones of its channel, in steps that each reach twice as far.
template <class D>
class RunningTotals {
 public:
  HWY_INLINE explicit RunningTotals(int pixel) {
    const hn::RebindToSigned<D> ints;
    unrolled<kSteps>([&](int step) RESPOOL_BODY {
      const auto earlier = hn::Iota(ints, -(pixel << step));
      exists_[step] = hn::RebindMask(D{}, hn::Ge(earlier, hn::Zero(ints)));
      earlier_[step] = hn::IndicesFromVec(D{}, hn::Max(earlier, hn::Zero(ints)));
    });
    HWY_ALIGN std::int32_t latest[kWidth];
    for (int lane = 0; lane < kWidth; ++lane) latest[lane] = kWidth - pixel + lane % pixel;
    latest_ = hn::SetTableIndices(D{}, latest);
  }

  // `before` is the result for the vector to the left.
  HWY_INLINE hn::Vec<D> operator()(hn::Vec<D> before, hn::Vec<D> v) const {
    unrolled<kSteps>([&](int step) RESPOOL_BODY {
      v = hn::Add(v, hn::IfThenElseZero(exists_[step], hn::TableLookupLanes(v, earlier_[step])));
    });
    return hn::Add(v, hn::TableLookupLanes(before, latest_));
  }

 private:
  using Indices = decltype(hn::SetTableIndices(D{}, static_cast<std::int32_t*>(nullptr)));
  static constexpr int kSteps = std::countr_zero(static_cast<unsigned>(kWidth));
  hn::Mask<D> exists_[kSteps];
  Indices earlier_[kSteps];
  Indices latest_;
};

// Elements [begin, end) of some rows, with zeros on either side.
template <class In, class D>
struct ZeroPadded {
  std::int64_t begin;
  std::int64_t end;

  HWY_INLINE hn::Vec<D> load(const std::byte* row, std::int64_t x) const {
    const D d;
    if (x >= begin && x + kWidth <= end) return Whole<D, 1>{x}.template load<In>(row, 0);
    const std::int64_t first = std::max(x, begin);
    const std::int64_t count = std::min(x + kWidth, end) - first;
    if (count <= 0) return hn::Zero(d);
    return hn::SlideUpLanes(d, Partial<D>{count, first}.template load<In>(row, 0), first - x);
  }
};

template <class In, class Out>
void horizontal_integer_sum(const Block& given, const HorizontalIntegerSum& params) {
  using D = hn::ScalableTag<Out>;
  // Each vector waits for the one to its left, so another row fills the time.
  constexpr int kRows = 2;
  const Block block = given;
  const Range& range = *block.columns.range;
  const std::int64_t pixel = params.pixel;
  const std::int64_t length = range.out_count * pixel;
  const std::int64_t start = (params.windows->start(range.out_begin) - range.in_begin) * pixel;
  const std::int64_t span = params.windows->kernel * pixel;
  const ZeroPadded<In, D> source{std::max<std::int64_t>(start, 0), range.in_count * pixel};
  const RunningTotals<D> add_up(static_cast<int>(pixel));
  // The sample that has just left the window of output x lies at `x + leaving`. Between the two
  // bounds below, neither it nor the one that enters is padding.
  const std::int64_t leaving = start - pixel;
  const std::int64_t inside_begin = std::max<std::int64_t>(source.begin - leaving, 0);
  const std::int64_t inside_end = std::min(source.end - leaving - span, length);
  for (std::int64_t y = 0; y < block.rows.count; y += kRows) {
    const std::byte* src[kRows];
    std::byte* dst[kRows];
    hn::Vec<D> sums[kRows];
    unrolled<kRows>([&](int r) RESPOOL_BODY {
      src[r] = block.src + std::min(y + r, block.rows.count - 1) * block.rows.src_stride;
      dst[r] = block.dst + std::min(y + r, block.rows.count - 1) * block.rows.dst_stride;
      sums[r] = hn::Zero(D{});
    });
    // Starting a window's length early fills the first window, and those sums are not stored.
    for (std::int64_t x = -round_up(span, kWidth); x < length; x += kWidth) {
      for (; x >= inside_begin && x + kWidth < inside_end; x += kWidth) {
        unrolled<kRows>([&](int r) RESPOOL_BODY {
          const auto load = [&](std::int64_t at) RESPOOL_BODY {
            return Whole<D, 1>{at}.template load<In>(src[r], 0);
          };
          sums[r] = add_up(sums[r], hn::Sub(load(x + leaving + span), load(x + leaving)));
          Whole<D, 1>{x}.template store<Out>({sums[r]}, dst[r]);
        });
      }
      unrolled<kRows>([&](int r) RESPOOL_BODY {
        sums[r] = add_up(sums[r], hn::Sub(source.load(src[r], x + leaving + span),
                                          source.load(src[r], x + leaving)));
        if (x + kWidth > length)
          return Partial<D>{length - x, x}.template store<Out>({sums[r]}, dst[r]);
        if (x >= 0) Whole<D, 1>{x}.template store<Out>({sums[r]}, dst[r]);
      });
    }
  }
}

}  // namespace

Kernel<HorizontalIntegerSum> find(const HorizontalIntegerSum& params) {
  return find_typed<HorizontalIntegerSum>(
      params, []<class In, class Out>() { return horizontal_integer_sum<In, Out>; });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
