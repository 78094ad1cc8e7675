// Which passes plans choose, on every vector target, whether or not this CPU has it.
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <nlohmann/json.hpp>

#include "tests/planning/layers.hpp"
#include "tests/planning/planned.hpp"
#include "tests/suite.hpp"
#include "workloads/workload.hpp"

namespace respool::test {
namespace {

class Choices : public testing::TestWithParam<Target> {};

INSTANTIATE_TEST_SUITE_P(, Choices, testing::ValuesIn(kEveryTarget.begin() + 1, kEveryTarget.end()),
                         testing::PrintToStringParamName());

// For each row, its usual passes, and those of each target that differs.
nlohmann::ordered_json choices_now() {
  nlohmann::ordered_json rows;
  for (const bench::Workload& row : bench::all_workloads()) {
    const auto passes = [&](Target target) {
      return Planned(row.op, row.layouts, machine_of(target)).passes();
    };
    const std::string usual = rows[row.id]["usual"] = passes(Target::avx2);
    for (const Target target : std::span(kEveryTarget).subspan(1)) {
      if (passes(target) != usual) rows[row.id][name(target)] = passes(target);
    }
  }
  return rows;
}

// A change of costs that moves a row should be timed. Then run this with RESPOOL_RECORD_PASSES set.
TEST(ChoicesOfEveryRow, AreTheRecordedOnes) {
  const nlohmann::ordered_json now = choices_now();
  if (std::getenv("RESPOOL_RECORD_PASSES") != nullptr) {
    std::ofstream file(RESPOOL_PASSES_FILE);
    const char* separator = "{\n ";
    for (const auto& row : now.items()) {
      file << std::exchange(separator, ",\n ") << std::quoted(row.key()) << ": " << row.value();
    }
    file << "\n}\n";
    GTEST_SKIP() << "recorded";
  }
  const auto recorded = nlohmann::ordered_json::parse(std::ifstream(RESPOOL_PASSES_FILE));
  EXPECT_EQ(recorded.size(), now.size());
  for (const auto& row : now.items()) EXPECT_EQ(row.value(), recorded.at(row.key())) << row.key();
}

// A short lone row has no neighbours to put in lanes, and a reversed axis is not contiguous.
bool lacks_vector_kernels(const Case& layer, const Program& program) {
  const Dims& strides = layer.layouts.input.strides;
  int row = program.axes.last();
  while (row > 0 && !program.axes[row].folded()) --row;
  return oracle::count(layer.layouts.output.shape) == program.axes[row].out_length ||
         (!strides.empty() && strides[1] < 0);
}

TEST_P(Choices, NeverMoveContiguousElementsOneByOne) {
  int failures = 0;
  for (std::int64_t index = 0; index < 3000 && failures < 5; ++index) {
    const Case layer = random_layer(index, 4'000'000);
    const Planned planned(layer.op, layer.layouts, machine_of(GetParam()));
    if (lacks_vector_kernels(layer, *planned.programs())) continue;
    if (planned.passes().find("scalar") == std::string::npos) continue;
    ADD_FAILURE() << planned.passes() << "\n" << describe(layer);
    ++failures;
  }
}

TEST_P(Choices, MoveReversedPicturesInVectors) {
  const Machine& machine = machine_of(GetParam());
  for (const DataType type : {DataType::uint8, DataType::float16, DataType::float32}) {
    // BGR, a mirror image, both, and RGBA without its alpha, which takes masks.
    for (const Dims& strides : {Dims{0, -1, 1920, 3}, Dims{0, 1, 1920, -3}, Dims{0, -1, -1920, -3},
                                Dims{0, 1, 2560, 4}}) {
      if (strides[3] == 4 && !machine.vectors.masks) continue;
      const Layout input{type, {1, 3, 480, 640}, strides};
      for (const Operator& op : std::initializer_list<Operator>{
               Resize{.sizes = {1, 3, 224, 224}},
               Resize{.sizes = {1, 3, 224, 224}, .mode = ResizeMode::linear},
               Resize{.sizes = {1, 3, 100, 100}, .mode = ResizeMode::cubic, .antialias = true},
               Resize{.sizes = {1, 3, 700, 900}, .mode = ResizeMode::cubic},
               AveragePool{.kernel_shape = {3, 3}},
               MaxPool{.kernel_shape = {2, 2}, .strides = {2, 2}}}) {
        for (const Channels channels : kBothLayouts) {
          const Case c{op, {input, dense(type, *output_shape(op, input.shape), channels)}};
          const std::string passes = Planned(op, c.layouts, machine).passes();
          EXPECT_EQ(passes.find("scalar"), std::string::npos) << passes << "\n" << describe(c);
        }
      }
    }
  }
}

// A pass that converts the whole input, or sums in float64, would take several times as long.
TEST_P(Choices, ShrinkSixteenBitPicturesInFloat32Registers) {
  using enum ResizeMode;
  for (const DataType type : {DataType::uint16, DataType::int16}) {
    for (const ResizeMode mode : {linear, cubic, lanczos}) {
      for (const bool antialias : {false, true}) {
        const Resize op{.sizes = {224, 224}, .mode = mode, .antialias = antialias};
        const Planned planned(op, {{type, {1080, 1920}}, {type, {224, 224}}},
                              machine_of(GetParam()));
        EXPECT_TRUE(planned.passes().starts_with("filter/")) << planned.passes();
        EXPECT_FALSE(planned.job().problem.precise) << name(mode) << " of " << name(type);
      }
    }
  }
}

}  // namespace
}  // namespace respool::test
