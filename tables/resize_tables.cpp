#include "tables/resize_tables.hpp"

#include <optional>

#include "tables/errors.hpp"
#include "tables/filters.hpp"
#include "tables/libraries.hpp"
#include "tables/slices.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// Puts `count` outputs from `first` where the crop has them.
void place(const ResizeAxis& axis, std::int64_t first, std::int64_t count, AxisTable& table) {
  table.out_begin = count > 0 ? first - axis.crop_begin : 0;
  table.out_length = count;
}

class TableMaker {
 public:
  TableMaker(const Resize& op, const ResizeAxes& axes, const Layouts& layouts, Arena& arena,
             Problem& problem)
      : op_(op),
        axes_(axes.data(), layouts.input.shape.size()),
        layouts_(layouts),
        arena_(arena),
        problem_(problem) {}

  Status run() {
    bool keeps_any = true;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const ResizeAxis& axis = axes_[i];
      problem_.axes[i] = {.in_length = axis.in_length};
      place(axis, axis.first_kept(), axis.kept(), problem_.axes[i]);
      keeps_any &= axis.kept() > 0;
    }
    if (!keeps_any) return {};
    RESPOOL_TRY(check_size());
    const std::optional<std::size_t> longest = axis_to_repeat();
    problem_.repeated_axis = longest.value_or(0);
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      if (i > 0 && axes_[i] == axes_[i - 1] && longest != i && longest != i - 1) {
        problem_.axes[i] = problem_.axes[i - 1];
      } else {
        RESPOOL_TRY(build(axes_[i], problem_.axes[i], longest == i));
      }
    }
    return {};
  }

 private:
  [[nodiscard]] bool follows_library() const {
    return is_picture_library(op_.convention) &&
           (op_.mode == ResizeMode::nearest || problem_.rounding != Rounding::fine);
  }

  [[nodiscard]] bool needs_table(const ResizeAxis& axis) const {
    // Truncation changes even a sample that has all the weight.
    if (problem_.rounding == Rounding::truncated) return axis.side != Side::none;
    return !axis.copied() && (axis.in_length > 1 || problem_.rounding == Rounding::whole);
  }

  // Refuses tables past the limit, and notes whether their taps outgrow float32.
  Status check_size() {
    double entries = 0;
    double taps = 0;
    for (const ResizeAxis& axis : axes_) {
      if (!needs_table(axis) || axis.scale.numerator == 0) continue;
      const double width = curve_of(op_, axis).width();
      const bool sums_from_start =
          op_.convention == Convention::pillow && op_.mode == ResizeMode::nearest;
      entries +=
          static_cast<double>(axis.kept() + (sums_from_start ? axis.first_kept() : 0)) * width;
      taps += width;
    }
    // Each tap's rounding in float32 can move a 16-bit result by 0.004, and 0.1 is all that it has.
    problem_.precise |= is_16_bit_integer(layouts_.output.type) && taps > 16;
    if (entries <= kMostTableEntries) return {};
    return unsupported("%s needs %.3g table entries for output shape %s, but the limit is 2^28",
                       op_.sizes.empty() ? "scales" : "sizes", entries,
                       Text(layouts_.output.shape).c_str());
  }

  // The longest, if there is room for one more axis over its repeats. Channels have their own
  // factors, and a library's floats have no period.
  [[nodiscard]] std::optional<std::size_t> axis_to_repeat() const {
    if (axes_.size() == kMaxRank || follows_library()) return std::nullopt;
    std::optional<std::size_t> longest;
    std::int64_t to_reach = kShortestRepeatedAxis;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      if (!needs_table(axes_[i]) || axes_[i].kept() < to_reach || problem_.channel_axis == i)
        continue;
      longest = i;
      to_reach = axes_[i].kept();
    }
    return longest;
  }

  // If it `may_repeat`, the table may list the middle of the axis only once.
  Status build(const ResizeAxis& axis, AxisTable& table, bool may_repeat) {
    if (needs_table(axis)) {
      RESPOOL_TRY(follows_library() ? build_for_library(axis, table)
                                    : build_exactly(axis, table, may_repeat));
      // Later steps take the lengths for the work, so they leave out the inputs that go unread.
      const bool reads_part = axis.boxed() || axis.kept() < axis.out_length;
      if (!reads_part || (may_repeat && problem_.repeats.count > 0)) return {};
      return slice(table, 0, table.out_length, arena_, table.in_begin);
    }
    if (axis.copied()) table.in_begin = axis.origin.numerator + axis.first_kept();
    constexpr std::int64_t kMostBroadcastEntries = std::int64_t{1} << 24;
    const bool folds_last = axis.in_length == 1 && 2 < axis.kept() &&
                            axis.kept() <= kMostBroadcastEntries && antialiases(op_) &&
                            broadcast_is_costly(layouts_.input.shape, layouts_.output.shape);
    return folds_last ? build_broadcast(table) : Status{};
  }

  Status build_exactly(ResizeAxis axis, AxisTable& table, bool may_repeat) {
    Coordinates coordinates;
    RESPOOL_TRY(map_coordinates(op_, axis, coordinates));
    place(axis, coordinates.begin, coordinates.count, table);
    const Curve curve = curve_of(op_, axis);
    if (may_repeat) {
      const Repeats& repeats = problem_.repeats =
          find_repeats(coordinates, axis.in_length, static_cast<std::int64_t>(curve.width()));
      const std::int64_t unlisted = std::max<std::int64_t>(repeats.count - 1, 0);
      coordinates.count -= unlisted * repeats.outputs;
      axis.in_length -= unlisted * repeats.inputs;
    }
    if (op_.mode == ResizeMode::nearest) {
      table.picks = build_picks(op_.nearest_mode, axis, coordinates, arena_);
    } else if (filter_fits(curve, coordinates)) {
      table.filter = build_filter(curve, axis.in_length, coordinates, problem_.precise, arena_);
    } else {
      return unsupported(
          "the filter needs more than 124 bits with these scales, this roi or this box");
    }
    return check_built(table);
  }

  Status build_for_library(const ResizeAxis& axis, AxisTable& table) {
    const bool pillow = op_.convention == Convention::pillow;
    if (op_.mode == ResizeMode::nearest) {
      table.picks = pillow ? build_pillow_picks(axis, arena_) : build_opencv_picks(axis, arena_);
    } else {
      table.filter =
          pillow ? build_pillow_filter(op_, axis, arena_) : build_opencv_filter(axis, arena_);
      // Kernels take taps in pairs, and a stride of zero makes a lone input its own neighbour.
      table.in_length = std::max<std::int64_t>(table.in_length, 2);
    }
    return check_built(table);
  }

  // Each output lies halfway between the only input and itself.
  Status build_broadcast(AxisTable& table) {
    table.in_length = 2;
    table.filter = build_filter(curve_of({.mode = ResizeMode::linear}, {}), table.in_length,
                                {.first = 1, .denominator = 2, .count = table.out_length},
                                problem_.precise, arena_);
    return check_built(table);
  }

  static Status check_built(const AxisTable& table) {
    return table.folded() ? Status{} : out_of_memory("a plan's tables");
  }

  const Resize& op_;
  std::span<const ResizeAxis> axes_;
  const Layouts& layouts_;
  Arena& arena_;
  Problem& problem_;
};

}  // namespace

Status build_resize_tables(const Resize& op, const ResizeAxes& axes, const Layouts& layouts,
                           Arena& arena, Problem& problem) {
  problem.rounding = library_rounding(op, layouts.input.type, axes);
  if (problem.rounding != Rounding::fine)
    problem.first_fold = first_library_fold(op.convention, axes);
  return TableMaker(op, axes, layouts, arena, problem).run();
}

}  // namespace respool
