// Arranges the loops of a pass over a tile.
#pragma once

#include <algorithm>

#include "dispatch/program/builder.hpp"

namespace respool {

struct Nesting {
  Order order{};
  AxisSet apart{};       // These keep loops of their own, even of one turn.
  AxisSet unextended{};  // These do not run on into the next axis outside.
  AxisSet indexed{};     // These count towards a max operator's index.
  bool picks = false;    // Whether loops follow their axes' picks.
  // The kernel sees what lies inside this axis as one pixel.
  int pixel_axis = kNoAxis;
};

// A tile's loops from innermost to outermost, merged where both sides are dense. A pass takes
// those that its kernel runs, and the rest become outer loops.
class Nest {
 public:
  Nest(const Builder& builder, const Nesting& nesting);

  // Each removes the innermost loop that matches, or returns a loop of one turn.
  template <class Match>
  TileLoop take_if(Match match) {
    const auto end = loops_.outer.begin() + loops_.outer_count;
    const auto found = std::find_if(loops_.outer.begin(), end, match);
    if (found == end) return {};
    const TileLoop taken = *found;
    std::copy(found + 1, end, found);
    --loops_.outer_count;
    return taken;
  }
  TileLoop take(int axis) {
    return take_if([&](const TileLoop& loop) { return loop.axis == axis; });
  }
  TileLoop take_innermost(AxisSet except = {}) {
    return take_if([&](const TileLoop& loop) { return !except[loop.axis]; });
  }

  Loops& finish(const TileLoop& columns, const TileLoop& rows, const TileLoop& planes = {});

 private:
  Loops loops_;
};

// Makes the outer loops over these axes list their windows as outer taps.
void pool_outside(const Builder& builder, AxisSet axes, Loops& loops);

// For a fold across rows. If `with_planes`, the kernel takes a third loop.
Loops loops_across(const Builder& builder, bool with_planes = false);
// For a fold within rows.
Loops loops_along(const Builder& builder);
// For nearest within rows, and on every other axis too.
Loops loops_of_picks(const Builder& builder);
// For a pass that moves or maps elements, in the order that it writes.
Loops loops_by_element(const Builder& builder, Nesting nesting = {}, bool with_planes = false);

}  // namespace respool
