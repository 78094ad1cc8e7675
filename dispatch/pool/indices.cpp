// The last pass of a maximum with indices: it stores the values, and widens their positions.
#include "kernels/pool/indices.hpp"

#include <numeric>

#include "dispatch/common/rules.hpp"
#include "dispatch/pool/family.hpp"
#include "dispatch/sort.hpp"

namespace respool::pool {
namespace {
namespace indices {

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (job.next(src) != nullptr || !src.positions) return;
  offers.add_or_scalar(job.output, src.type == job.output.type
                                       ? job.has_vectors()
                                       : converts_in_vectors(job, src, job.output.type));
}

double cost(const Job& job, const Pass& pass) {
  const std::int64_t row = shared_row(job, pass);
  if (!pass.vectorized || row == 1) return scalar_cost(job, pass, 2);
  return cost_of(job, pass,
                 {.row = static_cast<double>(row),
                  .lanes = lanes_of(job, DataType::float32),
                  .per_vector = 3 * (job.tuning.load + job.tuning.store),
                  .per_row = 8});
}

// Leaves `digits` empty if positions already count as the indices do.
Status list_digits(const Builder& builder, std::span<const Digit>& digits) {
  const PerAxis<std::int64_t>& steps = builder.job.arithmetic.index_steps;
  if (steps == PerAxis<std::int64_t>{}) return {};
  PerAxis<int> order{};
  std::iota(order.begin(), order.end(), 0);
  sort_falling(order.data(), builder.axes.rank,
               [&](int axis) { return builder.axes[axis].logical; });
  auto* list = builder.arena.allocate<Digit>(kMaxRank);
  if (list == nullptr) return out_of_memory("a plan");
  std::size_t count = 0;
  for (const int axis : std::span(order).first(builder.axes.rank)) {
    if (builder.axes[axis].folded()) list[count++] = {builder.axes[axis].in_length, steps[axis]};
  }
  digits = {list, count};
  return {};
}

Status prepare(Builder& builder) {
  RESPOOL_TRY(builder.pass.src.type == builder.pass.dst.type
                  ? builder.add(loops_by_element(builder), copy_for(builder))
                  : builder.add(loops_by_element(builder), move::Convert{builder.conversion()}));
  // A second Call goes from the positions to the indices.
  builder.pass.dst.type = DataType::int64;
  builder.src = builder.src.positions();
  builder.dst = tensor_storage(builder.axes, Place::indices);
  // The folds have counted positions along their own axes.
  Nesting nesting;
  for (int axis = 0; axis < builder.axes.rank; ++axis) {
    nesting.indexed[axis] = !builder.axes[axis].folded();
  }
  Indices params{builder.job.precise(builder.pass.src)};
  RESPOOL_TRY(list_digits(builder, params.digits));
  builder.pass.vectorized &= params.digits.empty();
  return builder.add(loops_by_element(builder, nesting), params);
}

}  // namespace indices
}  // namespace

const PassKind kIndices{
    .name = "pool/indices",
    .offer = indices::offer,
    .cost = indices::cost,
    .prepare = indices::prepare,
};

}  // namespace respool::pool
