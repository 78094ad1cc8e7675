// What surrounds a node decides what ONNX Runtime's optimisers will make of it.
#pragma once

#include "host.hpp"

namespace respool::ort {

// Whether a convolution comes before or after `node`, with nothing in between that would end the
// convolution's memory layout.
bool follows_convolution(Ort::ConstNode node);
bool feeds_convolution(Ort::ConstNode node);

// Whether DequantizeLinear makes the input and QuantizeLinear takes the output.
bool is_between_quantizers(Ort::ConstNode node);

}  // namespace respool::ort
