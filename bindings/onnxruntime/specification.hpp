// What ONNX allows a node to say. ONNX Runtime runs many nodes that say something else, and gives
// them meanings of its own.
#pragma once

#include "host.hpp"

namespace respool::ort {

// Whether each attribute has a value that the node's opset defines. `node` is of a known operator
// and version.
bool follows_specification(Ort::ConstNode node);

}  // namespace respool::ort
