// Cubic interpolation that skips most columns of float32 planes.
#include "kernels/params/sparse.hpp"

#include <numeric>

#include "dispatch/passes/walk.hpp"

namespace respool {
namespace {
namespace sparse {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  // A load may take columns that lie outside the tile.
  if (!job.weighs_floats() || src.place != Place::input || src.type != DataType::float32) return;
  const TwoAxes two = outer_then_inner(job, src);
  if (two.foldings == 0) return;
  const Axis& axis = job.axes[two.inner];
  // A tile takes whole rows.
  constexpr std::int64_t kLongestRow = 8 << 10;
  if (axis.taps() != kSparseTaps || axis.span() > kSparseTaps || axis.in_length < kSparseTaps ||
      job.axes[two.outer].taps() != kSparseTaps || axis.out_length < sparse_lanes(job.vectors) ||
      axis.out_length > kLongestRow || !fits_row_table(axis, 1) ||
      pixel_of(job, src, two.inner) != 1 || !is_row_of_pixels(job, src, two.inner)) {
    return;
  }
  offer_folded(job, job.after(src, two.foldings),
               job.output.type == src.type && fits_output_along(job, src, two.inner), offers);
}

double cost(const Job& job, const Pass& pass) {
  const auto lanes = static_cast<double>(sparse_lanes(job.vectors));
  return cost_of(job, pass,
                 {.row = row_along(job, pass, two_axes(job, pass).inner),
                  .lanes = lanes,
                  .per_vector = 1.5 * lanes + 13,
                  .per_row = 20,
                  .parts = 0});
}

Needs needs(const Job& job, const Pass& pass) {
  Needs needs;
  needs.whole(job.axes, two_axes(job, pass).inner);
  return needs;
}

SparseGroup pack_group(const Axis& axis, std::int64_t first, std::int64_t lanes) {
  const Filter& filter = *axis.filter;
  SparseGroup group{};
  for (std::int64_t i = 0; i < lanes; ++i) {
    const std::int64_t entry = (first + i) * filter.pitch;
    group.starts[i] =
        std::min(filter.sources[entry], static_cast<std::int32_t>(axis.in_length - kSparseTaps));
    for (std::int64_t t = 0; t < kSparseTaps; ++t) {
      std::uint8_t* picks = group.picks[i % 4] + 16 * (i / 4) + 4 * t;
      std::iota(picks, picks + 4,
                static_cast<std::uint8_t>(4 * (filter.sources[entry + t] - group.starts[i])));
      group.weights[t][i] = filter.weights[entry + t];
    }
  }
  return group;
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  const Axis& axis = builder.axes[two.inner];
  const std::int64_t lanes = sparse_lanes(builder.job.vectors);
  const std::int64_t count = ceil_div(axis.out_length, lanes);
  auto* groups = builder.arena.allocate<SparseGroup>(count);
  if (groups == nullptr) return out_of_memory("a plan's tables");
  for (std::int64_t g = 0; g < count; ++g)
    groups[g] = pack_group(axis, std::min(g * lanes, axis.out_length - lanes), lanes);
  const Filter& across = *builder.axes[two.outer].filter;
  const double read = bytes_in(builder.axes, builder.pass.src) * kSparseTaps /
                      std::max<double>(across.step, kSparseTaps);
  const bool prefetches = read > builder.job.tuning.unfetched_sparse_bytes;
  return builder.add(loops_over_rows(builder),
                     Sparse{&across, groups, prefetches ? std::llround(across.step) : 0});
}

}  // namespace sparse
}  // namespace

const PassKind kSparse{"sparse", sparse::offer, sparse::cost, sparse::needs, sparse::prepare};

}  // namespace respool
