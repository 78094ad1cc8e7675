#include "kernel.hpp"

#include <executorch/runtime/kernel/operator_registry.h>
#include <executorch/runtime/kernel/thread_parallel_interface.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "recent.hpp"
#include "respool/plan.hpp"
#include "tensors.hpp"

namespace respool::et {
namespace {

namespace runtime = ::executorch::runtime;

constexpr std::size_t kMostLayers = 256;
constexpr float kInfinity = std::numeric_limits<float>::infinity();
// respool treats a point that is further out by a rule of its own.
constexpr float kFarthestPixel = 1 << 22;
// Beyond this, the stock kernel reads so little of the input that a search of it for NaNs could
// cost more than is saved.
constexpr std::int64_t kMostInputsPerOutput = 8;

std::atomic<std::uint64_t> calls = 0;

struct Layer {
  Plan plan;
  Dims output_shape;
  bool checks_input = false;
};

// All that a layer's plan depends on: the operator, its attributes, and its tensors' layouts.
using Signature = std::pair<const Replacement*, std::vector<std::int64_t>>;

Signature signature_of(const Replacement& replacement, Arguments arguments) {
  std::vector<std::int64_t> words;
  words.reserve(64);
  const auto add = [&]<class T>(T value) { std::memcpy(&words.emplace_back(), &value, sizeof(T)); };
  const auto add_all = [&](const auto& list) {
    add(list.size());
    for (const auto value : list) add(value);
  };
  for (std::size_t i = 0; i <= replacement.output; ++i) {
    const runtime::EValue& value = *arguments[i];
    add(value.tag);
    if (value.isBool()) add(value.toBool());
    if (value.isInt()) add(value.toInt());
    if (value.isDouble()) add(value.toDouble());
    if (value.isIntList()) add_all(value.toIntList());
    if (value.isDoubleList()) add_all(value.toDoubleList());
    if (!value.isTensor()) continue;
    add(value.toTensor().scalar_type());
    add(is_channels_last(value.toTensor()));
    // The output still has the shape of its last use.
    if (i != replacement.output) add_all(value.toTensor().sizes());
  }
  return {&replacement, std::move(words)};
}

// The stock filters multiply by weights of zero, which respool skips. So only they spread a NaN or
// an infinity exactly as far as they do.
bool needs_finite_input(const Operator& op, const Tensor& input) {
  if (const auto* resize = std::get_if<Resize>(&op)) return resize->mode != ResizeMode::nearest;
  // No stock kernel samples a channels-last input, so there is no result to match.
  return std::holds_alternative<GridSample>(op) && !is_channels_last(input);
}

std::optional<Layer> plan_layer(const Replacement& replacement, Arguments arguments) {
  const std::optional<Operator> op = replacement.read(arguments);
  const Tensor& input = arguments[0]->toTensor();
  if (!op || input.numel() == 0) return {};

  Layouts layouts{.input = layout_of(input, shape_of(input))};
  if (replacement.has_grid()) {
    const Tensor& grid = arguments[1]->toTensor();
    layouts.coordinates = layout_of(grid, shape_of(grid));
  }
  const Result<Dims> shape =
      replacement.has_grid() ? sampled_shape(*op, layouts.input.shape, layouts.coordinates->shape)
                             : output_shape(*op, layouts.input.shape);
  if (!shape || std::count(shape->begin(), shape->end(), 0) > 0) return {};
  layouts.output = layout_of(arguments[replacement.output]->toTensor(), *shape);
  if (replacement.has_indices()) {
    layouts.indices = layout_of(arguments[replacement.output + 1]->toTensor(), *shape);
  }

  const bool checks_input = needs_finite_input(*op, input);
  const auto* resize = std::get_if<Resize>(&*op);
  const bool reads_all = resize != nullptr && resize->antialias;
  const auto area = [](const Layout& layout) { return layout.shape[2] * layout.shape[3]; };
  const bool shrinks_much = area(layouts.input) / kMostInputsPerOutput > area(layouts.output);
  if (checks_input && shrinks_much && !reads_all) return {};

  Result<Plan> plan = Plan::create(*op, layouts, {.threads = 1});
  if (plan) return Layer{*std::move(plan), *shape, checks_input};
  ET_LOG(Info, "respool leaves %s to ExecuTorch: %s", replacement.name, plan.status().message());
  return {};
}

bool has_ordinary_values(const Replacement& replacement, Arguments arguments) {
  const Tensor& input = arguments[0]->toTensor();
  if (!is_within(input, kInfinity)) return false;
  if (!replacement.has_grid()) return true;
  const auto longest_side = static_cast<float>(std::max(input.size(2), input.size(3)));
  return is_within(arguments[1]->toTensor(), kFarthestPixel / longest_side);
}

// Each of the runtime's threads has a part of one temporary block, and takes tasks while any
// remain.
bool run_on_runtime_threads(const Plan& plan, const Buffers& buffers, Context& context) {
  const std::size_t tasks = plan.task_count();
  // Even asking for their number waits until the pool is free.
  const std::size_t threads = tasks > 1 ? ::executorch::extension::get_thread_count() : 1;
  const std::size_t workers = std::min(tasks, threads);
  const std::size_t size = std::max<std::size_t>(plan.scratch_size(), 1);
  const runtime::Result<void*> block = context.allocate_temp(workers * size);
  if (!block.ok()) return false;
  const std::span scratch(static_cast<std::byte*>(*block), workers * size);
  if (workers == 1) return plan.run_inline(buffers, scratch).ok();

  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  const auto work = [&](std::int64_t worker, std::int64_t /*end*/) {
    for (std::size_t task = next++; task < tasks; task = next++) {
      if (!plan.run_task(task, buffers, scratch.subspan(worker * size, size))) failed = true;
    }
  };
  return ::executorch::extension::parallel_for(0, workers, 1, work) && !failed;
}

// Returns false to leave the call to the stock kernel, which then rewrites the outputs or reports
// what is wrong.
bool try_respool(const Replacement& replacement, Context& context, Arguments arguments) {
  if (arguments.size() != replacement.output + (replacement.has_indices() ? 3 : 2)) return false;
  // Never destroyed, since a thread may still run a model while the process exits.
  static auto& layers = *new Recent<Signature, std::optional<Layer>, kMostLayers>;
  const auto kept = layers.get(signature_of(replacement, arguments),
                               [&] { return plan_layer(replacement, arguments); });
  if (!*kept) return false;
  const Layer& layer = **kept;
  if (layer.checks_input && !has_ordinary_values(replacement, arguments)) return false;

  const Tensor& input = arguments[0]->toTensor();
  const Tensor& output = arguments[replacement.output]->toTensor();
  if (!resize(output, layer.output_shape)) return false;
  Buffers buffers{input.const_data_ptr(), output.mutable_data_ptr()};
  if (replacement.has_grid()) buffers.coordinates = arguments[1]->toTensor().const_data_ptr();
  if (!replacement.has_indices()) return run_on_runtime_threads(layer.plan, buffers, context);

  const Tensor& indices = arguments[replacement.output + 1]->toTensor();
  if (!resize(indices, layer.output_shape)) return false;
  buffers.indices = indices.mutable_data_ptr<std::int64_t>();
  // The stock kernel skips most NaNs, and gives zero for a window of padding alone. Both cases
  // show in respool's result.
  if (!run_on_runtime_threads(layer.plan, buffers, context) || !is_within(output, kInfinity)) {
    return false;
  }
  const Dims shape = shape_of(input);
  count_within_planes(indices, shape[2] * shape[3]);
  return true;
}

}  // namespace

void run_kernel(const Replacement& replacement, Context& context, Arguments arguments) {
  if (try_respool(replacement, context, arguments)) {
    calls.fetch_add(1, std::memory_order_relaxed);
    return;
  }
  // Asked for no particular types, the registry gives the kernel that serves them all.
  const auto stock = runtime::get_op_function_from_registry(replacement.name);
  if (!stock.ok()) return context.fail(stock.error());
  (*stock)(context, arguments);
}

}  // namespace respool::et

std::uint64_t respool_executorch_calls() { return respool::et::calls; }
