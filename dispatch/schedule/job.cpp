#include "dispatch/schedule/job.hpp"

#include <cstdlib>
#include <limits>
#include <numeric>

#include "dispatch/sort.hpp"
#include "tables/errors.hpp"
#include "tables/types.hpp"

namespace respool {

Status Job::lay_out(const Layouts& layouts, SettleArithmetic* settle_arithmetic, Arena& arena) {
  RESPOOL_TRY(arrange_axes(problem, layouts, arena, axes));
  RESPOOL_TRY(settle_arithmetic(problem, layouts, axes, arena, arithmetic));
  // The maximum of bools is that of their bytes.
  const auto as_number = [&](DataType type) {
    return type == DataType::boolean && problem.fold == Fold::max ? DataType::uint8 : type;
  };
  input = {.type = as_number(layouts.input.type),
           .place = Place::input,
           .finished = problem.finish == Finish::convert,
           .due = problem.before_folds};
  std::iota(input.order.begin(), input.order.end(), 0);
  output = {.order = input.order,
            .folded = AxisSet().set(),
            .type = as_number(layouts.output.type),
            .place = Place::output,
            .foldings = static_cast<std::int8_t>(arithmetic.count),
            .finished = true};
  sort_falling(output.order.data(), axes.rank, [&](int axis) {
    // An axis that argmax reduces has no place in the output. Outermost, it stays out of the lanes.
    const bool is_reduced = problem.finish == Finish::argmax && axes[axis].is_channel;
    return is_reduced ? std::numeric_limits<std::int64_t>::max() : std::abs(axes[axis].out_stride);
  });
  return {};
}

DataType Job::work_type(const Buffer& src) const {
  if (problem.fold == Fold::pick) return src.type;
  if (arithmetic.fixed_point) {
    const bool has_fraction = next(src, 1) != nullptr && problem.rounding != Rounding::whole;
    return has_fraction ? DataType::int16 : input.type;
  }
  if (precise(src)) return wide_type();
  if (sums_in_shorts(src)) return DataType::int16;
  const bool compares_integers = problem.fold == Fold::max && !problem.with_indices &&
                                 is_narrow_integer(src.type) && !next(src)->in_lanes;
  return compares_integers ? src.type : DataType::float32;
}

Buffer Job::after(const Buffer& src, int count) const {
  Buffer dst = src.in_scratch(work_type(src));
  for (int i = 0; i < count; ++i) dst.folded |= arithmetic.foldings[dst.foldings++].axes;
  dst.positions = problem.with_indices;
  dst.due = due_after(dst.foldings);
  return dst;
}

bool Job::skips_adjustment(const Buffer& src, const Buffer& dst) const {
  const int folds = dst.foldings - src.foldings;
  if (src.due != Adjustment::none) return folds > 0 || dst.finished != src.finished;
  if (folds > 1 && problem.between_folds != Adjustment::none) return true;
  return folds > 0 && dst.due != due_after(dst.foldings);
}

}  // namespace respool
