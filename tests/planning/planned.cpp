#include "tests/planning/planned.hpp"

#include <stdexcept>

#include "dispatch/compile.hpp"
#include "dispatch/schedule/parts.hpp"
#include "tables/checks.hpp"

namespace respool::test {
namespace {

void require(const Status& status) {
  if (!status) throw std::runtime_error(status.message());
}

template <class Params>
Kernel<Params> no_kernel(const Params& /*params*/) {
  return nullptr;
}

}  // namespace

const KernelSet& unrunnable_kernels() {
#define RESPOOL_NO_KERNEL(Name) no_kernel<Name>,
  static constexpr KernelSet kSet{RESPOOL_KERNELS(RESPOOL_NO_KERNEL)};
#undef RESPOOL_NO_KERNEL
  return kSet;
}

Planned::Planned(const Operator& op, const Layouts& layouts, const Machine& machine,
                 const KernelSet& kernels, std::span<const PassKind* const> kinds)
    : machine_(machine), job_(problem_, machine_) {
  Layouts complete = layouts;
  require(complete_layouts(complete));
  require(pose(op, complete, arena_, problem_));
  if (is_empty(complete.output.shape)) return;
  require(Compiler{machine_, kernels, arena_, kinds}.add_problem(problem_, complete, programs_));
  if (programs_->constant == nullptr && choose_cutting(problem_, complete).repeats.count == 0) {
    require(job_.lay_out(complete, arena_));
  }
}

std::string Planned::passes() const {
  std::string text;
  for (const Call* call = programs_->calls; call != nullptr; call = call->next) {
    text +=
        std::string(text.empty() ? "" : ", ") + (call->vectorized ? "" : "scalar ") + call->name;
  }
  return text;
}

}  // namespace respool::test
