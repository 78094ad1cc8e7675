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

// The documented gaps: a lone row has no neighbours to put in lanes, and 16-bit integers are
// converted a window at a time, which must fit the cache.
bool lacks_vector_kernels(const Job& job) {
  const int axis = job.arithmetic.innermost();
  const double row = axis == kNoAxis ? 0 : static_cast<double>(job.axes[axis].out_length);
  const double outputs = elements_in(job.axes, job.output);
  const double window = elements_in(job.axes, job.input) / outputs;
  return outputs == row || (is_16_bit_integer(job.input.type) && window > 16384);
}

TEST_P(Choices, NeverMoveContiguousElementsOneByOne) {
  int failures = 0;
  for (std::int64_t index = 0; index < 3000 && failures < 5; ++index) {
    const Case layer = random_layer(index, 4'000'000);
    const Planned planned(layer.op, layer.layouts, machine_of(GetParam()));
    if (lacks_vector_kernels(planned.job())) continue;
    if (planned.passes().find("scalar") == std::string::npos) continue;
    ADD_FAILURE() << planned.passes() << "\n" << describe(layer);
    ++failures;
  }
}

}  // namespace
}  // namespace respool::test
