// Costs and Tunings decide only speed. Random ones send small cases down unusual routes, in many
// tiles, and each must still give the oracle's answer and the usual plan's bits.
#include <cstring>
#include <map>
#include <string_view>

#include "dispatch/families.hpp"
#include "dispatch/labels/family.hpp"
#include "dispatch/run/execute.hpp"
#include "tests/planning/layers.hpp"
#include "tests/planning/planned.hpp"
#include "tests/suite.hpp"
#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

double free_of_cost(const Job& /*job*/, const Pass& pass) { return pass.vectorized ? 0 : 1e9; }

// Makes a few kinds of pass free: the one called `wanted`, if that is set.
EditKind random_costs(Random& r, const char* wanted) {
  return [&r, wanted](PassKind& kind) {
    if (wanted != nullptr ? std::string_view(wanted) == kind.name : r.one_in(4))
      kind.cost = free_of_cost;
  };
}

Tuning random_tuning(Random& r, Tuning tuning) {
  tuning.tensor_bytes = r.pick({64, 512, 4096});
  tuning.scratch_bytes = r.pick({tuning.tensor_bytes, tuning.scratch_bytes});
  tuning.shortest_run = r.pick({1, 64, 400});
  tuning.longest_whole_row = r.pick({1, 16, 100});
  tuning.cached_bytes = r.pick({0.0, tuning.cached_bytes});
  tuning.unfetched_output_bytes = r.pick({0.0, tuning.unfetched_output_bytes});
  tuning.unfetched_copy_bytes = tuning.unfetched_output_bytes;
  tuning.uncached_bytes = r.pick({0.0, tuning.uncached_bytes});
  tuning.hides_work_behind_stores = r.one_in(2);
  tuning.few_streams = r.one_in(2);
  tuning.has_cheap_ring = r.one_in(2);
  return tuning;
}

// For the choice of data.
Family family_of(const Operator& op) {
  return std::holds_alternative<Resize>(op) ? Family::linear : Family::average;
}

class AnyTuning : public OnTarget {
 protected:
  static std::string fault_of(const Case& c, const Runner& runner) {
    const GuardedBytes scratch(runner.scratch_size, {.at_end = c.placement.at_end});
    std::memset(scratch.bytes().data(), 0xFF, scratch.bytes().size());
    const Outcome outcome = Stage(c).run([&](const Buffers& buffers) {
      return runner.run(0, runner.task_count, buffers, scratch.bytes().data());
    });
    std::string fault = wrong_answer(c.answer(), outcome);
    if (!fault.empty() || !matches_scalar(c.op, target())) return fault;
    return different_bits(outcome, outcome_of(c));
  }

  void check(const Case& c, Random& random, const char* wanted = nullptr) {
    SCOPED_TRACE(describe(c));
    Machine machine = machine_of(target());
    machine.tuning = random_tuning(random, machine.tuning);
    const Planned planned(c.op, c.layouts, machine, target(), random_costs(random, wanted));
    if (planned.programs() == nullptr) return;

    ASSERT_EQ(fault_of(c, Executor(planned.programs())), "") << planned.passes();
    const Program& program = *planned.programs();
    for (const Call* call = program.calls; call != nullptr; call = call->next) {
      if (!call->vectorized || program.tile_count == 1) continue;
      ++tiled_runs_[call->name];
      if (call->variant != nullptr) ++tiled_runs_[std::string(call->name) + ":" + call->variant];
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

  static bool has_every_kind() {
    return target() != Target::scalar && machine_of(target()).vectors.specialised;
  }

  // A kind whose vector kernel has run over several tiles fewer times than this, or null.
  const char* kind_run_under(std::int64_t times) {
    if (!has_every_kind()) return nullptr;
    for (const Fold fold : {Fold::pick, Fold::weigh, Fold::sum}) {
      for (const PassKind* kind : respool::family_of({.fold = fold}).kinds) {
        if (tiled_runs_[kind->name] < times) return kind->name;
      }
    }
    return nullptr;
  }

  std::int64_t tiled_runs(const char* kind) { return tiled_runs_[kind]; }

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

TEST_P(AnyTuning, KeepsThePromisesOfLabels) {
  Random random(1);
  for (const Family family : {Family::argmax, Family::threshold, Family::padded}) {
    for (std::int64_t index = 0; index < repetitions(200); ++index) {
      ASSERT_NO_FATAL_FAILURE(check(generate(family, index), random));
    }
  }
  if (target() == Target::scalar || repetitions(200) < 200) return;
  for (const PassKind* kind : labels::kKinds) EXPECT_GE(tiled_runs(kind->name), 5) << kind->name;
}

TEST_P(AnyTuning, KeepsThePromisesOfFrames) {
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(300); ++index) {
    const Case c = generate(Family::frame, index);
    Machine machine = machine_of(target());
    machine.tuning = random_tuning(random, machine.tuning);
    const PlannedFrame planned(std::get<ResizeYuv>(c.op), c.layouts, machine, target());
    ASSERT_EQ(fault_of(c, planned.runner()), "") << planned.passes() << "\n" << describe(c);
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
      resize(ResizeMode::nearest, {1, count, 2, 4}, {1, count, 3, width}, Channels::last,
             "move/copy");
      resize(ResizeMode::linear, {1, count, 2, 4}, {1, count, 3, width}, Channels::last,
             "filter/pixels");
    }
    resize(ResizeMode::nearest, {1, 2, 3, count}, {1, 2, 6, 2 * count}, Channels::first,
           "nearest/permute");
    resize(ResizeMode::linear, {1, 2, 3, count}, {1, 2, 7, 3 * count}, Channels::first,
           "filter/planes_strips");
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
    resize(wide, narrow, "filter/planes_rows");
    resize(narrow, wide, "filter/planes_strips");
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
                Channels::first, random, random.pick({"filter/planes_rows", "filter/horizontal"}));
  }
}

