// From a tile of scores for all the classes to its labels.
#include "kernels/labels/argmax.hpp"

#include "dispatch/common/rules.hpp"
#include "dispatch/labels/family.hpp"

namespace respool::labels {
namespace {
namespace argmax {

// kNoAxis if there is only one class.
int class_axis(const Axes& axes) {
  for (int axis = 0; axis < axes.rank; ++axis) {
    if (axes[axis].is_channel) return axis;
  }
  return kNoAxis;
}

// The axis that the pass folds as it goes, or kNoAxis.
int fused_axis(const Job& job, const Buffer& src) {
  return job.next(src) != nullptr ? job.next(src)->axis : kNoAxis;
}

// How many positions are contiguous on both sides.
std::int64_t row_of(const Job& job, const Buffer& src) {
  if (innermost(job.axes, src) == class_axis(job.axes)) return 1;
  return shared_row(job, {.src = src, .dst = job.output}, fused_axis(job, src));
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (job.problem.finish != Finish::argmax) return;
  if (job.next(src) == nullptr) return offers.add_or_scalar(job.output, row_of(job, src) > 1);
  const bool has_two_taps_left = job.next(src, 1) == nullptr && job.problem.fold == Fold::weigh &&
                                 job.axes[fused_axis(job, src)].taps() == kFusedTaps;
  if (has_two_taps_left && row_of(job, src) > 1) offers.add(job.output);
}

double cost(const Job& job, const Pass& pass) {
  if (!pass.vectorized) return scalar_cost(job, pass, 2);
  // A lone row waits for each maximum. Rows that share their sources overlap those waits, and do
  // their fold meanwhile.
  const bool folds = job.next(pass.src) != nullptr;
  const double per_vector =
      folds ? 2.5 + 2 * std::min(job.axes[fused_axis(job, pass.src)].step(), 1.0) : 4;
  return cost_of(job, pass,
                 {.row = static_cast<double>(row_of(job, pass.src)),
                  .lanes = lanes_of(job, DataType::float32),
                  .per_vector = per_vector});
}

Needs needs(const Job& job, const Pass& /*pass*/) {
  Needs needs;
  if (const int axis = class_axis(job.axes); axis != kNoAxis) needs.whole(job.axes, axis);
  return needs;
}

Status prepare(Builder& builder) {
  const Pass& pass = builder.pass;
  const int classes = class_axis(builder.axes);
  const int fused = fused_axis(builder.job, pass.src);
  Nesting nesting{.order = pass.src.order};
  for (const int axis : {classes, fused}) {
    if (axis != kNoAxis) nesting.apart.set(axis);
  }
  Nest nest(builder, nesting);
  const TileLoop planes = nest.take(classes);
  const TileLoop folded_rows = nest.take(fused);
  const TileLoop columns = nest.take_if([&](const TileLoop& loop) {
    return !pass.vectorized || (loop.loop.src_stride == bytes_of(pass.src.type) &&
                                loop.loop.dst_stride == bytes_of(pass.dst.type));
  });
  const Loops& loops =
      nest.finish(columns, fused != kNoAxis ? folded_rows : nest.take_innermost(), planes);
  return builder.add(
      loops, Argmax{builder.conversion(), fused != kNoAxis ? builder.axes[fused].filter : nullptr});
}

}  // namespace argmax
}  // namespace

const PassKind kArgmax{
    .name = "labels/argmax",
    .offer = argmax::offer,
    .has_kernel = takes_scores<Argmax>,
    .cost = argmax::cost,
    .needs = argmax::needs,
    .prepare = argmax::prepare,
};

}  // namespace respool::labels
