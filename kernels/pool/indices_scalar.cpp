// Positions to indices, one element at a time.
#include "kernels/common/scalar_loops.hpp"
#include "kernels/pool/indices.hpp"

namespace respool::pool::scalar {
namespace {

template <class Position>
void indices(const Block& block, const Indices& params) {
  for_each_element(
      block, [&](const std::byte* src, std::byte* dst, std::int64_t y, std::int64_t x) {
        std::int64_t position = read<Position>(src);
        if (position < 0) return write<std::int64_t>(dst, -1);
        std::int64_t index =
            block.first_index + y * block.rows.index_step + x * block.columns.index_step;
        for (const Digit& digit : params.digits) {
          index += position % digit.length * digit.index_step;
          position /= digit.length;
        }
        write<std::int64_t>(dst, index + position);
      });
}

}  // namespace

Kernel<Indices> find(const Indices& params) {
  return params.wide ? indices<std::int64_t> : indices<std::int32_t>;
}

}  // namespace respool::pool::scalar
