#include "dispatch/loops.hpp"

#include <algorithm>

#include "dispatch/sort.hpp"
#include "tables/fraction.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// Loops from innermost to outermost.
struct Nest {
  int count = 0;
  PerAxis<TileLoop> loops{};

  // Removes and returns the innermost loop that matches, or a loop of one turn.
  template <class Match>
  TileLoop take(Match match) {
    auto* end = loops.begin() + count;
    auto* found = std::find_if(loops.begin(), end, match);
    if (found == end) return {};
    const TileLoop taken = *found;
    std::copy(found + 1, end, found);
    --count;
    return taken;
  }

  TileLoop take_innermost() {
    return take([](const TileLoop&) { return true; });
  }
};

bool folds_columns(Shape shape) {
  return shape == Shape::along || shape == Shape::shuffle || shape == Shape::stepped ||
         shape == Shape::reduce;
}

class Merger {
 public:
  Merger(const Program& program, const Pass& pass, bool has_vectors)
      : program_(program),
        pass_(pass),
        // Between two buffers in scratch, a ragged tile's spare lanes may be computed as well.
        computes_spare_lanes_(has_vectors && !pass.setup.precise &&
                              pass.src.place == Place::scratch &&
                              pass.dst.place == Place::scratch && pass.padded_axis == kNoAxis) {}

  void add(int axis, Nest& nest) const {
    const bool picks = pass_.setup.op == Op::pick && program_.axes[axis].picks != nullptr;
    if (capacity(axis) == 1 && !folds(axis) && !picks) return;
    // A fold counts positions along folded axes, and the last pass adds the others.
    const bool indexed =
        program_.axes[axis].folded() ? folds(axis) : pass_.setup.shape == Shape::indices;
    const TileLoop outer{axis,
                         1,
                         {.src_stride = pass_.src.strides[axis],
                          .dst_stride = pass_.dst.strides[axis],
                          .index_step = indexed ? program_.axes[axis].index_step : 0,
                          .picks = picks ? program_.axes[axis].picks : nullptr}};
    if (nest.count > 0 && continues(outer, nest.loops[nest.count - 1])) {
      TileLoop& inner = nest.loops[nest.count - 1];
      inner.factor *= capacity(inner.axis);
      inner.axis = axis;
    } else {
      nest.loops[nest.count++] = outer;
    }
  }

 private:
  [[nodiscard]] bool folds(int axis) const {
    return axis == pass_.axis || pass_.outer_axes[axis] ||
           (pass_.setup.shape == Shape::pairs && axis + 1 == program_.axes.rank);
  }

  [[nodiscard]] std::int64_t capacity(int axis) const {
    return pass_.folded[axis] ? program_.tiling[axis].outputs : program_.tiling[axis].inputs;
  }

  [[nodiscard]] bool continues(const TileLoop& outer, const TileLoop& inner) const {
    if (folds(outer.axis) || folds(inner.axis) || outer.loop.picks || inner.loop.picks ||
        pass_.split[inner.axis] || inner.axis == pass_.tabled_axis) {
      return false;
    }
    // With a single tile, a window that misses the input still leaves its loop with no turns.
    const bool whole =
        program_.tiling[inner.axis].tiles == 1 &&
        (pass_.folded[inner.axis] ||
         tile_range(program_.axes[inner.axis], program_.tiling[inner.axis], 0).in_count ==
             capacity(inner.axis));
    const Int128 turns = Int128{capacity(inner.axis)} * inner.factor;
    return (whole || computes_spare_lanes_) &&
           outer.loop.src_stride == inner.loop.src_stride * turns &&
           outer.loop.dst_stride == inner.loop.dst_stride * turns &&
           outer.loop.index_step == inner.loop.index_step * turns;
  }

  const Program& program_;
  const Pass& pass_;
  bool computes_spare_lanes_;
};

}  // namespace

bool arrange_loops(const Program& program, const Order& order, bool has_vectors, Pass& pass) {
  const Shape shape = pass.setup.shape;
  const std::int64_t src_size = bytes_of(pass.setup.src_type);
  const std::int64_t dst_size = bytes_of(pass.setup.dst_type);
  Nest nest;
  const Merger merger(program, pass, has_vectors);
  int i = program.axes.rank - 1;
  // The kernel sees what lies inside the folded axis as one pixel.
  while (folds_columns(shape) && shape != Shape::reduce && order[i] != pass.axis) --i;
  for (; i >= 0; --i) merger.add(order[i], nest);

  const TileLoop folded = nest.take([&](const TileLoop& loop) { return loop.axis == pass.axis; });
  bool contiguous = true;
  if (folds_columns(shape)) {
    pass.columns = folded;
    pass.rows = nest.take_innermost();
    contiguous = shape != Shape::reduce || folded.loop.src_stride == src_size;
  } else if (shape == Shape::transpose || shape == Shape::unzip) {
    pass.columns =
        nest.take([&](const TileLoop& loop) { return loop.loop.src_stride == src_size; });
    pass.rows = nest.take([&](const TileLoop& loop) { return loop.loop.dst_stride == dst_size; });
  } else {
    const bool picked = nest.count > 0 && nest.loops[0].loop.picks != nullptr;
    if (!picked) {
      pass.columns = nest.take([&](const TileLoop& loop) { return !pass.outer_axes[loop.axis]; });
    }
    pass.rows = pass.axis != kNoAxis ? folded : nest.take_innermost();
    const Loop& columns = pass.columns.loop;
    const bool repeats = shape == Shape::copy && columns.src_stride == 0;
    contiguous = pass.columns.axis == kNoAxis ||
                 ((columns.src_stride == src_size || repeats) &&
                  (columns.dst_stride == dst_size || shape == Shape::find_nan));
  }
  if (shape == Shape::argmax) {
    // Outer taps are listed from the outermost loop in, and must come in row-major order.
    sort_falling(nest.loops.data(), nest.count, [&](const TileLoop& loop) {
      return pass.outer_axes[loop.axis] ? program.axes[loop.axis].logical : -1;
    });
  }
  pass.outer_count = nest.count;
  pass.outer = nest.loops;
  return contiguous;
}

void hand_planes_to_kernel(Pass& pass) {
  if (pass.outer_count == 0 || pass.outer_axes[pass.outer[0].axis]) return;
  pass.planes = pass.outer[0];
  std::shift_left(pass.outer.begin(), pass.outer.begin() + pass.outer_count--, 1);
}

}  // namespace respool
