// Any filter in fixed point, in plain C++.
#include "kernels/filter/vertical_bytes.hpp"

#include "kernels/filter/column_groups.hpp"

namespace respool::filter::scalar {
namespace {

// The taps of one output, over a group of columns.
template <class In, class Group>
struct ByteTaps {
  const Group& group;
  const std::byte* src;
  const Loop& rows;
  const Filter& filter;
  // The output's entries in the filter.
  std::int64_t first;
  std::int64_t end;

  [[nodiscard]] const std::byte* row(std::int64_t entry) const {
    return src + (filter.sources[entry] - rows.range->in_begin) * rows.src_stride;
  }
  [[nodiscard]] In at(const std::byte* row, std::int64_t x) const {
    return read<In>(row + group.src(x, sizeof(In)));
  }
};

template <class In>
constexpr DataType kTypeOf = sizeof(In) == 2        ? DataType::int16
                             : std::is_signed_v<In> ? DataType::int8
                                                    : DataType::uint8;

// Each of these sets the values between folds.

// Vectors multiply 16-bit lanes best, so the two parts of a weight take turns. The sums may wrap,
// since spare lanes of scratch may hold anything.
template <class In>
void sum_exactly(const ByteTaps<In, DenseColumns>& taps, const FixedPoint& fixed,
                 std::int32_t* sums) {
  const std::int64_t count = taps.group.count();
  std::fill_n(sums, count, 0);
  for (const std::int16_t* weights = fixed.low_weights ? fixed.low_weights : fixed.weights;;
       weights = fixed.weights) {
    for (std::int64_t entry = taps.first; entry < taps.end; ++entry) {
      const std::byte* row = taps.row(entry);
      const std::int16_t weight = weights[entry];
      for (std::int64_t x = 0; x < count; ++x)
        sums[x] += static_cast<std::uint32_t>(taps.at(row, x) * weight);
    }
    const bool is_last = weights == fixed.weights;
    const std::uint32_t start = is_last ? sum_start(fixed, kTypeOf<In>) : 0;
    const int shift = is_last ? sum_shift(fixed, kTypeOf<In>) : fixed.low_bits;
    for (std::int64_t x = 0; x < count; ++x)
      sums[x] = static_cast<std::int32_t>(sums[x] + start) >> shift;
    if (is_last) return;
  }
}

// A wide register takes both parts of a weight in one product.
template <class In>
void sum_exactly(const ByteTaps<In, SpreadColumns>& taps, const FixedPoint& fixed,
                 std::int32_t* values) {
  std::array<std::int64_t, SpreadColumns::kMost> sums{};
  const auto add = [&](auto weight_at) {
    for (std::int64_t entry = taps.first, offset = 0; entry < taps.end;
         ++entry, offset += taps.rows.src_stride) {
      const std::int64_t weight = weight_at(entry);
      const std::byte* row = opaque(taps.row(taps.first) + offset);
      for (std::int64_t x = 0; x < taps.group.count(); ++x) sums[x] += weight * taps.at(row, x);
    }
  };
  if (fixed.low_weights == nullptr) {
    add([&](std::int64_t entry) { return fixed.weights[entry]; });
  } else {
    add([&, unit = std::int64_t{1 << fixed.low_bits}](std::int64_t entry) {
      return fixed.weights[entry] * unit + fixed.low_weights[entry];
    });
  }
  for (std::int64_t x = 0; x < taps.group.count(); ++x) {
    values[x] =
        static_cast<std::int32_t>(((sums[x] >> fixed.low_bits) + sum_start(fixed, kTypeOf<In>)) >>
                                  sum_shift(fixed, kTypeOf<In>));
  }
}

template <class In, class Group>
void round_products(const ByteTaps<In, Group>& taps, const FixedPoint& fixed, std::int32_t* sums) {
  const std::int64_t count = taps.group.count();
  // Each product is shifted down by `shift`. Truncated ones then go up by `scale`.
  const bool truncates = sizeof(In) == 2 && fixed.rounding == Rounding::truncated;
  const int shift = truncates ? 16 : sum_shift(fixed, kTypeOf<In>);
  const int scale = truncates ? kFractionBits - kTruncatedFractionBits : 0;
  const std::int32_t half = truncates ? 0 : 1 << (shift - 1);
  if (sizeof(In) == 2 && fixed.blends) {
    const std::byte* const rows[] = {taps.row(taps.first), taps.row(taps.first + 1)};
    const std::int16_t weight = fixed.weights[taps.first + 1];
    for (std::int64_t x = 0; x < count; ++x) {
      const In base = taps.at(rows[0], x);
      sums[x] =
          base + ((static_cast<std::int16_t>(taps.at(rows[1], x) - base) * weight + half) >> shift);
    }
    return;
  }
  std::fill_n(sums, count, truncates ? -(middle_of(DataType::uint8) << kFractionBits) : 0);
  for (std::int64_t entry = taps.first; entry < taps.end; ++entry) {
    const std::byte* row = taps.row(entry);
    const std::int16_t weight = fixed.weights[entry];
    const std::int32_t offset = half - middle_of(kTypeOf<In>) * weight;
    for (std::int64_t x = 0; x < count; ++x)
      sums[x] += (taps.at(row, x) * weight + offset) >> shift << scale;
  }
}

template <class Group>
RESPOOL_ALWAYS_INLINE inline void write_values(const Group& group, const std::int32_t* values,
                                               DataType type, std::byte* dst) {
  const std::int64_t count = group.count();
  const int middle = middle_of(type);
  if (type == DataType::int16) {
    for (std::int64_t x = 0; x < count; ++x)
      write(dst + group.dst(x, 2), static_cast<std::int16_t>(std::clamp(values[x], -32768, 32767)));
    return;
  }
  for (std::int64_t x = 0; x < count; ++x) {
    const std::int32_t level = ((values[x] >> (kFractionBits - 1)) + 1) >> 1;
    write(dst + group.dst(x, 1), static_cast<std::uint8_t>(std::clamp(level, -128, 127) + middle));
  }
}

template <class In>
void weigh_bytes(const Block& block, const VerticalBytes& params) {
  // Copies, since a store through std::byte could alias the originals.
  const Filter filter = *params.filter;
  const Loop rows = block.rows;
  const Conversion types = params;
  const auto fold = [&]<class Group>(const Group& group, const std::byte* src, std::byte* dst,
                                     std::int64_t output) {
    const std::int64_t first = output * filter.pitch;
    const ByteTaps<In, Group> taps{group, src, rows, filter, first, first + filter.counts[output]};
    std::int32_t values[Group::kMost];
    if (filter.fixed.sums) sum_exactly(taps, filter.fixed, values);
    if (!filter.fixed.sums) round_products(taps, filter.fixed, values);
    write_values(group, values, types.dst_type, dst);
  };
  // int8 is rare, so it has only the general loops.
  for_each_group<!std::is_same_v<In, std::int8_t>>(block, types, fold);
}

}  // namespace

Kernel<VerticalBytes> find(const VerticalBytes& params) {
  if (params.src_type == DataType::int16) return weigh_bytes<std::int16_t>;
  return params.src_type == DataType::int8 ? weigh_bytes<std::int8_t> : weigh_bytes<std::uint8_t>;
}

}  // namespace respool::filter::scalar
