// Long contiguous windows, such as those of global pooling over planes.
#include "kernels/params/reduce.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace reduce {

// The channels that lie inside the axis in the input.
std::int64_t channels_of(const Job& job, int axis) {
  return axis == job.axes.last() ? 1 : job.axes[job.axes.last()].out_length;
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !folding->in_lanes) return;
  const int axis = folding->axis;
  // Each block of an 8-bit sum is exact in float32, however many blocks there are.
  const bool has_kernel =
      job.computes_in_vectors(src) ||
      (job.has_vectors() && is_8_bit_integer(src.type) && job.problem.fold == Fold::sum) ||
      (loads_in_wide_lanes(job, src) && axis == job.axes.last());
  if (!has_kernel || !dense_through(job.axes, src, src.order, axis) ||
      pixel_of(job, src, axis) != channels_of(job, axis) ||
      (axis != job.axes.last() && innermost(job.axes, src) != job.axes.last())) {
    return offer_scalar(job, job.after(src), offers);
  }
  const bool fits = dense_run(job.axes, job.output, src.order, axis).unbroken;
  offer_folded(job, job.after(src), fits && job.output.type == lane_type(job, src), offers);
}

double cost(const Job& job, const Pass& pass) {
  const double taps = taps_of(job, *job.next(pass.src));
  if (!pass.vectorized) return scalar_cost(job, pass, taps);
  const bool takes_bytes =
      bytes_of(pass.src.type) == 1 && job.next(pass.src)->axis == job.axes.last();
  const DataType work = takes_bytes ? pass.src.type : lane_type(job, pass.src);
  return elements_in(job.axes, pass.dst) *
         (10 + taps / lanes_of(job, work) * load_cost(job, pass.src.type, work));
}

Needs needs(const Job& job, const Pass& pass) {
  return pass.vectorized ? whole_pixels(job, pass.src, job.next(pass.src)->axis) : Needs{};
}

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  const bool vectors = builder.pass.vectorized;
  Nest nest(builder, {.order = builder.pass.src.order,
                      .apart = builder.folding().axes,
                      .pixel_axis = vectors ? axis : kNoAxis});
  const TileLoop columns = nest.take(axis);
  const Loops& loops = nest.finish(columns, nest.take_innermost());
  builder.list_runs(axis);
  return builder.add(
      loops, Reduce{builder.pooling(), builder.axes[axis].windows, channels_of(builder.job, axis)});
}

}  // namespace reduce
}  // namespace

const PassKind kReduce{"reduce", reduce::offer, reduce::cost, reduce::needs, reduce::prepare};

}  // namespace respool
