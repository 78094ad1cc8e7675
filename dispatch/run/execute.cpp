#include "dispatch/run/execute.hpp"

#include <algorithm>

#include "dispatch/program/tile.hpp"
#include "dispatch/x86.hpp"
#include "tables/float_guard.hpp"

namespace respool {
namespace {

// There is at least one tile.
void run_tiles(const Program& program, std::int64_t first_tile, std::int64_t end_tile,
               const Buffers& buffers, std::byte* scratch) {
  const auto take_flag = [&] { return program.watched && FloatGuard::take(*program.watched); };
  take_flag();
  Tile tile(program, buffers, scratch, first_tile);
  const auto run_calls = [&](bool careful) {
    tile.careful = careful;
    for (const Call* call = program.calls; call != nullptr; call = call->next) call->run(tile);
  };
  for (std::int64_t number = first_tile; number < end_tile; ++number) {
    if (number != first_tile) tile.advance();
    if (program.watched) {
      run_calls(false);
      if (!take_flag()) continue;
      // The cause may have been junk in a spare lane, which should not cost the next tile too.
      tile.clear();
    }
    run_calls(true);
    const bool may_have_raised = !program.watched || take_flag();
    if (program.repair != nullptr && may_have_raised) {
      program.repair->run(tile);
      take_flag();
    }
  }
  if (program.overflows_caches) finish_uncached_stores();
}

}  // namespace

Executor::Executor(const Program* programs) : programs_(programs) {
  vectorized = true;
  for (const Program* program = programs; program != nullptr; program = program->next) {
    task_count += program->task_count;
    scratch_size = std::max(scratch_size, program->scratch_size);
    work += program->work;
    vectorized &= program->is_vectorized();
  }
}

Status Executor::run(std::int64_t first, std::int64_t end, const Buffers& buffers,
                     std::byte* scratch) const {
  for (const Program* program = programs_; program != nullptr && end > 0; program = program->next) {
    const std::int64_t tasks = program->task_count;
    if (first < tasks) {
      run_tiles(*program, share(program->tile_count, std::max<std::int64_t>(first, 0), tasks),
                share(program->tile_count, std::min(end, tasks), tasks), buffers, scratch);
    }
    first -= tasks;
    end -= tasks;
  }
  return {};
}

void Executor::describe(Writer& out) const {
  if (programs_ == nullptr) {
    out << "nothing to do";
    return;
  }
  const Program& main = *programs_;
  main.describe_calls(out);
  out << "; " << main.tile_count << (main.tile_count == 1 ? " tile of " : " tiles of ");
  for (int axis = 0; axis < main.axes.rank; ++axis) {
    out << (axis == 0 ? "" : "x") << main.tiling[axis].outputs;
  }
  const Program* other = main.next;
  if (other != nullptr && other->constant == nullptr) out << "; ends";
  while (other != nullptr && other->constant == nullptr) other = other->next;
  if (other != nullptr) out << "; extrapolation";
}

}  // namespace respool
