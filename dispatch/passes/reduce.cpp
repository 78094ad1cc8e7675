// Long contiguous windows, such as those of global pooling over planes.
#include "kernels/params/reduce.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !folding->in_lanes) return;
  const int axis = folding->axis;
  if (!job.computes_in_vectors(src) || innermost(job.axes, src) != axis ||
      !dense_through(job.axes, src, src.order, axis)) {
    return offer_scalar(job, job.after(src), offers);
  }
  offer_folded(job, job.after(src), job.output.type == DataType::float32, offers);
}

double cost(const Job& job, const Pass& pass) {
  const double taps = taps_of(job, *job.next(pass.src));
  if (!pass.vectorized) return scalar_cost(job, pass, taps);
  return elements_in(job.axes, pass.dst) *
         (10 + taps / lanes_of(job, DataType::float32) * load_cost(job, pass.src.type));
}

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  Nest nest(builder, {.order = builder.pass.src.order, .apart = builder.folding().axes});
  const TileLoop columns = nest.take(axis);
  Loops& loops = nest.finish(columns, nest.take_innermost());
  loops.contiguous = columns.loop.src_stride == bytes_of(builder.pass.src.type);
  builder.list_runs(axis);
  return builder.add(loops, Reduce{builder.pooling(), builder.axes[axis].windows});
}

}  // namespace

const PassKind kReduce{"reduce", offer, cost, nullptr, prepare};

}  // namespace respool
