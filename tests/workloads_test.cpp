// The benchmark's rows are what the kernels are tuned on: they must be right, and vectorised.
#include <algorithm>

#include "tests/suite.hpp"
#include "tests/support/built.hpp"
#include "tests/support/generate.hpp"
#include "workloads/workload.hpp"

namespace respool::test {
namespace {

using bench::Workload;

const std::vector<Workload>& rows() {
  static const std::vector<Workload> all = bench::all_workloads();
  return all;
}

// The row with one axis of the input changed, and of a resize's output in proportion.
Workload with_length(Workload row, std::size_t axis, std::int64_t length) {
  Dims shape = row.layouts.input.shape;
  if (auto* resize = std::get_if<Resize>(&row.op)) {
    resize->sizes[axis] = std::max<std::int64_t>(1, resize->sizes[axis] * length / shape[axis]);
    for (auto* entries : {&resize->channel_scale, &resize->channel_bias}) {
      if (axis == 1 && length != shape[1] && !entries->empty()) *entries = entries->first(1);
    }
  }
  shape[axis] = length;
  return bench::with_shape(std::move(row), shape);
}

// Leaves a gap after each step of the first spatial axis, or after each signal.
Layout with_padded_rows(Layout layout) {
  if (layout.strides.empty()) {
    layout.strides = layout.shape;
    for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
      layout.strides[axis] = oracle::seen_from(axis, layout.shape).inner;
    }
  }
  const std::int64_t row = layout.strides[std::min<std::size_t>(2, layout.shape.size() - 2)];
  for (std::int64_t& stride : layout.strides) {
    if (stride >= row && row > 1) stride = stride / row * (row + 5);
  }
  return layout;
}

testing::AssertionResult is_vectorized(const Workload& row, Target target) {
  if (left_out_by(row.op, row.layouts) != nullptr) return testing::AssertionSuccess();
  const Result<Plan> plan = Plan::create(row.op, row.layouts, {.target = target});
  if (plan && plan->target() == target && plan->vectorized()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << row.id << "\n"
                                     << describe(Case{row.op, row.layouts}) << "\n"
                                     << plan.status().message() << plan->description();
}

TEST(Workloads, HoldEveryModelLayer) { EXPECT_GE(bench::model_workloads().size(), 59U); }

class Vectorized : public OnTarget {};

INSTANTIATE_TEST_SUITE_P(, Vectorized,
                         testing::ValuesIn(kEveryTarget.begin() + 1, kEveryTarget.end()),
                         testing::PrintToStringParamName());

TEST_P(Vectorized, EveryRow) {
  for (const Workload& row : rows()) EXPECT_TRUE(is_vectorized(row, target()));
}

TEST_P(Vectorized, ShapesNearEveryRow) {
  for (const Workload& row : rows()) {
    const Dims& shape = row.layouts.input.shape;
    for (const std::int64_t channels : {1, 2, 3, 4, 21}) {
      EXPECT_TRUE(is_vectorized(with_length(row, 1, channels), target()));
    }
    for (std::size_t axis = 0; axis < std::min<std::size_t>(shape.size(), 4); ++axis) {
      EXPECT_TRUE(is_vectorized(with_length(row, axis, shape[axis] + 1), target()));
      EXPECT_TRUE(is_vectorized(with_length(row, axis, 2 * shape[axis] + 3), target()));
    }
  }
}

TEST_P(Vectorized, PaddedRowsAndMixedOrders) {
  for (const Workload& row : rows()) {
    Workload padded = row;
    padded.layouts.input = with_padded_rows(row.layouts.input);
    padded.layouts.output = with_padded_rows(row.layouts.output);
    EXPECT_TRUE(is_vectorized(padded, target()));

    Workload mixed = row;
    mixed.output.channels = row.output.channels == bench::Channels::first ? bench::Channels::last
                                                                          : bench::Channels::first;
    EXPECT_TRUE(is_vectorized(bench::with_shape(mixed, row.layouts.input.shape), target()));
  }
}

std::size_t scratch_of(const Workload& row) {
  const Result<Plan> plan = Plan::create(row.op, row.layouts);
  EXPECT_TRUE(plan) << row.id << ": " << plan.status().message();
  return plan->scratch_size();
}

Workload stretched(const Workload& row, std::size_t axis, std::int64_t times) {
  return with_length(row, axis, times * row.layouts.input.shape[axis]);
}

// A short plane holds fewer rows than a tile, so growth is measured from a tall one.
TEST(Scratch, GrowsNoFasterThanARow) {
  constexpr std::size_t kTile = 256 << 10;
  for (const Workload& row : rows()) {
    const bool planes = row.layouts.input.shape.size() > 3;
    const Workload tall = planes ? stretched(row, 2, 10) : row;
    const std::size_t usual = std::max({scratch_of(row), scratch_of(tall), kTile});
    for (const std::int64_t times : {10, 100}) {
      SCOPED_TRACE(row.id + " times " + std::to_string(times));
      EXPECT_LE(scratch_of(stretched(row, 0, times)), 2 * usual);
      const Workload longer = stretched(tall, 2, times);
      if (planes) {
        EXPECT_LE(scratch_of(longer), 2 * usual);
      }
      EXPECT_LE(scratch_of(planes ? stretched(longer, 3, times) : longer), times * usual);
    }
  }
}

// Fewer channels, then fewer lines, until the oracle is quick. A large scale keeps the whole row.
Workload affordable(Workload row) {
  for (const std::size_t axis : {1, 2}) {
    const std::int64_t elements =
        std::max(oracle::count(row.layouts.input.shape), oracle::count(row.layouts.output.shape));
    const std::int64_t length = row.layouts.input.shape[axis];
    const std::int64_t fewer = std::max<std::int64_t>(length * repetitions(80000) / elements, 21);
    if (fewer < length) row = with_length(row, axis, fewer);
  }
  return row;
}

RESPOOL_SUITE_ON_TARGETS(Rows);

TEST_P(Rows, KeepEveryPromise) {
  for (const Workload& whole : rows()) {
    const Workload row = affordable(whole);
    const Layout& input = row.layouts.input;
    EXPECT_TRUE(keeps_promises({row.op, row.layouts, noise(input.type, input.shape)}, row.id));
  }
}

}  // namespace
}  // namespace respool::test
