// An axis that is copied, merely sampled or one long is planned away or merged with a neighbour.
// These tests pair every such axis with every other, which random cases seldom do.
#include "tests/suite.hpp"
#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

class Degenerate : public OnTarget {
 protected:
  void check(const Operator& op, std::int64_t height, std::int64_t width, bool indices = false) {
    for (const DataType type : {DataType::float32, DataType::uint8}) {
      for (const std::int64_t channels : {1, 3, 9}) {
        for (const Channels order : kBothLayouts) {
          if (HasFailure() || thinning_.between(1, 1000) > repetitions(1000)) continue;
          Case c = dense_case(op, noise(type, {1, channels, height, width}), order);
          if (indices) c.layouts.indices = dense(DataType::int64, c.layouts.output.shape, order);
          EXPECT_TRUE(keeps_promises(c));
        }
      }
    }
  }

 private:
  Random thinning_{1};
};

INSTANTIATE_TEST_SUITE_P(, Degenerate, testing::ValuesIn(kEveryTarget),
                         testing::PrintToStringParamName());

TEST_P(Degenerate, EveryPairOfPooledAxes) {
  struct Axis {
    std::int64_t length, kernel, stride, pad;
  };
  const std::vector<Axis> axes{{1, 1, 1, 0}, {1, 1, 1, 1}, {1, 3, 1, 1}, {2, 1, 3, 0}, {2, 1, 9, 1},
                               {7, 1, 1, 0}, {7, 1, 2, 0}, {7, 3, 1, 0}, {7, 7, 1, 0}};
  for (const Axis& h : axes) {
    for (const Axis& w : axes) {
      const MaxPool max{{h.kernel, w.kernel}, {h.stride, w.stride}, {h.pad, w.pad, h.pad, w.pad}};
      check(max, h.length, w.length);
      check(max, h.length, w.length, true);
      check(AveragePool{max.kernel_shape, max.strides, max.pads}, h.length, w.length);
    }
  }
}

TEST_P(Degenerate, EveryPairOfResizedAxes) {
  const std::vector<std::pair<int, int>> axes{{1, 1}, {1, 5},  {2, 1}, {5, 1},
                                              {7, 7}, {7, 14}, {9, 3}};
  for (const auto& [height, new_height] : axes) {
    for (const auto& [width, new_width] : axes) {
      for (const ResizeMode mode : {ResizeMode::nearest, ResizeMode::linear}) {
        check(Resize{.sizes = {new_height, new_width}, .axes = {2, 3}, .mode = mode}, height,
              width);
      }
    }
  }
}

}  // namespace
}  // namespace respool::test
