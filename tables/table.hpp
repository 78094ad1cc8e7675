// The per-axis tables. Along an axis, each output folds a short run of inputs: a table says which
// inputs, and with what weights or divisor. Tables know neither attributes nor targets.
#pragma once

#include <algorithm>
#include <cstdint>

namespace respool {

// Filters this short give every output the same number of taps.
inline constexpr int kMostUniformTaps = 8;

// See Filter::short_sums.
inline constexpr int kShortSum = 8;

// How the folds of an 8-bit resize round. The last two are how other libraries do.
enum class Rounding {
  fine,       // Between folds, to a fraction of a level.
  whole,      // After each fold, to a saturated sample.
  truncated,  // The first fold's sums and the second's products are cut off, not rounded.
};

// Weights that are integers, for 8-bit samples. fixed_point.hpp says how they are applied.
struct FixedPoint {
  // They may be zero. So is the entry before each output's weights, and the one after them.
  const std::int16_t* weights = nullptr;
  int bits = 0;  // An output's weights total 2^bits.
  // Whether the products are added exactly, in 32 bits. If so, an output's sources are neighbours.
  bool sums = false;
  // Whether two taps, which are values between folds, are taken as the first plus a share of their
  // difference.
  bool blends = false;
  Rounding rounding = Rounding::fine;
  // Where 16 bits are too few, these have each weight's next `low_bits`. Their products are added
  // apart, and that sum is shifted down to join the other.
  const std::int16_t* low_weights = nullptr;
  int low_bits = 0;
};

// Weighted taps of an interpolated axis. Output j has `counts[j]` of them from entry `j * pitch`,
// in rising order of source. No float weight is zero, so a NaN spreads no further than it should:
// an output with too few taps for a uniform filter reads one source several times instead.
struct Filter {
  std::int64_t pitch = 0;
  std::int32_t most_taps = 0;
  const std::int32_t* counts = nullptr;
  const std::int32_t* sources = nullptr;
  // Exactly one of these three is set.
  const float* weights = nullptr;
  const double* precise_weights = nullptr;
  FixedPoint fixed{};
  // Mean distance between the sources of neighbouring outputs.
  double step = 0;
  // The largest sum of absolute weights: how much an error in the input can grow.
  double gain = 0;
  // Whether a sum is taken in parts, one for each aligned run of kShortSum sources, which are then
  // added in float32. Small parts round less, which lets a long filter over 16-bit integers keep
  // its accuracy without float64. It is never set for a uniform filter. If it is set, each output's
  // sources are adjacent, and some weights may be zero.
  bool short_sums = false;

  [[nodiscard]] bool ends_short_sum(std::int64_t output, std::int32_t tap) const {
    const std::int32_t* own = sources + output * pitch + tap;
    return tap + 1 == counts[output] || own[1] / kShortSum != own[0] / kShortSum;
  }

  [[nodiscard]] bool uniform() const { return most_taps <= kMostUniformTaps; }
};

// The real elements of one pooling window: `count` inputs from `first`, a dilation apart.
struct Window {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t divisor = 0;
};

// The windows of a pooled axis, by formula, so that no entry per output is stored.
struct Windows {
  std::int64_t in_length = 0;
  std::int64_t out_length = 0;
  // Adaptive windows share out the input; `kernel` is then the longest of them.
  bool adaptive = false;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t pad_begin = 0;
  std::int64_t pad_end = 0;
  bool divisor_counts_padding = false;

  // One window over the whole axis.
  static Windows whole(std::int64_t length) {
    return {.in_length = length, .out_length = 1, .kernel = length, .stride = length};
  }

  [[nodiscard]] std::int64_t span() const { return (kernel - 1) * dilation + 1; }
  // Where regular window j begins, which may be in the padding.
  [[nodiscard]] std::int64_t start(std::int64_t j) const { return j * stride - pad_begin; }
  [[nodiscard]] std::int64_t most_taps() const { return taps_before(in_length); }

  [[nodiscard]] Window at(std::int64_t j) const {
    if (adaptive) {
      const std::int64_t first = j * in_length / out_length;
      const std::int64_t count = ((j + 1) * in_length + out_length - 1) / out_length - first;
      return {first, count, count};
    }
    const std::int64_t begin = start(j);
    if (begin >= 0 && begin + span() <= in_length) return {begin, kernel, kernel};
    const std::int64_t skipped = taps_before(-begin);
    const std::int64_t count = taps_before(in_length - begin) - skipped;
    return {count > 0 ? begin + skipped * dilation : 0, count,
            divisor_counts_padding ? taps_before(in_length + pad_end - begin) : count};
  }

  // Whether every window has `kernel` real elements.
  [[nodiscard]] bool all_full() const {
    return !adaptive && pad_begin == 0 && start(out_length - 1) + span() <= in_length;
  }

  // Whether every regular window overlaps the input. With dilation its taps may still miss it.
  [[nodiscard]] bool none_outside() const {
    return pad_begin < span() && start(out_length - 1) < in_length;
  }

  [[nodiscard]] bool none_empty() const {
    return adaptive || (none_outside() && dilation <= in_length);
  }

 private:
  // How many of a window's taps lie less than `distance` past its start.
  [[nodiscard]] std::int64_t taps_before(std::int64_t distance) const {
    if (distance <= 0) return 0;
    return std::min(kernel, dilation == 1 ? distance : (distance - 1) / dilation + 1);
  }
};

}  // namespace respool
