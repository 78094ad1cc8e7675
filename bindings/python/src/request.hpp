// A Request is what the arguments of one call ask for.
#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "respool/plan.hpp"

namespace respool::python {

namespace nb = nanobind;

// The tensors that a call reads, in the order of its arguments. No operator has more than three.
using Inputs = std::array<nb::handle, 3>;

// What an operator calls the tensors that it reads. One that it lacks has no name.
struct OperandNames {
  explicit OperandNames(const Operator& op);

  // Such as "x, rois and batch_indices".
  [[nodiscard]] std::string list() const;

  const char* input = "x";
  const char* coordinates = nullptr;
  const char* indices = nullptr;
  bool has_chroma = false;  // Whether u and v follow the input.
  List<const char*> in_order{};
};

// It borrows the arguments, so it lasts no longer than the call.
struct Request {
  Request(const char* function, const Operator& defaults, const nb::args& tensors,
          const nb::kwargs& keywords);
  // For a question that needs no tensors.
  Request(const char* function, const Operator& defaults, const nb::kwargs& keywords);
  // `op` may point into `borrowed_values` and `extrapolation_values`.
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  Operator op;
  OperandNames names{op};
  Execution execution{};
  Inputs inputs{};
  nb::handle out = nb::none();
  bool return_indices = false;
  std::optional<DataType> dtype{};
  std::vector<std::vector<float>> borrowed_values{};
  std::vector<double> extrapolation_values{};
};

}  // namespace respool::python