// The further apart the outputs lie, the more loads a vector of them needs.
TEST_P(AnyTuning, KeepsThePromisesOnStrongShrinksOfIntegers) {
  using enum DataType;
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(200); ++index) {
    const DataType type = random.pick({uint8, int8, uint16, int16});
    const Dims to{1, random.pick({1, 1, 2, 3, 4}), random.between(1, 20), random.between(1, 50)};
    const std::int64_t tenths = random.pick({random.between(11, 40), random.between(40, 220)});
    const Dims from{1, to[1], to[2] * random.between(1, 3) + 1, to[3] * tenths / 10 + 1};
    const ResizeMode mode = random.pick(
        {ResizeMode::nearest, ResizeMode::linear, ResizeMode::linear, ResizeMode::cubic});
    const bool keeps_type =
        mode == ResizeMode::nearest || (bytes_of(type) == 2 && random.one_in(2));
    Case c{Resize{.sizes = to, .mode = mode},
           {dense(type, from, Channels::last),
            dense(keeps_type ? type : float32, to, Channels::last)}};
    c.input = random_data(random, Family::linear, type, from);
    c.placement.at_end = random.one_in(2);
    ASSERT_NO_FATAL_FAILURE(
        check(c, random, mode == ResizeMode::nearest ? "nearest/permute" : "filter/planes_sparse"));
  }
  if (!has_every_kind() || repetitions(200) < 200) return;
  EXPECT_GE(tiled_runs("filter/planes_sparse"), 20);
  EXPECT_GE(tiled_runs("nearest/permute:sparse") + tiled_runs("nearest/permute:one_by_one"), 5);
}

// Each size of pixel, at ratios that take every other column, a few from a window, or one.
TEST_P(AnyTuning, KeepsThePromisesOnSparsePicks) {
  using enum DataType;
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(200); ++index) {
    const Dims to{1, random.pick({1, 1, 2, 3, 4}), random.between(17, 24), random.between(1, 80)};
    const std::int64_t tenths = random.pick({20, 20, 25, 30, 65, 170});
    const Dims from{1, to[1], 2 * to[2], to[3] * tenths / 10 + random.pick({0, 0, 1})};
    const Resize op{.sizes = to,
                    .coordinate_transformation_mode =
                        random.pick({CoordinateMode::half_pixel, CoordinateMode::align_corners}),
                    .nearest_mode = random.pick({NearestMode::floor, NearestMode::ceil})};
    const DataType type = random.pick({uint8, uint8, uint16, float32});
    Case c{op, {dense(type, from, Channels::last), dense(type, to, Channels::last)}};
    c.input = random_data(random, Family::linear, type, from);
    c.placement.at_end = random.one_in(2);
    ASSERT_NO_FATAL_FAILURE(check(c, random, "nearest/permute"));
  }
  if (!has_every_kind() || repetitions(200) < 200) return;
  for (const char* variant :
       {"nearest/permute:halved", "nearest/permute:sparse", "nearest/permute:one_by_one"}) {
    EXPECT_GE(tiled_runs(variant), 3) << variant;
  }
}

