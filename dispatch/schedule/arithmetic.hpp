// Everything that decides a result's bits: the order of the folds, which of them round as one, and
// in what precision. None of it sees a target, so all targets give the same bits.
#pragma once

#include <algorithm>
#include <bit>

#include "dispatch/schedule/axes.hpp"
#include "dispatch/schedule/fold_order.hpp"

namespace respool {

// The fold of one axis, or of several as one list of taps.
struct Folding {
  AxisSet axes{};
  int axis = kNoAxis;        // The one of them whose taps are neighbours in that list.
  bool precise = false;      // In float64.
  bool in_lanes = false;     // Summed in kReduceLanes interleaved parts rather than in table order.
  bool slides = false;       // Summed as a suffix and a prefix, as kernels/params/sliding.hpp says.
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

// It may replace the filters of `axes` by ones with fixed-point weights, and their index steps.
Status settle_arithmetic(const Problem& problem, const Layouts& layouts, Axes& axes, Arena& arena,
                         Arithmetic& arithmetic);

}  // namespace respool
