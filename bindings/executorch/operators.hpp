// Reads the arguments of ExecuTorch's operators as respool's. Each function returns nothing for a
// call that the stock kernel would refuse, or for which respool's result would differ.
#pragma once

#include <executorch/runtime/core/evalue.h>
#include <executorch/runtime/core/span.h>

#include <optional>

#include "respool/operators.hpp"

namespace respool::et {

// Those of the operator's schema, in order, and then the value that it returns.
using Arguments = ::executorch::runtime::Span<::executorch::runtime::EValue*>;

std::optional<Operator> read_nearest(Arguments arguments);
std::optional<Operator> read_bilinear(Arguments arguments);
std::optional<Operator> read_antialiased_bilinear(Arguments arguments);
std::optional<Operator> read_antialiased_bicubic(Arguments arguments);
std::optional<Operator> read_max_pool(Arguments arguments);
std::optional<Operator> read_average_pool(Arguments arguments);
std::optional<Operator> read_adaptive_average_pool(Arguments arguments);
std::optional<Operator> read_grid_sample(Arguments arguments);

}  // namespace respool::et
