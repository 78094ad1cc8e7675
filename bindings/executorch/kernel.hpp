// Runs one call of an operator: by respool if it can give the stock kernel's result, and otherwise
// by the stock kernel.
#pragma once

#include <executorch/runtime/kernel/kernel_runtime_context.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "operators.hpp"

namespace respool::et {

using Context = ::executorch::runtime::KernelRuntimeContext;

// Which tensors an operator has. All start with an input. A pool's may lack the batch axis, and its
// indices follow the output. A grid to sample at follows the input.
enum class Form { resize, pool, pool_with_indices, sample };

// An operator that respool takes over.
struct Replacement {
  const char* name;
  std::optional<Operator> (*read)(Arguments);
  std::size_t output;  // Its position among the arguments.
  Form form = Form::resize;

  [[nodiscard]] bool has_indices() const { return form == Form::pool_with_indices; }
  [[nodiscard]] bool has_grid() const { return form == Form::sample; }
};

void run_kernel(const Replacement& replacement, Context& context, Arguments arguments);

}  // namespace respool::et

// How many calls respool has computed in this process, leaving out those that it passed on.
extern "C" [[gnu::visibility("default")]] std::uint64_t respool_executorch_calls();
