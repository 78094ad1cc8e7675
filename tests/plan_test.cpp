// The life of a plan: targets, moves, bad buffers, one-shot calls and threads.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>

#include "tests/suite.hpp"
#include "tests/support/built.hpp"
#include "tests/support/generate.hpp"
#include "tests/support/system.hpp"

namespace respool::test {
namespace {

using enum DataType;

Case enlargement(const Dims& shape = {1, 3, 20, 30}) {
  return dense_case(Resize{.scales = {1, 1, 2.5F, 2.5F}, .mode = ResizeMode::cubic},
                    noise(float32, shape));
}

Result<Plan> plan_for(const Case& c, const Execution& execution = {}) {
  return Plan::create(c.op, c.layouts, execution);
}

// Starts without RESPOOL_TARGET, and puts it back.
class Targets : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* value = std::getenv(kVariable)) saved_ = value;
    set_environment(kVariable, nullptr);
  }
  void TearDown() override { set_environment(kVariable, saved_ ? saved_->c_str() : nullptr); }

  static constexpr const char* kVariable = "RESPOOL_TARGET";

 private:
  std::optional<std::string> saved_;
};

TEST_F(Targets, TheBestComesFirstAndIsTheDefault) {
  const List<Target> all = targets();
  EXPECT_TRUE(std::is_sorted(all.begin(), all.end(), std::greater<>()));
  EXPECT_EQ(all[all.size() - 1], Target::scalar);
  EXPECT_EQ(plan_for(enlargement())->target(), all[0]);
}

TEST_F(Targets, EachIsForcedOrRefusedByPlanAndByEnvironment) {
  const List<Target> all = targets();
  for (const Target target : kEveryTarget) {
    set_environment(kVariable, nullptr);
    const Result<Plan> by_plan = plan_for(enlargement(), {.target = target});
    set_environment(kVariable, name(target));
    const Result<Plan> by_environment = plan_for(enlargement());
    for (const Result<Plan>* plan : {&by_plan, &by_environment}) {
      if (std::find(all.begin(), all.end(), target) == all.end()) {
        EXPECT_TRUE(fails_with(plan->status(), StatusCode::unsupported, name(target)));
        continue;
      }
      EXPECT_EQ((*plan)->target(), target);
      EXPECT_EQ((*plan)->vectorized(), target != Target::scalar);
      EXPECT_NE(std::string((*plan)->description()).find(name(target)), std::string::npos);
    }
  }
}

TEST_F(Targets, AnUnknownNameIsAnErrorUnlessThePlanChooses) {
  set_environment(kVariable, "mmx");
  const Status status = plan_for(enlargement()).status();
  EXPECT_TRUE(fails_with(status, StatusCode::invalid_argument, kVariable));
  EXPECT_TRUE(fails_with(status, StatusCode::invalid_argument, "mmx"));
  EXPECT_EQ(plan_for(enlargement(), {.target = Target::scalar})->target(), Target::scalar);
}

template <class Enum>
void expect_names(const std::vector<std::string>& names) {
  const Status failure = parse<Enum>("bogus").status();
  EXPECT_TRUE(fails_with(failure, StatusCode::invalid_argument, "bogus"));
  for (std::size_t i = 0; i < names.size(); ++i) {
    EXPECT_EQ(name(static_cast<Enum>(i)), names[i]);
    EXPECT_TRUE(parse<Enum>(names[i]) && *parse<Enum>(names[i]) == static_cast<Enum>(i));
    EXPECT_TRUE(fails_with(failure, StatusCode::invalid_argument, names[i]));
  }
  EXPECT_STREQ(name(static_cast<Enum>(names.size())), "");
}

