// A segmentation model ends by enlarging its scores, and keeping a label or a mask's bit for each
// pixel. respool has ONNX Runtime fuse those two nodes, so that the enlarged scores never exist.
#pragma once

#include "host.hpp"
#include "node.hpp"

namespace respool::ort {

// Whether the only reader of a node is an ArgMax or a Greater that respool can run with it.
bool ends_in_labels(Ort::ConstNode graph_node, const Node& node);

// `graph` holds such a pair, and `fused` stands for it in the model.
Node read_labelled_resize(Ort::ConstGraph graph, Ort::ConstNode fused);

}  // namespace respool::ort
