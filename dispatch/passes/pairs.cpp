// The commonest pooling of planes, 2x2 or 2x2x2, in one pass.
#include "kernels/params/pairs.hpp"

#include "dispatch/passes/common.hpp"

namespace respool {
namespace {
namespace pairs {

bool is_in_twos(const Axis& axis) {
  return axis.windows != nullptr && axis.windows->kernel == 2 && axis.windows->all_full();
}

// The kernel folds the outer axes as one and then the columns, or for positions the reverse.
bool has_order(const Job& job) {
  const int count = job.arithmetic.count;
  const PerAxis<Folding>& foldings = job.arithmetic.foldings;
  const int last = job.axes.last();
  if (job.problem.with_indices) {
    const AxisSet all = foldings[0].axes | foldings[1].axes;
    return count <= 2 && all.count() == 2 && foldings[0].axis == last &&
           job.input.type == DataType::float32;
  }
  return count == 2 && foldings[0].axes.count() <= 2 && foldings[1].axis == last;
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Axis& row = job.axes[job.axes.last()];
  if (src.place != Place::input || !is_in_twos(row) || !job.computes_in_vectors(src) ||
      job.arithmetic.finishes_precisely || job.problem.power || !has_order(job)) {
    return;
  }
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    if (job.axes[axis].folded() && !is_in_twos(job.axes[axis])) return;
  }
  if (row.windows->stride != 2 || row.windows->dilation != 1 ||
      row.in_stride != bytes_of(src.type)) {
    return;
  }
  if (is_float(src.type) && !is_walked(job, src.type)) return;
  Buffer dst = job.after(src, job.arithmetic.count);
  // Floats keep their type, which a sum can afford only at the end.
  if (is_float(src.type)) dst.type = src.type;
  offer_folded(job, dst, row.out_stride == bytes_of(src.type), offers);
}

double cost(const Job& job, const Pass& pass) {
  const DataType work = job.work_type(pass.src);
  const auto row = static_cast<double>(job.axes[job.axes.last()].out_length);
  const double loads = 2 * (job.problem.with_indices ? 4 : taps_of(job, *job.next(pass.src)));
  return cost_of(job, pass,
                 {.row = row,
                  .lanes = fitting_lanes(job, work, row),
                  .per_vector = loads * load_cost(job, pass.src.type, work) + 1 +
                                store_cost(job, pass.dst.type, work),
                  .per_row = 4,
                  .parts = pass.src.type == DataType::float32 ? loads / 2 : loads + 1});
}

Status prepare(Builder& builder) {
  const int last = builder.axes.last();
  const AxisSet folded = builder.folded();
  int axis = last - 1;
  while (!folded[axis]) --axis;
  Nest nest(builder, {.order = builder.pass.src.order, .apart = folded, .indexed = folded});
  const TileLoop columns = nest.take(last);
  const TileLoop rows = nest.take(axis);
  // Planes from outside a third pooled axis would be read out of order.
  const bool with_planes = folded.count() == 2 && !builder.pass.dst.positions;
  Loops& loops = nest.finish(columns, rows, with_planes ? nest.take_innermost() : TileLoop{});
  loops.pooled = folded;
  builder.list_runs(axis);
  return builder.add(
      loops, Pairs{builder.pooling(), builder.axes[axis].windows, builder.axes[last].out_length,
                   builder.pass.dst.positions ? builder.dst.size : 0, builder.streams_src()});
}

}  // namespace pairs
}  // namespace

const PassKind kPairs{"pairs", pairs::offer, pairs::cost, nullptr, pairs::prepare};

}  // namespace respool
