// A Job is a Problem laid out in memory, for one target: what the steps of planning share.
#pragma once

#include "dispatch/schedule/arithmetic.hpp"
#include "dispatch/schedule/buffer.hpp"
#include "dispatch/schedule/tuning.hpp"
#include "kernels/kernel.hpp"
#include "tables/problem.hpp"

namespace respool {

struct Job {
  const Problem& problem;
  const Vectors& vectors;
  const Tuning& tuning;
  Axes axes{};
  Arithmetic arithmetic{};
  Buffer input{};
  Buffer output{};

  Job(const Problem& posed, const Machine& machine)
      : problem(posed), vectors(machine.vectors), tuning(machine.tuning) {}

  // `layouts` have their strides, and a stride of zero on each axis of length 1.
  Status lay_out(const Layouts& layouts, SettleArithmetic* settle_arithmetic, Arena& arena);

  [[nodiscard]] bool has_vectors() const { return vectors.bytes > 0; }

  [[nodiscard]] bool weighs_floats() const {
    return problem.fold == Fold::weigh && !arithmetic.fixed_point;
  }

  // Whether `dst` is the output, and too large to stay in the caches together with the input.
  [[nodiscard]] bool overflows_caches(const Buffer& dst) const {
    if (dst.place != Place::output) return false;
    const double written = bytes_in(axes, output);
    return written + std::min(written, bytes_in(axes, input)) > tuning.uncached_bytes;
  }

  // The Folding that `src` takes after `skipped` others, or null.
  [[nodiscard]] const Folding* next(const Buffer& src, int skipped = 0) const {
    const int index = src.foldings + skipped;
    return index < arithmetic.count ? &arithmetic.foldings[index] : nullptr;
  }

  // The next four describe the step that comes after `src`, which is a Folding or the finish.
  // Whether it is computed in the wide_type().
  [[nodiscard]] bool precise(const Buffer& src) const {
    return next(src) != nullptr ? next(src)->precise : arithmetic.finishes_precisely;
  }
  // Whether it is done in float32 lanes, by kernels that can load `src`.
  [[nodiscard]] bool computes_in_vectors(const Buffer& src) const {
    return has_vectors() && !precise(src) && loads_as_float32(src.type);
  }
  // Whether it is a sum of 8-bit samples in lanes of 16 bits.
  [[nodiscard]] bool sums_in_shorts(const Buffer& src) const {
    return has_vectors() && next(src) != nullptr && next(src)->fits_shorts &&
           bytes_of(src.type) <= 2;
  }
  // Whether it is done in lanes of 8 bytes, and `src` has their type.
  [[nodiscard]] bool computes_in_wide_lanes(const Buffer& src) const {
    return has_vectors() && precise(src) && src.type == wide_type();
  }
  // float64 would lose the last digits of a 64-bit maximum.
  [[nodiscard]] DataType wide_type() const {
    return problem.fold == Fold::max && is_64_bit_integer(input.type) ? input.type
                                                                      : DataType::float64;
  }

  // The type in which the next Folding of `src` is kept.
  [[nodiscard]] DataType work_type(const Buffer& src) const;

  // `src` after its next `count` Foldings, in scratch.
  [[nodiscard]] Buffer after(const Buffer& src, int count = 1) const;

  // Whether the values are the output's, but for their type and place.
  [[nodiscard]] bool complete(const Buffer& buffer) const {
    return next(buffer) == nullptr && buffer.finished && !buffer.positions &&
           buffer.due == Adjustment::none;
  }

  // What is due once this many Foldings lie behind, which is at least one.
  [[nodiscard]] Adjustment due_after(int foldings) const {
    return foldings == arithmetic.count ? problem.after_folds : problem.between_folds;
  }
  // Whether a pass between these buffers would leave out an Adjustment.
  [[nodiscard]] bool skips_adjustment(const Buffer& src, const Buffer& dst) const;
};

}  // namespace respool
