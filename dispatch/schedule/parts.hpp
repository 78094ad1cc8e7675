// A long axis repeats itself between its ends. Its middle becomes a Part with one more axis, over
// the repeats, and each end a Part of its own. That keeps tables short, and gives a lone row
// neighbours.
#pragma once

#include "dispatch/schedule/axes.hpp"
#include "tables/errors.hpp"

namespace respool {

struct Part {
  Problem problem;
  Layouts layouts;
  Origin origin{};
};

// Which axis is cut, and how. There is none if the count is zero.
struct Cutting {
  std::size_t axis = 0;
  Repeats repeats{};
};

Cutting choose_cutting(const Problem& problem, const Layouts& layouts);

enum class Stretch { head, tail, middle };

// Narrows a Part that has the whole problem. An end may be left with no outputs.
Status cut_part(const Cutting& cutting, Stretch stretch, Arena& arena, Part& part);

// Calls `visit(part)`, which returns a Status, on each. The last is the largest.
template <class Visit>
Status for_each_part(const Problem& problem, const Layouts& layouts, Arena& arena, Visit visit) {
  const Cutting cutting = choose_cutting(problem, layouts);
  if (cutting.repeats.count == 0) return visit({problem, layouts});
  for (const Stretch stretch : {Stretch::head, Stretch::tail, Stretch::middle}) {
    Part part{problem, layouts};
    RESPOOL_TRY(cut_part(cutting, stretch, arena, part));
    if (part.problem.axes[cutting.axis].out_length > 0) RESPOOL_TRY(visit(part));
  }
  return {};
}

}  // namespace respool
