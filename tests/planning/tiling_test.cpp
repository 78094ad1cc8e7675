// How a route's outputs are cut into tiles.
#include <array>

#include "tests/planning/layers.hpp"
#include "tests/planning/planned.hpp"
#include "tests/suite.hpp"

namespace respool::test {
namespace {

using enum DataType;

// Where the taps of an output begin and end.
std::pair<std::int64_t, std::int64_t> taps_of(const Axis& axis, std::int64_t output) {
  if (axis.picks != nullptr) return {axis.picks[output], axis.picks[output] + 1};
  if (axis.filter != nullptr) {
    const std::int32_t* sources = axis.filter->sources + output * axis.filter->pitch;
    return {sources[0], sources[axis.filter->counts[output] - 1] + 1};
  }
  if (axis.windows == nullptr) return {output, output + 1};
  const Window window = axis.windows->at(output);
  return {window.first, window.first + (window.count - 1) * axis.windows->dilation + 1};
}

testing::AssertionResult covers(const AxisTiling& tiling, const Axis& axis) {
  std::int64_t output = 0;
  for (std::int64_t tile = 0; tile < tiling.tiles; ++tile) {
    const Range range = tile_range(axis, tiling, tile);
    bool right = range.out_begin == output && 0 < range.out_count &&
                 range.out_count <= tiling.outputs && range.in_count <= tiling.inputs &&
                 0 <= range.in_begin && range.in_begin + range.in_count <= axis.in_length;
    for (; right && output < range.out_begin + range.out_count; ++output) {
      const auto [begin, end] = taps_of(axis, output);
      right = range.in_begin <= begin && end <= range.in_begin + range.in_count;
    }
    if (!right) return testing::AssertionFailure() << "tile " << tile << " is wrong";
  }
  return testing::AssertionResult(output == axis.out_length) << "it ends at " << output;
}

TEST(Tiling, CoversEachOutputOnceAndHoldsAllOfItsTaps) {
  for (std::int64_t index = 0; index < 600; ++index) {
    const Case layer = random_layer(index, 2'000'000);
    const Planned planned(layer.op, layer.layouts,
                          machine_of(kEveryTarget[index % kEveryTarget.size()]));
    const Program& program = *planned.programs();
    for (int axis = 0; axis < program.axes.rank; ++axis) {
      ASSERT_TRUE(covers(program.tiling[axis], program.axes[axis])) << describe(layer);
    }
  }
}

using Lengths = std::array<std::int64_t, 3>;

// The tile of two passes that double `planes` square planes. The second pass has these needs.
Lengths tile_of(std::int64_t planes, std::int64_t side,
                Needs (*needs)(const Job&, const Pass&) = nullptr, const Tuning& tuning = {}) {
  const Dims sizes{planes, 2 * side, 2 * side};
  Planned planned(Resize{.sizes = sizes, .mode = ResizeMode::linear},
                  {{float32, {planes, side, side}}, {float32, sizes}}, {{}, tuning});
  const Job& job = planned.job();
  const auto costs_nothing = [](const Job& /*job*/, const Pass& /*pass*/) { return 0.0; };
  const PassKind plain{.name = "plain", .offer = nullptr, .cost = costs_nothing};
  const PassKind needy{.name = "needy", .offer = nullptr, .cost = costs_nothing, .needs = needs};
  const std::array route{Pass{&plain, nullptr, job.input, job.after(job.input)},
                         Pass{&needy, nullptr, job.after(job.input), job.output}};
  Tiling tiling;
  EXPECT_TRUE(cut_into_tiles(job.axes, choose_tile_shape(job, route), planned.arena(), tiling));
  return {tiling[0].outputs, tiling[1].outputs, tiling[2].outputs};
}

TEST(Tiling, LeavesASmallTensorWhole) { EXPECT_EQ(tile_of(3, 16), (Lengths{3, 32, 32})); }

// A plane between the passes is 16 by 32 floats, or 2 KB.
TEST(Tiling, TakesAsManyPlanesAsFitTheScratchBudget) {
  EXPECT_EQ(tile_of(1600, 16), (Lengths{16, 32, 32}));
  EXPECT_EQ(tile_of(1600, 16, nullptr, {.scratch_bytes = 8192}), (Lengths{4, 32, 32}));
}

TEST(Tiling, EvensOutTheLastTile) { EXPECT_EQ(tile_of(18, 16), (Lengths{9, 32, 32})); }

TEST(Tiling, CutsRowsApartBeforeItCutsThemShort) {
  const auto [planes, rows, columns] = tile_of(3, 256);
  EXPECT_EQ(planes, 1);
  EXPECT_LT(rows, 512);
  EXPECT_EQ(columns, 512);
}

// 16 planes fit the budget, which would make 17 tiles: one too many for a round of 16 workers.
TEST(Tiling, CutsALongJobIntoRoundsThatKeepManyWorkersBusy) {
  const Tuning slow_memory{.distant_bytes_per_cycle = 1};
  EXPECT_EQ(tile_of(272, 16, nullptr, slow_memory), (Lengths{9, 32, 32}));
  const Tuning fast_memory{.distant_bytes_per_cycle = 100};
  EXPECT_EQ(tile_of(272, 16, nullptr, fast_memory), (Lengths{16, 32, 32}));
}

TEST(Tiling, GivesAPassWhatItNeedsEvenBeyondTheBudget) {
  const auto whole_planes = [](const Job& job, const Pass& /*pass*/) {
    Needs needs;
    needs.whole(job.axes, 1);
    needs.whole(job.axes, 2);
    return needs;
  };
  EXPECT_EQ(tile_of(3, 256, whole_planes), (Lengths{1, 512, 512}));
  const auto sevens = [](const Job& /*job*/, const Pass& /*pass*/) {
    return Needs{.multiple = {7}};
  };
  EXPECT_EQ(tile_of(1600, 16, sevens)[0], 14);
}

}  // namespace
}  // namespace respool::test
