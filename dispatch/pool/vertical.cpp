// Pooling across rows, over one axis or several. Its scalar kernels take any window and layout.
#include "kernels/pool/vertical.hpp"

#include "dispatch/pool/family.hpp"
#include "dispatch/pool/pooling.hpp"

namespace respool::pool {
namespace {
namespace vertical {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || folding->in_lanes || folding->slides) return;
  // The kernels that have one type of source can read another through a Widener.
  const bool has_one_source_type = job.precise(src) || job.problem.with_indices;
  const bool loads = !has_one_source_type || src.type == lane_type(job, src) || widens(job, src);
  // Only float32 lanes are converted as they are stored.
  const DataType lanes = job.work_type(src);
  const bool stores =
      lanes == job.output.type || (lanes == DataType::float32 && fits_float32(job.output.type));
  offer_general(job, src, loads && pixel_of(job, src, folding->axis) > 1,
                stores && fits_output_across(job, src, folding->axis), offers);
}

double cost(const Job& job, const Pass& pass) {
  const Folding& folding = *job.next(pass.src);
  const double taps = taps_of(job, folding);
  if (!pass.vectorized) return scalar_cost(job, pass, taps);
  const bool sums_in_int32 =
      is_16_bit_integer(pass.src.type) && is_float(pass.dst.type) && !job.problem.with_indices;
  const DataType work = sums_in_int32 ? DataType::int32 : job.work_type(pass.src);
  const double row = row_across(job, pass, folding.axis);
  RowLoop loop{.row = row, .lanes = fitting_lanes(job, work, row)};
  if (job.problem.with_indices) {
    loop.per_vector = 2.5 * taps + 2 * job.tuning.store;
    loop.per_row = 6 + taps * (3 + widening_cost(job, pass, row));
    loop.parts = taps + 2;
  } else {
    loop.per_vector =
        taps * load_cost(job, pass.src.type, work) + store_cost(job, pass.dst.type, work);
    loop.per_row = 3 + taps / 2 + (is_wide(work) ? taps * widening_cost(job, pass, row) : 0);
    loop.parts = taps + 8;
  }
  return cost_of(job, pass, loop);
}

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  const Windows* windows = builder.axes[axis].windows;
  builder.list_runs(axis);
  if (builder.job.problem.with_indices) {
    return builder.add(loops_across(builder),
                       VerticalIndices{builder.conversion(), windows, positions(builder)});
  }
  return add_pooling(builder, loops_across(builder, true),
                     Vertical{pooling(builder), windows, builder.job.tuning.few_streams});
}

}  // namespace vertical
}  // namespace

const PassKind kVertical{
    .name = "pool/vertical",
    .offer = vertical::offer,
    .has_kernel = takes_with_or_without_indices<Vertical, VerticalIndices>,
    .variants = kIndicesAndBorrowedVariants,
    .cost = vertical::cost,
    .prepare = vertical::prepare,
};

}  // namespace respool::pool