// A window then feeds so few outputs that AVX2 puts two Patches in a vector.
TEST_P(AnyTuning, KeepsThePromisesOnStrongShrinksOfBytes) {
  using enum ResizeMode;
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(100); ++index) {
    const Dims to{1, random.between(1, 5), random.between(33, 40), random.between(1, 30)};
    const Dims from{1, to[1], to[2] * random.between(1, 3) + 1,
                    to[3] * random.between(25, 120) / 10 + 1};
    Case c{
        Resize{.sizes = to, .mode = random.pick({linear, cubic, lanczos, area})},
        {dense(DataType::uint8, from, Channels::last), dense(DataType::uint8, to, Channels::last)}};
    c.input = random_data(random, Family::linear, DataType::uint8, from);
    c.placement.at_end = random.one_in(2);
    ASSERT_NO_FATAL_FAILURE(check(c, random, "filter/horizontal_bytes"));
  }
  if (target() != Target::avx2 || repetitions(100) < 100) return;
  EXPECT_GE(tiled_runs("filter/horizontal_bytes:half_patches"), 10);
}

TEST_P(AnyTuning, KeepsThePromisesOnEnlargedPictures) {
  using enum DataType;
  using enum ResizeMode;
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(60); ++index) {
    const Dims from{1, random.pick({1, 1, 1, 2}), random.between(7, 12),
                    random.pick({random.between(7, 40), random.between(130, 200)})};
    const auto grown = [&](int axis) { return from[axis] * random.between(12, 30) / 10 + 1; };
    check_layer(Resize{.sizes = {1, from[1], grown(2), grown(3)},
                       .mode = random.pick({linear, cubic, lanczos})},
                dense(random.pick({uint16, int16, float32, float16}), from, Channels::last),
                Channels::last, random, "filter/planes_strips");
  }
  if (!has_every_kind() || repetitions(60) < 60) return;
  EXPECT_GE(tiled_runs("filter/planes_strips"), 20);
}

TEST_P(AnyTuning, KeepsThePromisesOnShortDoubledRows) {
  Random random(1);
  for (const DataType type : {DataType::uint8, DataType::uint16, DataType::float32}) {
    for (std::int64_t width = 3; width < 70; ++width) {
      const Dims shape{1, 3, random.between(1, 6), width};
      check_layer(Resize{.sizes = {1, 3, 2 * shape[2] + random.pick({0, 0, -1, 3}), 2 * width}},
                  dense(type, shape, Channels::first), Channels::first, random, "nearest/permute");
    }
  }
}

Operator random_mean_or_max(Random& random, std::int64_t height, std::int64_t width) {
  const auto pad = [&] { return random.between(0, width - 1); };
  const AveragePool mean{.kernel_shape = {height, width},
                         .strides = {random.pick({1, 1, 1, 2, 4}), random.pick({1, 1, 2})},
                         .pads = {pad(), pad(), pad(), pad()},
                         .ceil_mode = random.one_in(2),
                         .count_include_pad = random.one_in(2)};
  if (random.one_in(2)) return mean;
  return MaxPool{.kernel_shape = mean.kernel_shape,
                 .strides = mean.strides,
                 .pads = mean.pads,
                 .ceil_mode = mean.ceil_mode};
}

// Wide pixels are walked in many pieces. A tall window must keep the order of a sliding sum.
TEST_P(AnyTuning, KeepsThePromisesOnWidePooledPixels) {
  using enum DataType;
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(48); ++index) {
    const std::int64_t kernel = random.pick({3, 5, 7});
    const std::int64_t height = random.pick<std::int64_t>({kernel, kernel, kernel, 17});
    const Operator op = random_mean_or_max(random, height, kernel);
    const Dims shape{1, random.pick({12, 24, 100, 264}), height + random.between(0, height - 1),
                     kernel + random.between(0, 2)};
    check_layer(op,
                dense(random.pick({float32, float32, float16, bfloat16, uint16, int16}), shape,
                      Channels::last),
                Channels::last, random, "pool/pixels");
  }
}

// The widest pixels here take two turns through the ring.
TEST_P(AnyTuning, KeepsThePromisesOnPixelsPooledInOrder) {
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(48); ++index) {
    const std::int64_t kernel = random.pick({3, 5});
    const Operator op = random_mean_or_max(random, kernel, kernel);
    const Dims shape{1, random.pick({256, 272, 1040}), kernel + random.between(0, 3),
                     kernel + random.between(0, 2)};
    check_layer(op, dense(DataType::float32, shape, Channels::last), Channels::last, random,
                "pool/pixels");
  }
  if (machine_of(target()).vectors.bytes <= 16 || repetitions(48) < 48) return;
  EXPECT_GE(tiled_runs("pool/pixels:in_order"), 5);
}

