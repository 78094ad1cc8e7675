// What several kinds of pass share when they judge their legality and their cost.
#pragma once

#include <algorithm>
#include <cmath>

#include "dispatch/program/loops.hpp"
#include "dispatch/schedule/pass.hpp"
#include "kernels/common/moves.hpp"
#include "tables/types.hpp"

namespace respool {

// A table with an entry for each column has this many spare ones, so that a whole vector can be
// loaded at its end.
inline constexpr std::int64_t kMostFloatLanes = kAlignment / sizeof(float);

// Legality

// Whether a table with an entry for each element of a row is small enough, and its offsets fit
// 32 bits.
inline bool fits_row_table(const Axis& axis, std::int64_t pixel) {
  constexpr std::int64_t kLongestRow = std::int64_t{1} << 24;
  return axis.out_length <= kLongestRow / pixel && axis.in_length <= 8 * kLongestRow / pixel;
}

// Whether the kernels that fold two axes at once take this float type.
inline bool is_walked(const Job& job, DataType type) {
  return job.vectors.narrow_floats ? is_float(type) : type == DataType::float32;
}

// Whether Convert has a vector kernel from `src` to this type.
bool converts_in_vectors(const Job& job, const Buffer& src, DataType type);

// Whether a kernel with a Widener should convert `src` itself, as it takes its next Folding.
bool widens(const Job& job, const Buffer& src);

// Whether a kernel with lanes of 8 bytes can fold `src`, as it is or through a Widener.
inline bool loads_in_wide_lanes(const Job& job, const Buffer& src) {
  return job.computes_in_wide_lanes(src) || (job.precise(src) && widens(job, src));
}

// Whether the output's rows or its pixels run backwards, which only move/reorder_channels writes in
// vectors.
bool has_reversed_output(const Job& job);

// The dense elements inside one step of the axis.
inline std::int64_t pixel_of(const Job& job, const Buffer& buffer, int axis) {
  return dense_run(job.axes, buffer, buffer.order, axis).length;
}

// Whether the axis is a dense row of pixels, each whole and as wide as the next.
bool is_row_of_pixels(const Job& job, const Buffer& src, int axis);

// Whether a fold across the axis, or within its rows, can write the output's layout.
bool fits_output_across(const Job& job, const Buffer& src, int axis);
bool fits_output_along(const Job& job, const Buffer& src, int axis);

// Offers `folded`, and the output too if that is all that is left and the kernel can write it.
void offer_folded(const Job& job, const Buffer& folded, bool writes_output, Offers& offers);
// The same for a kernel that keeps its source's type, which must be exact before the last pass.
void offer_same_type(const Job& job, const Buffer& src, const Buffer& folded, bool fits_output,
                     Offers& offers);
// The same for a scalar kernel, which can write anything.
void offer_scalar(const Job& job, const Buffer& folded, Offers& offers);

// Cost

// The type of the lanes that compute what `src` takes next.
inline DataType lane_type(const Job& job, const Buffer& src) {
  return job.precise(src) ? job.wide_type() : DataType::float32;
}

inline double lanes_of(const Job& job, DataType type) {
  return static_cast<double>(job.vectors.bytes) / static_cast<double>(bytes_of(type));
}

// Rows of narrow integers take narrower vectors rather than partial ones.
inline double fitting_lanes(const Job& job, DataType work, double row) {
  const double lanes = lanes_of(job, work);
  if (bytes_of(work) > 2) return lanes;
  return row >= lanes ? lanes : std::max(row, 8.0);
}

// Of one vector of `work` from or to `stored`.
inline double load_cost(const Job& job, DataType stored, DataType work = DataType::float32) {
  // A narrow load is itself cheaper, and its conversion mostly hides behind other work.
  return job.tuning.load + (stored == work ? 0 : job.tuning.convert / 3);
}
inline double store_cost(const Job& job, DataType stored, DataType work = DataType::float32) {
  if (stored == work) return job.tuning.store;
  return job.tuning.store + job.tuning.convert * (stored == DataType::bfloat16 ? 2.5 : 1);
}

// A loop that writes a pass's destination in rows.
struct RowLoop {
  double row = 1;  // Elements.
  double lanes = 1;
  double per_vector = 0;
  double per_row = 0;
  double parts = 2;  // Loads and stores that are partial if the row is shorter than a vector.
};
double cost_of(const Job& job, const Pass& pass, const RowLoop& loop);

// What a Widener adds to each tap of a row.
double widening_cost(const Job& job, const Pass& pass, double row);

// A loop that takes `taps` elements for each one that it writes.
double scalar_cost(const Job& job, const Pass& pass, double taps = 1);

// The rows that a fold across the axis sees, on the side where they are shorter.
double row_across(const Job& job, const Pass& pass, int axis);

// The elements in an output row of a fold within the axis.
inline double row_along(const Job& job, const Pass& pass, int axis) {
  return static_cast<double>(job.axes[axis].out_length * pixel_of(job, pass.src, axis));
}

// How many elements are neighbours on both sides of a pass that moves them, inside `limit`.
std::int64_t shared_row(const Job& job, const Pass& pass, int limit = kNoAxis);

// A pass that spends `work` cycles on each vector between its load and its store.
double mapping_cost(const Job& job, const Pass& pass, double work);

// The time to pack a table with an entry for each element of a row. That is paid once, with the
// plan, so it counts only for a long row that never repeats, where it takes as long as many runs.
inline double packing_cost(const Axis& axis) {
  if (axis.filter == nullptr || axis.out_length < kShortestRepeatedAxis) return 0;
  return 2.5 * static_cast<double>(axis.out_length * axis.taps());
}

// Of all the axes of a Folding.
double taps_of(const Job& job, const Folding& folding);

// Scratch must hold whole windows of `dst` for the folds that come later. This is how many times
// dearer a pass is where those overflow the second-level cache.
double holding_factor(const Job& job, const Buffer& dst, double lanes = 1);

// Needs

// For a vertical filter. It loads each source row several times, so those rows should be aligned to
// a vector. Only whole rows are: aligning single pixels would put gaps between them, and the pass
// that writes them could no longer treat many as one row.
Needs needs_across(const Job& job, const Pass& pass);

// Whole pixels inside the axis.
Needs whole_pixels(const Job& job, const Buffer& src, int axis);

// Preparing

// Whether a pooling pass divides its sums. That of integers does only if it also finishes them.
inline bool takes_means(const Builder& builder) {
  const Problem& problem = builder.job.problem;
  return problem.mean || (problem.finish == Finish::divide && builder.pass.dst.finished);
}

// For a pass that moves its elements unchanged.
move::Copy copy_for(const Builder& builder);

}  // namespace respool
