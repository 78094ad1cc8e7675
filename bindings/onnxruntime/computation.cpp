#include "computation.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <new>
#include <numeric>
#include <span>
#include <variant>
#include <vector>

#include "shapes.hpp"
#include "stock.hpp"

namespace respool::ort {
namespace {

// The session's pool tells a task nothing but its number, so each thread keeps its own scratch.
Status run_task(const Plan& plan, std::size_t task, const Buffers& buffers) noexcept {
  thread_local std::vector<std::byte> scratch;
  try {
    if (scratch.size() < plan.scratch_size()) scratch.resize(plan.scratch_size());
  } catch (const std::bad_alloc&) {
    return {StatusCode::out_of_memory, "no memory for a thread's scratch"};
  }
  return plan.run_task(task, buffers, scratch);
}

void run_on_session_threads(const Plan& plan, const Buffers& buffers, Ort::KernelContext context) {
  struct Job {
    const Plan& plan;
    const Buffers& buffers;
    std::atomic<bool> failed = false;
    Status first_failure{};
  } job{plan, buffers};
  const auto work = [](void* opaque, std::size_t task) {
    Job& shared = *static_cast<Job*>(opaque);
    const Status status = run_task(shared.plan, task, shared.buffers);
    if (!status.ok() && !shared.failed.exchange(true)) shared.first_failure = status;
  };
  context.ParallelFor(work, plan.task_count(), /*num_batch=*/0, &job);
  check(job.first_failure);
}

Layout layout_of(Ort::ConstValue tensor) {
  ONNXTensorElementDataType type{};
  const std::int64_t* extents = nullptr;
  std::size_t rank = 0;
  Ort::ThrowOnError(
      Ort::GetApi().GetTensorElementTypeAndShapeDataReference(tensor, &type, &extents, &rank));
  return {data_type(type).value(), std::span(extents, rank)};
}

// Takes a resize from one quantiser to another. It borrows `scale` and `bias`.
void requantize(Resize& op, const List<float>& quantizers, float& scale, float& bias) {
  scale = quantizers[0] / quantizers[2];
  bias = quantizers[3] - quantizers[1] * scale;
  if (scale == 1 && bias == 0) return;
  op.channel_scale = {&scale, 1};
  op.channel_bias = {&bias, 1};
  op.channel_axis = 0;
}

bool has_no_elements(const Dims& shape) { return std::count(shape.begin(), shape.end(), 0) > 0; }

Dims without_axis(const Dims& shape, std::int64_t axis) {
  const auto rank = std::ssize(shape);
  Dims rest;
  for (std::int64_t i = 0; i < rank; ++i) {
    if (i != (axis + rank) % rank) rest.push_back(shape[i]);
  }
  return rest;
}

Resize with_argmax(Resize op, std::int64_t axis) {
  op.argmax = true;
  op.channel_axis = axis;
  return op;
}

}  // namespace

Computation::Prepared Computation::prepare_argmax(const Resize& op, const Layout& input,
                                                  const Layout& scores) const {
  const auto [axis, keeps_axis] = *node_.argmax;
  const Resize only_argmax = with_argmax({.sizes = scores.shape}, axis);
  const Layout labels{DataType::int64, value_of(output_shape(only_argmax, scores.shape))};
  const Dims graph_shape = keeps_axis ? labels.shape : without_axis(labels.shape, axis);
  if (has_no_elements(labels.shape)) return {graph_shape};
  if (const Resize both = with_argmax(op, axis); output_shape(both, input.shape).ok()) {
    return {graph_shape, value_of(Plan::create(both, {input, labels}))};
  }
  // The plans come first, since they refuse a shape whose bytes cannot be counted.
  return {.output_shape = graph_shape,
          .plan = value_of(Plan::create(only_argmax, {scores, labels})),
          .scores_plan = value_of(Plan::create(op, {input, scores})),
          .scores_bytes = std::accumulate(scores.shape.begin(), scores.shape.end(),
                                          element_size(scores.type), std::multiplies<>())};
}

Computation::Prepared Computation::prepare(Ort::KernelContext context,
                                           const Operands& operands) const {
  const Slots& slots = node_.slots;
  const DataType type = layout_of(context.GetInput(slots.input)).type;
  Operator op = bind_operands(node_.op, operands);
  const Result<Dims> result =
      slots.coordinates
          ? sampled_shape(op, operands.input_shape, operands.coordinates_shape)
          : with_inferred_extents(kernel_output_shape(op, operands.input_shape), node_, operands);
  if (result.status().code() == StatusCode::unsupported) return {.is_past_limits = true};
  const Dims shape = value_of(result);
  if (node_.argmax) {
    return prepare_argmax(std::get<Resize>(with_output_shape(op, shape)),
                          {type, operands.input_shape}, {type, shape});
  }
  const Dims graph_shape = node_.channels_last ? to_channels_last(shape) : shape;
  if (has_no_elements(shape)) return {graph_shape};

  const auto layout = [&](const Dims& logical) {
    return node_.channels_last ? channels_last(type, logical) : Layout{type, logical};
  };
  Layouts layouts{layout(operands.input_shape), layout(shape)};
  if (node_.has_indices) layouts.indices = {DataType::int64, shape};
  if (slots.indices) layouts.indices = layout_of(context.GetInput(*slots.indices));
  if (slots.coordinates) layouts.coordinates = layout_of(context.GetInput(*slots.coordinates));
  if (operands.threshold) {
    std::get<Resize>(op).threshold = *operands.threshold;
    layouts.output.type = DataType::boolean;
  }
  float scale = 1;
  float bias = 0;
  if (auto* resize = std::get_if<Resize>(&op); resize != nullptr && slots.x_scale) {
    requantize(*resize, operands.quantizers, scale, bias);
  }
  return {graph_shape, value_of(Plan::create(with_output_shape(op, shape), layouts))};
}

void Computation::compute(Ort::KernelContext context) {
  const Slots& slots = node_.slots;
  const auto input = [&](std::size_t slot) { return context.GetInput(slot); };
  const Dims shape = layout_of(input(slots.input)).shape;
  Operands operands =
      read_operands(slots, node_.channels_last ? to_channels_first(shape) : shape, input);
  if (slots.coordinates) operands.coordinates_shape = layout_of(input(*slots.coordinates)).shape;
  if (slots.indices) operands.indices_shape = layout_of(input(*slots.indices)).shape;
  const auto prepared = plans_.get(operands, [&] { return prepare(context, operands); });
  if (prepared->is_past_limits) return sample_by_stock_kernel(node_.op, context);

  const auto output = [&](std::size_t i) {
    return context.GetOutput(i, prepared->output_shape.data(), prepared->output_shape.size());
  };
  Buffers buffers{input(slots.input).GetTensorRawData(), output(0).GetTensorMutableRawData()};
  if (node_.has_indices) buffers.indices = output(1).GetTensorMutableData<std::int64_t>();
  if (slots.coordinates) buffers.coordinates = input(*slots.coordinates).GetTensorRawData();
  if (slots.indices) {
    (slots.coordinates ? buffers.batch_indices : buffers.unpool_indices) =
        input(*slots.indices).GetTensorData<std::int64_t>();
  }
  std::vector<std::byte> scores(prepared->scores_bytes);
  if (!scores.empty()) {
    run_on_session_threads(prepared->scores_plan, {buffers.input, scores.data()}, context);
    buffers.input = scores.data();
  }
  run_on_session_threads(prepared->plan, buffers, context);
}

}  // namespace respool::ort
