// Costs and Tunings decide only speed. Random ones send small cases down unusual routes, in many
// tiles, and each must still give the oracle's answer and the usual plan's bits.
#include <cstring>
#include <map>
#include <string_view>

#include "dispatch/run/execute.hpp"
#include "dispatch/targets.hpp"
#include "tests/planning/layers.hpp"
#include "tests/planning/planned.hpp"
#include "tests/suite.hpp"
#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

double free_of_cost(const Job& /*job*/, const Pass& pass) { return pass.vectorized ? 0 : 1e9; }

// Every kind of pass, and a few of them for free: the one called `wanted`, if that is set.
class RandomCosts {
 public:
  RandomCosts(Random& r, const char* wanted) {
    for (std::size_t i = 0; i < kKinds.size(); ++i) {
      copies_[i] = *kKinds[i];
      if (wanted != nullptr ? std::string_view(wanted) == copies_[i].name : r.one_in(4))
        copies_[i].cost = free_of_cost;
      kinds_[i] = &copies_[i];
    }
  }
  RandomCosts(const RandomCosts&) = delete;
  RandomCosts& operator=(const RandomCosts&) = delete;

  [[nodiscard]] std::span<const PassKind* const> kinds() const { return kinds_; }

 private:
  std::array<PassKind, kKinds.size()> copies_{};
  std::array<const PassKind*, kKinds.size()> kinds_{};
};

Tuning random_tuning(Random& r, Tuning tuning) {
  tuning.tensor_bytes = r.pick({64, 512, 4096});
  tuning.scratch_bytes = r.pick({tuning.tensor_bytes, tuning.scratch_bytes});
  tuning.shortest_run = r.pick({1, 64, 400});
  tuning.longest_whole_row = r.pick({1, 16, 100});
  tuning.cached_bytes = r.pick({0.0, tuning.cached_bytes});
  tuning.unfetched_output_bytes = r.pick({0.0, tuning.unfetched_output_bytes});
  tuning.unfetched_copy_bytes = tuning.unfetched_output_bytes;
  tuning.unfetched_sparse_bytes = tuning.unfetched_output_bytes;
  tuning.crowding_row_bytes = r.pick({0.0, tuning.crowding_row_bytes});
  tuning.uncached_bytes = r.pick({0.0, tuning.uncached_bytes});
  tuning.hides_work_behind_stores = r.one_in(2);
  tuning.has_cheap_ring = !r.one_in(4);
  return tuning;
}

// For the choice of data.
Family family_of(const Operator& op) {
  return std::holds_alternative<Resize>(op) ? Family::linear : Family::average;
}

class AnyTuning : public OnTarget {
 protected:
  void check(const Case& c, Random& random, const char* wanted = nullptr) {
    SCOPED_TRACE(describe(c));
    TargetChoice choice;
    ASSERT_TRUE(choose_target(target(), choice));
    Machine machine = machine_of(target());
    machine.tuning = random_tuning(random, machine.tuning);
    const Planned planned(c.op, c.layouts, machine, *choice.kernels,
                          RandomCosts(random, wanted).kinds());
    if (planned.programs() == nullptr) return;

    const Executor executor(planned.programs());
    const GuardedBytes scratch(executor.scratch_size, {.at_end = c.placement.at_end});
    std::memset(scratch.bytes().data(), 0xFF, scratch.bytes().size());
    const Outcome outcome = Stage(c).run([&](const Buffers& buffers) {
      return executor.run(0, executor.task_count, buffers, scratch.bytes().data());
    });
    ASSERT_EQ(wrong_answer(c.answer(), outcome), "") << planned.passes();
    if (matches_scalar(c.op, target())) {
      ASSERT_EQ(different_bits(outcome, outcome_of(c)), "") << planned.passes();
    }
    const Program& program = *planned.programs();
    for (const Call* call = program.calls; call != nullptr; call = call->next) {
      if (call->vectorized && program.tile_count > 1) ++tiled_runs_[call->name];
    }
  }

  // Several times, so that it meets several tunings.
  void check_layer(const Operator& op, const Layout& input, Channels channels, Random& random,
                   const char* wanted) {
    const Layout output = dense(input.type, *output_shape(op, input.shape), channels);
    Case c{op, {input, output}};
    for (int turn = 0; turn < 4; ++turn) {
      c.input = random_data(random, family_of(op), input.type, input.shape);
      check(c, random, wanted);
    }
  }

