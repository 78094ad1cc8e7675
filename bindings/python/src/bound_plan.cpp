#include "bound_plan.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "dlpack.hpp"
#include "errors.hpp"
#include "layout.hpp"
#include "numpy.hpp"
#include "torch.hpp"

namespace respool::python {
namespace {

// Errors call the tensor `name`.
Tensor borrow_tensor(nb::handle object, const char* name, Access access) {
  check_not_masked(object, name);
  return is_array(object) ? borrow_array(object, name, access)
                          : borrow_dlpack(object, name, access);
}

// A tensor without memory can lend its layout to a plan, but cannot be run on.
void* address_of(const Tensor& tensor, const char* name) {
  const Dims& shape = tensor.view.layout.shape;
  if (tensor.view.data == nullptr && std::count(shape.begin(), shape.end(), 0) == 0) {
    raise(PyExc_BufferError, "%s has a shape, but no memory for its elements", name);
  }
  return tensor.view.data;
}

// Scaled integers, such as pixels over 255, would be rounded back to their own type and lost.
void check_type_is_implied(const auto& op, const char* input_name, DataType input) {
  if (op.channel_scale.empty() && op.channel_bias.empty()) return;
  constexpr std::array kFloats{DataType::float32,  DataType::float64,   DataType::float16,
                               DataType::bfloat16, DataType::complex64, DataType::complex128};
  if (std::ranges::find(kFloats, input) != kFloats.end()) return;
  raise(PyExc_ValueError,
        "%s is %s, so %s needs the result's type: pass dtype, such as dtype=\"float32\", or out",
        input_name, name(input), op.channel_scale.empty() ? "channel_bias" : "channel_scale");
}

DataType default_type(const Request& request, DataType input) {
  if (const auto* frame = std::get_if<ResizeYuv>(&request.op)) {
    check_type_is_implied(*frame, request.names.input, input);
    return DataType::uint8;
  }
  if (const auto* resize = std::get_if<Resize>(&request.op)) {
    if (resize->argmax) return DataType::int64;
    if (resize->threshold) return DataType::boolean;
    check_type_is_implied(*resize, request.names.input, input);
  }
  return input;
}

Layout output_layout(const Request& request, const Operands& operands) {
  const Layout& input = operands.input.view.layout;
  if (!operands.output) {
    const DataType type = request.dtype ? *request.dtype : default_type(request, input.type);
    const Dims shape =
        checked(operands.coordinates ? sampled_shape(request.op, input.shape,
                                                     operands.coordinates->view.layout.shape)
                                     : output_shape(request.op, input.shape));
    // A frame's planes have no axis of channels, so they suggest no order for the result.
    return request.names.has_chroma ? row_major(type, shape) : dense_like(input, type, shape);
  }
  const Layout& given = operands.output->view.layout;
  if (request.dtype && *request.dtype != given.type) {
    raise(PyExc_ValueError, "dtype is %s, but out is %s", name(*request.dtype), name(given.type));
  }
  return given;
}

Layouts layouts_of(const Request& request, const Operands& operands) {
  Layouts layouts{operands.input.view.layout, output_layout(request, operands)};
  if (operands.u) layouts.u = operands.u->view.layout;
  if (operands.v) layouts.v = operands.v->view.layout;
  if (operands.coordinates) layouts.coordinates = operands.coordinates->view.layout;
  if (operands.input_indices) {
    layouts.indices = operands.input_indices->view.layout;
  } else if (operands.output_indices) {
    layouts.indices = operands.output_indices->view.layout;
  } else if (request.return_indices) {
    layouts.indices = dense_like(layouts.output, DataType::int64, layouts.output.shape);
  }
  return layouts;
}

// A resize with neither sizes nor scales takes its sizes from `out`. A crop would hide them.
void take_sizes(const Layouts& layouts, Resize& op) {
  if (!op.sizes.empty() || !op.scales.empty() || !op.crop.empty()) return;
  Dims shape = layouts.output.shape;
  const auto rank = std::ssize(shape);
  // The library names an axis that is out of range.
  const auto is_in_range = [&](std::int64_t axis) { return -rank <= axis && axis < rank; };
  if (op.argmax && op.channel_axis && is_in_range(*op.channel_axis) &&
      rank == std::ssize(layouts.input.shape)) {
    // `out` has one label in place of all the classes.
    const std::int64_t classes = (*op.channel_axis + rank) % rank;
    shape[classes] = layouts.input.shape[classes];
  }
  if (op.axes.empty()) op.sizes = shape;
  for (const std::int64_t axis : op.axes) {
    op.sizes.push_back(is_in_range(axis) ? shape[(axis + rank) % rank] : 0);
  }
}

void take_sizes(const Layouts& layouts, ResizeYuv& op) {
  const Dims& shape = layouts.output.shape;
  if (!op.sizes.empty() || !op.crop.empty()) return;
  if (shape.size() != 3 || shape[0] != 3) {
    raise(PyExc_ValueError,
          "out is %s, but its shape must be (3, height, width); for interleaved pixels, pass "
          "out.transpose(2, 0, 1)",
          describe(layouts.output).c_str());
  }
  op.sizes = {shape[1], shape[2]};
}

Operator sized_by_output(Operator op, const Layouts& layouts) {
  if (auto* resize = std::get_if<Resize>(&op)) take_sizes(layouts, *resize);
  if (auto* frame = std::get_if<ResizeYuv>(&op)) take_sizes(layouts, *frame);
  return op;
}

void allocate_results(const Layouts& layouts, bool returns_indices, Operands& operands) {
  if (!operands.output) operands.output = allocate_array(layouts.output);
  if (returns_indices && !operands.output_indices) {
    operands.output_indices = allocate_array(*layouts.indices);
  }
}

void mark_written(const std::optional<Tensor>& result) {
  if (result && is_torch_tensor(result->object)) raise_version(result->object);
}

void check_fits(const Tensor& tensor, const Layout& planned, const char* name) {
  if (equivalent(tensor.view.layout, planned)) return;
  raise(PyExc_ValueError, "%s is %s, but the plan is for %s; pass one like it to respool.plan()",
        name, describe(tensor.view.layout).c_str(), describe(planned).c_str());
}

void check_result(const std::optional<Tensor>& result, const Layout& planned, const char* name) {
  if (result) return check_fits(*result, planned, name);
  if (equivalent(dense_like(planned, planned.type, planned.shape), planned)) return;
  raise(PyExc_ValueError, "%s is required, because the plan writes to a view: %s", name,
        describe(planned).c_str());
}

}  // namespace

Operands::Operands(const OperandNames& names, const Inputs& inputs, nb::handle out,
                   bool return_indices)
    : input(borrow_tensor(inputs[0], names.input, Access::read)) {
  std::size_t used = 1;
  const auto next = [&] {
    const std::size_t i = used++;
    return borrow_tensor(inputs[i], names.in_order[i], Access::read);
  };
  if (names.has_chroma) {
    u = next();
    v = next();
  }
  if (names.coordinates != nullptr) coordinates = next();
  if (names.indices != nullptr) input_indices = next();
  if (out.is_none()) return;
  if (!return_indices) {
    output = borrow_tensor(out, "out", Access::write);
    return;
  }
  if (!nb::isinstance<nb::tuple>(out) || nb::len(out) != 2) {
    raise(PyExc_TypeError, "with return_indices, out must be a tuple of two tensors, not %s",
          Py_TYPE(out.ptr())->tp_name);
  }
  const auto pair = nb::borrow<nb::tuple>(out);
  output = borrow_tensor(pair[0], "out[0]", Access::write);
  output_indices = borrow_tensor(pair[1], "out[1]", Access::write);
}

BoundPlan::BoundPlan(const Request& request, const Operands& operands)
    : BoundPlan(request, layouts_of(request, operands)) {}

BoundPlan::BoundPlan(const Request& request, const Layouts& layouts)
    : layouts_(layouts),
      names_(request.names),
      returns_indices_(request.return_indices),
      plan_(checked(
          Plan::create(sized_by_output(request.op, layouts), layouts_, request.execution))) {}

nb::object BoundPlan::run_once(const Request& request, Operands& operands) {
  const Layouts layouts = layouts_of(request, operands);
  allocate_results(layouts, request.return_indices, operands);
  return BoundPlan(request, layouts).run(operands, nullptr);
}

nb::object BoundPlan::run(Operands& operands, ParallelFor parallel_for) const {
  allocate_results(layouts_, returns_indices_, operands);
  Buffers buffers{address_of(operands.input, names_.input), address_of(*operands.output, "out")};
  if (operands.u) buffers.u = address_of(*operands.u, "u");
  if (operands.v) buffers.v = address_of(*operands.v, "v");
  if (operands.coordinates)
    buffers.coordinates = address_of(*operands.coordinates, names_.coordinates);
  if (operands.input_indices) {
    (operands.coordinates ? buffers.batch_indices : buffers.unpool_indices) =
        static_cast<const std::int64_t*>(address_of(*operands.input_indices, names_.indices));
  }
  if (returns_indices_) {
    buffers.indices = static_cast<std::int64_t*>(address_of(*operands.output_indices, "out[1]"));
  }
  check([&] {
    const nb::gil_scoped_release released;
    return parallel_for != nullptr ? run_on_host_threads(plan_, buffers, parallel_for)
                                   : plan_.run(buffers);
  }());
  // On PyTorch's threads, the results are new tensors that its own operator is about to return.
  if (parallel_for == nullptr) {
    mark_written(operands.output);
    mark_written(operands.output_indices);
  }
  if (!returns_indices_) return operands.output->object;
  return nb::make_tuple(operands.output->object, operands.output_indices->object);
}

nb::object BoundPlan::call_on(ParallelFor parallel_for, const Inputs& inputs,
                              nb::handle out) const {
  const std::size_t count = names_.in_order.size();
  if ((count > 1) == inputs[1].is_none() || (count > 2) == inputs[2].is_none()) {
    raise(PyExc_TypeError, "this plan takes %s%s by position, and out by keyword",
          count > 1 ? "" : "only ", names_.list().c_str());
  }
  Operands operands(names_, inputs, out, returns_indices_);
  check_fits(operands.input, layouts_.input, names_.input);
  check_result(operands.output, layouts_.output, "out");
  if (operands.u) check_fits(*operands.u, *layouts_.u, "u");
  if (operands.v) check_fits(*operands.v, *layouts_.v, "v");
  if (operands.coordinates)
    check_fits(*operands.coordinates, *layouts_.coordinates, names_.coordinates);
  if (operands.input_indices)
    check_fits(*operands.input_indices, *layouts_.indices, names_.indices);
  if (returns_indices_) check_result(operands.output_indices, *layouts_.indices, "out[1]");
  return run(operands, parallel_for);
}

}  // namespace respool::python
