// The walk, which folds two axes in one loop:
//
//   out[j] = fold over the taps s of output j of produce(s)
//
// It steps along one axis, and a Course describes the taps on that axis. In each turn of its loop,
// it takes up one source and keeps the result in registers, beside those of the last few turns.
// Neighbouring outputs share those results, and nothing is stored but the output, so the arithmetic
// hides behind the loads and stores. A kernel supplies
//   produce(source, vectors)   which folds the other axis at one source of the course, and
//   consume(vectors)           which stores the next output.
#pragma once

#include "kernels/common/walk.hpp"
#include "kernels/simd/folds.hpp"
#include "kernels/simd/pieces.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

// A Course stands at one output, whose taps are the `kTaps` turns that end at `last_turn()`.
// Sources are counted from the tile's first. This one follows a filter's table.
template <int kCount, class Weight = float>
struct FilterCourse {
  static constexpr int kTaps = kCount;
  static constexpr bool kSharesTaps = true;  // Two outputs may have the very same taps.
  static constexpr int kSteadyStride = 0;
  const std::int32_t* sources;
  const std::int32_t* end;
  const Weight* weights;
  std::int64_t pitch;
  std::int64_t first_input;

  static HWY_INLINE FilterCourse of(const WalkedFilter& walked, const Range& range) {
    const Filter& filter = *walked.filter;
    const Weight* weights =
        std::get<const Weight*>(std::tuple(filter.weights, filter.fixed.weights));
    return {walked.sources, walked.ends + range.out_begin, weights + range.out_begin * filter.pitch,
            filter.pitch, range.in_begin};
  }

  HWY_INLINE void advance(std::int64_t outputs = 1) {
    end += outputs;
    weights += outputs * pitch;
  }
  [[nodiscard]] HWY_INLINE std::int64_t last_turn() const { return *end - 1; }
  // How many outputs from this one, up to `most`, have its taps.
  [[nodiscard]] HWY_INLINE std::int64_t sharing(std::int64_t most) const {
    std::int64_t count = 1;
    while (count < most && end[count] == *end) ++count;
    return count;
  }
  [[nodiscard]] static HWY_INLINE std::int64_t turn_after(std::int64_t turn) { return turn + 1; }
  [[nodiscard]] static HWY_INLINE bool is_real(std::int64_t /*turn*/) { return true; }
  [[nodiscard]] HWY_INLINE std::int64_t source(std::int64_t turn) const {
    return sources[turn] - first_input;
  }
  [[nodiscard]] HWY_INLINE Weight weight(int t) const { return weights[t]; }
  [[nodiscard]] static HWY_INLINE float scale() { return 1; }
};

// The Course of regular windows, in which each turn is a source or padding. `kStride` is less than
// `kCount`, or 0 when the stride is not a constant. If `kSteadies`, the walk has a second loop for
// the outputs between the borders, which needs no tests for padding.
template <int kCount, int kStride = 0, bool kSteadies = true>
struct WindowCourse {
  static constexpr int kTaps = kCount;
  static constexpr bool kSharesTaps = false;
  static constexpr int kSteadyStride = kSteadies ? kStride : 0;
  std::int64_t last;
  std::int64_t stride;
  std::uint64_t real_count;
  // The turns that count towards a mean's divisor.
  std::int64_t counted_begin;
  std::int64_t counted_end;

  static HWY_INLINE WindowCourse of(const Windows& windows, const Range& range) {
    const std::int64_t padding = windows.divisor_counts_padding ? 1 : 0;
    return {windows.start(range.out_begin) + kTaps - 1 - range.in_begin, windows.stride,
            static_cast<std::uint64_t>(range.in_count),
            -padding * windows.pad_begin - range.in_begin,
            windows.in_length + padding * windows.pad_end - range.in_begin};
  }

  HWY_INLINE void advance(std::int64_t outputs = 1) {
    last += outputs * (kStride != 0 ? kStride : stride);
  }
  [[nodiscard]] HWY_INLINE std::int64_t last_turn() const { return last; }
  [[nodiscard]] HWY_INLINE std::int64_t turn_after(std::int64_t turn) const {
    return kStride != 0 ? turn + 1 : std::max(turn + 1, last + 1 - kTaps);
  }
  [[nodiscard]] HWY_INLINE bool is_real(std::int64_t turn) const {
    return static_cast<std::uint64_t>(turn) < real_count;
  }
  [[nodiscard]] static HWY_INLINE std::int64_t source(std::int64_t turn) { return turn; }
  [[nodiscard]] static HWY_INLINE float weight(int /*t*/) { return 1; }
  // How many outputs from this one have no padding.
  [[nodiscard]] HWY_INLINE std::int64_t steady_outputs() const {
    return last + 1 < kTaps
               ? 0
               : (static_cast<std::int64_t>(real_count) - last + kStride - 1) / kStride;
  }
  // One over the divisor of this output's mean.
  [[nodiscard]] HWY_INLINE float scale() const {
    static constexpr float kReciprocals[] = {0,        1,        1 / 2.0F, 1 / 3.0F,
                                             1 / 4.0F, 1 / 5.0F, 1 / 6.0F, 1 / 7.0F};
    static_assert(kTaps < std::size(kReciprocals));
    const std::int64_t first = last + 1 - kTaps;
    if (HWY_LIKELY(first >= counted_begin && last < counted_end)) return kReciprocals[kTaps];
    return kReciprocals[std::min(last + 1, counted_end) - std::max(first, counted_begin)];
  }
};