TEST_P(AnyTuning, KeepsThePromisesOnBlocksOfChannels) {
  Random random(1);
  for (const std::int64_t channels : {8, 9}) {
    const Layout input = dense(DataType::float32, {3, channels, 7, 9}, Channels::last);
    const MaxPool max{.kernel_shape = {2, 2}, .strides = {2, 2}, .ceil_mode = true};
    check_layer(max, input, Channels::last, random, "pool/vertical");
    check_layer(AveragePool{.kernel_shape = {4, 1}}, input, Channels::last, random,
                "pool/vertical");
  }
}

// Each count of vectors ends its rows in its own way, and a sum restarts after 64 pixels.
TEST_P(AnyTuning, KeepsThePromisesOnGlobalPoolsOfAnyWidth) {
  using enum DataType;
  Random random(1);
  for (std::int64_t channels = 21; channels < 280; channels += 8) {
    const Dims shape{random.between(1, 2), channels + random.pick({0, 3}), random.between(4, 12),
                     random.between(5, 12)};
    check_layer(GlobalMaxPool{}, dense(float32, shape, Channels::last), Channels::last, random,
                "pool/vertical");
    for (const DataType type : {float32, float16, bfloat16, uint16, int16}) {
      check_layer(GlobalAveragePool{}, dense(type, shape, Channels::last), Channels::last, random,
                  "pool/vertical");
    }
  }
}

// One loop takes each of these means, by reciprocals whose errors must not move a tie.
TEST_P(AnyTuning, RoundsSmallMeansOf16BitIntegersExactly) {
  Random random(1);
  const auto kinds = {"pool/pixels", "pool/planes_stride1", "pool/planes_stride2",
                      "pool/planes_any_stride"};
  for (std::int64_t index = 0; index < repetitions(200); ++index) {
    const std::int64_t width = random.pick({2, 3, 3, 3, 4, 5, 5, 6});
    const Dims kernel{random.one_in(3) ? random.between(2, 6) : width, width};
    const std::int64_t stride = random.pick({1, 1, 2, 2, 3});
    const auto pad = [&](int axis) { return random.between(0, kernel[axis] - 1); };
    const AveragePool op{.kernel_shape = kernel,
                         .strides = {stride, stride},
                         .pads = {pad(0), pad(1), pad(0), pad(1)},
                         .ceil_mode = random.one_in(2),
                         .count_include_pad = random.one_in(3)};
    const Dims shape{1, random.pick({1, 3, 8, 21, 70}), random.between(6, 9),
                     random.between(6, 50)};
    const Channels channels = random.up_to(Channels::last);
    check_layer(op, dense(random.pick({DataType::uint16, DataType::int16}), shape, channels),
                channels, random, std::data(kinds)[index % kinds.size()]);
  }
  if (!machine_of(target()).vectors.narrow_floats || target() == Target::scalar ||
      repetitions(200) < 200)
    return;
  for (const char* kind : kinds) EXPECT_GE(tiled_runs(kind), 4) << kind;
}

TEST_P(AnyTuning, RoundsHalvedPlanesOf16BitIntegersExactly) {
  Random random(1);
  for (const DataType type : {DataType::uint16, DataType::int16}) {
    for (std::int64_t width = 2; width < 2 * repetitions(90); width += 3) {
      check_layer(AveragePool{.kernel_shape = {2, 2}, .strides = {2, 2}},
                  dense(type, {1, 2, 7, width}, Channels::first), Channels::first, random,
                  "pool/planes_stride2");
    }
  }
  if (!has_every_kind() || !machine_of(target()).vectors.narrow_floats || repetitions(90) < 90)
    return;
  EXPECT_GE(tiled_runs("pool/planes_stride2"), 20);
}

TEST_P(AnyTuning, KeepsRunningSumsExact) {
  Random random(1);
  for (std::int64_t index = 0; index < repetitions(200); ++index) {
    using enum DataType;
    Dims kernel{random.pick({1, 1, 2, 5, 9, 24}), random.between(5, 40)};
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
                random, random.pick({"pool/sliding", "pool/horizontal_integer_sum"}));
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
      const Planned trial(c.op, c.layouts, machine_of(target()), Target::automatic,
                          random_costs(random, wanted));
      if (trial.passes().find(wanted) == std::string::npos) continue;
    }
    c.input = random_data(random, family_of(c.op), c.layouts.input.type, c.layouts.input.shape);
    ASSERT_NO_FATAL_FAILURE(check(c, random, wanted));
  }
}

}  // namespace
}  // namespace respool::test
