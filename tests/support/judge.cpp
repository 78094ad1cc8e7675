#include "tests/support/judge.hpp"

#include <cmath>
#include <cstring>
#include <iomanip>
#include <sstream>

#include "tests/support/built.hpp"
#include "tests/support/traps.hpp"

namespace respool::test {
namespace {

Dims coordinates(std::int64_t flat, Dims shape) {
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const std::int64_t length = shape[axis];
    shape[axis] = flat % length;
    flat /= length;
  }
  return shape;
}

// Counts the elements that fail, and shows the first few.
class Mismatches {
 public:
  Mismatches(const char* what, const Dims& shape) : what_(what), shape_(shape) {}

  void add(std::int64_t i, double got, double wanted) {
    last_ = i;
    if (++count_ > 6) return;
    std::ostringstream line;
    line << std::setprecision(15) << "\n  at " << describe(coordinates(i, shape_)) << ": " << got
         << ", not " << wanted;
    lines_ += line.str();
  }

  [[nodiscard]] std::string report() const {
    if (count_ == 0) return "";
    return std::to_string(count_) + " of " + std::to_string(oracle::count(shape_)) + " " + what_ +
           ", the last at " + describe(coordinates(last_, shape_)) + lines_ + "\n";
  }

 private:
  const char* what_;
  Dims shape_;
  std::int64_t count_ = 0;
  std::int64_t last_ = 0;
  std::string lines_;
};

bool within(DataType type, double got, double real, double slack) {
  if (std::isnan(real)) return std::isnan(got);
  return std::abs(got - real) <= slack || (oracle::round_to(type, real - slack) <= got &&
                                           got <= oracle::round_to(type, real + slack));
}

std::string wrong_values(const oracle::Answer& answer, const Outcome& outcome) {
  const Tensor& output = outcome.output;
  Mismatches wrong("values are wrong", output.shape);
  for (std::int64_t i = 0; i < std::ssize(answer.values); ++i) {
    const double got = output.get(i);
    const double real = answer.values[i];
    // With indices, the value is the very element that its index names.
    const bool other_zero =
        !outcome.indices.empty() && got == 0 && std::signbit(got) != std::signbit(real);
    const double slack = answer.slack + (answer.own_slack.empty() ? 0 : answer.own_slack[i]) +
                         (std::isinf(real) ? 0 : answer.relative_slack * std::abs(real));
    if (got != real && answer.also_right && answer.also_right(i, got)) continue;
    if (other_zero || !within(output.type, got, real, slack)) wrong.add(i, got, real);
  }
  return wrong.report();
}

std::string different_elements(const Tensor& got, const Tensor& wanted) {
  if (got.bytes == wanted.bytes) return "";
  Mismatches wrong("elements have other bits", got.shape);
  for (std::int64_t i = 0, n = got.size(); i < n; ++i) {
    if (std::memcmp(got.at(i), wanted.at(i), got.width) != 0) {
      wrong.add(i, got.get(i), wanted.get(i));
    }
  }
  return wrong.report();
}

std::string different_indices(const Outcome& got, const std::vector<std::int64_t>& wanted) {
  Mismatches wrong("indices are wrong", got.output.shape);
  for (std::int64_t i = 0; i < std::ssize(got.indices); ++i) {
    if (got.indices[i] != wanted.at(i)) {
      wrong.add(i, static_cast<double>(got.indices[i]), static_cast<double>(wanted[i]));
    }
  }
  return wrong.report();
}

Tensor canonical(Tensor tensor) {
  if (!oracle::is_float(tensor.type)) return tensor;
  for (std::int64_t i = 0, n = tensor.size(); i < n; ++i) {
    const double value = tensor.get(i);
    if (value == 0 || std::isnan(value)) tensor.set(i, value == 0 ? 0 : std::nan(""));
  }
  return tensor;
}

std::string misbehaviour(const Outcome& outcome) {
  if (!outcome.status) return std::string("the call failed: ") + outcome.status.message() + "\n";
  if (outcome.changed_traps_or_flags) return "the floating-point traps or flags changed\n";
  return outcome.stray_write ? "a byte outside the output was written\n" : "";
}

std::string labelled(const char* label, const std::string& fault) {
  return fault.empty() ? fault : label + fault;
}

std::string broken_by_plan(const Case& c, const Plan& plan) {
  Stage stage(c);
  const Outcome outcome = stage.run_inline(plan);
  std::string fault = labelled("against the oracle, ", wrong_answer(c.answer(), outcome));
  if (!fault.empty()) return fault;
  fault = labelled("by shuffled tasks, ", different_bits(stage.run_shuffled(plan), outcome)) +
          labelled("by threads, ", different_bits(stage.run_threaded(plan), outcome));
  if (plan.target() == Target::scalar || !matches_scalar(c.op, plan.target())) return fault;
  const auto scalar = Plan::create(c.op, c.layouts, {.threads = 1, .target = Target::scalar});
  return fault + labelled("against scalar, ", different_bits(outcome, stage.run_threaded(*scalar)));
}

std::string wrong_refusal(const Status& status, const char* option) {
  if (status.code() == StatusCode::unsupported &&
      std::strstr(status.message(), option) != nullptr) {
    return "";
  }
  return std::string(option) + " leaves the call out, but it gave \"" + status.message() + '"';
}

}  // namespace

