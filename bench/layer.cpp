#include "layer.hpp"

#include <hwy/base.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <random>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "needed_input.hpp"

namespace respool::bench {
namespace {

// Calls `function` with a pointer to the elements.
template <class Function>
auto visit_elements(const Tensor& tensor, Function function) {
  switch (const DataType type = tensor.view().layout.type) {
    case DataType::float32:
      return function(tensor.as<float>());
    case DataType::float16:
      return function(tensor.as<hwy::float16_t>());
    case DataType::bfloat16:
      return function(tensor.as<hwy::bfloat16_t>());
    case DataType::uint8:
      return function(tensor.as<std::uint8_t>());
    case DataType::int8:
      return function(tensor.as<std::int8_t>());
    case DataType::uint16:
      return function(tensor.as<std::uint16_t>());
    case DataType::int16:
      return function(tensor.as<std::int16_t>());
    case DataType::float64:
      return function(tensor.as<double>());
    default:
      throw std::runtime_error(std::string("the benchmark has no data of type ") + name(type));
  }
}

// The elements and the gaps between them.
std::size_t stored_count(const Layout& layout) {
  if (layout.strides.empty()) return element_count(layout);
  std::int64_t last = 0;
  for (std::size_t i = 0; i < layout.shape.size(); ++i) {
    last += (layout.shape[i] - 1) * layout.strides[i];
  }
  return static_cast<std::size_t>(last + 1);
}

// Floats lie between -1 and 1, and integers span their type.
void fill_with_noise(const Tensor& tensor) {
  const std::size_t count = stored_count(tensor.view().layout);
  visit_elements(tensor, [count]<class T>(T* values) {
    std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must be repeatable.
    std::generate_n(values, count, [&] {
      if constexpr (std::is_integral_v<T>) return static_cast<T>(random());
      return hwy::ConvertScalarTo<T>(static_cast<float>(random()) * 0x1p-30F - 1);
    });
  });
}

bool same_bits(const Tensor& a, const Tensor& b) {
  return std::memcmp(a.bytes().data(), b.bytes().data(), a.bytes().size()) == 0;
}

// Without fused multiply-add, a result may round the other way.
double sse4_tolerance(const Tensor& expected) {
  const Layout layout = expected.view().layout;
  if (layout.type >= DataType::uint8) return 1;
  const Tensor zeros(layout);
  const double magnitude = std::max(1.0, expected.distance(zeros));
  if (layout.type == DataType::float32) return 2e-5 * magnitude;
  return (layout.type == DataType::float16 ? 0x1p-10 : 0x1p-7) * magnitude;
}

}  // namespace

void require(const Status& status) {
  if (!status) throw std::runtime_error(status.message());
}

std::size_t element_count(const Layout& layout) {
  std::size_t count = 1;
  for (const std::int64_t extent : layout.shape) count *= static_cast<std::size_t>(extent);
  return count;
}

Tensor::Tensor(const Layout& layout)
    : layout_(layout),
      size_(stored_count(layout) * element_size(layout.type)),
      data_(hwy::AllocateAligned<std::byte>(size_ + 1)) {
  if (!data_) throw std::bad_alloc();
  std::memset(data_.get(), 0, size_);
}

double Tensor::distance(const Tensor& other) const {
  const std::size_t count = element_count(layout_);
  return visit_elements(*this, [&]<class T>(const T* values) {
    double greatest = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const double difference = std::abs(hwy::ConvertScalarTo<float>(values[i]) -
                                         hwy::ConvertScalarTo<float>(other.as<T>()[i]));
      if (std::isnan(difference)) return std::numeric_limits<double>::infinity();
      greatest = std::max(greatest, difference);
    }
    return greatest;
  });
}

Layer::Results::Results(const Layouts& layouts)
    : output(layouts.output), indices(layouts.indices.value_or(Layout{DataType::int64, {0}})) {}

Layer::Layer(const Workload& workload)
    : workload_(workload),
      input_(workload.layouts.input),
      actual_(workload.layouts),
      expected_(workload.layouts) {
  fill_with_noise(input_);
  require(plan({.threads = 1, .target = Target::scalar}).run(buffers(expected_)));
}

Plan Layer::plan(const Execution& execution) const {
  Result<Plan> result = Plan::create(workload_.op, workload_.layouts, execution);
  require(result.status());
  return *std::move(result);
}

Call Layer::planned(const Execution& execution) const {
  const auto shared = std::make_shared<const Plan>(plan(execution));
  Call call = [shared, data = buffers(actual_)] { require(shared->run(data)); };
  if (execution.threads == 1) {
    call = [shared, data = buffers(actual_),
            scratch = std::vector<std::byte>(shared->scratch_size())]() mutable {
      require(shared->run_inline(data, scratch));
    };
  }
  check(call, shared->target());
  return call;
}

Call Layer::one_shot(const Execution& execution) const {
  Call call = [this, execution, x = ConstView(input_.view()), y = actual_.output.view(),
               at = actual_.indices.view()] {
    require(workload_.layouts.indices ? run_with_indices(workload_.op, x, y, at, execution)
                                      : run(workload_.op, x, y, execution));
  };
  check(call, plan(execution).target());
  return call;
}

std::vector<Call> Layer::tasks(Target target) const {
  const auto shared = std::make_shared<const Plan>(plan({.target = target}));
  const auto scratch = std::make_shared<std::vector<std::byte>>(shared->scratch_size());
  std::vector<Call> calls;
  calls.reserve(shared->task_count());
  for (std::size_t task = 0; task < shared->task_count(); ++task) {
    calls.emplace_back([shared, task, data = buffers(actual_), scratch] {
      require(shared->run_task(task, data, *scratch));
    });
  }
  check(
      [&] {
        for (const Call& call : calls) call();
      },
      shared->target());
  return calls;
}

Call Layer::checked(std::function<void(const Buffers&)> run, Target target) const {
  Call call = [run = std::move(run), data = buffers(actual_)] { run(data); };
  check(call, target);
  return call;
}

Floor Layer::floor() const {
  return Floor({.input = input_.bytes().first(needed_input_bytes(workload_)),
                .output = actual_.output.bytes(),
                .indices = actual_.indices.bytes()});
}

Buffers Layer::buffers(const Results& results) const {
  return {.input = input_.bytes().data(),
          .output = results.output.bytes().data(),
          .indices = workload_.layouts.indices ? results.indices.as<std::int64_t>() : nullptr};
}

void Layer::check(const Call& call, Target target) const {
  // An earlier call's results must not pass for this one's.
  std::ranges::fill(actual_.output.bytes(), std::byte{0xFF});
  std::ranges::fill(actual_.indices.bytes(), std::byte{0xFF});
  call();
  if (!same_bits(actual_.indices, expected_.indices)) {
    throw std::runtime_error("the indices differ from the scalar target's");
  }
  if (same_bits(actual_.output, expected_.output)) return;
  const double distance = actual_.output.distance(expected_.output);
  if (distance > (target == Target::sse4 ? sse4_tolerance(expected_.output) : 0)) {
    throw std::runtime_error("the output differs from the scalar target's by " +
                             std::to_string(distance));
  }
}

}  // namespace respool::bench
