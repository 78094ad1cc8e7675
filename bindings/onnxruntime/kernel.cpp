#include "kernel.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <variant>
#include <vector>

#include "node.hpp"
#include "recent.hpp"
#include "respool/plan.hpp"
#include "shapes.hpp"

namespace respool::ort {
namespace {

constexpr std::size_t kPlansPerNode = 8;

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

struct Prepared {
  Dims output_shape{};
  Plan plan{};  // Without tasks if the output is empty.
};

class Kernel : public OrtKernelImpl {
 public:
  explicit Kernel(Ort::ConstKernelInfo info) : OrtKernelImpl{}, node_(read_node(info)) {
    ort_version_supported = ORT_API_VERSION;
    Compute = [](OrtKernelImpl* self, OrtKernelContext* context) noexcept {
      return guarded([&] { static_cast<Kernel*>(self)->compute(Ort::KernelContext(context)); });
    };
    Release = [](OrtKernelImpl* self) noexcept { delete static_cast<Kernel*>(self); };
  }

 private:
  bool unpools() const { return std::holds_alternative<MaxUnpool>(node_.op); }

  Prepared prepare(DataType type, const Operands& operands) const {
    const Operator op = bind_operands(node_.op, operands);
    const Dims shape =
        with_inferred_extents(kernel_output_shape(op, operands.input_shape), node_, operands);
    if (std::count(shape.begin(), shape.end(), 0) > 0) return {shape};
    Layouts layouts{.input = {type, operands.input_shape}, .output = {type, shape}};
    if (node_.has_indices) layouts.indices = {DataType::int64, shape};
    if (unpools()) layouts.indices = {DataType::int64, operands.input_shape};
    return {shape, value_of(Plan::create(with_output_shape(op, shape), layouts))};
  }

  static const std::int64_t* unpool_indices(Ort::KernelContext context, const Dims& input_shape) {
    const Ort::ConstValue indices = context.GetInput(1);
    if (layout_of(indices).shape != input_shape) {
      check({StatusCode::invalid_argument, "MaxUnpool's indices must have its input's shape"});
    }
    return indices.GetTensorData<std::int64_t>();
  }

  void compute(Ort::KernelContext context) {
    const Ort::ConstValue x = context.GetInput(0);
    const Layout input = layout_of(x);
    const Operands operands =
        read_operands(node_.slots, input.shape, [&](std::size_t i) { return context.GetInput(i); });
    const auto prepared = plans_.get(operands, [&] { return prepare(input.type, operands); });

    const auto output = [&](std::size_t i) {
      return context.GetOutput(i, prepared->output_shape.data(), prepared->output_shape.size());
    };
    Buffers buffers{.input = x.GetTensorRawData(), .output = output(0).GetTensorMutableRawData()};
    if (node_.has_indices) buffers.indices = output(1).GetTensorMutableData<std::int64_t>();
    if (unpools()) buffers.unpool_indices = unpool_indices(context, input.shape);
    run_on_session_threads(prepared->plan, buffers, context);
  }

  const Node node_;
  Recent<Operands, Prepared, kPlansPerNode> plans_;
};

OrtStatus* create_kernel(void* /*state*/, const OrtKernelInfo* info, OrtKernelImpl** out) noexcept {
  return guarded([&] { *out = std::make_unique<Kernel>(Ort::ConstKernelInfo(info)).release(); });
}

}  // namespace

Ort::KernelRegistry make_kernel_registry() {
  Ort::KernelRegistry registry;
  for (const Definition& known : known_operators()) {
    // One at a time: an open range matches only its first version, and a version that is not
    // listed may mean something new. Element types are checked when a node is claimed.
    for (const int version : known.versions) {
      const Ort::KernelDef definition = Ort::KernelDefBuilder()
                                            .SetOperatorType(known.type)
                                            .SetDomain("")
                                            .SetSinceVersion(version, version)
                                            .SetExecutionProvider(kProviderName)
                                            .Build();
      Ort::ThrowOnError(registry.AddKernel(definition, create_kernel, nullptr));
    }
  }
  return registry;
}

}  // namespace respool::ort
