// MaxUnpool on vectors. Where windows tile the output, each is one input's cell, and a max pool's
// indices never leave theirs. Then whole cells are written in memory order.
#pragma once

#include <optional>

#include "dispatch/compile.hpp"
#include "kernels/unpool/spread.hpp"

namespace respool::unpool {

class Cells {
 public:
  // Empty unless the windows tile, and some axis suits the kernels.
  static std::optional<Cells> of(const Compiler& compiler, const Problem& problem,
                                 const Layouts& layouts);

  // The box of the output that the cells fill, from its first element.
  [[nodiscard]] const Dims& covered() const { return covered_; }

  // Whether each index lies in its own cell.
  [[nodiscard]] bool hold(const Buffers& buffers) const;
  // Only if they hold.
  void write(const Buffers& buffers) const;

 private:
  struct CellAxis : Loop {
    std::int64_t indices_stride = 0;
  };

  void list_axes(const Problem& problem, const Layouts& layouts, std::size_t lanes_axis);

  // Calls `visit(block, its indices)` until that returns false, and returns whether it never did.
  template <class Visit>
  bool for_each_block(const Buffers& buffers, const Visit& visit) const;

  // Outermost first. The last is the blocks' rows.
  std::array<CellAxis, kMaxRank> axes_{};
  int axis_count_ = 0;
  Loop columns_{};
  std::array<OuterTap, kMostFusedTaps> taps_{};
  std::int64_t tap_count_ = 1;
  Dims covered_{};
  Spread params_{};
  Kernel<Strays> find_strays_ = nullptr;
  Kernel<Spread> spread_ = nullptr;
};

}  // namespace respool::unpool
