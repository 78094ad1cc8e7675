#include "tables/library_filters.hpp"

#include <cmath>
#include <span>

#include "tables/curves.hpp"
#include "tables/filters.hpp"
#include "tables/fixed_point.hpp"

namespace respool {
namespace {

// A smaller weight is only the error of a float64 coordinate, where the exact weight is zero.
constexpr double kFaintestRealWeight = 0x1p-42;

double radius_of(const Resize& op) {
  if (op.mode == ResizeMode::lanczos) return static_cast<double>(op.lanczos_radius);
  if (op.mode == ResizeMode::area) return 0.5;
  return op.mode == ResizeMode::cubic ? 2 : 1;
}

double weight_at(const Resize& op, double offset) {
  if (op.mode == ResizeMode::area) return offset > -0.5 && offset <= 0.5 ? 1 : 0;
  const double t = std::fabs(offset);
  if (t >= radius_of(op)) return 0;
  if (op.mode == ResizeMode::linear) return 1 - t;
  // A cubic's weight can fall on a tie, which only the same order of operations breaks alike.
  if (const double a = op.cubic_coeff_a; op.mode == ResizeMode::cubic) {
    return t < 1 ? ((a + 2) * t - (a + 3)) * t * t + 1 : ((a * t - 5 * a) * t + 8 * a) * t - 4 * a;
  }
  const int whole = static_cast<int>(2 * t + 1) / 2;
  return lanczos(static_cast<int>(op.lanczos_radius), {whole, t - whole});
}

void normalise(const RealFilter::Taps& taps) {
  const std::span weights(taps.weights, taps.count);
  double total = 0;
  for (const double weight : weights) total += weight;
  if (total == 0) return;
  for (double& weight : weights) weight /= total;
}

}  // namespace

RealFilter::RealFilter(std::int64_t begin, std::int64_t end, std::int64_t most_taps, double step)
    : begin_(begin), step_(step) {
  auto* weights = memory_.allocate<double>((end - begin) * most_taps);
  if (weights != nullptr) taps_ = memory_.allocate<Taps>(end - begin);
  for (std::int64_t j = 0; taps_ != nullptr && j < end - begin; ++j) {
    taps_[j] = {0, 0, weights + j * most_taps};
  }
}

// Drops the zeros at both ends of each kept output, and returns the most taps that any has left.
std::int32_t RealFilter::trim(const ResizeAxis& axis) {
  std::int32_t most_taps = 1;
  for (Taps& taps : std::span(&(*this)[axis.first_kept()], axis.kept())) {
    const auto is_zero = [&](int t) { return std::fabs(taps.weights[t]) < kFaintestRealWeight; };
    while (taps.count > 1 && is_zero(taps.count - 1)) --taps.count;
    while (taps.count > 1 && is_zero(0)) taps = {taps.first + 1, taps.count - 1, taps.weights + 1};
    most_taps = std::max(most_taps, taps.count);
  }
  return most_taps;
}

template <class Weight>
const Weight* RealFilter::store_floats(const ResizeAxis& axis, Filter& filter, Arena& arena) {
  const std::int64_t pitch = filter.pitch;
  auto* counts = arena.allocate<std::int32_t>(axis.kept());
  auto* sources = arena.allocate<std::int32_t>(axis.kept() * pitch);
  auto* weights = arena.allocate<Weight>(axis.kept() * pitch);
  if (!counts || !sources || !weights) return nullptr;
  for (std::int64_t j = 0; j < axis.kept(); ++j) {
    const Taps& taps = (*this)[axis.first_kept() + j];
    std::int32_t count = 0;
    double gain = 0;
    for (std::int32_t t = 0; t < taps.count; ++t) {
      // A float filter has no weight of zero, unless an output has no other.
      if (std::fabs(taps.weights[t]) < kFaintestRealWeight && taps.count > 1) continue;
      sources[j * pitch + count] = taps.first + t;
      weights[j * pitch + count++] = static_cast<Weight>(taps.weights[t]);
      gain += std::fabs(taps.weights[t]);
    }
    counts[j] = count;
    filter.most_taps = std::max(filter.most_taps, count);
    filter.gain = std::max(filter.gain, gain);
  }
  for (std::int64_t j = 0; filter.uniform() && j < axis.kept(); ++j) {
    pad_taps(counts[j], filter.most_taps, sources + j * pitch, weights + j * pitch);
    counts[j] = filter.most_taps;
  }
  filter.counts = counts;
  filter.sources = sources;
  return weights;
}

const Filter* RealFilter::in_floats(const ResizeAxis& axis, bool precise, Arena& arena) {
  Filter filter{.pitch = trim(axis), .step = step_, .gain = 1};
  if (precise) {
    filter.precise_weights = store_floats<double>(axis, filter, arena);
  } else {
    filter.weights = store_floats<float>(axis, filter, arena);
  }
  return filter.counts != nullptr ? arena.copy(filter) : nullptr;
}

const Filter* RealFilter::in_whole_numbers(const ResizeAxis& axis, int bits, int low_bits,
                                           Arena& arena) {
  const std::span kept(&(*this)[axis.first_kept()], axis.kept());
  for (const Taps& taps : kept) {
    for (double& weight : std::span(taps.weights, taps.count)) {
      weight = static_cast<std::int32_t>(weight * (1 << bits) + (weight < 0 ? -0.5 : 0.5));
    }
  }
  const std::int32_t most_taps = trim(axis);
  // A zero follows each output's weights.
  const std::int64_t pitch = most_taps + 1;
  auto* counts = arena.allocate<std::int32_t>(axis.kept());
  auto* sources = arena.allocate<std::int32_t>(axis.kept() * pitch);
  std::int16_t* high = allocate_fixed_weights(axis.kept() * pitch, arena);
  std::int16_t* low = low_bits > 0 ? allocate_fixed_weights(axis.kept() * pitch, arena) : nullptr;
  if (!counts || !sources || !high || (low_bits > 0 && !low)) return nullptr;
  for (std::int64_t j = 0; j < axis.kept(); ++j) {
    counts[j] = kept[j].count;
    for (std::int32_t t = 0; t < counts[j]; ++t) {
      const auto weight = SplitWeight::of(static_cast<std::int32_t>(kept[j].weights[t]), low_bits);
      sources[j * pitch + t] = kept[j].first + t;
      high[j * pitch + t] = static_cast<std::int16_t>(weight.high);
      if (low != nullptr) low[j * pitch + t] = static_cast<std::int16_t>(weight.low);
    }
  }
  return arena.copy(Filter{.pitch = pitch,
                           .most_taps = most_taps,
                           .counts = counts,
                           .sources = sources,
                           .fixed = {.weights = high,
                                     .bits = bits - low_bits,
                                     .sums = true,
                                     .rounding = Rounding::whole,
                                     .low_weights = low,
                                     .low_bits = low_bits},
                           .step = step_});
}

WidenedFilter::WidenedFilter(const Resize& op, Inputs inputs, double step)
    : op_(op),
      inputs_(inputs),
      per_unit_(1 / std::max(step, 1.0)),
      support_(radius_of(op) * std::max(step, 1.0)) {}

// Rounding its edges may widen a window by one.
std::int64_t WidenedFilter::most_taps() const {
  return std::min(static_cast<std::int64_t>(2 * support_) + 2, inputs_.count);
}

void WidenedFilter::weigh(double centre, RealFilter::Taps& taps) const {
  const auto edge = [](double place, std::int64_t least, std::int64_t most) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the libraries round this way.
    return std::clamp(static_cast<std::int64_t>(place + 0.5), least, most);
  };
  const std::int64_t begin = edge(centre - support_, 0, inputs_.count - 1);
  const std::int64_t end = edge(centre + support_, begin + 1, inputs_.count);
  taps.first = static_cast<std::int32_t>(inputs_.first + begin);
  taps.count = static_cast<std::int32_t>(end - begin);
  for (std::int64_t i = begin; i < end; ++i) {
    taps.weights[i - begin] = weight_at(op_, (static_cast<double>(i) - centre + 0.5) * per_unit_);
  }
  normalise(taps);
}

std::int64_t plain_taps(const Resize& op) { return static_cast<std::int64_t>(2 * radius_of(op)); }

double weigh_plainly(const Resize& op, Inputs inputs, double whole, double share,
                     RealFilter::Taps& taps) {
  const auto radius = static_cast<int>(radius_of(op));
  taps.first = inputs.at(whole + 1 - radius);
  taps.count = inputs.at(whole + radius) - taps.first + 1;
  std::fill_n(taps.weights, taps.count, 0);
  double largest = 0;
  for (int offset = 1 - radius; offset <= radius; ++offset) {
    double& weight = taps.weights[inputs.at(whole + offset) - taps.first];
    weight += weight_at(op, offset - share);
    largest = std::max(largest, weight);
  }
  // The other filters' weights total one already.
  if (op.mode == ResizeMode::lanczos) normalise(taps);
  return largest;
}

}  // namespace respool
