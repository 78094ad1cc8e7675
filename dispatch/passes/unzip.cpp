// Fused preprocessing's last pass, where RGB pixels go to planes.
#include "kernels/params/unzip.hpp"

#include "dispatch/passes/common.hpp"
#include "dispatch/passes/factors.hpp"

namespace respool {
namespace {
namespace unzip {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Axes& axes = job.axes;
  if (job.problem.finish != Finish::affine || job.next(src) != nullptr || src.finished ||
      !job.computes_in_vectors(src) || src.place != Place::scratch ||
      src.type != DataType::float32 || axes.rank < 2) {
    return;
  }
  const Axis& channels = axes[src.order[axes.last()]];
  const Axis& pixels = axes[src.order[axes.last() - 1]];
  if (channels.is_channel && channels.out_length == kUnzippedChannels &&
      pixels.out_length >= kNarrowestRow && pixels.out_stride == bytes_of(job.output.type)) {
    offers.add(job.output);
  }
}

double cost(const Job& job, const Pass& pass) {
  return elements_in(job.axes, pass.dst) / lanes_of(job, DataType::float32) *
         (2 + store_cost(job, pass.dst.type));
}

Needs needs(const Job& job, const Pass& pass) {
  return whole_pixels(job, pass.src, pass.src.order[job.axes.last() - 1]);
}

Status prepare(Builder& builder) {
  const Order& order = builder.pass.src.order;
  const int channels = order[builder.axes.last()];
  Nest nest(builder, {.order = order, .apart = AxisSet().set(channels)});
  const TileLoop columns = nest.take(channels);
  const TileLoop pixels = nest.take_if([&](const TileLoop& loop) {
    return loop.loop.dst_stride == bytes_of(builder.pass.dst.type);
  });
  Unzip params{builder.pass.dst.type};
  RESPOOL_TRY(pack_factors(builder.job, builder.arena, params.factors));
  return builder.add(nest.finish(columns, pixels), params);
}

}  // namespace unzip
}  // namespace

const PassKind kUnzip{"unzip", unzip::offer, unzip::cost, unzip::needs, unzip::prepare};

}  // namespace respool
