// Random operators, types, shapes and strides, held to every promise in support/judge.hpp.
#include "tests/suite.hpp"
#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

class Property : public OnTarget {
 protected:
  // RESPOOL_TEST_CASE runs one case alone.
  static void check(Family family, std::int64_t usual) {
    const auto only = static_cast<std::int64_t>(setting("RESPOOL_TEST_CASE", -1));
    const std::int64_t stop = only < 0 ? repetitions(usual) : only + 1;
    int failures = 0;
    for (std::int64_t index = only < 0 ? 0 : only; index < stop && failures < 3; ++index) {
      const testing::AssertionResult kept =
          keeps_promises(generate(family, index), "RESPOOL_TEST_CASE=" + std::to_string(index));
      if (kept) continue;
      ADD_FAILURE() << kept.message();
      ++failures;
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Property, testing::ValuesIn(kEveryTarget),
                         testing::PrintToStringParamName());

TEST_P(Property, Nearest) { check(Family::nearest, 1000); }
TEST_P(Property, Linear) { check(Family::linear, 1000); }
TEST_P(Property, Cubic) { check(Family::cubic, 1000); }
TEST_P(Property, Lanczos) { check(Family::lanczos, 300); }
TEST_P(Property, Area) { check(Family::area, 400); }
TEST_P(Property, Pillow) { check(Family::pillow, 600); }
TEST_P(Property, OpenCv) { check(Family::opencv, 600); }
TEST_P(Property, PyTorch) { check(Family::pytorch, 600); }
TEST_P(Property, Fused) { check(Family::fused, 800); }
TEST_P(Property, Max) { check(Family::max, 1000); }
TEST_P(Property, MaxWithIndices) { check(Family::max_indices, 650); }
TEST_P(Property, Average) { check(Family::average, 1000); }
TEST_P(Property, QuantizedAverage) { check(Family::quantized, 500); }
TEST_P(Property, Lp) { check(Family::lp, 500); }
TEST_P(Property, Unpool) { check(Family::unpool, 250); }
TEST_P(Property, RoiAlign) { check(Family::roi_align, 500); }
TEST_P(Property, GridSample) { check(Family::grid_sample, 600); }
TEST_P(Property, Argmax) { check(Family::argmax, 800); }
TEST_P(Property, Threshold) { check(Family::threshold, 500); }
TEST_P(Property, Padded) { check(Family::padded, 300); }
TEST_P(Property, Frame) { check(Family::frame, 800); }

}  // namespace
}  // namespace respool::test
