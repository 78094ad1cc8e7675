// In a QDQ model, an 8-bit operator is three nodes: DequantizeLinear, the operator in float32, and
// QuantizeLinear. respool has ONNX Runtime fuse such a Trio, and runs it in 8 bits.
#pragma once

#include <optional>

#include "host.hpp"
#include "node.hpp"

namespace respool::ort {

struct Trio {
  Ort::ConstNode dequantizer;
  Ort::ConstNode middle;
  Ort::ConstNode quantizer;
  DataType type;  // At both ends.
};

// Nothing unless respool can run it: an average or a resize whose float tensors have no other
// reader, between constant quantisers of whole tensors.
std::optional<Trio> trio_around(Ort::ConstNode middle);

// `graph` holds a Trio, and `fused` stands for it in the model.
Node read_trio(Ort::ConstGraph graph, Ort::ConstNode fused);

}  // namespace respool::ort
