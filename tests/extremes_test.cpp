// Long axes, long windows and odd views take paths that the usual random cases are too small for.
#include <algorithm>

#include "tests/suite.hpp"
#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

using enum DataType;

RESPOOL_SUITE_ON_TARGETS(Extremes);

DataType any_type(Random& r) {
  return r.pick(
      {float32, float32, float32, uint8, uint8, int8, float16, bfloat16, float64, uint16, int16});
}

// Few distinct values make ties, and floats get their NaNs and infinities.
Case pooling_case(Random& r, Family family, const Operator& op, DataType type, const Dims& shape) {
  const Channels channels = r.up_to(Channels::last);
  Case c = dense_case(op, random_data(r, family, type, shape), channels);
  if (family == Family::max_indices)
    c.layouts.indices = dense(int64, c.layouts.output.shape, channels);
  c.placement.at_end = r.one_in(2);
  return c;
}

// `windows` has the attributes that all three operators share.
Case windowed_case(Random& r, const MaxPool& windows, const Dims& shape) {
  const Family family = r.pick({Family::max, Family::max_indices, Family::max_indices,
                                Family::average, Family::average, Family::lp});
  const auto like = [&]<class Pool>(Pool op) {
    op.kernel_shape = windows.kernel_shape;
    op.strides = windows.strides;
    op.pads = windows.pads;
    op.dilations = windows.dilations;
    op.ceil_mode = r.one_in(3);
    return op;
  };
  if (family == Family::lp) {
    const LpPool op = like(LpPool{.p = r.pick({1.0, 2.0})});
    return pooling_case(r, family, op, r.pick({float32, float16, float64}), shape);
  }
  if (family == Family::average) {
    const AveragePool op = like(AveragePool{.count_include_pad = r.one_in(2)});
    return pooling_case(r, family, op, any_type(r), shape);
  }
  const MaxPool op = like(MaxPool{.storage_order = r.between(0, 1)});
  return pooling_case(r, family, op, r.one_in(5) ? r.pick({int32, int64, uint64}) : any_type(r),
                      shape);
}

TEST_P(Extremes, LongResizedAxes) {
  Random r(1);
  for (std::int64_t index = 0; index < repetitions(24); ++index) {
    const std::int64_t inputs = r.between(1, 12);
    const std::int64_t outputs = r.between(4, 12);
    const std::int64_t periods = r.between(8300, 9000) / outputs;
    Dims shape{1, r.pick({1, 1, 2, 3}), r.pick({1, 1, 2}), r.pick({1, 1, 2})};
    const auto axis = static_cast<std::size_t>(r.between(2, 3));
    shape[axis] = inputs * periods;
    Resize op{.sizes = shape, .mode = r.up_to(ResizeMode::cubic)};
    op.sizes[5 - axis] = r.pick({1, 2});
    op.sizes[axis] = outputs * periods;
    op.antialias = op.mode != ResizeMode::nearest && r.one_in(2);
    op.exclude_outside = r.one_in(2);
    if (r.one_in(4)) {
      // A quarter of the outputs lie before the input.
      op.coordinate_transformation_mode = CoordinateMode::tf_crop_and_resize;
      op.roi = {0, 0, 0, 0, 1, 1, 1, 1};
      op.roi[axis] = -1.0F / 3;
      shape[axis] += 1;
      op.sizes[axis] = 2 * outputs * periods + 1;
    }
    Case c = dense_case(op, noise(any_type(r), shape), r.up_to(Channels::last));
    c.placement.at_end = r.one_in(2);
    ASSERT_TRUE(keeps_promises(c));
  }
}

TEST_P(Extremes, LongRowsThatNeverRepeat) {
  Random r(7);
  for (std::int64_t index = 0; index < repetitions(12); ++index) {
    Resize op{.sizes = {1, r.between(1, 2), r.pick({8209, 8219, 8221})},
              .mode = r.pick({ResizeMode::linear, ResizeMode::cubic})};
    op.antialias = r.one_in(3);
    if (r.one_in(4)) {
      op.coordinate_transformation_mode = CoordinateMode::tf_crop_and_resize;
      op.roi = {0, 0, 1, 1, 1, 0};
    }
    const Dims shape{1, op.sizes[1], r.between(3000, r.pick({9000, 12000, 30000}))};
    Case c = dense_case(op, noise(r.pick({float32, float32, float16, int16}), shape));
    c.placement.at_end = r.one_in(2);
    ASSERT_TRUE(keeps_promises(c));
  }
}

// Their outputs outgrow the cache, where the rows are written in order.
TEST_P(Extremes, WideEnlargedPlanes) {
  for (const DataType type : {float32, uint16}) {
    const Resize op{.sizes = {1, 1, 250, 2111}, .mode = ResizeMode::linear};
    ASSERT_TRUE(keeps_promises(dense_case(op, noise(type, {1, 1, 61, 500}))));
  }
}

TEST_P(Extremes, LongPooledAxes) {
  Random r(2);
  for (std::int64_t index = 0; index < repetitions(24); ++index) {
    const std::int64_t kernel = r.pick({2, 3, 5, 11, 19});
    const std::int64_t stride = r.pick({1, 1, 2, 3});
    const MaxPool windows{.kernel_shape = {kernel},
                          .strides = {stride},
                          .pads = {r.between(0, 2 * kernel), r.between(0, 2 * kernel)},
                          .dilations = {r.pick({1, 1, 2})}};
    const Dims shape{1, r.pick({1, 1, 2}), stride * r.between(8300, 9000) + r.between(0, 2)};
    ASSERT_TRUE(keeps_promises(windowed_case(r, windows, shape)));
  }
}

