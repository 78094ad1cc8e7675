// Work and scratch grow with the tensors, whatever the attributes. Nothing here runs a plan.
#include <cmath>

#include "tables/bins.hpp"
#include "tests/planning/layers.hpp"
#include "tests/planning/planned.hpp"
#include "tests/suite.hpp"
#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

using enum DataType;

constexpr double kMostElements = 3e7;

// Each order of magnitude is as likely as the next, and so is 1.
std::int64_t any_length(Random& r, double greatest) {
  return std::llround(std::max(1.0, std::pow(greatest, r.real(-0.15, 1))));
}

template <class Pool>
Pool extreme_windows(Random& r, const Dims& shape) {
  Pool op;
  Dims ends;
  for (std::size_t axis = 2; axis < shape.size(); ++axis) {
    const std::int64_t kernel = r.one_in(4) ? shape[axis] : any_length(r, 3e4);
    const std::int64_t dilation = r.one_in(3) ? any_length(r, 300) : 1;
    const std::int64_t span = (kernel - 1) * dilation + 1;
    op.kernel_shape.push_back(kernel);
    op.dilations.push_back(dilation);
    op.strides.push_back(r.one_in(2) ? 1 : any_length(r, 2.0 * static_cast<double>(span)));
    const std::int64_t pad = r.pick({std::int64_t{0}, span / 2, span - 1, 2 * span});
    op.pads.push_back(pad);
    ends.push_back(std::max(pad, span - shape[axis]));
  }
  for (const std::int64_t end : ends) op.pads.push_back(end);
  return op;
}

Operator extreme_operator(Random& r, const Dims& shape) {
  Dims sizes;
  for (std::size_t axis = 2; axis < shape.size(); ++axis) sizes.push_back(any_length(r, 3e4));
  switch (r.between(0, 8)) {
    case 0:
    case 1:
      return extreme_windows<MaxPool>(r, shape);
    case 2:
      return extreme_windows<AveragePool>(r, shape);
    case 3:
      return extreme_windows<LpPool>(r, shape);
    case 4:
      return AdaptiveMaxPool{sizes};
    case 5:
      return r.one_in(2) ? Operator{AdaptiveAveragePool{sizes}} : GlobalMaxPool{};
    default:
      Resize op{.sizes = sizes, .mode = r.up_to(ResizeMode::area)};
      op.antialias = op.mode != ResizeMode::nearest && r.one_in(2);
      for (std::size_t axis = 2; axis < shape.size(); ++axis)
        op.axes.push_back(static_cast<std::int64_t>(axis));
      return op;
  }
}

double elements(const Dims& shape) {
  double count = 1;
  for (const std::int64_t length : shape) count *= static_cast<double>(length);
  return count;
}

Case extreme_case(Random& r) {
  while (true) {
    Dims shape{r.pick({1, 1, 2}), any_length(r, 300)};
    for (std::int64_t i = r.pick({1, 2, 2, 2, 3}); i > 0; --i) shape.push_back(any_length(r, 3e4));
    Case c{extreme_operator(r, shape)};
    const Dims result = *output_shape(c.op, shape);
    if (std::max(elements(shape), elements(result)) > kMostElements || elements(result) == 0)
      continue;
    const DataType type = std::holds_alternative<LpPool>(c.op)
                              ? float32
                              : r.pick({float32, float32, float16, float64, uint8, int16});
    const Channels channels = r.up_to(Channels::last);
    c.layouts = {dense(type, shape, channels), dense(type, result, channels)};
    const bool is_max = std::holds_alternative<MaxPool>(c.op) ||
                        std::holds_alternative<AdaptiveMaxPool>(c.op) ||
                        std::holds_alternative<GlobalMaxPool>(c.op);
    if (is_max && r.one_in(2)) c.layouts.indices = dense(int64, result, channels);
    return c;
  }
}

