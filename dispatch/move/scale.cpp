// The scale and bias of fused preprocessing, after the last fold.
#include "kernels/move/scale.hpp"

#include "dispatch/common/factors.hpp"
#include "dispatch/common/rules.hpp"
#include "dispatch/move/family.hpp"

namespace respool::move {
namespace {
namespace scale {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (job.problem.finish != Finish::affine || job.next(src) != nullptr || src.finished) return;
  if (job.precise(src) || !offers.add(job.output)) return offers.add_scalar(job.output);
  Buffer finished = src.in_scratch(job.output.type);
  finished.finished = true;
  if (has_reversed_output(job)) offers.add(finished);
}

double cost(const Job& job, const Pass& pass) { return mapping_cost(job, pass, 1); }

// Tells the kernel which channel it is on. Unless the channels are interleaved, it gets one at a
// time.
struct ScaleCall : KernelCall<Scale> {
  void run(const Tile& tile) const override {
    Block block;
    Counts counts;
    if (!tile.start(loops, block, counts)) return;
    if (channel_axis == kNoAxis) return run_box(tile, block, counts, params);
    const Range& channels = tile.range(channel_axis);
    Scale own = params;
    own.first_channel = channels.out_begin;
    if (params.interleaved) return run_box(tile, block, counts, own);
    counts[channel_axis] = 1;
    const Block first = block;
    for (std::int64_t i = 0; i < channels.out_count; ++i, ++own.first_channel) {
      block.src = first.src + i * src_channel_stride;
      block.dst = first.dst + i * dst_channel_stride;
      run_box(tile, block, counts, own);
    }
  }

  int channel_axis = kNoAxis;
  std::int64_t src_channel_stride = 0;
  std::int64_t dst_channel_stride = 0;
};

Status prepare(Builder& builder) {
  ScaleCall call;
  call.params = {builder.conversion()};
  RESPOOL_TRY(pack_factors(builder.job, builder.arena, call.params.factors));
  Nesting nesting;
  for (int axis = 0; axis < builder.axes.rank; ++axis) {
    if (!builder.axes[axis].is_channel) continue;
    const AxisTiling& channels = builder.tiling[axis];
    call.channel_axis = axis;
    call.src_channel_stride = builder.src.strides[axis];
    call.dst_channel_stride = builder.dst.strides[axis];
    call.params.interleaved =
        axis == innermost(builder.axes, builder.pass.dst) && channels.outputs > 1;
    // A loop may run on from one pixel into the next only if it has passed all the channels.
    nesting.unextended[axis] = !call.params.interleaved || channels.tiles > 1;
  }
  call.loops = loops_by_element(builder, nesting);
  return builder.add(call);
}

}  // namespace scale
}  // namespace

const PassKind kScale{
    .name = "move/scale",
    .offer = scale::offer,
    .has_kernel = takes_types<Scale>,
    .cost = scale::cost,
    .prepare = scale::prepare,
};

}  // namespace respool::move
