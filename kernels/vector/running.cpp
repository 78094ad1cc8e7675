// Running sums across rows.
#include "kernels/params/running.hpp"

#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class In>
void run_sums(const Block& given, const Running& params) {
  const Floats d;
  const Block block = given;
  const Range range = *block.rows.range;
  const Windows windows = *params.windows;
  const auto clip = [&](std::int64_t row) RESPOOL_BODY {
    return std::clamp<std::int64_t>(row - range.in_begin, 0, range.in_count);
  };
  // The rows in the last sum.
  std::int64_t begin = clip(windows.start(range.out_begin));
  std::int64_t end = begin;
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const std::int64_t start = windows.start(range.out_begin + j);
    const std::int64_t next_begin = clip(start);
    const std::int64_t next_end = clip(start + windows.kernel);
    std::byte* dst = block.dst + j * block.rows.dst_stride;
    for_each_plain_piece(d, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<Floats> sums[Piece::kVectors];
      unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
        sums[i] = j == 0 ? hn::Zero(d) : piece.template load<float>(dst - block.rows.dst_stride, i);
      });
      const auto add_rows = [&](std::int64_t first, std::int64_t last, float sign) RESPOOL_BODY {
        for (std::int64_t y = first; y < last; ++y) {
          const std::byte* row = block.src + y * block.rows.src_stride;
          unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
            const auto x = piece.template load<In>(row, i);
            sums[i] = sign < 0 ? hn::Sub(sums[i], x) : hn::Add(sums[i], x);
          });
        }
      };
      add_rows(begin, next_begin, -1);
      add_rows(end, next_end, 1);
      piece.template store<float>(sums, dst);
    });
    begin = next_begin;
    end = next_end;
  }
}

}  // namespace

Kernel<Running> find(const Running& params) {
  return SummedTypes::find(params.src_type, []<class In>() { return run_sums<In>; });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