std::string wrong_answer(const oracle::Answer& answer, const Outcome& outcome) {
  if (std::string fault = misbehaviour(outcome); !fault.empty()) return fault;
  if (outcome.output.shape != answer.shape) return "the shape is not " + describe(answer.shape);
  return (answer.bits ? different_elements(outcome.output, *answer.bits)
                      : wrong_values(answer, outcome)) +
         different_indices(outcome, answer.indices);
}

std::string different_bits(const Outcome& a, const Outcome& b) {
  if (std::string fault = misbehaviour(a) + misbehaviour(b); !fault.empty()) return fault;
  std::string indices = different_indices(a, b.indices);
  if (a.output.bytes == b.output.bytes) return indices;
  return different_elements(canonical(a.output), canonical(b.output)) + indices;
}

std::uint64_t digest(const Outcome& outcome) {
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
  const auto mix = [&](std::uint64_t word) { hash = (hash ^ word) * 0x100000001B3; };
  for (const std::byte byte : canonical(outcome.output).bytes) mix(static_cast<unsigned>(byte));
  for (const std::int64_t index : outcome.indices) mix(index);
  return hash;
}

bool matches_scalar(const Operator& op, Target target) {
  double p = 1;
  if (const auto* lp = std::get_if<LpPool>(&op)) p = lp->p;
  if (const auto* lp = std::get_if<GlobalLpPool>(&op)) p = lp->p;
  return target != Target::sse4 && target != Target::wasm && (p == 1 || p == 2);
}

std::string broken_promise(const Case& c, Target target) {
  Result<Dims> shape = Dims{};
  Result<Plan> plan = Plan{};
  const bool same = runs_under_traps([&] {
    shape = c.queried_shape();
    plan = Plan::create(c.op, c.layouts, {.target = target});
  });
  if (!same) return "planning changed the floating-point traps or flags";
  if (const char* option = left_out_by(c.op, c.layouts)) {
    // A shape does not depend on types.
    const bool has_shape = std::string(option) == "RESPOOL_TYPES" && shape.ok();
    return wrong_refusal(plan.status(), option) +
           (has_shape ? "" : wrong_refusal(shape.status(), "RESPOOL_OPERATORS"));
  }
  if (!shape) return std::string("output_shape() failed: ") + shape.status().message();
  if (*shape != c.layouts.output.shape) return "output_shape() gave " + describe(*shape);
  if (!plan) return std::string("planning failed: ") + plan.status().message();
  if (plan->target() != target) return std::string("the plan chose ") + name(plan->target());
  const std::string fault = broken_by_plan(c, *plan);
  return fault.empty() ? fault : fault + "plan: " + plan->description();
}

}  // namespace respool::test
