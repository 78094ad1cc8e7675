// Moving bits: nearest by whole pixels, a fill, and the way into or out of scratch.
#include "kernels/common/moves.hpp"

#include "dispatch/common/rules.hpp"
#include "dispatch/move/family.hpp"

namespace respool::move {
namespace {
namespace copy {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding != nullptr && job.problem.fold == Fold::pick) {
    const Buffer picked = job.after(src);
    if (job.complete(picked) && src.type == job.output.type) {
      offers.add_or_scalar(job.output);
    }
    offers.add_or_scalar(picked);
  } else if (job.complete(src) && src.type == job.output.type) {
    return offers.add_or_scalar(job.output);
  }
  if (src.place == Place::input && job.has_vectors() &&
      pixel_of(job, src, folding != nullptr ? job.arithmetic.innermost() : kNoAxis) <
          (job.arithmetic.fixed_point ? kNarrowestByteRow : kNarrowestRow)) {
    // In scratch, scattered elements become rows, and rows can be padded or read past their end.
    offers.add(src.in_scratch(src.type));
  }
}

double cost(const Job& job, const Pass& pass) {
  const bool picks = pass.dst.foldings > pass.src.foldings;
  const std::int64_t row = shared_row(job, pass, picks ? job.next(pass.src)->axis : kNoAxis);
  const double holding = holding_factor(job, pass.dst);
  if (!pass.vectorized || row == 1) return holding * scalar_cost(job, pass, 0.6);
  return holding * cost_of(job, pass,
                           {.row = static_cast<double>(row),
                            .lanes = lanes_of(job, pass.src.type),
                            .per_vector = job.tuning.load + job.tuning.store,
                            .per_row = 1,
                            .parts = 0});
}

Status prepare(Builder& builder) {
  const Pass& pass = builder.pass;
  const Copy params = copy_for(builder);
  Loops loops = loops_by_element(builder, {.picks = pass.dst.foldings > pass.src.foldings});
  const Loop& columns = loops.columns.loop;
  loops.contiguous |= columns.src_stride == 0 && columns.dst_stride == params.element_bytes;
  return builder.add(loops, params);
}

}  // namespace copy
}  // namespace

const PassKind kCopy{
    .name = "move/copy",
    .offer = copy::offer,
    .cost = copy::cost,
    .prepare = copy::prepare,
};

}  // namespace respool::move
