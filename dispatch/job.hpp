// A Job is a Problem laid out in memory: what the steps of planning share.
#pragma once

#include "dispatch/axes.hpp"
#include "kernels/kernel.hpp"
#include "tables/problem.hpp"

namespace respool {

struct Job {
  const Problem& problem;
  const KernelSet& kernels;
  DataType in_type;
  DataType out_type;
  Axes axes{};
  // The folded axes, in the order of their passes.
  int fold_count = 0;
  PerAxis<int> folds{};
  // How many of the first of those share one pass.
  int fused_count = 1;

  [[nodiscard]] bool has_vectors() const { return kernels.vector_bytes > 0; }
};

// Rows narrower than this many elements are folded along or transposed, not across.
inline constexpr std::int64_t kNarrowestRow = 8;

// Settles the arithmetic: the order of the folds, which are fused, and fixed point. None depends on
// the target, so that all targets give the same bits.
Status settle_arithmetic(Job& job, Arena& arena);

// Whether the axis is folded by Shape::reduce, which has its own order of additions.
bool is_reduced(const Job& job, int index);

}  // namespace respool
