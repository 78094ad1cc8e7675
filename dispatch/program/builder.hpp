// What a pass's prepare() works with: where its buffers lie, and a program to add Calls to.
#pragma once

#include "dispatch/program/find_kernel.hpp"
#include "dispatch/program/tile.hpp"
#include "dispatch/schedule/scratch.hpp"
#include "tables/errors.hpp"

namespace respool {

class Builder {
 public:
  // With Target::automatic the program has no kernels, and can only be inspected.
  Builder(const Job& planned, Target target, Arena& memory, Program& program)
      : job(planned),
        axes(planned.axes),
        tiling(program.tiling),
        arena(memory),
        target_(target),
        program_(program),
        last_link_(&program.calls) {}

  // Places the route's buffers, and prepares each of its passes.
  Status build(Route route);

  const Job& job;
  const Axes& axes;
  const Tiling& tiling;
  Arena& arena;
  // The pass in hand.
  Pass pass{};
  Storage src{};
  Storage dst{};

  [[nodiscard]] const Folding& folding() const { return *job.next(pass.src); }
  // The axes that the pass folds.
  [[nodiscard]] AxisSet folded() const;
  [[nodiscard]] Conversion conversion() const {
    return {pass.src.type, pass.dst.type, job.precise(pass.src)};
  }
  // Whether what the pass reads, or writes, is worth prefetching.
  [[nodiscard]] bool streams_src() const;
  [[nodiscard]] bool streams_dst() const;
  // Whether it is better written past the caches.
  [[nodiscard]] bool overflows_caches() const { return job.overflows_caches(pass.dst); }

  // Has each tile list the Runs of this axis.
  void list_runs(int axis);
  // Has each tile try its quick kernels first. Their result stands unless they raise this flag.
  void watch(FloatFlag flag) { program_.watched = flag; }
  // Has `repair` go over each tile after its passes. If a flag is watched, only the tiles that
  // raise it.
  void repair_with(const Repair& repair) { program_.repair = &repair; }

  // Whether the pass runs in vectors over these loops. A kind with scalar kernels uses them for
  // columns that are not contiguous.
  template <class Params>
  [[nodiscard]] bool runs_in_vectors(const Loops& loops) const {
    return !HasScalarKernels<Params> || (pass.vectorized && loops.contiguous);
  }

  template <class Params>
  [[nodiscard]] Kernel<Params> vector_kernel(const Params& params) const {
    return find_kernel(pass.is_half_width() && has_kernels() ? Target::avx2 : target_, params);
  }

  template <class Params>
  Status add(const Loops& loops, const Params& params) {
    return add(KernelCall<Params>(loops, params));
  }

  // For a pass with a KernelCall of its own, which has its loops and parameters.
  template <class Own>
  Status add(const Own& given) {
    Own* call = arena.copy(given);
    if (call == nullptr) return out_of_memory("a plan");
    call->vectorized = runs_in_vectors<decltype(call->params)>(call->loops);
    call->kernel =
        call->vectorized ? vector_kernel(call->params) : find_kernel(Target::scalar, call->params);
    if (call->quick_kernel == nullptr) call->quick_kernel = call->kernel;
    return link(*call, call->kernel != nullptr);
  }

 private:
  [[nodiscard]] bool has_kernels() const { return target_ != Target::automatic; }
  Status link(Call& call, bool found_kernel);

  Target target_;
  Program& program_;
  const Call** last_link_;
};

}  // namespace respool
