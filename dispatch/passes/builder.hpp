// What a pass's prepare() works with: where its buffers lie, and a program to add Calls to.
#pragma once

#include <type_traits>

#include "dispatch/run/tile.hpp"
#include "dispatch/schedule/scratch.hpp"
#include "kernels/params/pooling.hpp"
#include "kernels/params/positions.hpp"
#include "kernels/scalar/scalar.hpp"
#include "tables/errors.hpp"

namespace respool {

class Builder {
 public:
  Builder(const Job& planned, const KernelSet& kernels, Arena& memory, Program& program)
      : job(planned),
        axes(planned.axes),
        tiling(program.tiling),
        arena(memory),
        kernels_(kernels),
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
  [[nodiscard]] Pooling pooling() const;
  [[nodiscard]] Positions positions() const {
    return {pass.src.positions ? src.size : 0, pass.dst.positions ? dst.size : 0,
            pass.src.positions && job.arithmetic.compares_positions};
  }
  // Whether what the pass reads, or writes, is worth prefetching.
  [[nodiscard]] bool streams_src() const;
  [[nodiscard]] bool streams_dst() const;
  // Whether it is better written past the caches.
  [[nodiscard]] bool overflows_caches() const { return job.overflows_caches(pass.dst); }

  // Has each tile list the Runs of this axis.
  void list_runs(int axis);

  template <class Params>
  [[nodiscard]] Kernel<Params> vector_kernel(const Params& params) const {
    return std::get<Finder<Params>>(kernels_)(params);
  }

  template <class Params>
  Status add(const Loops& loops, const Params& params) {
    KernelCall<Params> call;
    call.loops = loops;
    call.params = params;
    return add(call);
  }

  // For a pass with a KernelCall of its own, which has its loops and parameters.
  template <class Own>
  Status add(const Own& given) {
    Own* call = arena.copy(given);
    if (call == nullptr) return out_of_memory("a plan");
    link(*call);
    choose_kernels(*call);
    return {};
  }

 private:
  template <class Params>
  void choose_kernels(KernelCall<Params>& call) {
    Params params = call.params;
    call.vectorized = true;
    if constexpr (requires { scalar::find(params); }) {
      call.vectorized = pass.vectorized && call.loops.contiguous;
      if (!call.vectorized) call.kernel = scalar::find(params);
    }
    if (call.vectorized) call.kernel = vector_kernel(params);
    call.kernel_for_numbers = call.kernel;
    if constexpr (std::is_base_of_v<Pooling, Params>) {
      if (!call.vectorized || !has_quicker_maximum(params)) return;
      params.combine = Combine::max_of_numbers;
      call.kernel_for_numbers = vector_kernel(params);
      program_.watches_for_nan = true;
    }
  }

  void link(Call& call);
  [[nodiscard]] bool has_quicker_maximum(const Pooling& params) const;

  const KernelSet& kernels_;
  Program& program_;
  const Call** last_link_;
};

}  // namespace respool
