// Which nodes respool takes from ONNX Runtime. docs/onnxruntime.md gives the reasons.
#pragma once

#include "host.hpp"

namespace respool::ort {

enum class Claim {
  faster,  // Those where the whole model gains.
  all,     // Every one that respool can run, whatever shapes it meets.
};

// `graph_node` is of a known operator and version.
bool should_claim(Ort::ConstNode graph_node, Claim claim);

}  // namespace respool::ort
