// The functions of the C interface, over the public C++ one.
#include "respool/respool.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <new>
#include <span>
#include <utility>

#include "bindings/c/operator.hpp"
#include "bindings/c/reader.hpp"
#include "respool/respool.hpp"

struct respool_plan {
  respool::Plan plan;
};

namespace respool::c {
namespace {

// The C constants are the C++ enumerators' values.
static_assert(RESPOOL_INVALID_ARGUMENT == static_cast<int>(StatusCode::invalid_argument) &&
              RESPOOL_UNSUPPORTED == static_cast<int>(StatusCode::unsupported) &&
              RESPOOL_OUT_OF_MEMORY == static_cast<int>(StatusCode::out_of_memory));
static_assert(RESPOOL_UINT8 == static_cast<int>(DataType::uint8) &&
              RESPOOL_COMPLEX128 == static_cast<int>(DataType::complex128));

respool_status report(const Status& status, respool_error* error) {
  if (!status && error) {
    std::snprintf(error->message, sizeof error->message, "%s", status.message());
  }
  return static_cast<respool_status>(status.code());
}

Layouts read_layouts(Reader& reader, const respool_layouts* given) {
  if (!reader.understood("layouts", given)) return {};
  Layouts layouts{reader.layout(given->input), reader.layout(given->output)};
  if (given->indices) layouts.indices = reader.layout(*given->indices);
  if (given->coordinates) layouts.coordinates = reader.layout(*given->coordinates);
  if (given->u) layouts.u = reader.layout(*given->u);
  if (given->v) layouts.v = reader.layout(*given->v);
  return layouts;
}

Execution read_execution(Reader& reader, const respool_execution* given) {
  constexpr std::size_t kOldestSize = offsetof(respool_execution, target) + sizeof(const char*);
  if (!given) return {};
  const respool_execution execution = reader.growable("execution", given, kOldestSize);
  return {execution.threads, reader.choice(execution.target, Target::automatic)};
}

Buffers read_buffers(Reader& reader, const respool_buffers* given) {
  if (!reader.understood("buffers", given)) return {};
  return {.input = given->input,
          .output = given->output,
          .indices = given->indices,
          .unpool_indices = given->unpool_indices,
          .coordinates = given->coordinates,
          .batch_indices = given->batch_indices,
          .u = given->u,
          .v = given->v};
}

std::span<std::byte> read_scratch(Reader& reader, void* scratch, std::size_t size) {
  if (size == 0 || !reader.present("scratch", scratch)) return {};
  return {static_cast<std::byte*>(scratch), size};
}

Result<Plan> create(Reader& reader, const respool_operator* c_op, const respool_layouts* c_layouts,
                    const respool_execution* c_execution) {
  const Operator op = read_operator(reader, c_op);
  const Layouts layouts = read_layouts(reader, c_layouts);
  const Execution execution = read_execution(reader, c_execution);
  if (!reader.status()) return reader.status();
  return Plan::create(op, layouts, execution);
}

// Calls `run(plan, buffers)` unless an argument was refused.
respool_status run_plan(Reader& reader, const respool_plan* plan, const respool_buffers* c_buffers,
                        respool_error* error, const auto& run) {
  const bool has_plan = reader.present("plan", plan);
  const Buffers buffers = read_buffers(reader, c_buffers);
  if (!has_plan || !reader.status()) return report(reader.status(), error);
  return report(run(plan->plan, buffers), error);
}

// Writes the shape that `infer(op, input_shape)` returns, unless an argument was refused.
respool_status write_shape(Reader& reader, const respool_operator* c_op, respool_ints input_shape,
                           int64_t* output_shape, respool_error* error, const auto& infer) {
  const Operator op = read_operator(reader, c_op);
  const Dims input = reader.list("input_shape", input_shape);
  if (!input.empty()) reader.present("output_shape", output_shape);
  if (!reader.status()) return report(reader.status(), error);
  const Result<Dims> output = infer(op, input);
  if (output) std::copy(output->begin(), output->end(), output_shape);
  return report(output.status(), error);
}

}  // namespace
}  // namespace respool::c

// GCC exports a function only if it is defined in the namespace that declared it.
using namespace respool;
using namespace respool::c;

size_t respool_element_size(respool_type type) { return element_size(static_cast<DataType>(type)); }

