// The oracle's families of operators, and the pieces that they share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/oracle/oracle.hpp"

namespace respool::oracle {

Dims resize_shape(const Resize& op, const Dims& input_shape);
Answer resize(const Resize& op, const Tensor& input, const Dims& strides, DataType output_type);

inline bool gives_labels(const Resize& op) { return op.argmax || op.threshold; }
Dims labels_shape(const Resize& op, const Dims& input_shape);
Answer labels(const Resize& op, const Tensor& input, DataType output_type);

Dims frame_shape(const ResizeYuv& op, const Dims& luma_shape);

Dims pool_shape(const Operator& op, const Dims& input_shape);
Answer pool(const Operator& op, const Tensor& input);

Dims unpool_shape(const MaxUnpool& op, const Dims& input_shape);
Answer unpool(const MaxUnpool& op, const Tensor& input, const std::vector<std::int64_t>& indices);

Dims roi_align_shape(const RoiAlign& op, const Dims& input_shape, const Dims& rois_shape);
Answer roi_align(const RoiAlign& op, const Tensor& input, const Tensor& rois,
                 const std::vector<std::int64_t>& batch_indices);

Dims grid_sample_shape(const Dims& input_shape, const Dims& grid_shape);
Answer grid_sample(const GridSample& op, const Tensor& input, const Tensor& grid);

// Of a coordinate that is data.
inline constexpr double kFarthest = 0x1p22;

inline void require(bool holds, const char* rule) {
  if (!holds) throw Invalid(rule);
}

// The entries of an optional attribute, each checked to be `least` or more; `least` by default.
Dims entries_or_default(const Dims& given, std::size_t count, std::int64_t least);

// A host may disagree with `own` by one on each axis from `first_free` on.
Dims accept_host_shape(const Dims& own, const Dims& host, std::size_t first_free);

struct Tap {
  std::int64_t position;
  double weight;
};

// For each output position of an axis, the input positions that it reads.
using Windows = std::vector<std::vector<Tap>>;

// Replaces each line of `values` along `axis` by its weighted sums, and updates `shape`.
void sum_along(std::size_t axis, const Windows& windows, Dims& shape, std::vector<double>& values);

// The same along every axis.
void interpolate(Dims shape, const std::vector<Windows>& windows, std::vector<double>& values);

// Of a list that has no entry, one, or one for each channel.
double channel_entry(std::span<const float> entries, std::int64_t channel, double absent);

// The largest finite magnitude.
double magnitude(const std::vector<double>& values);

// The promised error of a float type, relative to the largest magnitude.
inline double relative_error(DataType type) { return type == DataType::float64 ? 1e-12 : 1e-5; }

}  // namespace respool::oracle
