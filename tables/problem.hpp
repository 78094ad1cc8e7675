// A Problem is an operator with its ONNX meaning worked out: one fold, a table for each axis that
// it changes, and what then happens to each result.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "respool/operators.hpp"
#include "respool/plan.hpp"
#include "tables/arena.hpp"
#include "tables/table.hpp"

namespace respool {

inline constexpr std::int64_t kMostExtent = (std::int64_t{1} << 31) - 1;

enum class Fold { pick, weigh, max, sum, unpool };

// What happens between the last fold and the output.
enum class Finish {
  convert,
  affine,      // Clamp to the input type's range, then scale and bias by channel.
  root,        // Lp.
  divide,      // Integer average.
  requantize,  // Quantised average.
  argmax,      // The index of the greatest along the channels.
  threshold,   // Whether it exceeds a constant.
};

// What a library does to each value before, between or after its folds.
enum class Adjustment : std::uint8_t {
  none,
  premultiply,    // Multiplies each uint8 colour by its pixel's alpha.
  unpremultiply,  // Divides by it again.
  clip,           // To the range of the input's type.
  round,          // To a whole number, half to even.
};

// The middle of a long axis: outputs [first, first + outputs) come `count` times in a row, each
// time from `inputs` further on.
struct Repeats {
  std::int64_t first = 0;
  std::int64_t outputs = 0;
  std::int64_t inputs = 0;
  std::int64_t count = 0;
};

// Shorter axes are not worth cutting into Repeats.
inline constexpr std::int64_t kShortestRepeatedAxis = 8192;
// Nor are Repeats worth making shorter than about this.
inline constexpr std::int64_t kShortestRepeat = 512;

struct AxisTable {
  // The table's inputs count from `in_begin` of the tensor's.
  std::int64_t in_begin = 0;
  std::int64_t in_length = 0;
  // Outputs [out_begin, out_begin + out_length) come from the table; the rest are extrapolated.
  std::int64_t out_begin = 0;
  std::int64_t out_length = 0;
  // None is set for an axis that is copied, or that broadcasts its only input.
  const std::int32_t* picks = nullptr;
  const Filter* filter = nullptr;
  const Windows* windows = nullptr;
  // What a step along this input axis adds to a max operator's index.
  std::int64_t index_step = 0;

  [[nodiscard]] bool folded() const {
    return picks != nullptr || filter != nullptr || windows != nullptr;
  }
};

struct Problem {
  Fold fold = Fold::pick;
  Finish finish = Finish::convert;
  std::array<AxisTable, kMaxRank> axes{};
  // If it has a count, the picks or filter of `repeated_axis` list the middle only once.
  Repeats repeats{};
  std::size_t repeated_axis = 0;
  // Whether float32 is too narrow to compute in.
  bool precise = false;
  bool with_indices = false;
  // If it is not fine, the filters are in fixed point already.
  Rounding rounding = Rounding::fine;
  // The axis that must be folded first, where the order changes a library's result.
  std::optional<std::size_t> first_fold{};
  Adjustment before_folds = Adjustment::none;
  Adjustment between_folds = Adjustment::none;
  Adjustment after_folds = Adjustment::none;
  // The axis whose last element is alpha, if the colours are premultiplied.
  std::optional<std::size_t> alpha_axis{};
  // Sums: each is divided by its window's divisor, or adds up |x|^power.
  bool mean = false;
  std::optional<double> power{};
  Quantization quantization{};
  double threshold = 0;
  // Whether it runs tile for tile with other problems. Then no axis may be merged, flipped or cut
  // into Repeats, since that would move its tiles.
  bool in_step = false;
  // The list, if it has any entries, stands for the single value.
  double extrapolation_value = 0;
  std::span<const double> extrapolation_values{};
  // The axis that argmax reduces, or along which the lists have an entry for each step.
  std::optional<std::size_t> channel_axis{};
  std::span<const float> channel_scale{};
  std::span<const float> channel_bias{};
  // Fold::unpool: the shape that indices count over.
  Dims indexed_shape{};
  // Its window, with zero on each axis that windows do not tile from the first element.
  Dims cell_shape{};

  [[nodiscard]] double extrapolation_of(std::int64_t channel) const {
    if (extrapolation_values.empty()) return extrapolation_value;
    return extrapolation_values[extrapolation_values.size() == 1 ? 0 : channel];
  }
  [[nodiscard]] bool gives_labels() const {
    return finish == Finish::argmax || finish == Finish::threshold;
  }
  [[nodiscard]] float scale_of(std::int64_t channel) const {
    return channel_scale.empty() ? 1 : channel_scale[channel_scale.size() == 1 ? 0 : channel];
  }
  [[nodiscard]] float bias_of(std::int64_t channel) const {
    return channel_bias.empty() ? 0 : channel_bias[channel_bias.size() == 1 ? 0 : channel];
  }
};

// Whether an axis that broadcasts its only input should have a table, and so be folded last.
// Without one, each copy costs all the other folds again.
bool broadcast_is_costly(const Dims& input, const Dims& output);

// Checks an operator that neither samples nor reads a frame against checked layouts. Tables are
// built only for a non-empty output.
Status pose(const Operator& op, const Layouts& layouts, Arena& arena, Problem& problem);

}  // namespace respool
