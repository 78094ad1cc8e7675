// Every sample of every bin, with its four corners. Only coordinates have the input's precision.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "tests/oracle/families.hpp"

namespace respool::oracle {
namespace {

// The samples of a bin along one axis. Those outside the input are only counted.
struct BinSamples {
  std::vector<std::array<Tap, 2>> inside{};
  std::int64_t count = 0;
};

template <class Real>
std::vector<BinSamples> sample_axis(const RoiAlign& op, double roi_begin, double roi_end,
                                    std::int64_t bins, std::int64_t length) {
  const bool half_pixel = op.coordinate_transformation_mode == RoiCoordinateMode::half_pixel;
  const Real offset = half_pixel ? 0.5 : 0;
  const Real begin = static_cast<Real>(roi_begin) * static_cast<Real>(op.spatial_scale) - offset;
  const Real end = static_cast<Real>(roi_end) * static_cast<Real>(op.spatial_scale) - offset;
  std::vector<BinSamples> all(bins);
  if (std::isnan(begin + end) || std::max(std::abs(begin), std::abs(end)) > kFarthest) return all;
  Real extent = end - begin;
  if (!half_pixel && extent < 1) extent = 1;
  const Real bin = extent / static_cast<Real>(bins);
  const std::int64_t count =
      op.sampling_ratio > 0 ? op.sampling_ratio : std::llround(std::ceil(bin));
  for (std::int64_t j = 0; j < bins; ++j) {
    for (std::int64_t i = 0; i < count; ++i, ++all[j].count) {
      const Real within = (static_cast<Real>(i) + Real{0.5}) * bin / static_cast<Real>(count);
      double at = begin + static_cast<Real>(j) * bin + within;
      if (at < -1 || at > static_cast<double>(length)) continue;
      at = std::min(std::max(at, 0.0), static_cast<double>(length - 1));
      const std::int64_t below = std::llround(std::floor(at));
      const double above = at - std::floor(at);
      all[j].inside.push_back({Tap{below, 1 - above}, Tap{below + 1, above}});
    }
  }
  return all;
}

double fold_bin(RoiMode mode, const BinSamples& rows, const BinSamples& columns,
                const double* plane, std::int64_t width) {
  const std::int64_t samples = rows.count * columns.count;
  if (samples == 0) return 0;
  const bool all_inside = std::ssize(rows.inside) * std::ssize(columns.inside) == samples;
  double greatest = all_inside ? -std::numeric_limits<double>::infinity() : 0;
  long double sum = 0;
  for (const auto& row : rows.inside) {
    for (const auto& column : columns.inside) {
      for (int corner = 0; corner < 4; ++corner) {
        const Tap& y = row[corner / 2];
        const Tap& x = column[corner % 2];
        const double weight = y.weight * x.weight;
        const double term = weight == 0 ? 0 : weight * plane[y.position * width + x.position];
        if (std::isnan(term)) return term;
        sum += term;
        greatest = std::max(greatest, term);
      }
    }
  }
  return mode == RoiMode::max ? greatest : static_cast<double>(sum / samples);
}

}  // namespace

Dims roi_align_shape(const RoiAlign& op, const Dims& input_shape, const Dims& rois_shape) {
  require(input_shape.size() == 4, "RoiAlign has two spatial axes");
  require(rois_shape.size() == 2 && rois_shape[1] == 4, "a roi has four entries");
  require(op.output_height > 0 && op.output_width > 0, "a box has bins");
  require(op.sampling_ratio >= 0 && std::isfinite(op.spatial_scale), "an attribute is in range");
  return {rois_shape[0], input_shape[1], op.output_height, op.output_width};
}

Answer roi_align(const RoiAlign& op, const Tensor& input, const Tensor& rois,
                 const std::vector<std::int64_t>& batch_indices) {
  Answer answer{.shape = roi_align_shape(op, input.shape, rois.shape)};
  const std::vector<double> values = input.values();
  const std::int64_t channels = input.shape[1];
  const std::int64_t height = input.shape[2];
  const std::int64_t width = input.shape[3];
  const auto sample = input.type == DataType::float64 ? sample_axis<double> : sample_axis<float>;
  for (std::int64_t box = 0; box < rois.shape[0]; ++box) {
    const std::int64_t image = batch_indices[box];
    require(image >= 0 && image < input.shape[0], "a batch index is in range");
    const auto rows =
        sample(op, rois.get(4 * box + 1), rois.get(4 * box + 3), op.output_height, height);
    const auto columns =
        sample(op, rois.get(4 * box), rois.get(4 * box + 2), op.output_width, width);
    for (std::int64_t c = 0; c < channels; ++c) {
      const double* plane = &values[(image * channels + c) * height * width];
      for (const BinSamples& row : rows) {
        for (const BinSamples& column : columns) {
          answer.values.push_back(fold_bin(op.mode, row, column, plane, width));
        }
      }
    }
  }
  answer.slack = relative_error(input.type) * magnitude(values);
  return answer;
}

}  // namespace respool::oracle
