#include "tables/built_operators.hpp"

#include "tables/built_types.hpp"
#include "tables/errors.hpp"
#include "tables/labels.hpp"
#include "tables/sampling.hpp"

namespace respool {
namespace {

Status check_built_type(const char* what, DataType type) {
  if (is_built(type)) return {};
  return unsupported(
      "%s type is %s, which this build leaves out; add it to the CMake option RESPOOL_TYPES", what,
      name(type));
}

}  // namespace

OperatorGroup group_of(const Operator& op) {
  if (const auto* resize = std::get_if<Resize>(&op)) {
    return gives_labels(*resize) ? OperatorGroup::labels : OperatorGroup::resize;
  }
  if (std::holds_alternative<ResizeYuv>(op)) return OperatorGroup::yuv;
  if (std::holds_alternative<MaxUnpool>(op)) return OperatorGroup::unpool;
  return samples(op) ? OperatorGroup::sample : OperatorGroup::pool;
}

Status check_built(const Operator& op) {
  const OperatorGroup group = group_of(op);
  if (is_built(group)) return {};
  return unsupported(
      "this build leaves the operator out; add %s to the CMake option RESPOOL_OPERATORS",
      kOperatorGroupNames[static_cast<std::size_t>(group)]);
}

// Indices and labels belong to their operator rather than to the list of types.
Status check_built(const Operator& op, const Layouts& layouts) {
  RESPOOL_TRY(check_built(op));
  RESPOOL_TRY(check_built_type("input", layouts.input.type));
  if (group_of(op) == OperatorGroup::labels) return {};
  RESPOOL_TRY(check_built_type("output", layouts.output.type));
  if (!samples(op) || !layouts.coordinates) return {};
  return check_built_type(coordinates_name(op), layouts.coordinates->type);
}

}  // namespace respool
