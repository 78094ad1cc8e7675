// What it takes to find nodes that respool can run as one, and to read the node that replaces them.
#pragma once

#include <cstddef>
#include <optional>

#include "host.hpp"

namespace respool::ort {

// Whether `node` is of this operator, and no other provider has taken it. It may be null.
bool is_a(Ort::ConstNode node, const char* type);

// Null if its output has several readers, or leaves the graph.
Ort::ConstNode only_reader(Ort::ConstNode node);

// Null unless it is a constant with one element.
Ort::ConstValue constant_number(Ort::ConstValueInfo input);

// The position among the inputs of `fused` of an input of `member`, one of the nodes that it
// replaces. Nothing if that input is absent.
std::optional<std::size_t> fused_slot(Ort::ConstNode fused, Ort::ConstNode member,
                                      std::optional<std::size_t> slot);

}  // namespace respool::ort
