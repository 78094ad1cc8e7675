// What surrounds a node decides what ONNX Runtime's optimisers will make of it.
#pragma once

#include "host.hpp"

namespace respool::ort {

enum class Convolution { any, quantized };

// Whether such a convolution comes before or after `node`, with nothing in between that would end
// the convolution's memory layout.
bool follows_convolution(Ort::ConstNode node, Convolution kind = Convolution::any);
bool feeds_convolution(Ort::ConstNode node, Convolution kind = Convolution::any);

// Whether DequantizeLinear makes the input and QuantizeLinear takes the output.
bool is_between_quantizers(Ort::ConstNode node);

}  // namespace respool::ort
