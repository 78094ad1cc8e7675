#include "computation.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <new>
#include <span>
#include <variant>
#include <vector>

#include "shapes.hpp"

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

}  // namespace

Computation::Prepared Computation::prepare(Ort::KernelContext context,
                                           const Operands& operands) const {
  const Slots& slots = node_.slots;
  const DataType type = layout_of(context.GetInput(slots.input)).type;
  Operator op = bind_operands(node_.op, operands);
  const Dims shape =
      slots.coordinates
          ? value_of(sampled_shape(op, operands.input_shape, operands.coordinates_shape))
          : with_inferred_extents(kernel_output_shape(op, operands.input_shape), node_, operands);
  const Dims graph_shape = node_.channels_last ? to_channels_last(shape) : shape;
  if (std::count(shape.begin(), shape.end(), 0) > 0) return {graph_shape};

  const auto layout = [&](const Dims& logical) {
    return node_.channels_last ? channels_last(type, logical) : Layout{type, logical};
  };
  Layouts layouts{layout(operands.input_shape), layout(shape)};
  if (node_.has_indices) layouts.indices = {DataType::int64, shape};
  if (slots.indices) layouts.indices = layout_of(context.GetInput(*slots.indices));
  if (slots.coordinates) layouts.coordinates = layout_of(context.GetInput(*slots.coordinates));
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
  run_on_session_threads(prepared->plan, buffers, context);
}

}  // namespace respool::ort
