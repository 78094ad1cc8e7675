#include "tests/planning/planned.hpp"

#include <array>
#include <deque>
#include <stdexcept>
#include <vector>

#include "dispatch/compile.hpp"
#include "dispatch/families.hpp"
#include "dispatch/schedule/parts.hpp"
#include "dispatch/yuv/family.hpp"
#include "tables/checks.hpp"

namespace respool::test {
namespace {

void require(const Status& status) {
  if (!status) throw std::runtime_error(status.message());
}

}  // namespace

Planned::Planned(const Operator& op, const Layouts& layouts, const Machine& machine, Target kernels,
                 const EditKind& edit)
    : machine_(machine), job_(problem_, machine_) {
  Layouts complete = layouts;
  require(complete_layouts(complete));
  require(pose(op, complete, arena_, problem_));
  if (is_empty(complete.output.shape)) return;
  const respool::Family& usual = family_of(problem_);
  std::deque<PassKind> copies;
  std::vector<const PassKind*> kinds;
  for (const PassKind* kind : usual.kinds) {
    kinds.push_back(&copies.emplace_back(*kind));
    if (edit) edit(copies.back());
  }
  const Compiler compiler{machine_, kernels, arena_};
  require(compiler.add_problem({kinds, usual.settle_arithmetic}, problem_, complete, programs_));
  if (programs_->constant == nullptr && choose_cutting(problem_, complete).repeats.count == 0) {
    require(job_.lay_out(complete, usual.settle_arithmetic, arena_));
  }
}

std::string Planned::passes() const {
  std::string text;
  for (const Call* call = programs_->calls; call != nullptr; call = call->next) {
    text +=
        std::string(text.empty() ? "" : ", ") + (call->vectorized ? "" : "scalar ") + call->name;
    if (call->variant != nullptr) text += std::string(":") + call->variant;
  }
  return text;
}

PlannedFrame::PlannedFrame(const ResizeYuv& op, const Layouts& layouts, const Machine& machine,
                           Target kernels) {
  Layouts complete = layouts;
  require(complete_layouts(complete));
  require(yuv::plan_frame({machine, kernels, arena_}, op, complete, runner_));
}

std::string PlannedFrame::passes() const {
  std::array<char, 1024> text{};
  Writer out(text);
  runner_->describe(out);
  return text.data();
}

}  // namespace respool::test
