// A BoundPlan is a Plan that remembers its layouts, so that it can check the tensors that Python
// hands it and allocate the results that are missing.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>

#include "host_threads.hpp"
#include "request.hpp"
#include "respool/plan.hpp"
#include "tensor.hpp"

namespace respool::python {

// The tensors of one call. A result that is absent has yet to be allocated.
struct Operands {
  // Only the tensors that have a name are read. `out` is None, a tensor, or a pair with
  // `return_indices`.
  Operands(const OperandNames& names, const Inputs& inputs, nb::handle out, bool return_indices);
  explicit Operands(const Request& request)
      : Operands(request.names, request.inputs, request.out, request.return_indices) {}

  Tensor input;
  std::optional<Tensor> u;
  std::optional<Tensor> v;
  std::optional<Tensor> coordinates;
  std::optional<Tensor> input_indices;
  std::optional<Tensor> output;
  std::optional<Tensor> output_indices;
};

class BoundPlan {
 public:
  BoundPlan(const Request& request, const Operands& operands);

  // Allocates any results before it plans, since that fails sooner.
  static nb::object run_once(const Request& request, Operands& operands);

  // Runs on any tensors that are laid out like those that it was made for.
  nb::object call(nb::handle x, nb::handle second, nb::handle third, nb::handle out) const {
    return call_on(nullptr, {x, second, third}, out);
  }
  // The same on a host's threads, or on respool's if that is null.
  nb::object call_on(ParallelFor parallel_for, const Inputs& inputs, nb::handle out) const;

  [[nodiscard]] const Plan& plan() const { return plan_; }

 private:
  BoundPlan(const Request& request, const Layouts& layouts);

  nb::object run(Operands& operands, ParallelFor parallel_for) const;

  Layouts layouts_;
  OperandNames names_;
  bool returns_indices_;
  Plan plan_;
};

}  // namespace respool::python
