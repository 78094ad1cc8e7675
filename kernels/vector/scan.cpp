// Running sums within rows.
#include "kernels/params/scan.hpp"

#include <bit>

#include "kernels/vector/pieces.hpp"
#include "tables/arena.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// Adds to each lane all the earlier ones of its channel.
class ChannelScan {
 public:
  HWY_INLINE explicit ChannelScan(int pixel) {
    const hn::RebindToSigned<Floats> ints;
    unrolled<kSteps>([&](int step) RESPOOL_BODY {
      const auto earlier = hn::Iota(ints, -(pixel << step));
      exists_[step] = hn::RebindMask(Floats{}, hn::Ge(earlier, hn::Zero(ints)));
      earlier_[step] = hn::IndicesFromVec(Floats{}, hn::Max(earlier, hn::Zero(ints)));
    });
    HWY_ALIGN std::int32_t latest[kWidth];
    for (int lane = 0; lane < kWidth; ++lane) latest[lane] = kWidth - pixel + lane % pixel;
    latest_ = hn::SetTableIndices(Floats{}, latest);
  }

  // `before` is the result for the vector to the left.
  HWY_INLINE hn::Vec<Floats> operator()(hn::Vec<Floats> before, hn::Vec<Floats> v) const {
    unrolled<kSteps>([&](int step) RESPOOL_BODY {
      v = hn::Add(v, hn::IfThenElseZero(exists_[step], hn::TableLookupLanes(v, earlier_[step])));
    });
    return hn::Add(v, hn::TableLookupLanes(before, latest_));
  }

 private:
  using Indices = decltype(hn::SetTableIndices(Floats{}, static_cast<std::int32_t*>(nullptr)));
  static constexpr int kSteps = std::countr_zero(static_cast<unsigned>(kWidth));
  hn::Mask<Floats> exists_[kSteps];
  Indices earlier_[kSteps];
  Indices latest_;
};

// Elements [begin, end) of some rows, with zeros on either side.
template <class In>
struct ZeroPadded {
  std::int64_t begin;
  std::int64_t end;

  HWY_INLINE hn::Vec<Floats> load(const std::byte* row, std::int64_t x) const {
    const Floats d;
    if (x >= begin && x + kWidth <= end) return Whole<Floats, 1>{x}.load<In>(row, 0);
    const std::int64_t first = std::max(x, begin);
    const std::int64_t count = std::min(x + kWidth, end) - first;
    if (count <= 0) return hn::Zero(d);
    return hn::SlideUpLanes(d, Part<Floats>{count, first}.load<In>(row, 0), first - x);
  }
};

template <class In>
void scan(const Block& given, const Scan& params) {
  // Each vector waits for the one to its left, so another row fills the time.
  constexpr int kRows = 2;
  const Block block = given;
  const Range& range = *block.columns.range;
  const std::int64_t pixel = params.pixel;
  const std::int64_t length = range.out_count * pixel;
  const std::int64_t start = (params.windows->start(range.out_begin) - range.in_begin) * pixel;
  const std::int64_t span = params.windows->kernel * pixel;
  const ZeroPadded<In> source{std::max<std::int64_t>(start, 0), range.in_count * pixel};
  const ChannelScan add_up(static_cast<int>(pixel));
  // From output x, the sample that has just left its window.
  const std::int64_t leaving = start - pixel;
  const std::int64_t inside_begin = std::max<std::int64_t>(source.begin - leaving, 0);
  const std::int64_t inside_end = std::min(source.end - leaving - span, length);
  for (std::int64_t y = 0; y < block.rows.count; y += kRows) {
    const std::byte* src[kRows];
    std::byte* dst[kRows];
    hn::Vec<Floats> sums[kRows];
    unrolled<kRows>([&](int r) RESPOOL_BODY {
      src[r] = block.src + std::min(y + r, block.rows.count - 1) * block.rows.src_stride;
      dst[r] = block.dst + std::min(y + r, block.rows.count - 1) * block.rows.dst_stride;
      sums[r] = hn::Zero(Floats{});
    });
    // The windows before the first fill it.
    for (std::int64_t x = -round_up(span, kWidth); x < length; x += kWidth) {
      for (; x >= inside_begin && x + kWidth < inside_end; x += kWidth) {
        unrolled<kRows>([&](int r) RESPOOL_BODY {
          const auto load = [&](std::int64_t at)
                                RESPOOL_BODY { return Whole<Floats, 1>{at}.load<In>(src[r], 0); };
          sums[r] = add_up(sums[r], hn::Sub(load(x + leaving + span), load(x + leaving)));
          Whole<Floats, 1>{x}.store<float>({sums[r]}, dst[r]);
        });
      }
      unrolled<kRows>([&](int r) RESPOOL_BODY {
        sums[r] = add_up(sums[r], hn::Sub(source.load(src[r], x + leaving + span),
                                          source.load(src[r], x + leaving)));
        if (x + kWidth > length) return Part<Floats>{length - x, x}.store<float>({sums[r]}, dst[r]);
        if (x >= 0) Whole<Floats, 1>{x}.store<float>({sums[r]}, dst[r]);
      });
    }
  }
}

}  // namespace

Kernel<Scan> find(const Scan& params) {
  return SummedTypes::find(params.src_type, []<class In>() { return scan<In>; });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
