// A few output rows go through the Groups together. They share each Group's table, and their source
// rows are several streams, whose waits for memory overlap. Gathers are slow on AMD and absent on
// Arm, so the parts are plain loads.
#include "kernels/filter/planes_sparse.hpp"

#include "kernels/simd/blocks.hpp"
#include "kernels/simd/folds.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::filter::RESPOOL_TARGET {
namespace {

constexpr int kSparseRows = kRegisters == 32 ? kMostSparseRows : kMostSparseRows / 2;

// The source rows of kSparseRows outputs, and those of the outputs after them.
struct SparseBand {
  const std::byte* sources[kMostUniformTaps][kSparseRows];
  const std::byte* coming[kMostUniformTaps][kSparseRows];
  float weights[kMostUniformTaps][kSparseRows];
  std::byte* dst[kSparseRows];

  // If the block ends first, its last row takes the spare places.
  SparseBand(const Block& block, const PlanesSparse& params, std::int64_t y) {
    const Filter& filter = *params.rows;
    const Range& range = *block.rows.range;
    const auto row = [&](std::int64_t output, int t) {
      return block.src +
             (filter.sources[output * filter.pitch + t] - range.in_begin) * block.rows.src_stride;
    };
    for (int r = 0; r < kSparseRows; ++r) {
      const std::int64_t own = std::min(y + r, block.rows.count - 1);
      const std::int64_t output = range.out_begin + own;
      dst[r] = block.dst + own * block.rows.dst_stride;
      for (int t = 0; t < filter.most_taps; ++t) {
        sources[t][r] = row(output, t);
        coming[t][r] = row(std::min(output + kSparseRows, params.out_rows - 1), t);
        weights[t][r] = filter.weights[output * filter.pitch + t] * params.sample_scale;
      }
    }
  }
};

// Part i of the result has the bytes that `picks` chooses from window i.
template <int kParts>
HWY_INLINE hn::Vec<Bytes> pick_from_windows(const std::byte* row, const std::int32_t* starts,
                                            hn::Vec<Bytes> picks) {
  const Bytes d;
  auto parts = hn::Zero(d);
  unrolled<kParts>([&](int i) RESPOOL_BODY {
    const auto picked = hn::TableLookupLanes(hn::LoadU(d, elements<std::uint8_t>(row + starts[i])),
                                             hn::IndicesFromVec(d, picks));
    parts =
        i == 0 ? picked : hn::IfThenElse(hn::FirstN(d, i * kLanes<Bytes> / kParts), parts, picked);
  });
  return parts;
}

// Adds `kTaps` taps within the row to `sums`, which is one or both of a pair. Returns the entries
// of the next pair.
template <int kParts, bool kWindows, int kTaps>
HWY_INLINE const std::byte* add_sparse_taps(const SparseBand& band, std::int64_t row_taps,
                                            const std::int32_t* starts, const std::byte* entries,
                                            hn::Vec<Floats> (&sums)[kSparseRows]) {
  const Floats d;
  if (kWindows) entries += kLanes<Bytes>;
  const auto entry = [&](int i) RESPOOL_BODY {
    return hn::Load(Bytes{}, elements<std::uint8_t>(entries) + i * kLanes<Bytes>);
  };
  const auto parts_of = [&](const std::byte* row) RESPOOL_BODY {
    if constexpr (kWindows) {
      return pick_from_windows<kParts>(row, starts, entry(-1));
    } else {
      return load_parts<kLanes<Bytes> / kParts>(
          Bytes{}, [&](int i) RESPOOL_BODY { return row + starts[i]; });
    }
  };
  hn::Vec<Floats> columns[kSparseRows * kTaps];
  for (auto& column : columns) column = hn::Zero(d);
  HWY_UNROLL(1)
  for (std::int64_t t = 0; t < row_taps; ++t) {
    unrolled<kSparseRows>([&](int r) RESPOOL_BODY {
      const auto parts = parts_of(band.sources[t][r]);
      const auto weight = hn::Set(d, band.weights[t][r]);
      unrolled<kTaps>([&](int u) RESPOOL_BODY {
        const auto samples =
            hn::BitCast(hn::RebindToSigned<Floats>{}, hn::TableLookupBytesOr0(parts, entry(2 * u)));
        columns[r * kTaps + u] =
            add_product(columns[r * kTaps + u], hn::ConvertTo(d, samples), weight);
      });
    });
  }
  unrolled<kSparseRows * kTaps>([&](int i) RESPOOL_BODY {
    sums[i / kTaps] =
        add_product(sums[i / kTaps], columns[i], hn::BitCast(d, entry(2 * (i % kTaps) + 1)));
  });
  return entries + 2 * kTaps * kLanes<Bytes>;
}

template <class Out, int kParts, bool kWindows = false>
void planes_sparse(const Block& block, const PlanesSparse& given) {
  const PlanesSparse params = given;
  const std::int64_t row_taps = params.rows->most_taps;
  for (std::int64_t y = 0; y < block.rows.count; y += kSparseRows) {
    const SparseBand band(block, params, y);
    const std::int32_t* starts = params.starts;
    const std::byte* entries = params.entries;
    std::int64_t fetched = starts[0];
    for (std::int64_t x = 0; x < params.row; x += kWidth) {
      for (; params.streams_src && fetched < starts[kParts - 1] + (kWindows ? 2 : 1) * kLine;
           fetched += kLine) {
        // Unrolled, this would load the rows of every possible tap for each Group.
        HWY_UNROLL(1)
        for (std::int64_t t = 0; t < row_taps; ++t) {
          unrolled<kSparseRows>([&](int r) RESPOOL_BODY { prefetch(band.coming[t][r], fetched); });
        }
      }
      hn::Vec<Floats> sums[kSparseRows];
      unrolled<kSparseRows>([&](int r) RESPOOL_BODY { sums[r] = hn::Zero(Floats{}); });
      for (std::int64_t left = params.taps; left > 0; left -= 2, starts += kParts) {
        entries = left == 1
                      ? add_sparse_taps<kParts, kWindows, 1>(band, row_taps, starts, entries, sums)
                      : add_sparse_taps<kParts, kWindows, 2>(band, row_taps, starts, entries, sums);
      }
      unrolled<kSparseRows>([&](int r) RESPOOL_BODY {
        store_up_to(narrow<Out>(Floats{}, sums[r]), band.dst[r] + x * sizeof(Out),
                    (params.row - x) * sizeof(Out));
      });
    }
  }
}

}  // namespace

Kernel<PlanesSparse> find(const PlanesSparse& params) {
  return find_typed<PlanesSparse>(params, [&]<class /*In*/, class Out>() -> Kernel<PlanesSparse> {
    if constexpr (kTarget == kAvx512VbmiVectors) {
      if (params.has_windows && params.parts == 1) return planes_sparse<Out, 1, true>;
      if (params.has_windows)
        return params.parts == 2 ? planes_sparse<Out, 2, true> : planes_sparse<Out, 4, true>;
    }
    if (params.parts == kWidth / 4) return planes_sparse<Out, kWidth / 4>;
    return params.parts == kWidth / 2 ? planes_sparse<Out, kWidth / 2> : planes_sparse<Out, kWidth>;
  });
}

}  // namespace respool::filter::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
