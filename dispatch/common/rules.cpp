#include "dispatch/common/rules.hpp"

namespace respool {

bool converts_in_vectors(const Job& job, const Buffer& src, DataType type) {
  return job.has_vectors() && has_typed_kernel<move::Convert::takes>(job.vectors, src.type, type);
}

bool widens(const Job& job, const Buffer& src) {
  double window = 1;
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    if (!src.folded[axis]) window *= static_cast<double>(job.axes[axis].span());
  }
  return window > kSumBlock && src.type != lane_type(job, src) &&
         converts_in_vectors(job, src, lane_type(job, src));
}

bool has_reversed_output(const Job& job) {
  const int last = job.axes.last();
  const auto is_reversed = [&](int i) { return job.axes[job.output.order[i]].out_stride < 0; };
  return is_reversed(last) || (last > 0 && is_reversed(last - 1));
}

bool is_row_of_pixels(const Job& job, const Buffer& src, int axis) {
  for (int i = job.axes.last(); src.order[i] != axis; --i) {
    if (job.axes[src.order[i]].folded() && !src.folded[src.order[i]]) return false;
  }
  return dense_through(job.axes, src, src.order, axis);
}

bool fits_output_across(const Job& job, const Buffer& src, int axis) {
  const DenseRun run = dense_run(job.axes, job.output, src.order, axis);
  return run.unbroken || run.length > 1;
}

bool fits_output_along(const Job& job, const Buffer& src, int axis) {
  return dense_through(job.axes, job.output, src.order, axis);
}

void offer_folded(const Job& job, const Buffer& folded, bool writes_output, Offers& offers) {
  if (writes_output && job.complete(folded)) offers.add(job.output);
  offers.add(folded);
}

void offer_same_type(const Job& job, const Buffer& src, const Buffer& folded, bool fits_output,
                     Offers& offers) {
  if (fits_output && job.complete(folded) && src.type == job.output.type) {
    offers.add(job.output);
  } else if (src.type == folded.type || job.complete(folded)) {
    offers.add(folded.in_scratch(src.type));
  }
}

void offer_scalar(const Job& job, const Buffer& folded, Offers& offers) {
  offers.add_scalar(job.complete(folded) ? job.output : folded);
}

double cost_of(const Job& job, const Pass& pass, const RowLoop& loop) {
  const double parts = loop.row < loop.lanes ? loop.parts * job.tuning.part : 0;
  const double vectors = std::ceil(loop.row / loop.lanes);
  return elements_in(job.axes, pass.dst) / loop.row *
         (loop.per_row + parts + vectors * loop.per_vector);
}

double widening_cost(const Job& job, const Pass& pass, double row) {
  const DataType lanes = lane_type(job, pass.src);
  return pass.src.type == lanes ? 0 : 30 * std::ceil(row / (4 * lanes_of(job, lanes)));
}

double scalar_cost(const Job& job, const Pass& pass, double taps) {
  const bool folds = pass.dst.foldings > pass.src.foldings && job.problem.fold != Fold::pick;
  return elements_in(job.axes, pass.dst) * (folds ? 20 + 10 * taps : 4 * taps);
}

double row_across(const Job& job, const Pass& pass, int axis) {
  // What a transposition has put in lanes is cut into tiles of a few vectors.
  constexpr std::int64_t kUsualLanes = 32;
  std::int64_t row = pixel_of(job, pass.src, axis);
  if (pass.src.order != job.input.order) row = std::min(row, kUsualLanes);
  if (pass.dst.place == Place::output) {
    row = std::min(row, dense_run(job.axes, pass.dst, pass.src.order, axis).length);
  }
  return static_cast<double>(row);
}

std::int64_t shared_row(const Job& job, const Pass& pass, int limit) {
  if (innermost(job.axes, pass.src) != innermost(job.axes, pass.dst)) return 1;
  return std::min({shared_run(job.axes, pass.src, pass.dst),
                   shared_run(job.axes, pass.dst, pass.src), pixel_of(job, pass.src, limit)});
}

double mapping_cost(const Job& job, const Pass& pass, double work) {
  const std::int64_t row = shared_row(job, pass);
  if (!pass.vectorized || row == 1) return scalar_cost(job, pass, 3 + work);
  return cost_of(
      job, pass,
      {.row = static_cast<double>(row),
       .lanes = lanes_of(job, lane_type(job, pass.src)),
       .per_vector = load_cost(job, pass.src.type) + work + store_cost(job, pass.dst.type),
       .per_row = 4});
}

double taps_of(const Job& job, const Folding& folding) {
  double taps = 1;
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    if (folding.axes[axis]) taps *= static_cast<double>(job.axes[axis].taps());
  }
  return taps;
}

double holding_factor(const Job& job, const Buffer& dst, double lanes) {
  if (dst.place != Place::scratch) return 1;
  // A tile takes whole pixels, up to a long run of memory.
  if (const Axis& channels = job.axes[job.axes.last()];
      !channels.folded() && dst.foldings < job.arithmetic.count) {
    const double run = job.tuning.shortest_run / static_cast<double>(bytes_of(job.input.type));
    lanes = std::max(lanes, std::min(static_cast<double>(channels.out_length), run));
  }
  double bytes = lanes * static_cast<double>(bytes_of(dst.type));
  for (int index = 0; index < job.axes.rank; ++index) {
    const Axis& axis = job.axes[index];
    if (dst.folded[index]) continue;
    bytes *= static_cast<double>(axis.picks != nullptr ? axis.in_length : axis.span());
  }
  return std::max(1.0, bytes / (job.tuning.scratch_bytes * job.tuning.second_level));
}

Needs needs_across(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  const bool has_rows =
      axis < job.arithmetic.innermost() && pass.src.folded[job.arithmetic.innermost()];
  return {.aligned_axis = job.has_vectors() && has_rows ? axis : kNoAxis};
}

Needs whole_pixels(const Job& job, const Buffer& src, int axis) {
  Needs needs;
  for (int i = job.axes.last(); src.order[i] != axis; --i) needs.whole(job.axes, src.order[i]);
  return needs;
}

move::Copy copy_for(const Builder& builder) {
  const Pass& pass = builder.pass;
  const bool prefetches =
      pass.dst.place == Place::output &&
      bytes_in(builder.axes, pass.dst) > builder.job.tuning.unfetched_copy_bytes;
  return {bytes_of(pass.src.type), prefetches, builder.overflows_caches()};
}

}  // namespace respool