// Calls `body(course)`, with a usual stride as a constant.
template <int kTaps, class Body>
HWY_INLINE void with_fixed_stride(const WindowCourse<kTaps>& course, const Body& body) {
  if (course.stride == 1) return body(std::bit_cast<WindowCourse<kTaps, 1>>(course));
  if constexpr (kTaps == 3) {
    if (course.stride == 2) return body(std::bit_cast<WindowCourse<kTaps, 2>>(course));
  }
  body(course);
}

template <int kTaps, class Body>
HWY_INLINE void with_fixed_stride(const FilterCourse<kTaps>& course, const Body& body) {
  body(course);
}

// Walks `kVectors` vectors through the next `outputs` of the course, which are at least one.
template <int kVectors, class D = Floats, class Course, class Fold, class Produce, class Consume>
HWY_INLINE void walk(Course course, const Fold fold, std::int64_t outputs, const Produce& produce,
                     const Consume& consume) {
  constexpr int kTaps = Course::kTaps;
  using V = hn::Vec<D>;
  V held[kTaps * kVectors];
  unrolled<kTaps * kVectors>([&](int i) RESPOOL_BODY { held[i] = hn::Zero(D{}); });
  const auto take = [&](std::int64_t turn, bool is_real) RESPOOL_BODY {
    V newest[kVectors];
    if (HWY_LIKELY(is_real)) {
      produce(course.source(turn), newest);
    } else {
      unrolled<kVectors>([&](int i) RESPOOL_BODY { newest[i] = Fold::identity(D{}); });
    }
    unrolled<(kTaps - 1) * kVectors>([&](int i) RESPOOL_BODY { held[i] = held[i + kVectors]; });
    unrolled<kVectors>([&](int i) RESPOOL_BODY { held[(kTaps - 1) * kVectors + i] = newest[i]; });
  };
  const auto give = [&](float scale) RESPOOL_BODY {
    V results[kVectors];
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      V sum = fold.start(held[i], course.weight(0));
      unrolled<kTaps - 1>([&](int t) RESPOOL_BODY {
        sum = fold.add(sum, held[(t + 1) * kVectors + i], course.weight(t + 1));
      });
      results[i] = Fold::finish(sum, scale);
    });
    consume(results);
  };
  for (std::int64_t turn = course.last_turn() + 1 - kTaps;;) {
    take(turn, course.is_real(turn));
    if (turn != course.last_turn()) {
      ++turn;
      continue;
    }
    do {
      give(course.scale());
      if (--outputs == 0) return;
      course.advance();
    } while (Course::kSharesTaps && turn == course.last_turn());
    if constexpr (Course::kSteadyStride != 0) {
      // The held results shift by one in each turn. After this many outputs each is back in its
      // own register, so an unrolled round needs no moves.
      constexpr int kRound = Course::kSteadyStride == 1 ? kTaps : 2;
      for (std::int64_t left = std::min(course.steady_outputs(), outputs); left >= kRound;
           left -= kRound) {
        unrolled<kRound>([&](int /*output*/) RESPOOL_BODY {
          unrolled<Course::kSteadyStride>([&](int /*step*/) RESPOOL_BODY { take(++turn, true); });
          give(1.0F / kTaps);
        });
        course.advance(kRound);
        outputs -= kRound;
      }
      if (outputs == 0) return;
    }
    turn = course.turn_after(turn);
  }
}

// How many vectors a walk may take at once before its held results leave the registers.
template <int kTaps>
inline constexpr int kMostWalkedVectors = kTaps == 2                            ? kRegisters / 4
                                          : kTaps <= (kRegisters == 32 ? 5 : 3) ? 4
                                                                                : 2;

// `make.operator()<kTaps>()` for the entry of `kList` that is `taps`.
template <const auto& kList, std::size_t kIndex = 0, class Make>
auto find_taps(std::int64_t taps, Make make) {
  if constexpr (kIndex + 1 < kList.size()) {
    if (taps != kList[kIndex]) return find_taps<kList, kIndex + 1>(taps, make);
  }
  return make.template operator()<kList[kIndex]>();
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
