#include "dispatch/pool/pooling.hpp"

namespace respool::pool {

Combine combine_of(const Job& job, const Buffer& src) {
  if (job.problem.power && src.foldings == 0) return Combine::power_sum;
  return job.problem.fold == Fold::max ? Combine::max : Combine::sum;
}

bool is_mean_or_max(const Job& job, const Buffer& src) {
  if (job.problem.mean || job.problem.fold == Fold::max) return true;
  int pooled = 0;
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    const Windows* windows = job.axes[axis].windows;
    if (windows != nullptr && (++pooled > 2 || windows->kernel > kLargestRoundedWindow))
      return false;
  }
  return is_16_bit_integer(job.input.type) && src.type == job.input.type;
}

void offer_walk(const Job& job, const Buffer& src, const TwoAxes& two, bool fits_output,
                Offers& offers) {
  Buffer folded = job.after(src, two.foldings);
  folded.finished = true;
  offer_same_type(job, src, folded, fits_output, offers);
}

DataType type_of_sums(const Job& job, const Buffer& src) {
  const AxisSet summed = job.after(src).folded;
  double terms = 1;
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    const Windows* windows = job.axes[axis].windows;
    if (windows != nullptr && summed[axis]) terms *= static_cast<double>(windows->kernel);
  }
  const bool fits_int32 = job.problem.finish == Finish::divide && terms <= kMostInt32Terms;
  return job.precise(src) && fits_int32 ? DataType::int32 : lane_type(job, src);
}

bool has_indices(const Job& job, const Pass& /*pass*/) { return job.problem.with_indices; }

bool borrows_avx2(const Job& job, const Pass& pass) {
  return is_left_to_avx2(job.vectors, pass.src.type, pass.dst.type, combine_of(job, pass.src));
}

bool has_indices_and_borrows_avx2(const Job& job, const Pass& pass) {
  return has_indices(job, pass) && borrows_avx2(job, pass);
}

void offer_general(const Job& job, const Buffer& src, bool suits_vectors, bool fits_output,
                   Offers& offers) {
  const Buffer folded = job.after(src);
  if (!suits_vectors || !offers.add(folded)) return offer_scalar(job, folded, offers);
  if (fits_output && job.complete(folded)) offers.add(job.output);
}

Pooling pooling(const Builder& builder) {
  const Problem& problem = builder.job.problem;
  return {builder.conversion(), combine_of(builder.job, builder.pass.src), takes_means(builder),
          problem.power.value_or(1)};
}

Positions positions(const Builder& builder) {
  const Pass& pass = builder.pass;
  return {pass.src.positions ? builder.src.size : 0, pass.dst.positions ? builder.dst.size : 0,
          pass.src.positions && builder.job.arithmetic.compares_positions};
}

Status pack_scales(const Builder& builder, const Windows& windows, std::int64_t pixel,
                   const float*& scales) {
  if (!takes_means(builder)) return {};
  const std::int64_t length = windows.out_length * pixel + kMostFloatLanes;
  auto* table = builder.arena.allocate<float>(length);
  if (table == nullptr) return out_of_memory("a plan's tables");
  // Only the windows at either end of a row are cut short, so only those are worked out.
  std::fill_n(table, length, mean_factor(static_cast<double>(windows.kernel)));
  const auto set_if_cut = [&](std::int64_t j) {
    const Window window = windows.at(j);
    std::fill_n(table + j * pixel, pixel, mean_factor(static_cast<double>(window.divisor)));
    return window.count < windows.kernel;
  };
  for (std::int64_t j = 0; j < windows.out_length && set_if_cut(j);) ++j;
  for (std::int64_t j = windows.out_length - 1; j >= 0 && set_if_cut(j);) --j;
  scales = table;
  return {};
}

bool has_quick_maximum(const Builder& builder, const Pooling& params) {
  const Job& job = builder.job;
  return params.is_max() && !params.precise && is_float(job.input.type) &&
         !job.problem.with_indices && !job.vectors.max_keeps_nan &&
         FloatGuard::reports(FloatFlag::invalid);
}

}  // namespace respool::pool
