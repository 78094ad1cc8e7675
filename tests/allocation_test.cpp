// What the library asks of the heap, and what it does when the heap refuses.
#include "tests/suite.hpp"
#include "tests/support/c_call.hpp"
#include "tests/support/heap.hpp"

namespace respool::test {
namespace {

using enum DataType;

RESPOOL_SUITE_ON_TARGETS(Allocation);

TEST_P(Allocation, NoneInlineOrByTasksOrForAShape) {
  for_seeded_cases(40, [](const Case& c) {
    const Plan plan = *Plan::create(c.op, c.layouts, on_target());
    ASSERT_EQ(plan.target(), target());
    std::vector<std::byte> scratch(plan.scratch_size());
    Stage(c).run([&](const Buffers& buffers) {
      bool ok = false;
      const HeapUse use = watch_heap({}, [&] {
        ok = c.queried_shape() && plan.run_inline(buffers, scratch);
        for (std::size_t task = 0; task < plan.task_count(); ++task) {
          ok = ok && plan.run_task(task, buffers, scratch);
        }
      });
      EXPECT_TRUE(ok);
      EXPECT_EQ(use.requests, 0);
      return Status();
    });
  });
}

// Fails each allocation of a call in turn, until the call needs no more than it gets.
void fail_each_allocation(const Case& c, const std::function<Status(const Buffers&)>& call) {
  Stage stage(c);
  for (std::int64_t failing = 0;; ++failing) {
    HeapUse use;
    const Outcome outcome = stage.run([&](const Buffers& buffers) {
      Status status;
      use = watch_heap({.failing_request = failing}, [&] { status = call(buffers); });
      return status;
    });
    ASSERT_EQ(use.live_blocks, 0) << "request " << failing;
    if (use.requests <= failing) {
      EXPECT_GT(failing, 0) << "the watch saw no allocation";
      EXPECT_EQ(wrong_answer(c.answer(), outcome), "");
      return;
    }
    ASSERT_TRUE(fails_with(outcome.status, StatusCode::out_of_memory, "memory")) << failing;
    ASSERT_FALSE(outcome.stray_write) << "request " << failing;
  }
}

TEST_P(Allocation, EachFailureIsAStatusWithoutALeak) {
  for_seeded_cases(24, [](const Case& c) {
    fail_each_allocation(c, [&](const Buffers& buffers) {
      const Result<Plan> plan = Plan::create(c.op, c.layouts, {1, target()});
      return plan ? plan->run(buffers) : plan.status();
    });
  });
}

TEST_P(Allocation, EachFailureIsAStatusInC) {
  for_seeded_cases(4, [](const Case& c) {
    const CCall call(c, {1, target()});
    fail_each_allocation(c, [&](const Buffers& buffers) { return call.plan_and_run(buffers); });
  });
}

constexpr std::int64_t kMost = oracle::kMaxExtent;
constexpr HeapRules kOneMegabyte{.byte_limit = 1 << 20};
constexpr Layout kLine{float32, {1, 1, 8}};

// A call past a limit is refused as such, and not because it asked for much memory.
void expect_past_limit(const char* cause, const Operator& op, const Layout& input = kLine) {
  Status status;
  watch_heap(kOneMegabyte, [&] {
    const Result<Dims> shape = output_shape(op, input.shape);
    status = shape ? Plan::create(op, {input, {input.type, *shape}}).status() : shape.status();
  });
  EXPECT_TRUE(fails_with(status, StatusCode::unsupported, cause))
      << describe(op) << describe(input.shape);
}

TEST(Limits, HugeAttributesAreRefusedAtOnce) {
  for (const std::int64_t huge : Dims{kMost + 1, 1LL << 32, 1LL << 62, INT64_MAX}) {
    expect_past_limit("sizes", Resize{.sizes = {1, 1, huge}});
    expect_past_limit("scales", Resize{.scales = {1, 1, Scale(huge, 1)}});
    expect_past_limit("kernel_shape", MaxPool{.kernel_shape = {huge}});
    expect_past_limit("strides", MaxPool{.kernel_shape = {2}, .strides = {huge}});
    expect_past_limit("pads", AveragePool{.kernel_shape = {2}, .pads = {huge, huge}});
    expect_past_limit("dilations", LpPool{.kernel_shape = {3}, .dilations = {huge}});
    expect_past_limit("output_size", AdaptiveAveragePool{{huge}});
    expect_past_limit("output_shape", MaxUnpool{.kernel_shape = {2}, .output_shape = {1, 1, huge}});
    expect_past_limit("shape", GlobalMaxPool{}, {float32, {1, 1, huge}});
  }
  for (const float scale : {0x1p31F, 0x1p63F, 1e30F, 3e38F}) {
    for (const Convention convention : {Convention::frameworks, Convention::onnx}) {
      expect_past_limit("scales", Resize{.scales = {1, 1, scale}, .convention = convention});
    }
  }
}

TEST(Limits, HugeResultsAreRefusedAtOnce) {
  expect_past_limit("dilations", MaxPool{.kernel_shape = {kMost}, .dilations = {kMost}});
  expect_past_limit("", MaxPool{.kernel_shape = {1}, .pads = {kMost, kMost}});
  expect_past_limit("", MaxUnpool{.kernel_shape = {2}, .strides = {kMost}});
  expect_past_limit("", Resize{.sizes = {kMost, kMost, kMost}});
  expect_past_limit("table", Resize{.sizes = {1, 1, kMost}, .mode = ResizeMode::cubic});
  expect_past_limit("table", Resize{.sizes = {1}, .mode = ResizeMode::cubic, .antialias = true},
                    {float32, {kMost}});
  expect_past_limit("shape", GlobalMaxPool{}, {float32, {kMost, kMost, kMost}});
  expect_past_limit("rank", GlobalMaxPool{}, {float32, {1, 1, 1, 1, 1, 1, 1, 1, 1}});
  for (const std::int64_t stride : Dims{1LL << 61, INT64_MAX, INT64_MIN}) {
    expect_past_limit("strides", GlobalMaxPool{}, {float32, kLine.shape, {0, 0, stride}});
  }
}

TEST(Limits, RegularPoolingNeedsNoEntryPerOutput) {
  const Layout line{float32, {1, 1, kMost}};
  for (const Operator& op : {Operator(MaxPool{.kernel_shape = {3}, .pads = {1, 1}}),
                             Operator(AveragePool{.kernel_shape = {3}, .pads = {1, 1}})}) {
    Status status;
    watch_heap(kOneMegabyte, [&] { status = Plan::create(op, {line, line}).status(); });
    EXPECT_STREQ(status.message(), "") << describe(op);
  }
}

// Walking these windows tap by tap would take years.
TEST_P(Allocation, AWindowFarLargerThanItsInputCostsNoMore) {
  constexpr Dims kKernel{kMost, kMost};
  constexpr Dims kPads{kMost / 2, kMost / 2, kMost / 2, kMost / 2};
  const std::vector<Operator> ops{
      MaxPool{.kernel_shape = kKernel, .pads = kPads},
      MaxPool{.kernel_shape = {kMost / 2, 2},
              .dilations = {2, kMost - 1},
              .auto_pad = AutoPad::same_lower},
      AveragePool{.kernel_shape = kKernel, .auto_pad = AutoPad::same_upper},
      AveragePool{.kernel_shape = kKernel, .pads = kPads, .count_include_pad = true},
      LpPool{.kernel_shape = kKernel, .strides = kKernel, .pads = kPads}};
  for (const Operator& op : ops) {
    for (const Channels channels : kBothLayouts) {
      const Case c = dense_case(op, noise(float32, {1, 9, 10, 40}), channels);
      Result<Plan> plan = Plan();
      watch_heap(kOneMegabyte, [&] { plan = Plan::create(op, c.layouts, on_target()); });
      ASSERT_STREQ(plan.status().message(), "") << describe(c);
      ASSERT_LE(plan->scratch_size(), kOneMegabyte.byte_limit) << describe(c);
      EXPECT_TRUE(keeps_promises(c));
    }
  }
}

}  // namespace
}  // namespace respool::test
