// A libFuzzer target over the C interface. A call is either refused, writing nothing, or agrees
// with the oracle and across targets.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/decode.hpp"
#include "tests/support/c_call.hpp"
#include "tests/support/judge.hpp"

namespace respool::test {
namespace {

void check(const Case& c, const std::string& fault, const char* context = "") {
  if (fault.empty()) return;
  std::fprintf(stderr, "%s\n%s\n%s\n", describe(c).c_str(), fault.c_str(), context);
  std::abort();
}

std::string unexplained(const Status& refusal) {
  return refusal.message()[0] == '\0' ? "a refusal has no message" : "";
}

std::string wrong_shape(const Case& c, const Dims& shape) {
  try {
    const Dims wanted = oracle::shape_of(c.op, c.layouts.input.shape,
                                         c.layouts.coordinates.value_or(Layout{}).shape);
    return wanted == shape ? "" : describe(shape) + " is not the shape " + describe(wanted);
  } catch (const oracle::Invalid& rule) {
    return std::string("the shape query ignored a rule: ") + rule.what();
  } catch (const oracle::Undecided&) {
    return "";
  }
}

// Tables for these take too long to build to be worth a fuzzer's time, and longer ones are refused.
bool is_slow_to_plan(const Dims& shape) {
  return std::any_of(shape.begin(), shape.end(),
                     [](std::int64_t length) { return length > 70000 && length < 1 << 29; });
}

bool is_small(const Layout& layout) {
  double reach = 0;
  for (std::size_t axis = 0; axis < layout.strides.size(); ++axis) {
    reach += std::abs(static_cast<double>(layout.strides[axis])) *
             static_cast<double>(layout.shape[axis] - 1);
  }
  return oracle::count(layout.shape) <= 20000 && reach <= 1e6;
}

bool overlaps_itself(const Layout& layout) {
  std::vector<std::int64_t> offsets = offsets_of(layout);
  std::sort(offsets.begin(), offsets.end());
  return std::adjacent_find(offsets.begin(), offsets.end()) != offsets.end();
}

// Where an input's strides overlap, the elements that share an address share a value.
void settle(const Layout& layout, void* dense) {
  GuardedTensor memory(layout);
  memory.store(dense);
  const Tensor settled = memory.load();
  std::copy(settled.bytes.begin(), settled.bytes.end(), static_cast<std::byte*>(dense));
}

void compare_targets(const Case& c) {
  std::optional<oracle::Answer> answer;
  std::string broken_rule;
  try {
    answer = c.answer();
  } catch (const oracle::Invalid& rule) {
    broken_rule = rule.what();
  } catch (const oracle::Undecided&) {
    answer.reset();
  }
  Stage stage(c);
  const auto run_on = [&](Target target) {
    return stage.run([&](const Buffers& b) { return CCall(c, {1, target}).plan_and_run(b); });
  };
  const Outcome scalar = run_on(Target::scalar);
  for (const Target target : targets()) {
    const Outcome outcome = target == Target::scalar ? scalar : run_on(target);
    check(c, outcome.stray_write ? "a stray write" : "", name(target));
    check(c, outcome.status.code() == scalar.status.code() ? "" : "another status", name(target));
    if (answer) check(c, wrong_answer(*answer, outcome), name(target));
    if (!outcome.status) continue;
    check(c, broken_rule, "the call broke this rule, and ran");
    if (matches_scalar(c.op, target)) check(c, different_bits(outcome, scalar), name(target));
  }
}

void fuzz(Decoder decoder) {
  Case c = decoder.call();
  const Result<Dims> shape = CCall(c, {}).output_shape();
  if (!shape) return check(c, unexplained(shape.status()));
  check(c, wrong_shape(c, *shape));
  if (is_slow_to_plan(c.layouts.input.shape) || is_slow_to_plan(*shape)) return;

  decoder.finish(*shape, c);
  const auto& [input, output, indices, coordinates, u, v] = c.layouts;
  CPlan plan;
  if (const Status status = CCall(c, {}).create(plan); !status)
    return check(c, unexplained(status));
  check(c, output.shape == *shape ? "" : "an output of the wrong shape was accepted");
  if (!is_small(input) || !is_small(output) || (indices && !is_small(*indices))) return;
  if (coordinates && !is_small(*coordinates)) return;
  if (u && (!is_small(*u) || !is_small(*v))) return;
  const bool collides =
      overlaps_itself(output) || (indices && !c.reads_indices() && overlaps_itself(*indices));
  check(c, collides ? "an output that overlaps itself was accepted" : "");

  decoder.fill(c);
  settle(input, c.input.bytes.data());
  if (indices && c.reads_indices()) settle(*indices, c.input_indices.data());
  if (coordinates) settle(*coordinates, c.coordinates.bytes.data());
  if (u) settle(*u, c.u.bytes.data());
  if (v) settle(*v, c.v.bytes.data());
  compare_targets(c);
}

}  // namespace
}  // namespace respool::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  respool::test::fuzz(respool::test::Decoder({data, size}));
  return 0;
}
