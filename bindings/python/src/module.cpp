// The extension module respool._core. Its signatures and docstrings come from _core.pyi.
#include <nanobind/nanobind.h>

#include <array>
#include <utility>

#include "attributes.hpp"
#include "bound_plan.hpp"
#include "docs.hpp"
#include "errors.hpp"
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
    {docs::max_pool, MaxPool{}},
    {docs::average_pool, AveragePool{}},
    {docs::lp_pool, LpPool{}},
    {docs::global_max_pool, GlobalMaxPool{}},
    {docs::global_average_pool, GlobalAveragePool{}},
    {docs::global_lp_pool, GlobalLpPool{}},
    {docs::adaptive_max_pool, AdaptiveMaxPool{}},
    {docs::adaptive_average_pool, AdaptiveAveragePool{}},
    {docs::max_unpool, MaxUnpool{}},
});
static_assert(bindings::lists_every_operator(kOperators));

nb::object run_once(const Entry& entry, const nb::args& tensors, const nb::kwargs& keywords) {
  const Request request(entry.doc.name, entry.defaults, tensors, keywords);
  Operands operands(request);
  return BoundPlan::run_once(request, operands);
}

BoundPlan make_plan(nb::handle module, nb::handle function, const nb::args& tensors,
                    const nb::kwargs& keywords) {
  for (const Entry& entry : kOperators) {
    if (!function.is(nb::getattr(module, entry.doc.name))) continue;
    const Request request(entry.doc.name, entry.defaults, tensors, keywords);
    return {request, Operands(request)};
  }
  raise(PyExc_TypeError, "plan() takes an operator first, such as respool.resize, not %.80R",
        function.ptr());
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
         nb::arg("indices").none() = nb::none(), nb::kw_only(), nb::arg("out").none() = nb::none());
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
           return make_plan(self, function, tensors, keywords);
         });
  define(module, docs::targets, &target_names);
}

}  // namespace
}  // namespace respool::python

NB_MODULE(_core, module) { respool::python::define_module(module); }
