#include "tests/support/built.hpp"

#include <string>

#include "tests/oracle/oracle.hpp"

namespace respool::test {
namespace {

bool lists(const std::string& entries, const std::string& entry) {
  return ("," + entries + ",").find("," + entry + ",") != std::string::npos;
}

const char* entry_of(const Operator& op) {
  if (const auto* resize = std::get_if<Resize>(&op)) {
    return resize->argmax || resize->threshold ? "labels" : "resize";
  }
  if (std::holds_alternative<ResizeYuv>(op)) return "yuv";
  if (std::holds_alternative<MaxUnpool>(op)) return "unpool";
  return oracle::samples(op) ? "sample" : "pool";
}

}  // namespace

const char* left_out_by(const Operator& op, const Layouts& layouts) {
  if (!lists(RESPOOL_TESTED_OPERATORS, entry_of(op))) return "RESPOOL_OPERATORS";
  // Labels may have any type.
  const Layout& output = entry_of(op) == std::string("labels") ? layouts.input : layouts.output;
  for (const Layout& layout :
       {layouts.input, output, layouts.coordinates.value_or(layouts.input)}) {
    if (!lists(RESPOOL_TESTED_TYPES, name(layout.type))) return "RESPOOL_TYPES";
  }
  return nullptr;
}

}  // namespace respool::test
