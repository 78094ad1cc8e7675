#include "tables/resize_tables.hpp"

#include <algorithm>
#include <optional>

#include "tables/built_types.hpp"
#include "tables/errors.hpp"
#include "tables/filters.hpp"
#include "tables/libraries.hpp"
#include "tables/short_sums.hpp"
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
  // `picture` is set if the convention names a library, and then has the same `op` and `axes`.
  TableMaker(const Resize& op, const ResizeAxes& axes, const Picture* picture,
             const Layouts& layouts, Arena& arena, Problem& problem)
      : op_(op),
        axes_(axes.data(), layouts.input.shape.size()),
        picture_(picture),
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
    double taps = 0;
    RESPOOL_TRY(check_size(taps));
    if (problem_.fold == Fold::weigh && lands_on_inputs()) problem_.fold = Fold::pick;
    if (problem_.fold == Fold::pick) return build_all();
    // Each tap's rounding in float32 can move a 16-bit result by 0.004, and 0.1 is all that it has.
    const DataType type = layouts_.output.type;
    if (problem_.precise || problem_.gives_labels() || !is_16_bit_sample(type) || taps <= 16)
      return build_all();
    if (!follows_library() && taps <= kMostTapsInShortSums) {
      const Problem unbuilt = problem_;
      bool accurate = false;
      RESPOOL_TRY(build_all());
      // A table that lists its Repeats once does not show where each of them has its parts.
      if (problem_.repeats.count == 0)
        RESPOOL_TRY(shorten_sums(problem_.axes, type, arena_, accurate));
      if (accurate) return {};
      problem_ = unbuilt;
    }
    problem_.precise = true;
    return build_all();
  }

 private:
  Status build_all() {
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

  [[nodiscard]] bool follows_library() const { return picture_ != nullptr; }

  [[nodiscard]] bool needs_table(const ResizeAxis& axis) const {
    // Truncation changes even a sample that has all the weight.
    if (problem_.rounding == Rounding::truncated) return axis.side != Side::none;
    return !axis.copied() && (axis.in_length > 1 || problem_.rounding == Rounding::whole);
  }

  // Whether each output falls exactly on an input, as when 1080p shrinks to 360p. Without antialias
  // every curve gives that input all the weight, so the resize only picks.
  [[nodiscard]] bool lands_on_inputs() const {
    if (antialiases(op_) || follows_library() || problem_.in_step || problem_.gives_labels())
      return false;
    return std::all_of(axes_.begin(), axes_.end(), [&](const ResizeAxis& axis) {
      Coordinates coordinates;
      return !needs_table(axis) ||
             (map_coordinates(op_, axis, coordinates).ok() && are_whole(coordinates));
    });
  }

  // Refuses tables past the limit, and adds up the widths of the filters.
  Status check_size(double& taps) {
    double entries = 0;
    for (const ResizeAxis& axis : axes_) {
      if (!needs_table(axis)) continue;
      if (axis.scale.numerator == 0) {
        return unsupported("scales has an entry below 2^-38, which allows only an empty output");
      }
      const double width = curve_of(op_, axis).width();
      // A library's table may depend on the outputs that the crop drops.
      entries += static_cast<double>(follows_library() ? axis.out_length : axis.kept()) * width;
      taps += width;
    }
    if (entries <= kMostTableEntries) return {};
    return unsupported("%s needs %.3g table entries for output shape %s, but the limit is 2^28",
                       op_.sizes.empty() ? "scales" : "sizes", entries,
                       Text(layouts_.output.shape).c_str());
  }

  // The longest, if there is room for one more axis over its repeats. Channels have their own
  // factors, and a library's floats have no period.
  [[nodiscard]] std::optional<std::size_t> axis_to_repeat() const {
    if (axes_.size() == kMaxRank || follows_library() || problem_.in_step) return std::nullopt;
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
    if (problem_.fold == Fold::pick) {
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
    const Library& library = *library_of(op_.convention);
    if (op_.mode == ResizeMode::nearest) {
      auto* picks = arena_.allocate<std::int32_t>(axis.kept());
      if (picks != nullptr) library.fill_picks(*picture_, axis, picks);
      table.picks = picks;
    } else {
      table.filter = library.build_filter(*picture_, axis, problem_, arena_);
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
  const Picture* picture_;
  const Layouts& layouts_;
  Arena& arena_;
  Problem& problem_;
};

}  // namespace

Status build_resize_tables(const Resize& op, const ResizeAxes& axes, const Layouts& layouts,
                           Arena& arena, Problem& problem) {
  const Library* library = library_of(op.convention);
  if (library == nullptr) return TableMaker(op, axes, nullptr, layouts, arena, problem).run();
  Picture picture{op, layouts.input, axes};
  library->settle_filter(picture.op);
  RESPOOL_TRY(library->pose(picture, problem));
  return TableMaker(picture.op, picture.axes, &picture, layouts, arena, problem).run();
}

}  // namespace respool
