// Long contiguous windows, such as those of global pooling over planes.
#include "kernels/pool/long_window.hpp"

#include "dispatch/pool/family.hpp"
#include "dispatch/pool/pooling.hpp"

namespace respool::pool {
namespace {
namespace long_window {

// A maximum with indices is the same in any order, so the route is free to choose this kind for it.
void offer_with_indices(const Job& job, const Buffer& src, int axis, Offers& offers) {
  if (!src.positions && (src.type == lane_type(job, src) || widens(job, src)) &&
      job.axes[axis].windows->dilation == 1 && job.axes[axis].taps() >= kNarrowestRow &&
      pixel_of(job, src, axis) <= kWidestPixelInLanes && is_row_of_pixels(job, src, axis)) {
    offers.add(job.after(src));
  }
}

// Any other pool comes here exactly if its Folding is `in_lanes`.
void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr) return;
  const int axis = folding->axis;
  if (job.problem.with_indices && folding->alone()) offer_with_indices(job, src, axis, offers);
  if (!folding->in_lanes) return;
  const int last = job.axes.last();
  const bool sums_integers = is_narrow_integer(src.type) && job.problem.fold == Fold::sum;
  const bool loads =
      !job.precise(src) || sums_integers || (loads_in_wide_lanes(job, src) && axis == last);
  // Nothing may lie inside the axis but the input's own channels.
  const std::int64_t pixel = pixel_of(job, src, axis);
  const bool has_pixels =
      axis == last ? pixel == 1
                   : pixel == job.axes[last].out_length && innermost(job.axes, src) == last;
  offer_general(job, src, loads && has_pixels && dense_through(job.axes, src, src.order, axis),
                job.output.type == lane_type(job, src) &&
                    dense_run(job.axes, job.output, src.order, axis).unbroken,
                offers);
}

double cost(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  const double taps = taps_of(job, *job.next(pass.src));
  if (!pass.vectorized) return scalar_cost(job, pass, taps);
  const bool takes_integers =
      is_narrow_integer(pass.src.type) && axis == job.axes.last() && !job.problem.with_indices;
  const DataType work = takes_integers ? pass.src.type : lane_type(job, pass.src);
  const double lanes = lanes_of(job, work);
  double per_window = 10 + taps / lanes * load_cost(job, pass.src.type, work);
  if (job.problem.with_indices) {
    // At the end of a window, the lanes of at least four vectors meet one by one.
    const auto pixel = static_cast<double>(pixel_of(job, pass.src, axis));
    per_window = 60 / pixel + 4 * std::ceil(4 / pixel) * lanes +
                 taps / lanes * (pass.src.type == work ? 2.5 : 4);
  }
  return elements_in(job.axes, pass.dst) * per_window;
}

Needs needs(const Job& job, const Pass& pass) {
  return pass.vectorized ? whole_pixels(job, pass.src, job.next(pass.src)->axis) : Needs{};
}

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  const Windows* windows = builder.axes[axis].windows;
  const std::int64_t pixel = pixel_of(builder.job, builder.pass.src, axis);
  if (builder.job.problem.with_indices) {
    Loops loops = loops_along(builder);
    loops.columns.loop.index_step = builder.axes[axis].index_step;
    return builder.add(loops,
                       LongWindowIndices{builder.conversion(), windows, pixel, positions(builder)});
  }
  Nest nest(builder, {.order = builder.pass.src.order,
                      .apart = builder.folding().axes,
                      .pixel_axis = builder.pass.vectorized ? axis : kNoAxis});
  const TileLoop columns = nest.take(axis);
  const Loops& loops = nest.finish(columns, nest.take_innermost());
  builder.list_runs(axis);
  return add_pooling(builder, loops, LongWindow{pooling(builder), windows, pixel});
}

}  // namespace long_window
}  // namespace

const PassKind kLongWindow{
    .name = "pool/long_window",
    .offer = long_window::offer,
    .has_kernel = takes_with_or_without_indices<LongWindow, LongWindowIndices>,
    .variants = kIndicesAndBorrowedVariants,
    .cost = long_window::cost,
    .needs = long_window::needs,
    .prepare = long_window::prepare,
};

}  // namespace respool::pool