TEST_P(Extremes, LongOverlappingWindows) {
  Random r(3);
  for (std::int64_t index = 0; index < repetitions(120); ++index) {
    const std::int64_t kernel = r.one_in(4) ? r.between(65, 200) : r.between(17, 40);
    const std::int64_t dilation = r.pick({1, 1, 1, 2, 3});
    const std::int64_t span = kernel * dilation;
    const std::int64_t other = r.pick({1, 2, 3});
    MaxPool windows{.kernel_shape = {kernel, other},
                    .strides = {r.pick({1, 1, 2, 3}), 1},
                    .pads = {r.between(0, span + 3), 0, r.between(0, span + 3), 1},
                    .dilations = {dilation, 1}};
    Dims shape{1, kernel > 64 ? r.pick({1, 5}) : r.pick({1, 3, 9, 20, 70}),
               span + r.between(0, span), other};
    if (r.one_in(2)) {
      for (Dims* pair :
           {&windows.kernel_shape, &windows.strides, &windows.pads, &windows.dilations}) {
        std::swap((*pair)[0], (*pair)[1]);
      }
      std::swap(windows.pads[2], windows.pads[3]);
      std::swap(shape[2], shape[3]);
    }
    ASSERT_TRUE(keeps_promises(windowed_case(r, windows, shape)));
  }
}

// The axis that grows is folded last, whichever that is, and ties must not notice.
TEST_P(Extremes, IndicesWhereOneAxisShrinksAndAnotherGrows) {
  Random r(4);
  for (std::int64_t index = 0; index < repetitions(60); ++index) {
    const Dims shape{1, r.pick({1, 2, 17}), r.between(30, 60), r.between(1, 3)};
    const std::int64_t wide = r.between(20, 40);
    const MaxPool padded{.kernel_shape = {shape[2] - r.between(0, 2), wide},
                         .pads = {0, wide - 1, 0, wide - r.between(0, 1)},
                         .storage_order = r.between(0, 1)};
    const Operator op = r.one_in(2) ? Operator{padded} : AdaptiveMaxPool{{r.between(1, 3), wide}};
    ASSERT_TRUE(keeps_promises(pooling_case(r, Family::max_indices, op, any_type(r), shape)));
  }
}

TEST_P(Extremes, WindowsTooLargeToConvertInScratch) {
  Random r(5);
  for (std::int64_t index = 0; index < repetitions(40); ++index) {
    const std::int64_t channels = r.pick({1, 1, 2, 3, 8, 50});
    const Dims shape{1, channels, r.between(60, 90),
                     r.between(300, 400) / std::min<std::int64_t>(channels, 16)};
    const Family family =
        r.pick({Family::max, Family::max_indices, Family::max_indices, Family::average});
    const Dims bins{r.pick({1, 1, 2}), 1};
    const bool averages = family == Family::average;
    const Operator op = averages ? Operator{AdaptiveAveragePool{bins}} : AdaptiveMaxPool{bins};
    const DataType type = !averages && r.one_in(3) ? r.pick({int32, uint32, int64}) : any_type(r);
    ASSERT_TRUE(keeps_promises(pooling_case(r, family, op, type, shape)));
  }
}

// Such as BGR seen as RGB, a mirror image, and RGBA without its alpha.
Layout odd_view(Random& r, const Layout& whole, bool may_have_gaps) {
  Dims larger = whole.shape;
  if (may_have_gaps && r.one_in(3)) ++larger[1];
  Layout view = channels_last(whole.type, larger);
  if (r.one_in(3)) {
    const Dims& shape = whole.shape;
    view.strides = {shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1};
  }
  view.shape = whole.shape;
  for (std::int64_t& stride : view.strides) stride *= r.one_in(3) ? -1 : 1;
  return view;
}

Case odd_case(Random& r) {
  const Dims shape{1, r.pick({1, 2, 3, 3, 3, 4, 9}), r.between(3, 9), r.between(3, 90)};
  const DataType type = r.one_in(2) ? uint8 : any_type(r);
  const Dims sizes{1, shape[1], r.between(2, 12), r.between(2, 120)};
  Resize resize{.sizes = sizes, .mode = r.up_to(ResizeMode::cubic)};
  resize.antialias = resize.mode != ResizeMode::nearest && r.one_in(3);
  const Operator pool =
      r.one_in(2) ? Operator{MaxPool{.kernel_shape = {2, 3}}} : AveragePool{.kernel_shape = {3, 2}};
  const bool resizes = !r.one_in(4);
  Case c = dense_case(resizes ? resize : pool, noise(type, shape));
  if (resizes && r.one_in(3)) add_random_fusion(r, sizes, c);
  Layout& output = c.layouts.output;
  c.layouts.input = odd_view(r, c.layouts.input, true);
  output = r.one_in(3) ? odd_view(r, output, false)
                       : dense(output.type, output.shape, r.up_to(Channels::last));
  c.placement.at_end = r.one_in(2);
  return c;
}

TEST_P(Extremes, ReversedAndPartialPixels) {
  Random r(6);
  for (std::int64_t index = 0; index < repetitions(400); ++index)
    ASSERT_TRUE(keeps_promises(odd_case(r)));
}

}  // namespace
}  // namespace respool::test
