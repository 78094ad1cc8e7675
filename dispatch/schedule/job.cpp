#include "dispatch/schedule/job.hpp"

#include <cstdlib>
#include <numeric>

#include "dispatch/sort.hpp"
#include "tables/errors.hpp"
#include "tables/types.hpp"

namespace respool {

Status Job::lay_out(const Layouts& layouts, Arena& arena) {
  RESPOOL_TRY(arrange_axes(problem, layouts, arena, axes));
  RESPOOL_TRY(settle_arithmetic(problem, layouts, axes, arena, arithmetic));
  // The maximum of bools is that of their bytes.
  const auto as_number = [&](DataType type) {
    return type == DataType::boolean && problem.fold == Fold::max ? DataType::uint8 : type;
  };
  input = {.type = as_number(layouts.input.type),
           .place = Place::input,
           .finished = problem.finish == Finish::convert};
  std::iota(input.order.begin(), input.order.end(), 0);
  output = {.order = input.order,
            .folded = AxisSet().set(),
            .type = as_number(layouts.output.type),
            .place = Place::output,
            .foldings = static_cast<std::int8_t>(arithmetic.count),
            .finished = true};
  sort_falling(output.order.data(), axes.rank,
               [&](int axis) { return std::abs(axes[axis].out_stride); });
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
  const bool compares_bytes = problem.fold == Fold::max && !problem.with_indices &&
                              is_8_bit_integer(src.type) && !next(src)->in_lanes;
  return compares_bytes ? src.type : DataType::float32;
}

Buffer Job::after(const Buffer& src, int count) const {
  Buffer dst = src.in_scratch(work_type(src));
  for (int i = 0; i < count; ++i) dst.folded |= arithmetic.foldings[dst.foldings++].axes;
  dst.positions = problem.with_indices;
  return dst;
}

}  // namespace respool
