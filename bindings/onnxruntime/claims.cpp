#include "claims.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>

#include "labels.hpp"
#include "neighbours.hpp"
#include "node.hpp"
#include "quantized.hpp"
#include "shapes.hpp"
#include "specification.hpp"

namespace respool::ort {
namespace {

// Stands for an extent that only a run will tell. A prime is no whole multiple by accident.
constexpr std::int64_t kUnknownExtent = 1021;
// The narrowest block of channels in ONNX Runtime's NCHWc layout.
constexpr std::int64_t kChannelBlock = 8;

struct Shapes {
  Dims input{};
  Dims output{};
};

// A node of the graph, with all that is known about it before a run.
struct Candidate {
  Ort::ConstNode graph_node;
  DataType type;
  Node node;
  std::optional<Shapes> shapes{};  // Where the operands are constant.
  bool inferred_shape_differs = false;
};

template <class... Ops>
bool is_one_of(const Operator& op) {
  return (std::holds_alternative<Ops>(op) || ...);
}

// Where shape inference lost the rank, the length of Resize's scales or sizes may still fix it.
bool has_supported_rank(const Candidate& candidate) {
  const Node& node = candidate.node;
  const std::size_t rank = node.input_shape.size();
  if (node.slots.coordinates) return rank == 0 || rank == 4 || rank == 5;
  if (rank > 0) return rank <= kMaxRank;
  const auto* resize = std::get_if<Resize>(&node.op);
  if (resize == nullptr) return true;  // ONNX Runtime's own pooling stops at a lower rank.
  const auto slot = node.slots.sizes ? node.slots.sizes : node.slots.scales;
  if (!slot) return resize->scales.size() <= kMaxRank;
  const Dims list = inferred_shape(candidate.graph_node.GetInputs()[*slot].TypeInfo());
  return resize->axes.empty() && list.size() == 1 && list[0] > 0 &&
         list[0] <= static_cast<std::int64_t>(kMaxRank);
}

// ONNX gives these no effect, and respool refuses them.
bool has_idle_attribute(const Node& node) {
  const auto* resize = std::get_if<Resize>(&node.op);
  if (resize == nullptr) return false;
  return (resize->antialias && resize->mode == ResizeMode::nearest) ||
         (resize->keep_aspect_ratio_policy != AspectPolicy::stretch && !node.slots.sizes);
}

// Whether a RoiAlign's or a GridSample's attributes, or the extents known so far, are too large.
bool is_past_sampling_limits(const Node& node) {
  if (!node.slots.coordinates) return false;
  Dims input = node.input_shape.empty() ? Dims{1, 1, 1, 1} : node.input_shape;
  std::replace(input.begin(), input.end(), std::int64_t{-1}, std::int64_t{1});
  const Dims coordinates = is_one_of<RoiAlign>(node.op) ? Dims{1, 4}
                           : input.size() == 4          ? Dims{input[0], 1, 1, 2}
                                                        : Dims{input[0], 1, 1, 1, 3};
  return sampled_shape(node.op, input, coordinates).status().code() == StatusCode::unsupported;
}

void predict_shapes(Candidate& candidate) {
  const Node& node = candidate.node;
  if (is_one_of<RoiAlign>(node.op)) check(sampled_shape(node.op, {1, 1, 1, 1}, {1, 4}).status());
  if (node.slots.coordinates || !node.has_constant_operands || node.input_shape.empty()) return;
  Dims input = node.input_shape;
  std::replace(input.begin(), input.end(), std::int64_t{-1}, kUnknownExtent);
  const Slots shaping{.scales = node.slots.scales, .sizes = node.slots.sizes};
  const Operands operands = read_operands(shaping, input, [&](std::size_t i) {
    Ort::ConstValue value{nullptr};
    Ort::ThrowOnError(candidate.graph_node.GetInputs()[i].GetInitializer(value));
    return value;
  });
  const Dims output = kernel_output_shape(bind_operands(node.op, operands), input);
  candidate.shapes = {input, output};
  candidate.inferred_shape_differs = with_inferred_extents(output, node, operands) != output;
}

bool has_blocked_mode(const Resize& op) {
  const CoordinateMode coordinates = op.coordinate_transformation_mode;
  if (op.mode == ResizeMode::nearest) {
    return coordinates == CoordinateMode::asymmetric &&
           (op.nearest_mode == NearestMode::floor || op.nearest_mode == NearestMode::legacy);
  }
  return coordinates == CoordinateMode::asymmetric || coordinates == CoordinateMode::half_pixel ||
         coordinates == CoordinateMode::align_corners;
}

bool enlarges_planes_by_whole_numbers(const Shapes& shapes) {
  const Dims& in = shapes.input;
  const Dims& out = shapes.output;
  const auto whole = [&](std::size_t axis) { return in[axis] > 0 && out[axis] % in[axis] == 0; };
  return in[0] == out[0] && in[1] == out[1] && whole(2) && whole(3);
}

// Whether ONNX Runtime's convolutions keep such a tensor in blocked channels, which a claim would
// have to undo and redo. They compute float16 in float32.
bool has_blocked_layout(const Candidate& candidate) {
  return candidate.node.input_shape.size() == 4 &&
         (candidate.type == DataType::float32 || candidate.type == DataType::float16);
}

// ONNX Runtime has a path of its own for this, which runs at the speed of memory.
bool doubles_planes(const Candidate& candidate, const Resize& op) {
  if (op.mode != ResizeMode::nearest || !has_blocked_mode(op) || !candidate.shapes) return false;
  const Dims& in = candidate.shapes->input;
  return in.size() == 4 && candidate.shapes->output == Dims{in[0], in[1], 2 * in[2], 2 * in[3]};
}

// ONNX Runtime reorders a resize's lists, even a roi that has no effect, and fails on a short one.
bool has_whole_lists(const Candidate& candidate) {
  if (!std::get<Resize>(candidate.node.op).axes.empty()) return false;
  const auto inputs = candidate.graph_node.GetInputs();
  // Before opset 11 there are at most two inputs, and no roi.
  if (inputs.size() <= 2 || inputs[1] == nullptr) return true;
  const Ort::ConstValueInfo roi = inputs[1];
  const Dims shape = inferred_shape(roi.TypeInfo());
  return roi.IsConstantInitializer() && (shape == Dims{0} || shape == Dims{8});
}

// Quantised convolutions run channels-last, and take a resize between them along. One in the other
// order would add a transpose on either side.
bool moves_with_convolutions(const Candidate& resize) {
  return follows_convolution(resize.graph_node, Convolution::quantized) &&
         feeds_convolution(resize.graph_node, Convolution::quantized) && has_whole_lists(resize);
}

bool resize_gains(const Candidate& candidate, const Resize& op) {
  // respool interpolates it in float64, and has shown no gain on a model.
  if (candidate.type == DataType::int32 && op.mode != ResizeMode::nearest) return false;
  // No fusion or layout makes up for ONNX Runtime's kernels for these.
  if (op.mode == ResizeMode::cubic || op.antialias) return true;
  const Ort::ConstNode at = candidate.graph_node;
  if (op.mode == ResizeMode::nearest && is_between_quantizers(at)) return false;
  if (moves_with_convolutions(candidate)) return false;
  if (!follows_convolution(at)) return !doubles_planes(candidate, op);
  const bool stays_blocked = has_blocked_layout(candidate) && has_blocked_mode(op) &&
                             candidate.shapes &&
                             enlarges_planes_by_whole_numbers(*candidate.shapes);
  return !stays_blocked || !feeds_convolution(at);
}

bool pooling_gains(const Candidate& candidate) {
  const Node& node = candidate.node;
  if (is_one_of<LpPool, GlobalLpPool>(node.op) || node.channels_last) return true;
  // respool has shown no gain on a model for it.
  if (candidate.type == DataType::float64 && is_one_of<MaxPool>(node.op)) return false;
  if (node.has_indices || is_one_of<MaxUnpool>(node.op)) return true;
  const Ort::ConstNode at = candidate.graph_node;
  if (is_between_quantizers(at)) return false;
  // Quantised convolutions run channels-last, and take the pooling after them along.
  if (element_size(candidate.type) == 1) return !follows_convolution(at);
  const bool stays_blocked =
      has_blocked_layout(candidate) && node.input_shape[1] % kChannelBlock == 0;
  return !stays_blocked || !(follows_convolution(at) || feeds_convolution(at));
}

bool gains(const Candidate& candidate) {
  if (candidate.node.slots.coordinates) return true;
  const auto* resize = std::get_if<Resize>(&candidate.node.op);
  return resize != nullptr ? resize_gains(candidate, *resize) : pooling_gains(candidate);
}

// Whether a node in channels-last order adds no transpose to its model. After the last quantised
// convolution there is one anyway, which is best spent on the smaller tensor.
bool suits_channels_last(const Candidate& candidate) {
  const Node& node = candidate.node;
  const Ort::ConstNode at = candidate.graph_node;
  if (node.input_shape.size() != 4 || node.channels_last || !has_channels_last_kernel(at) ||
      !follows_convolution(at, Convolution::quantized)) {
    return false;
  }
  const auto* resize = std::get_if<Resize>(&node.op);
  if (resize == nullptr) return true;
  // For a plugin, ONNX Runtime reorders only constant scales and sizes.
  return node.has_constant_operands && moves_with_convolutions(candidate) &&
         resize->coordinate_transformation_mode != CoordinateMode::tf_crop_and_resize;
}

bool may_fuse(const std::optional<Trio>& trio, const Policy& policy) {
  return trio && policy.rewrites && (trio->type == DataType::uint8 || policy.keeps_int8);
}

// For a node that respool can run.
Verdict choose_form(const Candidate& candidate, const Policy& policy) {
  const Ort::ConstNode at = candidate.graph_node;
  if (policy.rewrites && ends_in_labels(at, candidate.node)) {
    return {.claims = true, .fuses_labels = true};
  }
  const bool resizes = is_one_of<Resize>(candidate.node.op);
  const bool fuses = may_fuse(trio_around(at), policy);
  // ONNX Runtime itself interpolates in float32 between quantisers.
  const bool stays_float = resizes && is_between_quantizers(at) &&
                           std::get<Resize>(candidate.node.op).mode != ResizeMode::nearest;
  const bool quantized = fuses || stays_float || element_size(candidate.type) == 1;
  if (quantized && policy.rewrites && suits_channels_last(candidate)) return {true, fuses, true};
  if (fuses && (resizes ? !moves_with_convolutions(candidate)
                        : !follows_convolution(at, Convolution::quantized))) {
    return {true, true};
  }
  return {policy.claim == Claim::all || gains(candidate)};
}

}  // namespace

Verdict judge(Ort::ConstNode graph_node, const Policy& policy) {
  const auto type = element_type(graph_node.GetInputs()[0]);
  if (!type) return {};
  const bool all = policy.claim == Claim::all;
  try {
    // No other provider has a kernel for it.
    if (graph_node.GetDomain() == kChannelsLastDomain)
      return {true, may_fuse(trio_around(graph_node), policy)};
    Candidate candidate{graph_node, *type, read_node(graph_node)};
    if (!has_supported_rank(candidate) || is_past_sampling_limits(candidate.node)) return {};
    if (!follows_specification(graph_node) || has_idle_attribute(candidate.node)) return {all};
    if (all) return choose_form(candidate, policy);
    predict_shapes(candidate);
    return candidate.inferred_shape_differs ? Verdict{} : choose_form(candidate, policy);
  } catch (const Ort::Exception& error) {
    // An error from here would not reach the user, so under `all` the kernel gets a bad attribute
    // to report. What is merely past respool's limits stays with ONNX Runtime.
    return {all && error.GetOrtErrorCode() == ORT_INVALID_ARGUMENT};
  }
}

}  // namespace respool::ort