respool_status respool_channels_last(respool_ints shape, int64_t* strides, respool_error* error) {
  Reader reader;
  const Dims dims = reader.list("shape", shape);
  reader.present("strides", strides);
  if (shape.size < 2 || shape.size > kMaxRank) {
    reader.fail(shape.size < 2 ? StatusCode::invalid_argument : StatusCode::unsupported,
                "shape has rank %zu, but channels-last needs 2 to %zu", shape.size, kMaxRank);
  }
  if (reader.status()) {
    const Dims result = channels_last(DataType::uint8, dims).strides;
    std::copy(result.begin(), result.end(), strides);
  }
  return report(reader.status(), error);
}

respool_status respool_output_shape(const respool_operator* op, respool_ints input_shape,
                                    int64_t* output_shape, respool_error* error) {
  Reader reader;
  return write_shape(reader, op, input_shape, output_shape, error, respool::output_shape);
}

respool_status respool_sampled_shape(const respool_operator* op, respool_ints input_shape,
                                     respool_ints coordinates_shape, int64_t* output_shape,
                                     respool_error* error) {
  Reader reader;
  const Dims coordinates = reader.list("coordinates_shape", coordinates_shape);
  return write_shape(reader, op, input_shape, output_shape, error,
                     [&](const Operator& read, const Dims& input) {
                       return sampled_shape(read, input, coordinates);
                     });
}

respool_status respool_run(const respool_operator* op, const respool_layouts* layouts,
                           const respool_buffers* buffers, const respool_execution* execution,
                           respool_error* error) {
  Reader reader;
  const Buffers read = read_buffers(reader, buffers);
  const Result<Plan> plan = create(reader, op, layouts, execution);
  return report(plan ? plan->run(read) : plan.status(), error);
}

respool_status respool_plan_create(const respool_operator* op, const respool_layouts* layouts,
                                   const respool_execution* execution, respool_plan** plan,
                                   respool_error* error) {
  Reader reader;
  if (!reader.present("plan", plan)) return report(reader.status(), error);
  Result<Plan> created = create(reader, op, layouts, execution);
  if (!created) return report(created.status(), error);
  auto* handle = new (std::nothrow) respool_plan{std::move(*created)};
  if (!handle) return report({StatusCode::out_of_memory, "no memory for the plan"}, error);
  *plan = handle;
  return RESPOOL_OK;
}

void respool_plan_destroy(respool_plan* plan) { delete plan; }

respool_status respool_plan_run(const respool_plan* plan, const respool_buffers* buffers,
                                respool_error* error) {
  Reader reader;
  return run_plan(reader, plan, buffers, error,
                  [](const Plan& self, const Buffers& read) { return self.run(read); });
}

respool_status respool_plan_run_inline(const respool_plan* plan, const respool_buffers* buffers,
                                       void* scratch, size_t scratch_size, respool_error* error) {
  Reader reader;
  const std::span<std::byte> block = read_scratch(reader, scratch, scratch_size);
  return run_plan(reader, plan, buffers, error, [&](const Plan& self, const Buffers& read) {
    return self.run_inline(read, block);
  });
}

respool_status respool_plan_run_task(const respool_plan* plan, size_t task,
                                     const respool_buffers* buffers, void* scratch,
                                     size_t scratch_size, respool_error* error) {
  Reader reader;
  const std::span<std::byte> block = read_scratch(reader, scratch, scratch_size);
  return run_plan(reader, plan, buffers, error, [&](const Plan& self, const Buffers& read) {
    return self.run_task(task, read, block);
  });
}

size_t respool_plan_task_count(const respool_plan* plan) {
  return plan ? plan->plan.task_count() : 0;
}

size_t respool_plan_scratch_size(const respool_plan* plan) {
  return plan ? plan->plan.scratch_size() : 0;
}

const char* respool_plan_target(const respool_plan* plan) {
  return plan ? name(plan->plan.target()) : "";
}

int32_t respool_plan_vectorized(const respool_plan* plan) {
  return plan && plan->plan.vectorized() ? 1 : 0;
}

const char* respool_plan_description(const respool_plan* plan) {
  return plan ? plan->plan.description() : "";
}

const char* respool_target(size_t index) {
  const List<Target> available = targets();
  return index < available.size() ? name(available[index]) : nullptr;
}

const char* respool_version(void) { return version(); }
