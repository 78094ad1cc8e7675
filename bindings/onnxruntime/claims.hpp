// Which nodes respool takes from ONNX Runtime, and in what form. docs/onnxruntime.md gives the
// reasons.
#pragma once

#include "host.hpp"

namespace respool::ort {

enum class Claim {
  faster,  // Those where the whole model gains.
  all,     // Every one that respool can run, whatever shapes it meets.
};

struct Policy {
  Claim claim = Claim::faster;
  // Whether respool may fuse nodes and change their layout, after which a graph cannot be saved.
  bool rewrites = true;
  // Whether ONNX Runtime runs int8 QDQ nodes as they are. If not, it makes each QuantizeLinear and
  // DequantizeLinear in a row uint8, and a fusion that took one of them would cost a convolution.
  bool keeps_int8 = true;
};

struct Verdict {
  bool claims = false;
  bool fuses_trio = false;
  bool wants_channels_last = false;
  bool fuses_labels = false;
};

// `graph_node` is of a known operator and version.
Verdict judge(Ort::ConstNode graph_node, const Policy& policy);

}  // namespace respool::ort
