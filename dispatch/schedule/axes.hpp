// The axes of a job in memory order, outermost first, with trivial ones dropped and neighbours
// merged. From here on, channels-first, channels-last, 1-D and 3-D are one problem.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>

#include "tables/problem.hpp"
#include "tables/types.hpp"

namespace respool {

template <class T>
using PerAxis = std::array<T, kMaxRank>;

using AxisSet = std::bitset<kMaxRank>;

inline constexpr int kNoAxis = -1;

// A sum of this many integer samples is exact in float32, and so is the rounding of its mean.
constexpr std::int64_t most_exact_terms(DataType type) { return bytes_of(type) == 1 ? 65535 : 255; }

struct Axis : AxisTable {
  // In bytes.
  std::int64_t in_stride = 0;
  std::int64_t out_stride = 0;
  std::int64_t indices_stride = 0;
  int logical = 0;
  bool is_channel = false;  // Whether it is the Problem's `channel_axis`.
  bool has_alpha = false;   // Whether it is the Problem's `alpha_axis`.
  bool flipped = false;     // Whether it counts from the end, in the input and the output.

  // The most inputs that one output reads, and how far apart its first and last may lie.
  [[nodiscard]] std::int64_t taps() const;
  [[nodiscard]] std::int64_t span() const;
  // The mean distance between the inputs of neighbouring outputs.
  [[nodiscard]] double step() const;
  // The same, but less where windows spend most of their way in the padding. Above zero.
  [[nodiscard]] double mean_step() const;
};

// From the first elements of the caller's tensors to those of a job, in bytes.
struct Origin {
  std::int64_t input = 0;
  std::int64_t output = 0;
  std::int64_t indices = 0;
  std::int64_t index = 0;  // Of that input element.
};

struct Axes {
  Origin origin{};
  int rank = 0;
  PerAxis<Axis> list{};

  Axis& operator[](int axis) { return list[axis]; }
  const Axis& operator[](int axis) const { return list[axis]; }
  [[nodiscard]] int last() const { return rank - 1; }
};

// `layouts` have their strides, and a stride of zero on each axis of length 1. `axes` has
// only its origin so far.
Status arrange_axes(const Problem& problem, const Layouts& layouts, Arena& arena, Axes& axes);

}  // namespace respool
