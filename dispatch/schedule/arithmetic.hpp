// The Arithmetic is everything that decides a result's bits: the order in which the axes are
// folded, which of them round as one, and in what precision. It is settled from shapes and strides
// alone, before a target is known, so all targets give the same bits.
#pragma once

#include <algorithm>
#include <bit>

#include "dispatch/schedule/axes.hpp"
#include "dispatch/schedule/fold_order.hpp"

namespace respool {

// One step of the Arithmetic. It folds one axis, or several at once as a single list of taps.
struct Folding {
  AxisSet axes{};
  int axis = kNoAxis;        // Of those, the one that varies fastest along the list.
  bool precise = false;      // In float64.
  bool in_lanes = false;     // Summed in interleaved parts rather than in table order.
  bool slides = false;       // Summed as a suffix and a prefix that neighbours share.
  bool fits_shorts = false;  // A sum of at most kMostShortTerms 8-bit samples.

  [[nodiscard]] bool alone() const { return axes == AxisSet().set(axis); }
  [[nodiscard]] AxisSet outer_axes() const { return AxisSet(axes).reset(axis); }
};

struct Arithmetic {
  int count = 0;
  PerAxis<Folding> foldings{};
  bool finishes_precisely = false;
  // Whether the filters are those of tables/fixed_point.hpp.
  bool fixed_point = false;
  // Whether a tie of maxima goes to the lower position, rather than to the earlier tap.
  bool compares_positions = false;
  // If any is set, positions count in row-major order, and these are the steps of the indices.
  PerAxis<std::int64_t> index_steps{};

  // The folded axis that lies innermost in the input, or kNoAxis.
  [[nodiscard]] int innermost() const {
    int axis = kNoAxis;
    for (int i = 0; i < count; ++i) {
      axis = std::max(axis, static_cast<int>(std::bit_width(foldings[i].axes.to_ulong())) - 1);
    }
    return axis;
  }
};

// Each family has one, which fills in `arithmetic`. It may also replace the filters of `axes` by
// ones with fixed-point weights, and change their index steps.
using SettleArithmetic = Status(const Problem& problem, const Layouts& layouts, Axes& axes,
                                Arena& arena, Arithmetic& arithmetic);

}  // namespace respool
