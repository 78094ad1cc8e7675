#include "dispatch/program/builder.hpp"

#include "tables/types.hpp"

namespace respool {

Status Builder::build(Route route) {
  program_.overflows_caches = job.overflows_caches(job.output);
  Storage between = tensor_storage(axes, Place::input);
  for (std::size_t i = 0; i < route.size(); ++i) {
    pass = route[i];
    src = between;
    if (i + 1 == route.size()) {
      between = tensor_storage(axes, Place::output);
    } else {
      RESPOOL_TRY(place_source(job, tiling, route[i + 1], program_.buffer_bytes, between));
    }
    dst = between;
    RESPOOL_TRY(pass.kind->prepare(*this));
  }
  program_.scratch_size = program_.buffer_bytes;
  for (int axis = 0; axis < axes.rank; ++axis) {
    if (!program_.listed[axis]) continue;
    program_.runs_offset[axis] = program_.scratch_size;
    program_.scratch_size += tiling[axis].outputs * static_cast<std::int64_t>(sizeof(Run));
  }
  program_.scratch_size = round_up(program_.scratch_size, kAlignment);
  return {};
}

AxisSet Builder::folded() const {
  AxisSet set;
  for (int i = pass.src.foldings; i < pass.dst.foldings; ++i) {
    set |= job.arithmetic.foldings[i].axes;
  }
  return set;
}

bool Builder::streams_src() const {
  return pass.src.place == Place::input && bytes_in(axes, pass.src) > job.tuning.cached_bytes;
}

bool Builder::streams_dst() const {
  return pass.dst.place == Place::output &&
         bytes_in(axes, pass.dst) > job.tuning.unfetched_output_bytes;
}

void Builder::list_runs(int axis) { program_.listed.set(axis); }

Status Builder::link(Call& call, bool found_kernel) {
  if (!found_kernel && has_kernels()) {
    return unsupported("%s has no kernel from %s to %s", pass.kind->name, name(pass.src.type),
                       name(pass.dst.type));
  }
  call.name = pass.kind->name;
  if (call.vectorized && pass.variant != nullptr) call.variant = pass.variant->name;
  call.folds = folded();
  *last_link_ = &call;
  last_link_ = &call.next;
  return {};
}

}  // namespace respool
