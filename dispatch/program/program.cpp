#include "dispatch/program/program.hpp"

namespace respool {

bool Program::is_vectorized() const {
  const Call* call = calls;
  while (call != nullptr && call->vectorized) call = call->next;
  return call == nullptr;
}

void Program::describe_calls(Writer& out) const {
  for (const Call* call = calls; call != nullptr; call = call->next) {
    out << (call == calls ? "" : ", ") << (call->vectorized ? "" : "scalar ") << call->name;
    if (call->variant != nullptr) out << ":" << call->variant;
    for (int axis = 0; axis < axes.rank; ++axis) {
      if (call->folds[axis]) out << " " << axes[axis].logical;
    }
  }
}

}  // namespace respool
