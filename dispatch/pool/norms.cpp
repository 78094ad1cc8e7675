#include "dispatch/pool/norms.hpp"

#include <cmath>

#include "kernels/common/elements.hpp"

namespace respool::pool {
namespace {

// The elements under one output's window.
struct WindowElements {
  DataType type;
  int rank;
  PerAxis<std::int64_t> counts{};
  PerAxis<std::int64_t> strides{};

  template <class Visit>
  void for_each_magnitude(const std::byte* first, const Visit& visit, int axis = 0) const {
    if (axis == rank) return visit(std::fabs(respool::scalar::load<double>(type, first)));
    for (std::int64_t i = 0; i < counts[axis]; ++i) {
      for_each_magnitude(first + i * strides[axis], visit, axis + 1);
    }
  }
};

// largest * (sum of (|x| / largest)^p)^(1/p), whose sum lies between 1 and the count of elements.
// For p = 2 it avoids std::pow, whose last bit differs between platforms.
double scaled_norm(const WindowElements& window, const std::byte* first, double p) {
  double largest = 0;
  window.for_each_magnitude(first, [&](double x) { largest = std::max(largest, x); });
  if (largest == 0 || std::isinf(largest)) return largest;

  // Under a small p, a quotient that underflows would still have had a power that counts.
  const double divisor = p < 1 ? 1 : largest;
  const double largest_power = std::pow(largest / divisor, p);
  double sum = 0;
  double excess = 0;  // What rounding has added to the sum, as in Kahan's summation.
  window.for_each_magnitude(first, [&](double x) {
    x /= divisor;
    const double term = (p == 2 ? x * x : std::pow(x, p) / largest_power) - excess;
    const double next = sum + term;
    excess = (next - sum) - term;
    sum = next;
  });
  if (p == 2) return largest * std::sqrt(sum);
  // The whole root may overflow where its product with a tiny `largest` does not.
  const double third = std::pow(sum, 1 / (3 * p));
  return largest * third * third * third;
}

void recompute_from(int index, const Tile& tile, double p, WindowElements& window,
                    const std::byte* src, std::byte* dst) {
  if (index == window.rank) {
    if (respool::scalar::load<double>(window.type, dst) != 0) return;
    return respool::scalar::store(window.type, dst, scaled_norm(window, src, p));
  }
  const Axis& axis = tile.axes()[index];
  const Range& range = tile.range(index);
  for (std::int64_t i = 0; i < range.out_count; ++i) {
    const Window along =
        axis.folded() ? axis.windows->at(range.out_begin + i) : Window{range.in_begin + i, 1};
    if (along.count <= 0) continue;
    window.counts[index] = along.count;
    if (along.count > 1) window.strides[index] = axis.in_stride * axis.windows->dilation;
    recompute_from(index + 1, tile, p, window,
                   src + (along.first - range.in_begin) * axis.in_stride,
                   dst + i * axis.out_stride);
  }
}

}  // namespace

void RecomputeZeroNorms::run(const Tile& tile) const {
  WindowElements window{type, tile.axes().rank};
  recompute_from(0, tile, p, window, tile.input(), tile.output());
}

}  // namespace respool::pool
