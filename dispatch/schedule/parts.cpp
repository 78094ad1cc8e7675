#include "dispatch/schedule/parts.hpp"

#include "tables/slices.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// The windows that lie wholly inside the input, in enough repeats to fill the lanes. Two repeats
// both read the inputs where they meet, so long windows get long repeats to make that a small
// share.
Repeats repeats_of(const Windows& windows) {
  constexpr std::int64_t kLanes = 32;
  if (windows.adaptive || windows.span() > windows.in_length) return {};
  const std::int64_t first = ceil_div(windows.pad_begin, windows.stride);
  const std::int64_t end =
      std::min(windows.out_length,
               (windows.in_length + windows.pad_begin - windows.span()) / windows.stride + 1);
  const std::int64_t shared = windows.span() / windows.stride;
  const std::int64_t length = end - first;
  if (length < kShortestRepeatedAxis) return {};
  const std::int64_t outputs =
      std::min(round_up(std::max(4 * kShortestRepeat, 4 * shared), kAlignment),
               std::max(length / kLanes, shared));
  if (outputs > length / 2) return {};
  return {first, outputs, outputs * windows.stride, length / outputs};
}

void add_axis(Layout& layout, std::size_t axis, std::int64_t length, std::int64_t spacing) {
  layout.shape.push_back(length);
  layout.strides.push_back(spacing * layout.strides[axis]);
}

}  // namespace

Cutting choose_cutting(const Problem& problem, const Layouts& layouts) {
  Cutting best{problem.repeated_axis, problem.repeats};
  const std::size_t rank = layouts.input.shape.size();
  for (std::size_t axis = 0; axis < rank && rank < kMaxRank; ++axis) {
    const AxisTable& table = problem.axes[axis];
    if (table.windows == nullptr || table.out_length < kShortestRepeatedAxis) continue;
    const Repeats repeats = repeats_of(*table.windows);
    if (repeats.count > best.repeats.count) best = {axis, repeats};
  }
  return best;
}

Status cut_part(const Cutting& cutting, Section section, Arena& arena, Part& part) {
  const std::size_t axis = cutting.axis;
  const Repeats& repeats = cutting.repeats;
  Layouts& layouts = part.layouts;
  AxisTable& table = part.problem.axes[axis];
  // Picks and filters list the middle once, so their tail lies that much earlier in the table.
  const std::int64_t skipped = section == Section::tail ? repeats.count - 1 : 0;
  const std::int64_t listed = table.out_length - (repeats.count - 1) * repeats.outputs;
  std::int64_t first = section == Section::head ? 0 : repeats.first;
  std::int64_t count = section == Section::head ? repeats.first : repeats.outputs;
  if (section == Section::tail) {
    first += repeats.outputs;
    count = listed - first;
  }
  const std::int64_t first_output = first + skipped * repeats.outputs;
  std::int64_t first_input = 0;
  if (table.windows != nullptr) {
    RESPOOL_TRY(slice(table, first_output, count, arena, first_input));
  } else {
    RESPOOL_TRY(slice(table, first, count, arena, first_input));
    first_input += skipped * repeats.inputs;
  }
  const auto offset = [&](const Layout& layout, std::int64_t steps) {
    return steps * layout.strides[axis] * bytes_of(layout.type);
  };
  part.origin = {offset(layouts.input, first_input), offset(layouts.output, first_output),
                 layouts.indices ? offset(*layouts.indices, first_output) : 0,
                 first_input * table.index_step};
  if (section != Section::middle) return {};
  part.problem.axes[layouts.input.shape.size()] = {.in_length = repeats.count,
                                                   .out_length = repeats.count,
                                                   .index_step = repeats.inputs * table.index_step};
  add_axis(layouts.input, axis, repeats.count, repeats.inputs);
  add_axis(layouts.output, axis, repeats.count, repeats.outputs);
  if (layouts.indices) add_axis(*layouts.indices, axis, repeats.count, repeats.outputs);
  return {};
}

}  // namespace respool
