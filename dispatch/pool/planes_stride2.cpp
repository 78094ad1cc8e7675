// The pools that halve planes in most networks, in one loop: 2x2 or 2x2x2 by the usual kernel, and
// the 3x3 of a network's stem by the Variant "three_taps".
#include "kernels/pool/planes_stride2.hpp"

#include "dispatch/pool/family.hpp"
#include "dispatch/pool/pooling.hpp"

namespace respool::pool {
namespace {
namespace planes_stride2 {

// The kernel of two taps does the whole pool. It folds the outer axes as one and then the columns,
// or with indices the reverse, and the arithmetic must agree.
bool has_order_of_two_taps(const Job& job) {
  const Folding& first = job.arithmetic.foldings[0];
  const Folding& second = job.arithmetic.foldings[1];
  const bool is_float32 = job.input.type == DataType::float32;
  if (job.problem.with_indices) {
    return is_float32 && job.arithmetic.count <= 2 && (first.axes | second.axes).count() == 2 &&
           first.axis == job.axes.last();
  }
  return job.arithmetic.count == 2 && first.axes.count() <= (is_float32 ? 2 : 1) &&
         second.axis == job.axes.last();
}

void offer_two_taps(const Job& job, const Buffer& src, Offers& offers) {
  if (src.place != Place::input || job.arithmetic.finishes_precisely || job.problem.power ||
      !has_order_of_two_taps(job)) {
    return;
  }
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    const Windows* windows = job.axes[axis].windows;
    if (windows != nullptr && (windows->kernel != 2 || !windows->all_full())) return;
  }
  const Axis& row = job.axes[job.axes.last()];
  if (row.windows->stride != 2 || row.windows->dilation != 1 || row.in_stride != bytes_of(src.type))
    return;
  const bool fits_output = row.out_stride == bytes_of(src.type);
  if (is_16_bit_integer(src.type) && job.problem.finish == Finish::divide)
    return offer_walk(job, src, {.foldings = job.arithmetic.count}, fits_output, offers);
  Buffer dst = job.after(src, job.arithmetic.count);
  // No fold follows, so a float may be rounded to its own type.
  if (is_float(src.type)) dst.type = src.type;
  offer_folded(job, dst, fits_output, offers);
}

void offer_three_taps(const Job& job, const Buffer& src, Offers& offers) {
  const TwoAxes two = outer_then_inner(job, src);
  if (two.foldings == 0 || two.further.any() || !is_mean_or_max(job, src)) return;
  const Windows& rows = *job.axes[two.outer].windows;
  const Windows& columns = *job.axes[two.inner].windows;
  if (can_walk(columns) && columns.kernel == 3 && columns.stride == 2 && columns.pad_begin <= 1 &&
      rows.most_taps() <= 3 && rows.none_empty() && pixel_of(job, src, two.inner) == 1 &&
      fits_row_table(job.axes[two.inner], 1) && is_row_of_pixels(job, src, two.inner)) {
    offer_walk(job, src, two, fits_output_along(job, src, two.inner), offers);
  }
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  offer_two_taps(job, src, offers);
  offer_three_taps(job, src, offers);
}

bool has_three_taps(const Job& job, const Pass& pass) {
  return job.axes[two_axes(job, pass).inner].windows->kernel == 3;
}

constexpr Variant kThreeTaps{.name = "three_taps", .suits = has_three_taps, .required = true};
constexpr std::array kVariants{&kThreeTaps, &kWithIndices};

bool has_kernel(const Job& job, const Pass& pass, const Vectors& vectors) {
  return has_three_taps(job, pass) ? takes_types_and_combine<Stride2ThreeTaps>(job, pass, vectors)
                                   : takes_types_and_combine<Stride2TwoTaps>(job, pass, vectors);
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const DataType work = job.work_type(pass.src);
  const double row = row_along(job, pass, two.inner);
  const double lanes = fitting_lanes(job, work, row);
  const bool is_float32 = pass.src.type == DataType::float32;
  const double row_taps = pass.is(kThreeTaps)     ? 3
                          : pass.is(kWithIndices) ? 4
                                                  : taps_of(job, *job.next(pass.src));
  const double loads = 2 * row_taps;
  RowLoop loop{.row = row,
               .lanes = lanes,
               .per_vector = loads * load_cost(job, pass.src.type, work) + 1 +
                             store_cost(job, pass.dst.type, work),
               .per_row = 4,
               .parts = is_float32 ? loads / 2 : loads + 1};
  if (pass.is(kThreeTaps)) {
    // Short rows of float32 have a kernel with no loop. Any other row of one masked vector spends
    // most of its time on its end, and is better left to planes_any_stride.
    const bool is_unrolled = is_float32 && row <= 2 * lanes;
    const double end = is_unrolled ? 0 : job.vectors.masks && row <= lanes ? 7 : 1;
    loop.per_row =
        end + (is_unrolled ? 25 : 50) / static_cast<double>(job.axes[two.outer].out_length);
    loop.parts = 0;
  }
  return cost_of(job, pass, loop);
}

Needs needs(const Job& job, const Pass& pass) {
  Needs needs;
  if (pass.is(kThreeTaps)) needs.whole(job.axes, two_axes(job, pass).inner);
  return needs;
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  const Windows* rows = builder.axes[two.outer].windows;
  builder.list_runs(two.outer);
  if (builder.pass.is(kThreeTaps)) {
    Stride2ThreeTaps params{pooling(builder), rows, builder.axes[two.inner].windows};
    RESPOOL_TRY(pack_scales(builder, *params.columns, 1, params.scales));
    return add_pooling(builder, loops_over_planes(builder), params);
  }
  const AxisSet folded = builder.folded();
  Nest nest(builder, {.order = builder.pass.src.order, .apart = folded, .indexed = folded});
  const TileLoop columns = nest.take(two.inner);
  const TileLoop row_loop = nest.take(two.outer);
  // Planes from outside a third pooled axis would be read out of order.
  const bool with_planes = two.further.none() && !builder.pass.dst.positions;
  Loops& loops = nest.finish(columns, row_loop, with_planes ? nest.take_innermost() : TileLoop{});
  loops.pooled = folded;
  return add_pooling(
      builder, loops,
      Stride2TwoTaps{pooling(builder), rows, positions(builder).dst, builder.streams_src()});
}

}  // namespace planes_stride2
}  // namespace

const PassKind kPlanesStride2{
    .name = "pool/planes_stride2",
    .offer = planes_stride2::offer,
    .has_kernel = planes_stride2::has_kernel,
    .variants = planes_stride2::kVariants,
    .cost = planes_stride2::cost,
    .needs = planes_stride2::needs,
    .prepare = planes_stride2::prepare,
};

}  // namespace respool::pool