TEST(Names, AreThoseOfOnnx) {
  expect_names<ResizeMode>({"nearest", "linear", "cubic", "lanczos", "area"});
  expect_names<CoordinateMode>({"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                                "asymmetric", "tf_half_pixel_for_nn", "align_corners",
                                "tf_crop_and_resize"});
  expect_names<NearestMode>({"round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "legacy"});
  expect_names<AspectPolicy>({"stretch", "not_larger", "not_smaller"});
  expect_names<AutoPad>({"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
  expect_names<Convention>({"frameworks", "onnx", "pillow", "opencv", "pillow12", "pytorch"});
  expect_names<YuvMatrix>({"bt601", "bt709", "bt2020"});
  expect_names<YuvRange>({"limited", "full"});
  expect_names<ChromaLocation>({"left", "center"});
}

TEST(Plans, MoveAndLeaveAnEmptyPlanThatRefusesToRun) {
  const Case c = enlargement();
  Result<Plan> first = plan_for(c);
  const Plan second = std::move(*first);
  Stage stage(c);
  EXPECT_EQ(wrong_answer(c.answer(), stage.run_threaded(second)), "");
  EXPECT_EQ(first->task_count(), 0U);
  EXPECT_TRUE(fails_with(stage.run_threaded(*first).status, StatusCode::invalid_argument, "plan"));
  EXPECT_TRUE(fails_with(stage.run_inline(*first).status, StatusCode::invalid_argument, "plan"));
}

TEST(Plans, RefuseBadArgumentsAndWriteNothing) {
  // A long filter on two axes keeps an intermediate in scratch on every target.
  const Case c =
      dense_case(Resize{.sizes = {1, 3, 5, 6}, .mode = ResizeMode::cubic, .antialias = true},
                 noise(float32, {1, 3, 20, 30}));
  const Plan plan = *plan_for(c);
  ASSERT_GT(plan.scratch_size(), 0U);
  std::vector<std::byte> scratch(plan.scratch_size());
  const std::span<std::byte> short_scratch = std::span(scratch).subspan(1);
  Stage stage(c);
  const auto expect_refused = [&](const char* cause, const auto& call) {
    const Outcome outcome = stage.run(call);
    EXPECT_TRUE(fails_with(outcome.status, StatusCode::invalid_argument, cause));
    EXPECT_FALSE(outcome.stray_write) << cause;
  };
  expect_refused("scratch", [&](Buffers b) { return plan.run_inline(b, short_scratch); });
  expect_refused("scratch", [&](Buffers b) { return plan.run_task(0, b, short_scratch); });
  expect_refused("task", [&](Buffers b) { return plan.run_task(plan.task_count(), b, scratch); });
  expect_refused("input", [&](Buffers b) { return plan.run({nullptr, b.output}); });
  expect_refused("output", [&](Buffers b) { return plan.run_task(0, {b.input}, scratch); });
  expect_refused("threads", [&](Buffers) { return plan_for(c, {.threads = -1}).status(); });

  Layouts with_indices{c.layouts.input, {float32, {1, 3, 1, 1}}, Layout{int64, {1, 3, 1, 1}}};
  const Plan max = *Plan::create(GlobalMaxPool{}, with_indices);
  expect_refused("indices", [&](Buffers b) { return max.run(b); });
}

TEST(Plans, AnEmptyOutputHasNoTasksAndNeedsNoBuffers) {
  const Result<Plan> plan = plan_for(enlargement({0, 3, 20, 30}));
  EXPECT_EQ(plan->task_count(), 0U);
  EXPECT_STREQ(plan->run({}).message(), "");
  EXPECT_STREQ(plan->run_inline({}, {}).message(), "");
}

TEST(Plans, CopyTheChannelScales) {
  const std::vector<float> scales{2, 3, 4};
  std::vector<float> lent = scales;
  Case c = enlargement();
  std::get<Resize>(c.op).channel_scale = lent;
  const Plan plan = *plan_for(c);
  std::fill(lent.begin(), lent.end(), 0.0F);
  std::get<Resize>(c.op).channel_scale = scales;
  EXPECT_EQ(wrong_answer(c.answer(), Stage(c).run_inline(plan)), "");
}

Status run_once(const Case& c, const Buffers& b) {
  const ConstView input{b.input, c.layouts.input};
  const View output{b.output, c.layouts.output};
  if (const auto* boxes = std::get_if<RoiAlign>(&c.op)) {
    return run_roi_align(*boxes, input, {b.coordinates, *c.layouts.coordinates},
                         {b.batch_indices, *c.layouts.indices}, output);
  }
  if (const auto* points = std::get_if<GridSample>(&c.op)) {
    return run_grid_sample(*points, input, {b.coordinates, *c.layouts.coordinates}, output);
  }
  if (const auto* frame = std::get_if<ResizeYuv>(&c.op)) {
    return run_resize_yuv(*frame, input, {b.u, *c.layouts.u}, {b.v, *c.layouts.v}, output);
  }
  if (const auto* unpool = std::get_if<MaxUnpool>(&c.op)) {
    return run_unpool(*unpool, input, {b.unpool_indices, *c.layouts.indices}, output);
  }
  if (!c.layouts.indices) return run(c.op, input, output);
  return run_with_indices(c.op, input, output, {b.indices, *c.layouts.indices});
}

// Calls `work` with each number below `count`, each on its own thread, all starting together.
void race(int count, const std::function<void(int)>& work) {
  // MinGW 12's std::latch can miss its wake-up, and then waits for ever.
  std::atomic<int> absent = count;
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) {
    threads.emplace_back([&, thread] {
      --absent;
      while (absent > 0) std::this_thread::yield();
      work(thread);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(Threads, ManyPlanAndRunOneShotCallsAtOnce) {
  race(kFamilyNames.size(), [](int thread) {
    for (int index = 0; index < 16; ++index) {
      const Case c = generate(static_cast<Family>(thread), index);
      if (left_out_by(c.op, c.layouts) != nullptr) continue;
      const Outcome outcome = Stage(c).run([&](const Buffers& b) { return run_once(c, b); });
      EXPECT_EQ(wrong_answer(c.answer(), outcome), "") << describe(c);
    }
  });
}

TEST(Threads, ManyShareOnePlan) {
  const Case c = enlargement({1, 3, 100, 160});
  const Plan plan = *plan_for(c);
  const Outcome alone = Stage(c).run_inline(plan);
  race(8, [&](int thread) {
    Stage stage(c);
    const Outcome outcome = thread % 2 == 0 ? stage.run_threaded(plan) : stage.run_shuffled(plan);
    EXPECT_EQ(different_bits(outcome, alone), "");
  });
}

TEST(Threads, AnyCountGivesTheSameBitsAndTasks) {
  const Case c = enlargement({1, 3, 200, 300});
  Stage stage(c);
  const Plan plan = *plan_for(c, {.threads = 1});
  const Outcome alone = stage.run_threaded(plan);
  ASSERT_GT(plan.task_count(), 1U);
  for (const int threads : {0, 2, 3, 64}) {
    const Plan wider = *plan_for(c, {.threads = threads});
    EXPECT_EQ(wider.task_count(), plan.task_count());
    EXPECT_EQ(different_bits(stage.run_threaded(wider), alone), "") << threads;
  }
  const Outcome by_host = stage.run([&](const Buffers& buffers) {
    race(4, [&](int thread) {
      std::vector<std::byte> scratch(plan.scratch_size());
      for (std::size_t task = thread; task < plan.task_count(); task += 4) {
        EXPECT_TRUE(plan.run_task(task, buffers, scratch));
      }
    });
    return Status();
  });
  EXPECT_EQ(different_bits(by_host, alone), "");
}

}  // namespace
}  // namespace respool::test
