#include "bound_plan.hpp"

#include <algorithm>
#include <cstdint>
#include <variant>

#include "dlpack.hpp"
#include "errors.hpp"
#include "layout.hpp"
#include "numpy.hpp"

namespace respool::python {
namespace {

// Errors call the tensor `name`.
Tensor borrow_tensor(nb::handle object, const char* name, Access access) {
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

Layout output_layout(const Request& request, const Operands& operands) {
  const Layout& input = operands.input.view.layout;
  if (!operands.output) {
    const Dims shape =
        checked(operands.coordinates ? sampled_shape(request.op, input.shape,
                                                     operands.coordinates->view.layout.shape)
                                     : output_shape(request.op, input.shape));
    return dense_like(input, request.dtype.value_or(input.type), shape);
  }
  const Layout& given = operands.output->view.layout;
  if (request.dtype && *request.dtype != given.type) {
    raise(PyExc_ValueError, "dtype is %s, but out is %s", name(*request.dtype), name(given.type));
  }
  return given;
}

Layouts layouts_of(const Request& request, const Operands& operands) {
  Layouts layouts{operands.input.view.layout, output_layout(request, operands)};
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
Operator sized_by_output(Operator op, const Dims& shape) {
  auto* resize = std::get_if<Resize>(&op);
  if (resize == nullptr || !resize->sizes.empty() || !resize->scales.empty() ||
      !resize->crop.empty()) {
    return op;
  }
  if (resize->axes.empty()) resize->sizes = shape;
  const auto rank = std::ssize(shape);
  for (const std::int64_t axis : resize->axes) {
    // The library names an axis that is out of range.
    resize->sizes.push_back(-rank <= axis && axis < rank ? shape[(axis + rank) % rank] : 0);
  }
  return op;
}

void allocate_results(const Layouts& layouts, bool returns_indices, Operands& operands) {
  if (!operands.output) operands.output = allocate_array(layouts.output);
  if (returns_indices && !operands.output_indices) {
    operands.output_indices = allocate_array(*layouts.indices);
  }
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

Operands::Operands(const OperandNames& names, nb::handle x, nb::handle given_coordinates,
                   nb::handle indices, nb::handle out, bool return_indices)
    : input(borrow_tensor(x, "x", Access::read)) {
  if (names.coordinates != nullptr)
    coordinates = borrow_tensor(given_coordinates, names.coordinates, Access::read);
  if (names.indices != nullptr) input_indices = borrow_tensor(indices, names.indices, Access::read);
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
      plan_(checked(Plan::create(sized_by_output(request.op, layouts.output.shape), layouts_,
                                 request.execution))) {}

nb::object BoundPlan::run_once(const Request& request, Operands& operands) {
  const Layouts layouts = layouts_of(request, operands);
  allocate_results(layouts, request.return_indices, operands);
  return BoundPlan(request, layouts).run(operands, nullptr);
}

nb::object BoundPlan::run(Operands& operands, ParallelFor parallel_for) const {
  allocate_results(layouts_, returns_indices_, operands);
  Buffers buffers{address_of(operands.input, "x"), address_of(*operands.output, "out")};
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
  if (!returns_indices_) return operands.output->object;
  return nb::make_tuple(operands.output->object, operands.output_indices->object);
}

nb::object BoundPlan::call_on(ParallelFor parallel_for, nb::handle x, nb::handle second,
                              nb::handle third, nb::handle out) const {
  const bool samples = names_.coordinates != nullptr;
  const bool reads_indices = names_.indices != nullptr;
  if ((samples || reads_indices) == second.is_none() ||
      (samples && reads_indices) == third.is_none()) {
    raise(PyExc_TypeError, "this plan takes %s%s by position, and out by keyword",
          samples || reads_indices ? "" : "only ", names_.list().c_str());
  }
  Operands operands(names_, x, second, samples ? third : second, out, returns_indices_);
  check_fits(operands.input, layouts_.input, "x");
  check_result(operands.output, layouts_.output, "out");
  if (samples) check_fits(*operands.coordinates, *layouts_.coordinates, names_.coordinates);
  if (reads_indices) check_fits(*operands.input_indices, *layouts_.indices, names_.indices);
  if (returns_indices_) check_result(operands.output_indices, *layouts_.indices, "out[1]");
  return run(operands, parallel_for);
}

}  // namespace respool::python