  // A kind whose vector kernel has run over several tiles fewer times than this, or null.
  const char* kind_run_under(std::int64_t times) {
    for (const PassKind* kind : kKinds) {
      if (tiled_runs_[kind->name] < times) return kind->name;
    }
    return nullptr;
  }

 private:
  std::map<std::string, std::int64_t> tiled_runs_;
};

INSTANTIATE_TEST_SUITE_P(, AnyTuning, testing::ValuesIn(kEveryTarget),
                         testing::PrintToStringParamName());

TEST_P(AnyTuning, KeepsThePromisesOfEveryFamily) {
  Random random(1);
  for (int family = 0; family < static_cast<int>(Family::unpool); ++family) {
    for (std::int64_t index = 0; index < repetitions(96); ++index) {
      ASSERT_NO_FATAL_FAILURE(check(generate(static_cast<Family>(family), index), random));
    }
  }
}

// Only these may be stored past the caches, or weighed in order.
TEST_P(AnyTuning, KeepsThePromisesOnWholeCacheLines) {
  Random random(1);
  const auto resize = [&](ResizeMode mode, const Dims& from, const Dims& to, Channels channels,
                          const char* wanted) {
    check_layer(Resize{.sizes = to, .mode = mode}, dense(DataType::float32, from, channels),
                channels, random, wanted);
  };
  for (const std::int64_t count : {16, 48, 96, 128, 512}) {
    for (const std::int64_t width : {2, 7, 50}) {
      resize(ResizeMode::nearest, {1, count, 2, 4}, {1, count, 3, width}, Channels::last, "copy");
      resize(ResizeMode::linear, {1, count, 2, 4}, {1, count, 3, width}, Channels::last,
             "weigh pixels");
    }
    resize(ResizeMode::nearest, {1, 2, 3, count}, {1, 2, 6, 2 * count}, Channels::first, "twice");
    resize(ResizeMode::linear, {1, 2, 3, count}, {1, 2, 7, 3 * count}, Channels::first,
           "weigh planes");
  }
}

// Rows this long go from end to end, with each way of loading their taps.
TEST_P(AnyTuning, KeepsThePromisesOnWideLinearRows) {
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(60); ++index) {
    const std::int64_t channels = random.pick({1, 1, 2, 3, 4});
    const Dims narrow{1, channels, random.between(2, 9), random.between(100, 300) / channels};
    const auto widened = [&](int axis) { return narrow[axis] * random.between(11, 50) / 10 + 1; };
    const Dims wide{1, channels, widened(2), widened(3)};
    const auto resize = [&](const Dims& from, const Dims& to, const char* wanted) {
      check_layer(Resize{.sizes = to, .mode = ResizeMode::linear},
                  dense(DataType::float32, from, Channels::last), Channels::last, random, wanted);
    };
    resize(wide, narrow, "shrink");
    resize(narrow, wide, "weigh planes");
  }
}

// Whole ratios and aligned corners put outputs on sources, where taps repeat.
TEST_P(AnyTuning, KeepsThePromisesOnSparseCubics) {
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(100); ++index) {
    const Dims to{1, random.between(1, 3), random.between(1, 5), random.between(4, 30)};
    const std::int64_t ratio = random.between(1, 9);
    const auto from = [&](int axis) { return ratio * to[axis] + random.pick({0, 0, 1, 5}); };
    const Resize op{.sizes = to,
                    .mode = ResizeMode::cubic,
                    .coordinate_transformation_mode =
                        random.pick({CoordinateMode::half_pixel, CoordinateMode::align_corners}),
                    .exclude_outside = random.one_in(3)};
    check_layer(op, dense(DataType::float32, {1, to[1], from(2), from(3)}, Channels::first),
                Channels::first, random, "sparse");
  }
}

TEST_P(AnyTuning, KeepsThePromisesOnShortDoubledRows) {
  Random random(1);
  for (const DataType type : {DataType::uint8, DataType::uint16, DataType::float32}) {
    for (std::int64_t width = 3; width < 35; ++width) {
      const Dims shape{1, 3, random.between(1, 6), width};
      check_layer(Resize{.sizes = {1, 3, 2 * shape[2] - random.pick({0, 0, 1}), 2 * width}},
                  dense(type, shape, Channels::first), Channels::first, random, "twice");
    }
  }
}

