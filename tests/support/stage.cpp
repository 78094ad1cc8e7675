#include "tests/support/stage.hpp"

#include <cmath>
#include <cstring>

#include "tests/support/random.hpp"
#include "tests/support/traps.hpp"

namespace respool::test {
namespace {

std::int64_t* address(const std::optional<GuardedTensor>& indices) {
  return indices ? reinterpret_cast<std::int64_t*>(indices->data()) : nullptr;
}

void soil(std::span<std::byte> scratch, std::int64_t junk) {
  std::memset(scratch.data(), static_cast<int>(junk), scratch.size());
}

void add_input(const Layout& layout, const void* dense, const Placement& placement,
               std::optional<GuardedTensor>& tensor) {
  tensor.emplace(layout, placement);
  tensor->store(dense);
  tensor->make_read_only();
}

}  // namespace

Stage::Stage(const Case& c)
    : placement_(c.placement),
      input_(c.layouts.input, placement_),
      output_(c.layouts.output, placement_) {
  input_.store(c.input.bytes.data());
  input_.make_read_only();
  if (c.layouts.coordinates)
    add_input(*c.layouts.coordinates, c.coordinates.bytes.data(), placement_, coordinates_);
  if (c.v_after_u != 0) {
    const auto& [type, shape, strides] = *c.layouts.u;
    std::vector<std::byte> both = c.u.bytes;
    both.insert(both.end(), c.v.bytes.begin(), c.v.bytes.end());
    add_input({type, {2, shape[0], shape[1]}, {c.v_after_u, strides[0], strides[1]}}, both.data(),
              placement_, u_);
    if (!both.empty()) v_after_u_bytes_ = c.v_after_u * static_cast<std::int64_t>(c.u.width);
  } else {
    if (c.layouts.u) add_input(*c.layouts.u, c.u.bytes.data(), placement_, u_);
    if (c.layouts.v) add_input(*c.layouts.v, c.v.bytes.data(), placement_, v_);
  }
  if (!c.layouts.indices) return;
  if (c.reads_indices()) {
    add_input(*c.layouts.indices, c.input_indices.data(), placement_, input_indices_);
  } else {
    indices_.emplace(*c.layouts.indices, placement_);
  }
}

Outcome Stage::run(const std::function<Status(const Buffers&)>& call) {
  filler_ += 37;
  output_.fill(std::byte{filler_});
  if (indices_) indices_->fill(std::byte{filler_});
  Buffers buffers{input_.data(), output_.data(), address(indices_)};
  if (coordinates_) buffers.coordinates = coordinates_->data();
  (coordinates_ ? buffers.batch_indices : buffers.unpool_indices) = address(input_indices_);
  if (u_) {
    buffers.u = u_->data();
    buffers.v = v_ ? v_->data() : u_->data() + v_after_u_bytes_;
  }
  Outcome outcome{.status = call(buffers)};
  if (!outcome.status) {
    outcome.stray_write = !output_.untouched() || (indices_ && !indices_->untouched());
    return outcome;
  }
  outcome.output = output_.load();
  if (indices_) {
    for (const double index : indices_->load().values()) {
      outcome.indices.push_back(std::abs(index) < 0x1p53 ? static_cast<std::int64_t>(index) : -2);
    }
  }
  outcome.stray_write = !output_.gaps_untouched() || (indices_ && !indices_->gaps_untouched());
  return outcome;
}

Outcome Stage::run_under_traps(const std::function<Status(const Buffers&)>& call) {
  bool same = false;
  Outcome outcome = run([&](const Buffers& buffers) {
    Status status;
    same = runs_under_traps([&] { status = call(buffers); });
    return status;
  });
  outcome.changed_traps_or_flags = !same;
  return outcome;
}

Outcome Stage::run_threaded(const Plan& plan) {
  return run_under_traps([&](const Buffers& buffers) { return plan.run(buffers); });
}

Outcome Stage::run_inline(const Plan& plan) {
  const GuardedBytes scratch(plan.scratch_size(), placement_);
  soil(scratch.bytes(), 0xFF);
  return run_under_traps(
      [&](const Buffers& buffers) { return plan.run_inline(buffers, scratch.bytes()); });
}

Outcome Stage::run_shuffled(const Plan& plan) {
  const GuardedBytes scratch(plan.scratch_size(), {!placement_.at_end, placement_.gap});
  Random random(plan.task_count());
  return run_under_traps([&](const Buffers& buffers) {
    for (const std::int64_t task : random.permutation(plan.task_count())) {
      soil(scratch.bytes(), random.pick({0xFF, 0x7F, 0x7C, 0x80, 0x01}));
      const Status status = plan.run_task(task, buffers, scratch.bytes());
      if (!status) return status;
    }
    return Status();
  });
}

}  // namespace respool::test
