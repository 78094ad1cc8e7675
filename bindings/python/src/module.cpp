// The extension module respool._core. Its signatures and docstrings come from _core.pyi.
#include <nanobind/nanobind.h>

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "attributes.hpp"
#include "bound_plan.hpp"
#include "docs.hpp"
#include "errors.hpp"
#include "keyword.hpp"
#include "numpy.hpp"
#include "request.hpp"
#include "respool/respool.hpp"

namespace respool::python {
namespace {

struct Entry {
  docs::Doc doc;
  Operator defaults;
};

constexpr auto kOperators = std::to_array<Entry>({
    {docs::resize, Resize{}},
    {docs::resize_yuv, ResizeYuv{}},
    {docs::max_pool, MaxPool{}},
    {docs::average_pool, AveragePool{}},
    {docs::lp_pool, LpPool{}},
    {docs::global_max_pool, GlobalMaxPool{}},
    {docs::global_average_pool, GlobalAveragePool{}},
    {docs::global_lp_pool, GlobalLpPool{}},
    {docs::adaptive_max_pool, AdaptiveMaxPool{}},
    {docs::adaptive_average_pool, AdaptiveAveragePool{}},
    {docs::max_unpool, MaxUnpool{}},
    {docs::roi_align, RoiAlign{}},
    {docs::grid_sample, GridSample{}},
});
static_assert(bindings::lists_every_operator(kOperators));

nb::object run_once(const Entry& entry, const nb::args& tensors, const nb::kwargs& keywords) {
  const Request request(entry.doc.name, entry.defaults, tensors, keywords);
  Operands operands(request);
  return BoundPlan::run_once(request, operands);
}

const Entry& entry_of(nb::handle module, nb::handle function, const char* caller) {
  for (const Entry& entry : kOperators) {
    if (function.is(nb::getattr(module, entry.doc.name))) return entry;
  }
  raise(PyExc_TypeError, "%s() takes an operator first, such as respool.resize, not %.80R", caller,
        function.ptr());
}

BoundPlan make_plan(const Entry& entry, const nb::args& tensors, const nb::kwargs& keywords) {
  const Request request(entry.doc.name, entry.defaults, tensors, keywords);
  return {request, Operands(request)};
}

nb::tuple shape_of_result(const Entry& entry, nb::handle shape, const nb::args& others,
                          const nb::kwargs& keywords) {
  Dims input_shape;
  read({"shape", shape}, input_shape);
  const Request request(entry.doc.name, entry.defaults, keywords);
  const char* coordinates = request.names.coordinates;
  if (others.size() != (coordinates != nullptr ? 1 : 0)) {
    raise(PyExc_TypeError, "for %s, output_shape() takes the shape of %s%s%s, followed by keywords",
          entry.doc.name, request.names.input, coordinates != nullptr ? " and that of " : "",
          coordinates != nullptr ? coordinates : "");
  }
  Dims coordinates_shape;
  if (coordinates != nullptr) read({coordinates, others[0]}, coordinates_shape);
  nb::list lengths;
  for (const std::int64_t length :
       checked(coordinates != nullptr ? sampled_shape(request.op, input_shape, coordinates_shape)
                                      : output_shape(request.op, input_shape)))
    lengths.append(length);
  return nb::tuple(lengths);
}

nb::list target_names() {
  nb::list names;
  for (const Target target : targets()) names.append(name(target));
  return names;
}

template <class Scope, class Callable, class... Arguments>
void define(Scope& scope, const docs::Doc& doc, Callable callable, const Arguments&... arguments) {
  scope.def(doc.name, std::move(callable), arguments..., nb::sig(doc.signature), doc.text);
}

void define_plan_class(nb::module_& module) {
  nb::class_<BoundPlan> plan(module, "Plan", docs::Plan.text);
  define(plan, docs::call, &BoundPlan::call, nb::arg("x").none(),
         nb::arg("indices").none() = nb::none(), nb::arg("batch_indices").none() = nb::none(),
         nb::kw_only(), nb::arg("out").none() = nb::none());
  plan.def(
      "_run_on_threads",
      [](const BoundPlan& self, std::uintptr_t parallel_for, nb::handle out, nb::handle x,
         nb::handle second, nb::handle third) {
        self.call_on(std::bit_cast<ParallelFor>(parallel_for), {x, second, third}, out);
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none() = nb::none(),
      nb::arg().none() = nb::none());
  plan.def_prop_ro(
      "target", [](const BoundPlan& self) { return name(self.plan().target()); },
      docs::target.text);
  plan.def_prop_ro(
      "vectorized", [](const BoundPlan& self) { return self.plan().vectorized(); },
      docs::vectorized.text);
  plan.def_prop_ro(
      "description", [](const BoundPlan& self) { return self.plan().description(); },
      docs::description.text);
  plan.def("__repr__", [](const BoundPlan& self) {
    return nb::str("<respool.Plan {}>").format(self.plan().description());
  });
}

void define_module(nb::module_& module) {
  import_numpy();
  module.attr("__version__") = version();
  define_plan_class(module);
  for (const Entry& entry : kOperators) {
    define(module, entry.doc, [&entry](const nb::args& tensors, const nb::kwargs& keywords) {
      return run_once(entry, tensors, keywords);
    });
  }
  define(module, docs::plan,
         [self = nb::handle(module)](nb::handle function, const nb::args& tensors,
                                     const nb::kwargs& keywords) {
           return make_plan(entry_of(self, function, docs::plan.name), tensors, keywords);
         });
  define(module, docs::output_shape,
         [self = nb::handle(module)](nb::handle function, nb::handle shape, const nb::args& others,
                                     const nb::kwargs& keywords) {
           return shape_of_result(entry_of(self, function, docs::output_shape.name), shape, others,
                                  keywords);
         });
  define(module, docs::targets, &target_names);
}

}  // namespace
}  // namespace respool::python

NB_MODULE(_core, module) { respool::python::define_module(module); }
