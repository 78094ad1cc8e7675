// Pooling across rows.
#include "kernels/vector/across.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

template <class Fold, class In, class Out, class Work = float>
void pool(const Block& given, const Setup& setup) {
  const Block block = given;
  const Fold fold{setup.power};
  const std::ptrdiff_t spacing =
      setup.windows->most_taps() > 1 ? setup.windows->dilation * block.rows.src_stride : 0;
  with_fitting_vector(hn::ScalableTag<Work>{}, block.columns.count, [&](auto d) RESPOOL_BODY {
    for (std::int64_t j = 0; j < block.rows.count; ++j) {
      const Run& run = block.runs[j];
      const WindowTaps taps{block.src + run.first * block.rows.src_stride, spacing, run.count,
                            run.scale};
      fold_row<In, Out>(d, fold, taps, block.dst + j * block.rows.dst_stride, block.columns.count);
    }
  });
}

}  // namespace
}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();

respool::Kernel respool::RESPOOL_TARGET::find_pool(const Setup& setup) {
  using OnlyFloat = Types<float>;
  switch (setup.op) {
    case Op::sum:
      return find_conversion<AllTypes, FloatTypes>(
          setup, []<class In, class Out>() { return pool<Sum<false>, In, Out>; });
    case Op::power_sum:
      return find_conversion<FloatTypes, OnlyFloat>(
          setup, []<class In, class Out>() { return pool<Sum<true>, In, Out>; });
    case Op::max_of_numbers:
      return find_conversion<OnlyFloat, OnlyFloat>(
          setup, []<class In, class Out>() { return pool<Max<false>, In, Out>; });
    default:
      if (is_8_bit_integer(setup.src_type) && setup.dst_type == setup.src_type) {
        return ByteTypes::find(setup.src_type, []<class T>() { return pool<Max<false>, T, T, T>; });
      }
      return find_conversion<FloatTypes, FloatTypes>(
          setup, []<class In, class Out>() { return pool<Max<true>, In, Out>; });
  }
}
