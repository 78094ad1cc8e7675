// Which passes plans choose, on every vector target, whether or not this CPU has it.
#include <fstream>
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

// A row lists its usual passes, and those of each target that differs. A change of costs that
// moves a row should be timed, and then recorded there.
TEST_P(Choices, OfEveryRowAreTheRecordedOnes) {
  const auto recorded = nlohmann::json::parse(std::ifstream(RESPOOL_PASSES_FILE));
  const std::vector<bench::Workload> rows = bench::all_workloads();
  EXPECT_EQ(recorded.size(), rows.size());
  for (const bench::Workload& row : rows) {
    const nlohmann::json& choices = recorded.at(row.id);
    const std::string expected = choices.value(name(GetParam()), choices.at("usual"));
    EXPECT_EQ(Planned(row.op, row.layouts, machine_of(GetParam())).passes(), expected) << row.id;
  }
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

}  // namespace
}  // namespace respool::test
