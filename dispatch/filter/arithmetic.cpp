// The order in which a resize's filters run, and their precision. Some orders are chosen because a
// quick kernel needs them, but always from shapes and strides, so every target gives the same bits.
#include <algorithm>
#include <cstdlib>

#include "dispatch/filter/family.hpp"
#include "dispatch/sort.hpp"
#include "kernels/filter/rgb_linear_to_planes.hpp"
#include "tables/fixed_point.hpp"

namespace respool::filter {
namespace {

// Whether each output takes the place of three sources or more, and its taps, which outnumber
// cubic's, leave none of them out.
bool merges_many(const Axis& axis) {
  return axis.step() >= 3 && axis.taps() > 4 && static_cast<double>(axis.taps()) >= axis.step();
}

// Whether the filters are short and the pixels narrow, as horizontal_bytes likes. It reads the
// input itself, so the innermost axis must be folded first. That is the dearer fold, so it is
// better left until later if the other leaves it far fewer rows.
bool suits_horizontal_bytes(const Axes& axes, std::span<const int> order) {
  return width_inside(axes, order.back()) < kNarrowestByteRow && !merges_many(axes[order[0]]) &&
         std::all_of(order.begin(), order.end(),
                     [&](int axis) { return axes[axis].filter->uniform(); });
}

// Whether the innermost folded axis has the few taps and the wide pixels that suit a walk along it.
// A walk folds the axes in memory order, outermost first.
bool suits_pixel_walk(const Axes& axes, std::span<const int> order) {
  return order.size() >= 2 && width_inside(axes, order.back()) >= kNarrowestRow &&
         axes[order.back()].taps() < kMostUniformTaps;
}

void order_filters(const Problem& problem, DataType type, bool in_fixed_point, const Axes& axes,
                   std::span<int> order) {
  if (problem.finish == Finish::argmax && growth_of(axes[order[0]]) > 1) {
    // The argmax does the last fold itself, if that is across rows. So the outermost axis goes
    // last.
    std::reverse(order.begin(), order.end());
    if (!swells(axes, order)) return;
    std::reverse(order.begin(), order.end());
  }
  const bool in_float32 = is_float(type) && !problem.precise;
  if (in_fixed_point ? suits_horizontal_bytes(axes, order)
                     : is_rgb_linear_to_planes(problem, type, axes)) {
    std::rotate(order.begin(), order.end() - 1, order.end());
    order_by_urgency(axes, order.subspan(1));
    if (!swells(axes, order)) return;
  } else if ((in_float32 || in_fixed_point) && suits_pixel_walk(axes, order)) {
    if (!swells(axes, order)) return;
  }
  sort_falling(order.data(), static_cast<int>(order.size()), [](int axis) { return -axis; });
  order_by_urgency(axes, order);
}

Status round_filters(Axes& axes, std::span<const int> order, Arena& arena, Arithmetic& arithmetic) {
  PerAxis<AxisTable*> tables{};
  std::transform(order.begin(), order.end(), tables.begin(), [&](int axis) { return &axes[axis]; });
  // horizontal_bytes only adds exactly, so a first fold that it could take must do the same.
  const bool first_sums =
      order[0] == arithmetic.innermost() && width_inside(axes, order[0]) < kNarrowestByteRow;
  return to_fixed_point({tables.data(), order.size()}, first_sums, arena, arithmetic.fixed_point);
}

}  // namespace

bool is_rgb_linear_to_planes(const Problem& problem, DataType type, const Axes& axes) {
  if (type != DataType::uint8 || problem.finish != Finish::affine || problem.precise ||
      problem.first_fold || axes.rank < 2) {
    return false;
  }
  const Axis& channels = axes[axes.last()];
  const Axis& columns = axes[axes.last() - 1];
  const auto is_long = [](const Axis& axis) { return axis.folded() && axis.taps() != 2; };
  return !channels.folded() && channels.in_stride == 1 &&
         (channels.out_length == 3 || channels.out_length == 4) &&
         columns.in_stride == channels.out_length &&
         columns.in_length * columns.in_stride >= kPairBytes && columns.filter != nullptr &&
         columns.span() == 2 && std::abs(columns.out_stride) < std::abs(channels.out_stride) &&
         std::none_of(axes.list.begin(), axes.list.begin() + axes.rank, is_long);
}

Status settle_arithmetic(const Problem& problem, const Layouts& layouts, Axes& axes, Arena& arena,
                         Arithmetic& arithmetic) {
  FoldOrder folded(axes);
  const std::span<int> order = folded.axes();
  const DataType type = layouts.input.type;
  const bool rounds_weights = !problem.first_fold && problem.finish == Finish::convert &&
                              layouts.output.type == type && !problem.precise &&
                              problem.after_folds == Adjustment::none && !order.empty() &&
                              is_8_bit_integer(type);
  if (problem.first_fold) {
    // A library's convention fixes the order of the folds, and for bytes their weights too.
    sort_falling(order.data(), static_cast<int>(order.size()), [&](int axis) {
      return problem.first_fold == static_cast<std::size_t>(axes[axis].logical);
    });
    arithmetic.fixed_point = problem.rounding != Rounding::fine;
  } else if (!order.empty()) {
    order_filters(problem, type, rounds_weights, axes, order);
  }
  for (const int axis : order) {
    arithmetic.foldings[arithmetic.count++] = {
        .axes = AxisSet().set(axis),
        .axis = axis,
        .precise = problem.precise && !arithmetic.fixed_point};
  }
  arithmetic.finishes_precisely = problem.precise;
  return rounds_weights ? round_filters(axes, order, arena, arithmetic) : Status{};
}

}  // namespace respool::filter
