// A change of memory order: to put a long axis in lanes, or to reach the output's order.
#include "kernels/common/moves.hpp"

#include "dispatch/common/rules.hpp"
#include "dispatch/move/family.hpp"

namespace respool::move {
namespace {
namespace transpose {

Order moved_innermost(Order order, int rank, int axis) {
  const auto place = std::find(order.begin(), order.end(), axis);
  std::rotate(place, place + 1, order.begin() + rank);
  return order;
}

// Of the axes outside `axis` that are not in `taken`: the nearest that fills a few vectors, else
// the longest.
int lanes_outside(const Job& job, const Buffer& src, int axis, AxisSet taken) {
  int best = kNoAxis;
  std::int64_t to_beat = 2;
  for (int i = 0; src.order[i] != axis; ++i) {
    const std::int64_t length = extent(job.axes, src, src.order[i]);
    if (taken[src.order[i]] || length < to_beat) continue;
    best = src.order[i];
    to_beat = std::min(length, 2 * kNarrowestRow);
  }
  return best;
}

// The axis of the next fold if its rows are narrow, else of a later one, for which a
// transposition may as well come first.
int narrow_axis(const Job& job, const Buffer& src) {
  const int next = job.next(src)->axis;
  if (pixel_of(job, src, next) < kNarrowestRow) return next;
  const int later = job.arithmetic.innermost();
  return src.foldings == 0 && pixel_of(job, src, later) < kNarrowestRow ? later : kNoAxis;
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.has_vectors() || bytes_of(src.type) > bytes_of(DataType::float64)) return;
  const Folding* folding = job.next(src);
  const int narrow = folding != nullptr ? narrow_axis(job, src) : kNoAxis;
  // Classes must leave the lanes before an argmax, and that is cheapest before any axis has grown.
  const bool may_come_early = job.problem.finish == Finish::argmax;
  if (folding != nullptr && narrow == kNoAxis && !may_come_early) return;
  if (pixel_of(job, src, kNoAxis) == 1) return;
  Buffer dst = src.in_scratch(src.type);
  const auto offer_order = [&](const Order& order) {
    dst.order = order;
    if (innermost(job.axes, dst) != innermost(job.axes, src)) offers.add(dst);
  };
  const bool has_rows = pixel_of(job, job.output, kNoAxis) > 1;
  if (innermost(job.axes, src) != innermost(job.axes, job.output) &&
      (has_rows || has_reversed_output(job))) {
    if (has_rows && job.complete(src) && src.type == job.output.type) {
      offers.add(job.output);
      return;
    }
    offer_order(job.output.order);
  }
  if (narrow == kNoAxis) return;
  AxisSet pending;
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    pending[axis] = job.axes[axis].folded() && !src.folded[axis];
  }
  const int lanes = lanes_outside(job, src, narrow, pending);
  if (lanes != kNoAxis) offer_order(moved_innermost(src.order, job.axes.rank, lanes));
  // An axis that only a later pass folds can also fill the lanes for this one.
  const int rows = folding->axis == narrow ? lanes_outside(job, src, narrow, folding->axes) : lanes;
  if (rows != lanes && rows != kNoAxis) {
    offer_order(moved_innermost(src.order, job.axes.rank, rows));
  }
}

// A few channels are interleaved in vectors only if no gap lies between their pixels.
bool has_dense_pixels(const Job& job, const Buffer& buffer) {
  return pixel_of(job, buffer, kNoAxis) > extent(job.axes, buffer, innermost(job.axes, buffer));
}

double cost(const Job& job, const Pass& pass) {
  const auto size = static_cast<double>(bytes_of(pass.src.type));
  const auto columns = static_cast<double>(shared_run(job.axes, pass.src, pass.dst));
  const auto rows = static_cast<double>(shared_run(job.axes, pass.dst, pass.src));
  // A patch is a 16-byte block of columns by up to a vector of rows.
  const double side = 16 / size;
  const double lanes = std::clamp(rows, side, lanes_of(job, pass.src.type));
  double per_element = 2;
  if (std::min(rows, columns) >= side) {
    const double overlap =
        std::ceil(columns / side) * side / columns * std::ceil(rows / lanes) * lanes / rows;
    per_element = overlap * (job.tuning.transpose + std::max(4 - size, 0.0) * 0.7) / lanes;
  } else if (std::min(rows, columns) <= 4 && std::max(rows, columns) >= 16 &&
             has_dense_pixels(job, rows < columns ? pass.dst : pass.src)) {
    per_element = job.tuning.transpose / std::min(16.0, lanes_of(job, pass.src.type));
  }
  // A tile holds a few vectors for each column, and with long rows those outgrow the first-level
  // cache.
  const double held = std::min(rows, 32.0) * std::min(columns, 1024.0) * size;
  const double spill = held > 2 * job.tuning.scratch_bytes ? 1.5 : 1;
  const double copies = pass.src.positions ? 2 : 1;
  return copies * spill * per_element * elements_in(job.axes, pass.dst) *
         holding_factor(job, pass.dst, std::min(rows, 32.0));
}

Needs needs(const Job& job, const Pass& pass) {
  // Several vectors in flight hide the latency of a fold.
  constexpr std::int64_t kFewestInLanes = 32;
  std::int64_t lanes = job.vectors.bytes / bytes_of(pass.dst.type);
  // A maximum with its position takes 8 bytes. A whole vector of bytes in lanes would make such a
  // tile so large that it had to be cut short on other axes.
  if (job.next(pass.dst) != nullptr && job.problem.with_indices)
    lanes = std::min(lanes, kFewestInLanes);
  Needs needs;
  needs.in(job.axes, pass.dst, innermost(job.axes, pass.dst), std::max(lanes, kFewestInLanes),
           lanes);
  return needs;
}

Status add(Builder& builder) {
  const std::int64_t size = bytes_of(builder.pass.src.type);
  Nest nest(builder, {.order = builder.pass.src.order});
  const TileLoop columns =
      nest.take_if([&](const TileLoop& loop) { return loop.loop.src_stride == size; });
  const TileLoop rows =
      nest.take_if([&](const TileLoop& loop) { return loop.loop.dst_stride == size; });
  return builder.add(nest.finish(columns, rows), Transpose{size});
}

Status prepare(Builder& builder) {
  RESPOOL_TRY(add(builder));
  if (!builder.pass.src.positions) return {};
  builder.src = builder.src.positions();
  builder.dst = builder.dst.positions();
  return add(builder);
}

}  // namespace transpose
}  // namespace

const PassKind kTranspose{
    .name = "move/transpose",
    .offer = transpose::offer,
    .cost = transpose::cost,
    .needs = transpose::needs,
    .prepare = transpose::prepare,
};

}  // namespace respool::move
