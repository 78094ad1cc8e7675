// What fused preprocessing has to beat: a resize to uint8, then a loop that converts, normalises
// and transposes the pixels.
#pragma once

#include "layer.hpp"

namespace respool::bench {

enum class Loop {
  plain,   // Ordinary C++, left to the compiler.
  vector,  // Written with the CPU's widest vectors.
};

// `fused` resizes RGB pixels to float32 or float16 planes. The call writes the layer's output, and
// has been checked against the fused result.
Call resize_then_convert(const Workload& fused, const Layer& layer, const Execution& execution,
                         Loop loop);

}  // namespace respool::bench
