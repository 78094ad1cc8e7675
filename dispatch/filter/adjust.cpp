// What a library does to each value before, between or after its folds.
#include "kernels/filter/adjust.hpp"

#include "dispatch/common/rules.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace adjust {

int alpha_axis(const Axes& axes) {
  for (int axis = 0; axis < axes.rank; ++axis) {
    if (axes[axis].has_alpha) return axis;
  }
  return kNoAxis;
}

// The vector kernels need dense rows, of whole pixels if the channels are innermost.
bool suits_vectors(const Job& job, const Buffer& src, const Buffer& buffer) {
  const int inner = innermost(job.axes, src);
  const std::int64_t pixel =
      inner != kNoAxis && job.axes[inner].has_alpha ? job.axes[inner].out_length : 1;
  return job.has_vectors() && dense_run(job.axes, buffer, src.order, kNoAxis).length > pixel;
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (src.due == Adjustment::none || involves_alpha(src.due) != (src.type == DataType::uint8))
    return;
  Buffer adjusted = src.in_scratch(src.type);
  // A box that only crops the picture has no fold between its two Adjustments.
  const bool has_no_folds = src.due == job.problem.before_folds && job.next(src) == nullptr;
  adjusted.due = has_no_folds ? job.problem.after_folds : Adjustment::none;
  const bool vectors = suits_vectors(job, src, src);
  offers.add_or_scalar(adjusted, vectors);
  if (job.complete(adjusted) && src.type == job.output.type) {
    offers.add_or_scalar(job.output, vectors && suits_vectors(job, src, job.output));
  }
}

double cost(const Job& job, const Pass& pass) {
  const double cycles = pass.vectorized ? 2 / lanes_of(job, DataType::float32) : 8;
  return holding_factor(job, pass.dst) * elements_in(job.axes, pass.dst) * cycles;
}

Needs needs(const Job& job, const Pass& /*pass*/) {
  Needs needs;
  if (const int axis = alpha_axis(job.axes); axis != kNoAxis) needs.whole(job.axes, axis);
  return needs;
}

Status prepare(Builder& builder) {
  const Buffer& src = builder.pass.src;
  Adjust params{src.due, src.type, range_of(builder.job.input.type)};
  const int axis = alpha_axis(builder.axes);
  if (axis == kNoAxis) return builder.add(loops_by_element(builder), params);
  Nest nest(builder, {.order = src.order, .apart = AxisSet().set(axis)});
  const TileLoop channels = nest.take(axis);
  const TileLoop columns = nest.take_innermost();
  Loops& loops = nest.finish(columns, nest.take_innermost(), channels);
  const auto has_stride = [](const TileLoop& each, std::int64_t bytes) {
    return each.axis == kNoAxis || (each.loop.src_stride == bytes && each.loop.dst_stride == bytes);
  };
  params.interleaved =
      has_stride(channels, 1) && has_stride(columns, builder.axes[axis].out_length);
  loops.contiguous = params.interleaved || has_stride(columns, 1);
  return builder.add(loops, params);
}

}  // namespace adjust
}  // namespace

const PassKind kAdjust{
    .name = "filter/adjust",
    .offer = adjust::offer,
    .has_kernel = takes_types<Adjust>,
    .cost = adjust::cost,
    .needs = adjust::needs,
    .prepare = adjust::prepare,
};

}  // namespace respool::filter