// The elements that a call takes up along one axis, over all its tiles.
double turns_along(const Program& program, const Call& call, int index) {
  const Axis& axis = program.axes[index];
  double inputs = 0;
  for (std::int64_t tile = 0; tile < program.tiling[index].tiles; ++tile) {
    if (!axis.folded()) return static_cast<double>(axis.out_length);
    inputs += static_cast<double>(tile_range(axis, program.tiling[index], tile).in_count);
  }
  const auto outputs = static_cast<double>(axis.out_length);
  if (!call.folds[index]) return call.loops.folded[index] ? outputs : inputs;
  if (call.name == std::string("pool/sliding")) return 2 * (inputs + outputs);
  if (call.name == std::string("pool/horizontal_integer_sum")) {
    // Each tile first fills a window.
    return 2 * (outputs + static_cast<double>(program.tiling[index].tiles * axis.windows->kernel));
  }
  if (axis.windows == nullptr) return outputs * static_cast<double>(axis.taps());
  double taps = 0;
  for (std::int64_t j = 0; j < axis.out_length; ++j)
    taps += static_cast<double>(axis.windows->at(j).count);
  return std::max(taps, outputs);
}

// Loads, of one element each, if no pass shared any among its outputs.
double operations(const Program* program) {
  double total = 0;
  for (; program != nullptr; program = program->next) {
    for (const Call* call = program->calls; call != nullptr; call = call->next) {
      double product = 1;
      for (int axis = 0; axis < program->axes.rank; ++axis)
        product *= turns_along(*program, *call, axis);
      total += product;
    }
  }
  return total;
}

