// A Computation runs one Node on the session's tensors and threads, and keeps its recent plans.
#pragma once

#include <cstddef>

#include "node.hpp"
#include "recent.hpp"
#include "respool/plan.hpp"

namespace respool::ort {

class Computation {
 public:
  explicit Computation(const Node& node) : node_(node) {}

  // Any number of runs may call it at once.
  void compute(Ort::KernelContext context);

 private:
  struct Prepared {
    Dims output_shape{};  // As the graph has it.
    Plan plan{};          // Without tasks if the output is empty.
    bool is_past_limits = false;
    // If a run resizes the axis of a fused ArgMax after all, this plan writes the scores in full,
    // and `plan` only labels them.
    Plan scores_plan{};
    std::size_t scores_bytes = 0;
  };
  static constexpr std::size_t kPlans = 8;

  Prepared prepare(Ort::KernelContext context, const Operands& operands) const;
  // `scores` is what `op` alone would make of `input`.
  Prepared prepare_argmax(const Resize& op, const Layout& input, const Layout& scores) const;

  const Node node_;
  Recent<Operands, Prepared, kPlans> plans_;
};

}  // namespace respool::ort
