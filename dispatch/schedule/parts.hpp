// A very long axis, as in audio, is cut into three Parts, each of which is planned by itself.
//
// Between its two ends, such an axis repeats one pattern of taps. The middle Part therefore has one
// more axis, which counts the repeats, and its table lists only one of them. That keeps tables
// short. It also turns a lone row into many rows, which can fill the lanes of a vector.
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

enum class Section { head, tail, middle };

// Narrows a Part that has the whole problem. An end may be left with no outputs.
Status cut_part(const Cutting& cutting, Section section, Arena& arena, Part& part);

// Calls `visit(part)`, which returns a Status, on each. The last is the largest.
template <class Visit>
Status for_each_part(const Problem& problem, const Layouts& layouts, Arena& arena, Visit visit) {
  const Cutting cutting = choose_cutting(problem, layouts);
  if (cutting.repeats.count == 0) return visit({problem, layouts});
  for (const Section section : {Section::head, Section::tail, Section::middle}) {
    Part part{problem, layouts};
    RESPOOL_TRY(cut_part(cutting, section, arena, part));
    if (part.problem.axes[cutting.axis].out_length > 0) RESPOOL_TRY(visit(part));
  }
  return {};
}

}  // namespace respool
