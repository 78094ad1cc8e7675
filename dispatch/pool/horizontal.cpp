// Pooling within rows at stride 1 or 2, from scratch that holds the rows' padding.
#include "kernels/pool/horizontal.hpp"

#include <limits>

#include "dispatch/pool/family.hpp"
#include "dispatch/pool/pooling.hpp"
#include "kernels/common/elements.hpp"
#include "kernels/common/moves.hpp"

namespace respool::pool {
namespace {
namespace horizontal {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || src.place != Place::scratch || job.problem.with_indices ||
      folding->in_lanes || folding->slides || !folding->alone() || src.type != job.work_type(src)) {
    return;
  }
  const int axis = folding->axis;
  const Windows& windows = *job.axes[axis].windows;
  const std::int64_t pixel = pixel_of(job, src, axis);
  // The kernel sums a window as one block, and long padding would crowd the scratch.
  if (pixel >= kNarrowestRow || windows.adaptive || windows.stride > (pixel == 1 ? 2 : 1) ||
      windows.kernel > kSumBlock || windows.span() > 4 * kSumBlock || !windows.none_outside() ||
      !fits_row_table(job.axes[axis], pixel) || !is_row_of_pixels(job, src, axis)) {
    return;
  }
  offer_folded(job, job.after(src), fits_output_along(job, src, axis), offers);
}

double cost(const Job& job, const Pass& pass) {
  const int index = job.next(pass.src)->axis;
  const Axis& axis = job.axes[index];
  const auto row = static_cast<double>(axis.out_length * pixel_of(job, pass.src, index));
  const auto taps = static_cast<double>(axis.windows->kernel);
  const double loads = axis.step() * taps * (axis.step() == 2 && taps <= 4 ? 0.7 : 1);
  // The cost for each row includes that of the pass before, which the padding keeps from treating
  // many rows as one.
  return cost_of(
      job, pass,
      {.row = row,
       .lanes = fitting_lanes(job, pass.src.type, row),
       .per_vector = 1.2 * loads * job.tuning.load + store_cost(job, pass.dst.type, pass.src.type),
       .per_row = (axis.windows->dilation == 1 ? 8 : 12) +
                  (is_8_bit_integer(pass.src.type) ? 2 * taps * job.tuning.load : 0),
       .parts = 1});
}

Needs needs(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  Needs needs = whole_pixels(job, pass.src, axis);
  needs.padded_axis = axis;
  return needs;
}

// Fills in the padding on either side of the source's rows, and then runs the kernel.
struct PaddingCall : KernelCall<Horizontal> {
  void run(const Tile& tile) const override {
    const Range& range = tile.range(loops.columns.axis);
    const Windows& windows = *params.windows;
    // Counted from the tile's first input.
    const std::int64_t begin = windows.start(range.out_begin) - range.in_begin;
    const std::int64_t end = begin + (range.out_count - 1) * windows.stride + windows.span();
    // Even a tile with nothing to do here must leave the padding that later ones rely on.
    if (tile.moved(loops.columns.axis)) {
      pad(tile, begin, 0);
      pad(tile, range.in_count, end);
    }
    Block block;
    Counts counts;
    if (!tile.start(loops, block, counts)) return;
    block.src += begin * loops.columns.loop.src_stride;
    run_box(tile, block, counts, params);
  }

  void pad(const Tile& tile, std::int64_t begin, std::int64_t end) const {
    if (begin >= end) return;
    const std::int64_t size = bytes_of(params.src_type);
    fill({.src = identity.data(),
          .dst = tile.scratch() + loops.src.offset + begin * loops.columns.loop.src_stride,
          .columns = {.count = (end - begin) * params.pixel, .dst_stride = size},
          .rows = all_rows},
         {size});
  }

  Kernel<move::Copy> fill = nullptr;
  Loop all_rows{};
  std::array<std::byte, sizeof(float)> identity{};  // The value that changes no fold.
};

Status prepare(Builder& builder) {
  const int axis = builder.folding().axis;
  Horizontal params{pooling(builder), builder.axes[axis].windows,
                    pixel_of(builder.job, builder.pass.src, axis)};
  if (!has_one_divisor(*params.windows)) {
    RESPOOL_TRY(pack_scales(builder, *params.windows, params.pixel, params.scales));
  }
  PaddingCall call;
  call.loops = loops_along(builder);
  call.params = params;
  call.fill = builder.vector_kernel(move::Copy{bytes_of(params.src_type)});
  call.all_rows = {.count = builder.src.rows, .dst_stride = builder.src.pitch};
  respool::scalar::store(params.src_type, call.identity.data(),
                         params.is_max() ? -std::numeric_limits<double>::infinity() : 0);
  return add_pooling(builder, call);
}

}  // namespace horizontal
}  // namespace

const PassKind kHorizontal{
    .name = "pool/horizontal",
    .offer = horizontal::offer,
    .has_kernel = takes_types_and_combine<Horizontal>,
    .variants = kBorrowedVariant,
    .cost = horizontal::cost,
    .needs = horizontal::needs,
    .prepare = horizontal::prepare,
};

}  // namespace respool::pool
