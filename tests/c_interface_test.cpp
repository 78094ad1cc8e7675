// The C interface does what the C++ one does, through each of its ways to run.
#include "tests/suite.hpp"
#include "tests/support/c_call.hpp"

namespace respool::test {
namespace {

Status run_once(const CCall& call, const Buffers& buffers) {
  const respool_buffers in_c = buffers_in_c(buffers);
  return call_c(respool_run, &call.op, &call.layouts, &in_c, &call.execution);
}

Status run_with_scratch(const respool_plan* plan, const Buffers& buffers, bool by_tasks) {
  const respool_buffers in_c = buffers_in_c(buffers);
  const GuardedBytes memory(respool_plan_scratch_size(plan));
  const std::span<std::byte> scratch = memory.bytes();
  if (!by_tasks)
    return call_c(respool_plan_run_inline, plan, &in_c, scratch.data(), scratch.size());
  Status status;
  for (std::size_t task = respool_plan_task_count(plan); status && task-- > 0;) {
    status = call_c(respool_plan_run_task, plan, task, &in_c, scratch.data(), scratch.size());
  }
  return status;
}

void expect_right_in_c(const Case& c, Target target) {
  const CCall call(c, {.target = target});
  EXPECT_EQ(describe(*call.output_shape()), describe(c.layouts.output.shape));
  CPlan plan;
  ASSERT_STREQ(call.create(plan).message(), "");
  const Plan twin = *Plan::create(c.op, c.layouts, {.target = target});
  EXPECT_STREQ(respool_plan_target(plan.get()), name(target));
  EXPECT_STREQ(respool_plan_description(plan.get()), twin.description());
  EXPECT_EQ(respool_plan_vectorized(plan.get()) == 1, twin.vectorized());

  Stage stage(c);
  const oracle::Answer answer = c.answer();
  const auto fault = [&](const std::function<Status(const Buffers&)>& way) {
    return wrong_answer(answer, stage.run(way));
  };
  EXPECT_EQ(fault([&](const Buffers& b) { return run_once(call, b); }), "");
  EXPECT_EQ(fault([&](const Buffers& b) { return call.plan_and_run(b); }), "");
  EXPECT_EQ(fault([&](const Buffers& b) { return run_with_scratch(plan.get(), b, false); }), "");
  EXPECT_EQ(fault([&](const Buffers& b) { return run_with_scratch(plan.get(), b, true); }), "");
}

RESPOOL_SUITE_ON_TARGETS(CInterface);

TEST_P(CInterface, AgreesWithTheOracle) {
  for_seeded_cases(40, [](const Case& c) { expect_right_in_c(c, target()); });
}

Case small_pool() {
  return dense_case(MaxPool{.kernel_shape = {2}}, noise(DataType::float32, {1, 2, 9}));
}

void expect_refused(const char* cause, const std::function<void(CCall&)>& spoil) {
  const Case c = small_pool();
  CCall call(c, {});
  spoil(call);
  const Outcome outcome = Stage(c).run([&](const Buffers& b) { return run_once(call, b); });
  EXPECT_TRUE(fails_with(outcome.status, StatusCode::invalid_argument, cause));
  EXPECT_FALSE(outcome.stray_write) << cause;
  respool_plan* plan = nullptr;
  EXPECT_EQ(respool_plan_create(&call.op, &call.layouts, &call.execution, &plan, nullptr),
            RESPOOL_INVALID_ARGUMENT);
  EXPECT_EQ(plan, nullptr);
}

TEST(CErrors, NameTheCauseAndWriteNothing) {
  expect_refused("struct_size", [](CCall& call) { call.op.struct_size = 0; });
  expect_refused("struct_size", [](CCall& call) { call.execution.struct_size = 1; });
  expect_refused("kind", [](CCall& call) { call.op.kind = 0; });
  expect_refused("kernel_shape", [](CCall& call) { call.op.kernel_shape.data = nullptr; });
  expect_refused("kernel_shape", [](CCall& call) { call.op.kernel_shape = {}; });
  expect_refused("auto_pad", [](CCall& call) { call.op.auto_pad = "same"; });
  expect_refused("antialias", [](CCall& call) { call.op.antialias = 1; });
  expect_refused("type", [](CCall& call) { call.layouts.input.type = 99; });
  expect_refused("target", [](CCall& call) { call.execution.target = "mmx"; });
}

TEST(CQueries, MatchThoseOfCpp) {
  const List<Target> all = targets();
  for (std::size_t i = 0; i < all.size(); ++i) EXPECT_STREQ(respool_target(i), name(all[i]));
  EXPECT_EQ(respool_target(all.size()), nullptr);
  EXPECT_STREQ(respool_version(), version());
  for (respool_type type = RESPOOL_FLOAT32; type <= RESPOOL_COMPLEX128; ++type) {
    EXPECT_EQ(respool_element_size(type), oracle::size_of(static_cast<DataType>(type)));
  }
  EXPECT_EQ(respool_element_size(RESPOOL_COMPLEX128 + 1), 0U);

  const Dims shape{2, 3, 4, 5};
  Dims strides = shape;
  EXPECT_EQ(respool_channels_last({shape.data(), 4}, strides.data(), nullptr), RESPOOL_OK);
  EXPECT_EQ(describe(strides), "{60, 1, 15, 3}");
}

}  // namespace
}  // namespace respool::test
