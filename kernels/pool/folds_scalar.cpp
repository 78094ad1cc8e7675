// The general pooling kernels, one element at a time.
#include <array>
#include <type_traits>

#include "kernels/pool/long_window.hpp"
#include "kernels/pool/terms_scalar.hpp"
#include "kernels/pool/vertical.hpp"

namespace respool::pool::scalar {
namespace {

// One block of a contiguous sum, in the order that long_window.hpp gives.
template <class Work, class Term>
Work sum_in_lanes(std::int64_t begin, std::int64_t end, Term term) {
  std::array<Work, kSumLanes> lanes{};
  std::int64_t at = begin;
  for (; at + 2 * kSumLanes <= end; at += 2 * kSumLanes) {
    for (int i = 0; i < kSumLanes; ++i) lanes[i] += term(at + i) + term(at + kSumLanes + i);
  }
  for (; at < end; at += kSumLanes) {
    const std::int64_t group = std::max(begin, std::min(at, end - kSumLanes));
    for (std::int64_t i = at; i < std::min(at + kSumLanes, end); ++i) {
      lanes[i - group] += term(i);
    }
  }
  for (int half = kSumLanes / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) lanes[i] += lanes[i + half];
  }
  return lanes[0];
}

// Calls `visit(run, output, first source)` for each window.
template <class Visit>
void for_each_window(const Loop& loop, const Windows& windows, Visit visit) {
  std::int64_t output = 0;
  for (const Run& run : loop.range->runs) {
    for (std::int64_t i = 0; i < run.outputs; ++i) {
      visit(run, output++, run.count > 0 ? run.first + i * windows.stride : 0);
    }
  }
}

template <class Work, class Params, class Value>
Work sum_window(const Block& block, const Params& params, const Run& run, std::int64_t count,
                Value value_at) {
  const auto term = [&](std::int64_t t) { return as_term<Work>(params, value_at(t)); };
  Work sum = 0;
  if constexpr (std::is_same_v<Params, LongWindow>) {
    Total<Work> total;
    for (std::int64_t begin = 0; begin < run.count; begin += kLaneSumBlock) {
      total.add(sum_in_lanes<Work>(begin, std::min(begin + kLaneSumBlock, run.count), term));
    }
    sum = total.value();
  } else {
    sum = sum_in_blocks<Work>(count, [&](Work part, std::int64_t t) { return part + term(t); });
  }
  return finish_sum(params, sum, static_cast<double>(run.divisor) * block.divisor);
}

// `src` is the window's first element, and `stride` that of the folded axis.
template <class Work, class Params>
Work fold_window(const Block& block, const Params& params, const Run& run, const std::byte* src,
                 std::int64_t stride) {
  const std::int64_t count = run.count * std::ssize(block.outer_taps);
  const auto value_at = [&](std::int64_t t) {
    const std::int64_t outer = t < run.count ? 0 : t / run.count;
    const std::int64_t source = (t - outer * run.count) * params.windows->dilation;
    return load<Work>(params.src_type, src + block.outer_taps[outer].offset + source * stride);
  };
  if constexpr (std::is_floating_point_v<Work>) {
    if (!params.is_max()) return sum_window<Work>(block, params, run, count, value_at);
  }
  Work best = kLowest<Work>;
  for (std::int64_t t = 0; t < count; ++t) {
    if (const Work value = value_at(t); beats(value, best)) best = value;
  }
  return best;
}

template <class Work, class Params>
void fold_windows(const Block& block, const Params& params) {
  const bool in_rows = std::is_same_v<Params, Vertical>;
  const Loop& folded = in_rows ? block.rows : block.columns;
  const Loop& other = in_rows ? block.columns : block.rows;
  for_each_window(folded, *params.windows, [&](const Run& run, std::int64_t j, std::int64_t first) {
    for (std::int64_t p = 0; p < block.planes.count; ++p) {
      const std::byte* src = block.src + p * block.planes.src_stride + first * folded.src_stride;
      std::byte* dst = block.dst + p * block.planes.dst_stride + j * folded.dst_stride;
      for (std::int64_t i = 0; i < other.count; ++i) {
        store(params.dst_type, dst + i * other.dst_stride,
              fold_window<Work>(block, params, run, src + i * other.src_stride, folded.src_stride));
      }
    }
  });
}

template <class Work, class Position>
void vertical_indices(const Block& block, const VerticalIndices& params) {
  for_each_window(
      block.rows, *params.windows, [&](const Run& run, std::int64_t j, std::int64_t first) {
        for (std::int64_t x = 0; x < block.columns.count; ++x) {
          Winner<Work, Position> winner;
          for (std::int64_t tap = 0; tap < run.count * std::ssize(block.outer_taps); ++tap) {
            const OuterTap& outer = block.outer_taps[tap / run.count];
            const std::int64_t source = first + tap % run.count * params.windows->dilation;
            const auto rival = Winner<Work, Position>::read(
                params.src_type,
                block.src + outer.offset + source * block.rows.src_stride +
                    x * block.columns.src_stride,
                outer.position + (block.rows.range->in_begin + source) * block.rows.index_step,
                params.positions.src);
            if (tap == 0 || rival.beats(winner, params.positions.break_ties)) winner = rival;
          }
          winner.write(block.dst + j * block.rows.dst_stride + x * block.columns.dst_stride,
                       params.positions.dst);
        }
      });
}

template <class Params>
Kernel<Params> find_windows(const Params& params) {
  if (params.src_type == DataType::int64) return fold_windows<std::int64_t, Params>;
  if (params.src_type == DataType::uint64) return fold_windows<std::uint64_t, Params>;
  return params.precise ? fold_windows<double, Params> : fold_windows<float, Params>;
}

}  // namespace

Kernel<Vertical> find(const Vertical& params) { return find_windows(params); }

Kernel<LongWindow> find(const LongWindow& params) { return find_windows(params); }

Kernel<VerticalIndices> find(const VerticalIndices& params) {
  if (params.src_type == DataType::int64) return vertical_indices<std::int64_t, std::int64_t>;
  if (params.src_type == DataType::uint64) return vertical_indices<std::uint64_t, std::int64_t>;
  return params.precise ? vertical_indices<double, std::int64_t>
                        : vertical_indices<float, std::int32_t>;
}

}  // namespace respool::pool::scalar
