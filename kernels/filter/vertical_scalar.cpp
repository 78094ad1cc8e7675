// Any filter in floats, in plain C++.
#include <utility>

#include "kernels/common/scalar_loops.hpp"
#include "kernels/filter/column_groups.hpp"
#include "kernels/filter/vertical.hpp"

namespace respool::filter::scalar {
namespace {

template <class Work, class Add>
Work sum_in_short_parts(const Filter& filter, std::int64_t output, const Add& add) {
  Work total = 0;
  Work part = 0;
  for (std::int32_t t = 0; t < filter.counts[output]; ++t) {
    part = add(part, t);
    if (filter.ends_short_sum(output, t)) total += std::exchange(part, 0);
  }
  return total;
}

// One element at a time, for any types and sums of any length.
template <class Work>
void weigh(const Block& block, const Vertical& params) {
  const Filter& filter = *params.filter;
  for (std::int64_t j = 0; j < block.rows.count; ++j) {
    const std::int64_t output = block.rows.range->out_begin + j;
    for (std::int64_t x = 0; x < block.columns.count; ++x) {
      const std::byte* src = block.src + x * block.columns.src_stride;
      const auto add = [&](Work sum, std::int64_t t) {
        const std::int64_t entry = output * filter.pitch + t;
        const auto value =
            load<Work>(params.src_type, src + (filter.sources[entry] - block.rows.range->in_begin) *
                                                  block.rows.src_stride);
        if constexpr (std::is_same_v<Work, float>) {
          return fused_multiply_add(value, filter.weights[entry], sum);
        } else {
          return sum + value * filter.precise_weights[entry];
        }
      };
      store(params.dst_type, block.dst + j * block.rows.dst_stride + x * block.columns.dst_stride,
            filter.short_sums ? sum_in_short_parts<Work>(filter, output, add)
                              : sum_in_blocks<Work>(filter.counts[output], add));
    }
  }
}

// For the usual filters, over float32, whose sums are in one part.
void weigh_groups(const Block& block, const Vertical& params) {
  const Filter filter = *params.filter;
  const std::int64_t first_input = block.rows.range->in_begin;
  const std::int64_t stride = block.rows.src_stride;
  const Conversion types = params;
  for_each_group(block, types,
                 [&]<class Group>(const Group& group, const std::byte* src, std::byte* dst,
                                  std::int64_t output) {
                   const std::int64_t count = group.count();
                   const auto tap = [&](std::int64_t entry, std::int64_t x) {
                     return read<float>(src + (filter.sources[entry] - first_input) * stride +
                                        group.src(x, sizeof(float)));
                   };
                   const std::int64_t first = output * filter.pitch;
                   float sums[Group::kMost];
                   for (std::int64_t x = 0; x < count; ++x)
                     sums[x] = tap(first, x) * filter.weights[first];
                   for (std::int64_t entry = first + 1; entry < first + filter.counts[output];
                        ++entry) {
                     for (std::int64_t x = 0; x < count; ++x)
                       sums[x] = fused_multiply_add(tap(entry, x), filter.weights[entry], sums[x]);
                   }
                   if (types.dst_type == DataType::float32) {
                     for (std::int64_t x = 0; x < count; ++x)
                       write(dst + group.dst(x, sizeof(float)), sums[x]);
                   } else {
                     for (std::int64_t x = 0; x < count; ++x)
                       store(types.dst_type, dst + group.dst(x, bytes_of(types.dst_type)), sums[x]);
                   }
                 });
}

}  // namespace

Kernel<Vertical> find(const Vertical& params) {
  if (params.precise) return weigh<double>;
  const bool is_one_part = !params.filter->short_sums && params.filter->most_taps <= kSumBlock;
  return is_one_part && params.src_type == DataType::float32 ? weigh_groups : weigh<float>;
}

}  // namespace respool::filter::scalar