// These go through a ring, and the widest go in several parts.
TEST_P(AnyTuning, KeepsThePromisesOnWidePooledPixels) {
  using enum DataType;
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(48); ++index) {
    const std::int64_t kernel = random.pick({3, 5});
    const auto pad = [&] { return random.between(0, kernel - 1); };
    const AveragePool mean{.kernel_shape = {kernel, kernel},
                           .strides = {random.pick({1, 1, 1, 2, 4}), random.pick({1, 1, 2})},
                           .pads = {pad(), pad(), pad(), pad()},
                           .ceil_mode = random.one_in(2),
                           .count_include_pad = random.one_in(2)};
    const MaxPool max{.kernel_shape = mean.kernel_shape,
                      .strides = mean.strides,
                      .pads = mean.pads,
                      .ceil_mode = mean.ceil_mode};
    const Dims shape{1, random.pick({256, 528, 1040}), kernel + random.between(0, 2),
                     kernel + random.between(0, 2)};
    check_layer(random.one_in(2) ? Operator(mean) : max,
                dense(random.pick({float32, float32, float16, bfloat16}), shape, Channels::last),
                Channels::last, random, "pool pixels");
  }
}

// Each count of vectors has its own loop, and a sum restarts after 64 pixels.
TEST_P(AnyTuning, KeepsThePromisesOnGlobalPoolsOfAnyWidth) {
  using enum DataType;
  Random random(1);
  for (std::int64_t channels = 21; channels < 280; channels += 8) {
    const Dims shape{random.between(1, 2), channels + random.pick({0, 3}), random.between(4, 12),
                     random.between(5, 12)};
    check_layer(GlobalMaxPool{}, dense(float32, shape, Channels::last), Channels::last, random,
                "pool");
    for (const DataType type : {float32, float16, bfloat16}) {
      check_layer(GlobalAveragePool{}, dense(type, shape, Channels::last), Channels::last, random,
                  "pool");
    }
  }
}

TEST_P(AnyTuning, KeepsRunningSumsExact) {
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(200); ++index) {
    using enum DataType;
    Dims kernel{random.pick({1, 1, 2, 5, 9}), random.between(5, 40)};
    if (random.one_in(2)) std::swap(kernel[0], kernel[1]);
    const Dims shape{1, random.pick({1, 2, 3, 4, 7, 16}), kernel[0] + random.between(0, 8),
                     kernel[1] + random.between(0, 60)};
    const auto pad = [&](int axis) { return random.between(0, kernel[axis] - 1); };
    const AveragePool op{.kernel_shape = kernel,
                         .strides = {random.between(1, 2), random.pick({1, 1, 1, 2, 3})},
                         .pads = {pad(0), pad(1), pad(0), pad(1)},
                         .ceil_mode = random.one_in(2),
                         .count_include_pad = random.one_in(2)};
    const Channels channels = random.up_to(Channels::last);
    check_layer(op, dense(random.pick({uint8, int8, uint16, int16}), shape, channels), channels,
                random, random.pick({"running", "scan"}));
  }
}

TEST_P(AnyTuning, ReachesEveryKindOfPassOverSeveralTiles) {
  if (target() == Target::scalar) GTEST_SKIP() << "it has no vector kernels";
  const std::int64_t times = repetitions(5);
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(1000) || kind_run_under(times); ++index) {
    ASSERT_LT(index, 20000 * times) << "too few layers reach " << kind_run_under(times);
    Case c = random_layer(index, 12000);
    // Past the usual number, only layers that reach a missing kind are worth running.
    const char* wanted = index < repetitions(1000) ? nullptr : kind_run_under(times);
    if (wanted != nullptr) {
      const Planned trial(c.op, c.layouts, machine_of(target()), unrunnable_kernels(),
                          RandomCosts(random, wanted).kinds());
      if (trial.passes().find(wanted) == std::string::npos) continue;
    }
    c.input = random_data(random, family_of(c.op), c.layouts.input.type, c.layouts.input.shape);
    ASSERT_NO_FATAL_FAILURE(check(c, random, wanted));
  }
}

}  // namespace
}  // namespace respool::test
