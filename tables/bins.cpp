#include "tables/bins.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tables/sampling.hpp"

namespace respool {
namespace {

// The samples of one bin. The order of these operations is part of the semantics.
template <class Work>
struct Samples {
  Work start;
  Work size;
  std::int32_t count;

  [[nodiscard]] Work at(std::int32_t i) const {
    return start + (static_cast<Work>(i) + Work{0.5}) * size / static_cast<Work>(count);
  }

  // The first at or past `limit`, for a positive size.
  [[nodiscard]] std::int32_t first_from(Work limit) const {
    std::int32_t low = 0;
    for (std::int32_t high = count; low < high;) {
      const std::int32_t middle = (low + high) / 2;
      if (at(middle) < limit) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
};

// An average has one tap for a position, with the sum of its weights. A maximum has two: the
// greatest weight, which wins for a positive value, and then the least, which wins for a negative
// one.
constexpr std::int32_t taps_per_position(RoiMode mode) { return mode == RoiMode::avg ? 1 : 2; }

void add_tap(Bin& bin, RoiMode mode, std::int32_t position, double weight) {
  if (weight == 0) {
    bin.has_zero = true;
    return;
  }
  // Samples come in order, so only its two neighbours' taps can have come since a position's first.
  bool met_greatest = false;
  for (std::int32_t i = std::max(bin.count - 3 * taps_per_position(mode), 0); i < bin.count; ++i) {
    if (bin.taps[i].position != position) continue;
    double& earlier = bin.taps[i].wide_weight;
    if (mode == RoiMode::avg) {
      earlier += weight;
      return;
    }
    if (met_greatest) {
      earlier = std::min(earlier, weight);
      return;
    }
    met_greatest = true;
    if (weight > earlier) std::swap(weight, earlier);
  }
  bin.taps[bin.count++] = {position, 0, weight};
}

template <class Work>
void fill_bin(Bin& bin, RoiMode mode, const Samples<Work>& samples, std::int64_t length) {
  const auto edge = static_cast<Work>(length);
  // A box may be far larger than the input, so its samples outside are never visited.
  const bool rises = samples.size > 0;
  std::int32_t i = rises && samples.start < -1 ? samples.first_from(-1) : 0;
  bin.has_zero = i > 0 || samples.count <= 0;
  for (; i < samples.count; ++i) {
    const Work at = samples.at(i);
    if (at < -1 || at > edge) {
      bin.has_zero = true;
      if (rises && at > edge) break;
      continue;
    }
    const Work inside = std::clamp<Work>(at, 0, edge - 1);
    const auto low = static_cast<std::int32_t>(inside);
    const Work fraction = inside - static_cast<Work>(low);
    add_tap(bin, mode, low, 1 - fraction);
    add_tap(bin, mode, low + 1, fraction);
  }
  const double share = mode == RoiMode::avg ? 1.0 / std::max(samples.count, 1) : 1;
  for (BinTap* tap = bin.taps; tap != bin.taps + bin.count; ++tap) {
    tap->wide_weight *= share;
    tap->narrow_weight = static_cast<float>(tap->wide_weight);
  }
}

}  // namespace

std::int64_t BinAxis::most_taps(const RoiAlign& op) const {
  if (op.sampling_ratio > 0) {
    // A bin reads the positions that it covers and a few more. Even with rounding, the bins of a
    // box cover no position more than twice.
    const std::int64_t positions = 2 * (length + 2) + 4 * bin_count;
    return std::min(2 * bin_count * op.sampling_ratio, positions * taps_per_position(op.mode));
  }
  // A bin has one sample, or they lie over half a pixel apart. Rounding moves each by less than 4.
  return 2 * std::max(bin_count, 2 * (length + 10));
}

template <class Work>
std::int64_t BinAxis::cut(const RoiAlign& op, Work begin, Work end) const {
  const bool centred = op.coordinate_transformation_mode == RoiCoordinateMode::half_pixel;
  const auto scaled = [&](Work roi) {
    return roi * static_cast<Work>(op.spatial_scale) - (centred ? Work{0.5} : 0);
  };
  begin = scaled(begin);
  end = scaled(end);
  if (!(std::fabs(begin) <= kFarthestCoordinate && std::fabs(end) <= kFarthestCoordinate)) {
    std::fill_n(bins, bin_count, Bin{taps, 0, true});
    return 0;
  }
  const Work size =
      (centred ? end - begin : std::max<Work>(end - begin, 1)) / static_cast<Work>(bin_count);
  const auto count = op.sampling_ratio > 0 ? static_cast<std::int32_t>(op.sampling_ratio)
                                           : static_cast<std::int32_t>(std::ceil(size));
  BinTap* next = taps;
  for (std::int64_t j = 0; j < bin_count; ++j) {
    Bin bin{next, 0, false};
    fill_bin<Work>(bin, op.mode, {begin + static_cast<Work>(j) * size, size, count}, length);
    bins[j] = bin;
    next += bin.count;
  }
  return next - taps;
}

template std::int64_t BinAxis::cut(const RoiAlign&, float, float) const;
template std::int64_t BinAxis::cut(const RoiAlign&, double, double) const;

}  // namespace respool
