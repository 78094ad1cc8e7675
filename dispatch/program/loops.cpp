#include "dispatch/program/loops.hpp"

#include "dispatch/sort.hpp"
#include "tables/fraction.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// The most turns of the loop over an axis.
std::int64_t capacity(const Builder& builder, int axis) {
  return builder.pass.dst.folded[axis] ? builder.tiling[axis].outputs : builder.tiling[axis].inputs;
}

// Whether every tile takes all the turns that the axis has room for.
bool is_always_full(const Builder& builder, int axis) {
  // With a single tile, a window that misses the input still leaves its loop with no turns.
  return builder.tiling[axis].tiles == 1 &&
         (builder.pass.dst.folded[axis] ||
          tile_range(builder.axes[axis], builder.tiling[axis], 0).in_count ==
              capacity(builder, axis));
}

bool continues(const Builder& builder, const Nesting& nesting, const TileLoop& outer,
               const TileLoop& inner) {
  if (nesting.apart[outer.axis] || nesting.apart[inner.axis] || nesting.unextended[inner.axis] ||
      outer.loop.picks != nullptr || inner.loop.picks != nullptr) {
    return false;
  }
  // Between two buffers in scratch, a ragged tile's spare lanes may be computed as well.
  const bool computes_spare_lanes = builder.job.has_vectors() &&
                                    !builder.job.precise(builder.pass.src) &&
                                    builder.src.place == Place::scratch &&
                                    builder.dst.place == Place::scratch && builder.dst.pitch == 0;
  const Int128 turns = Int128{capacity(builder, inner.axis)} * inner.factor;
  return outer.loop.src_stride == inner.loop.src_stride * turns &&
         outer.loop.dst_stride == inner.loop.dst_stride * turns &&
         outer.loop.index_step == inner.loop.index_step * turns &&
         (computes_spare_lanes || is_always_full(builder, inner.axis));
}

bool is_contiguous(const Builder& builder, const Loop& loop) {
  return loop.src_stride == bytes_of(builder.pass.src.type) &&
         loop.dst_stride == bytes_of(builder.pass.dst.type);
}

}  // namespace

Nest::Nest(const Builder& builder, const Nesting& nesting)
    : loops_{.src = {builder.src.place, builder.src.offset},
             .dst = {builder.dst.place, builder.dst.offset},
             .folded = builder.pass.dst.folded} {
  int i = builder.axes.last();
  while (nesting.pixel_axis != kNoAxis && nesting.order[i] != nesting.pixel_axis) --i;
  for (int& count = loops_.outer_count; i >= 0; --i) {
    const int axis = nesting.order[i];
    const TileLoop outer{axis,
                         1,
                         {.src_stride = builder.src.strides[axis],
                          .dst_stride = builder.dst.strides[axis],
                          .index_step = nesting.indexed[axis] ? builder.axes[axis].index_step : 0,
                          .picks = nesting.picks ? builder.axes[axis].picks : nullptr}};
    if (capacity(builder, axis) == 1 && !nesting.apart[axis] && outer.loop.picks == nullptr) {
      continue;
    }
    if (count > 0 && continues(builder, nesting, outer, loops_.outer[count - 1])) {
      TileLoop& inner = loops_.outer[count - 1];
      inner.factor *= capacity(builder, inner.axis);
      inner.axis = axis;
    } else {
      loops_.outer[count++] = outer;
    }
  }
}

Loops& Nest::finish(const TileLoop& columns, const TileLoop& rows, const TileLoop& planes) {
  loops_.columns = columns;
  loops_.rows = rows;
  loops_.planes = planes;
  return loops_;
}

void pool_outside(const Builder& builder, AxisSet axes, Loops& loops) {
  loops.pooled = axes;
  if (axes.count() < 2) return;
  // Outer taps are listed from the outermost loop in. Whatever the buffer's order, that must be
  // the input's, or row-major order for positions.
  const bool logical = builder.job.problem.with_indices;
  sort_falling(loops.outer.data(), loops.outer_count, [&](const TileLoop& loop) {
    if (!axes[loop.axis]) return kNoAxis;
    return logical ? builder.axes[loop.axis].logical : loop.axis;
  });
}

Loops loops_across(const Builder& builder, bool with_planes) {
  const Folding& folding = builder.folding();
  Nest nest(builder,
            {.order = builder.pass.src.order, .apart = folding.axes, .indexed = folding.axes});
  const TileLoop rows = nest.take(folding.axis);
  // In a tile of one column, the next loop out must not take its place in a vector's lanes.
  const bool vectors = builder.pass.vectorized;
  const TileLoop columns = nest.take_if([&](const TileLoop& loop) {
    return !folding.axes[loop.axis] && (!vectors || is_contiguous(builder, loop.loop));
  });
  // The planes may not come from outside a pooled loop, or memory would be read out of order.
  bool blocked = !with_planes;
  const TileLoop planes = nest.take_if([&](const TileLoop& loop) {
    blocked |= folding.axes[loop.axis];
    return !blocked;
  });
  Loops& loops = nest.finish(columns, rows, planes);
  pool_outside(builder, folding.outer_axes(), loops);
  return loops;
}

Loops loops_along(const Builder& builder) {
  const int axis = builder.folding().axis;
  Nest nest(builder,
            {.order = builder.pass.src.order, .apart = AxisSet().set(axis), .pixel_axis = axis});
  const TileLoop columns = nest.take(axis);
  return nest.finish(columns, nest.take_innermost());
}

Loops loops_of_picks(const Builder& builder) {
  const int axis = builder.folding().axis;
  Nest nest(builder, {.order = builder.pass.src.order,
                      .apart = AxisSet().set(axis),
                      .picks = true,
                      .pixel_axis = axis});
  const TileLoop columns = nest.take(axis);
  const TileLoop rows = nest.take_innermost();
  return nest.finish(columns, rows, nest.take_innermost());
}

Loops loops_by_element(const Builder& builder, Nesting nesting, bool with_planes) {
  nesting.order = builder.pass.dst.order;
  Nest nest(builder, nesting);
  // A vector kernel follows picks only from row to row.
  bool picked = false;
  const TileLoop columns = nest.take_if([&](const TileLoop& loop) {
    picked |= loop.loop.picks != nullptr;
    return !picked;
  });
  const bool contiguous = columns.axis == kNoAxis || is_contiguous(builder, columns.loop);
  const TileLoop rows = nest.take_innermost();
  Loops& loops =
      nest.finish(columns, rows, with_planes && contiguous ? nest.take_innermost() : TileLoop{});
  loops.contiguous = contiguous;
  return loops;
}

}  // namespace respool