class Growth : public testing::TestWithParam<Target> {
 protected:
  // The bounds of docs/limits.md.
  static void check(const Case& c) {
    const Planned planned(c.op, c.layouts, machine_of(GetParam()));
    const double size = elements(c.layouts.input.shape) + elements(c.layouts.output.shape);
    const Resize* resize = std::get_if<Resize>(&c.op);
    const ResizeMode mode = resize != nullptr ? resize->mode : ResizeMode::linear;
    const double radius = mode == ResizeMode::lanczos ? 3 : mode == ResizeMode::cubic ? 2 : 1;
    EXPECT_LE(operations(planned.programs()), 64 * radius * size) << planned.passes() << "\n"
                                                                  << describe(c);
    for (const Program* program = planned.programs(); program != nullptr; program = program->next) {
      EXPECT_LE(static_cast<double>(program->scratch_size), (4 << 20) + 128 * size)
          << planned.passes() << "\n"
          << describe(c);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Growth, testing::ValuesIn(kEveryTarget),
                         testing::PrintToStringParamName());

TEST_P(Growth, IsBoundedForExtremeOperators) {
  Random random(static_cast<std::uint64_t>(setting("RESPOOL_TEST_SEED", 1)));
  for (std::int64_t index = 0; index < repetitions(1000); ++index) check(extreme_case(random));
}

TEST_P(Growth, LeavesUsualLayersAFewMegabytesOfScratch) {
  for (std::int64_t index = 0; index < repetitions(1000); ++index) {
    const Case c = random_layer(index, 100'000'000);
    const Planned planned(c.op, c.layouts, machine_of(GetParam()));
    EXPECT_LE(planned.programs()->scratch_size, 16 << 20) << planned.passes() << "\n"
                                                          << describe(c);
  }
}

TEST_P(Growth, OfACropFollowsWhatItKeeps) {
  for (const Convention convention :
       {Convention::frameworks, Convention::pillow, Convention::opencv}) {
    for (const ResizeMode mode :
         {ResizeMode::nearest, ResizeMode::linear, ResizeMode::lanczos, ResizeMode::area}) {
      Resize op{.sizes = {750, 1000}, .axes = {2, 3}, .mode = mode, .convention = convention};
      const auto work = [&] {
        const Layout input = dense(uint8, {1, 3, 3000, 4000}, Channels::last);
        const Layout output = dense(uint8, *output_shape(op, input.shape), Channels::last);
        return operations(Planned(op, {input, output}, machine_of(GetParam())).programs());
      };
      const double whole = work();
      op.crop = {300, 400, 375, 500};
      EXPECT_LE(work(), 0.02 * whole) << describe(op);
    }
  }
}

Case with_indices(const Operator& op, DataType type, const Dims& shape,
                  Channels channels = Channels::first) {
  const Dims result = *output_shape(op, shape);
  return {op,
          {dense(type, shape, channels), dense(type, result, channels),
           dense(int64, result, channels)}};
}

TEST_P(Growth, IsBoundedWhereOneAxisShrinksAndAnotherGrows) {
  check(with_indices(MaxPool{.kernel_shape = {8000, 8000}, .pads = {0, 7999, 0, 7999}}, float32,
                     {1, 1, 8000, 1}));
  check(with_indices(AdaptiveMaxPool{{2, 20001}}, float32, {1, 1, 20000, 2}));
}

TEST_P(Growth, LeavesGlobalIndicesWithoutAPlaneInScratch) {
  for (const Channels channels : kBothLayouts) {
    for (const DataType type : {uint8, int16, float16, float32, int32, float64}) {
      const Case c = with_indices(GlobalMaxPool{}, type, {1, 8, 2160, 3840}, channels);
      const Planned planned(c.op, c.layouts, machine_of(GetParam()));
      EXPECT_LE(planned.programs()->scratch_size, 4096) << describe(c);
      EXPECT_EQ(planned.programs()->calls->vectorized, GetParam() != Target::scalar);
      if (channels == Channels::first) {
        EXPECT_EQ(planned.programs()->task_count, 8);
      }
    }
  }
}

TEST(GrowthOfTables, AFilterFarWiderThanItsInputIsRefused) {
  const Layouts layouts{{float32, {10}}, {float32, {1}}};
  for (const ResizeMode mode :
       {ResizeMode::linear, ResizeMode::cubic, ResizeMode::lanczos, ResizeMode::area}) {
    const auto plan = [&](Scale scale) {
      const Resize op{.scales = {scale}, .mode = mode, .antialias = true, .output_shape = {1}};
      return Plan::create(op, layouts).status();
    };
    EXPECT_STREQ(plan(Scale(1, 1044)).message(), "");
    EXPECT_TRUE(fails_with(plan(Scale(1, 1045)), StatusCode::unsupported, "below 1/1044"));
    EXPECT_TRUE(fails_with(plan(6e-8F), StatusCode::unsupported, "below 1/1044"));
  }
}

// Boxes of every size and direction, with edges far enough out for float32 to round coarsely.
TEST(GrowthOfTables, TheTapsOfABoxFitTheirRoom) {
  Random r(static_cast<std::uint64_t>(setting("RESPOOL_TEST_SEED", 1)));
  for (std::int64_t index = 0; index < repetitions(1000); ++index) {
    const RoiAlign op{.mode = r.up_to(RoiMode::max), .sampling_ratio = any_length(r, 256)};
    std::vector<Bin> bins(any_length(r, 1 << 14));
    std::vector<BinTap> taps(2 * bins.size() * op.sampling_ratio);
    const BinAxis axis{any_length(r, 1 << 21), std::ssize(bins), bins.data(), taps.data()};
    const auto edge = [&] {
      const auto reach = static_cast<double>(any_length(r, 1 << 21));
      const auto middle = static_cast<double>(r.pick<std::int64_t>({0, axis.length}));
      return static_cast<float>(middle + r.real(-reach, reach));
    };
    const float begin = edge();
    const float end = edge();
    EXPECT_LE(axis.cut(op, begin, end), axis.most_taps(op))
        << describe(op) << " from " << begin << " to " << end << " of " << axis.length << " in "
        << axis.bin_count;
  }
}

}  // namespace
}  // namespace respool::test
