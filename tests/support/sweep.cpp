// Half a million plans need a quicker oracle than the general one: small integers suffice here.
#include "tests/support/sweep.hpp"

#include <algorithm>
#include <cstring>

#include "tests/support/generate.hpp"
#include "tests/support/guarded.hpp"

namespace respool::test {
namespace {

constexpr int kLongest = 128;

struct Fraction {
  int top;
  int bottom;
};

// With sizes the scale is m/n, which makes several modes agree.
Fraction coordinate(CoordinateMode mode, int n, int m, int j) {
  const Fraction half_pixel{(2 * j + 1) * n - m, 2 * m};
  const Fraction corners{j * (n - 1), m - 1};
  switch (mode) {
    case CoordinateMode::pytorch_half_pixel:
      return m == 1 ? Fraction{0, 1} : half_pixel;
    case CoordinateMode::asymmetric:
      return {j * n, m};
    case CoordinateMode::tf_half_pixel_for_nn:
      return {(2 * j + 1) * n, 2 * m};
    case CoordinateMode::align_corners:
      return m == 1 ? Fraction{0, 1} : corners;
    case CoordinateMode::tf_crop_and_resize:
      return m == 1 ? Fraction{n - 1, 2} : corners;
    default:
      return half_pixel;
  }
}

int source(const Resize& op, int n, int m, int j) {
  if (n == m) return j;
  const auto [top, bottom] = coordinate(op.coordinate_transformation_mode, n, m, j);
  if (top <= 0) return 0;
  const int rest = top % bottom;
  const NearestMode mode = op.nearest_mode;
  const bool up = (mode == NearestMode::round_prefer_floor && 2 * rest > bottom) ||
                  (mode == NearestMode::round_prefer_ceil && 2 * rest >= bottom) ||
                  (mode == NearestMode::ceil && rest > 0) ||
                  (mode == NearestMode::legacy && rest > 0 && m < n);
  return std::min(top / bottom + (up ? 1 : 0), n - 1);
}

// Both rows end at a guard page. Every byte of input element `i` holds `i`.
class Rows {
 public:
  explicit Rows(DataType type)
      : type_(type),
        width_(oracle::size_of(type)),
        input_(kLongest * width_),
        output_(kLongest * width_) {}

  std::string check(const Resize& op, int n, int m, Target target) {
    const std::span<std::byte> x = input_.bytes().last(n * width_);
    const std::span<std::byte> y = output_.bytes().last(m * width_);
    for (int i = 0; i < n; ++i) std::memset(&x[i * width_], i, width_);
    std::memset(y.data(), 0xFF, y.size());
    const auto plan = Plan::create(op, {{type_, {n}}, {type_, {m}}}, {1, target});
    const Status status = plan ? plan->run({x.data(), y.data()}) : plan.status();
    if (!status) return status.message();
    if (plan->target() != target) return "the plan chose another target";
    for (int j = 0; j < m; ++j) {
      const int wanted = source(op, n, m, j);
      if (std::memcmp(&y[j * width_], &x[wanted * width_], width_) == 0) continue;
      return "output " + std::to_string(j) + " is not input " + std::to_string(wanted) + " but " +
             std::to_string(static_cast<int>(y[j * width_])) + "\nplan: " + plan->description();
    }
    return "";
  }

 private:
  DataType type_;
  std::size_t width_;
  GuardedBytes input_;
  GuardedBytes output_;
};

}  // namespace

std::string sweep_nearest(Resize op, DataType type, Target target) {
  constexpr std::int64_t kPairs = kLongest * kLongest;
  Rows rows(type);
  for (std::int64_t k = 0, stop = std::min(kPairs, repetitions(kPairs)); k < stop; ++k) {
    // An odd multiplier visits every pair once, and spreads out a shortened sweep.
    const auto pair = static_cast<int>(k * 6151 % kPairs);
    const int n = 1 + pair / kLongest;
    const int m = 1 + pair % kLongest;
    op.sizes = {m};
    const std::string fault = rows.check(op, n, m, target);
    if (fault.empty()) continue;
    return describe(op) + " from " + std::to_string(n) + " of " + name(type) + ": " + fault;
  }
  return "";
}

}  // namespace respool::test
