// respool_bits TARGET prints a digest of each seeded case's output on that target. Every target
// with fused multiply-add, and the scalar fallback, must print the same lines on any machine.
#include <cinttypes>
#include <cstdio>

#include "tests/support/generate.hpp"
#include "tests/support/judge.hpp"

namespace respool::test {
namespace {

Status print_digests(Family family, Target target) {
  for (std::int64_t index = 0; index < repetitions(200); ++index) {
    const Case c = generate(family, index);
    if (!matches_scalar(c.op, Target::scalar)) continue;
    const Result<Plan> plan = Plan::create(c.op, c.layouts, {.target = target});
    if (!plan) return plan.status();
    if (plan->target() != target) return {StatusCode::unsupported, "the plan chose another target"};
    const Outcome outcome = Stage(c).run_threaded(*plan);
    if (!outcome.status) return outcome.status;
    std::printf("%s %" PRId64 " input %016" PRIx64 " output %016" PRIx64 "\n",
                kFamilyNames[static_cast<std::size_t>(family)], index, digest({.output = c.input}),
                digest(outcome));
  }
  return {};
}

Status print_all(const char* target_name) {
  const Result<Target> target = parse<Target>(target_name);
  Status status = target.status();
  for (std::size_t family = 0; status && family < kFamilyNames.size(); ++family) {
    status = print_digests(static_cast<Family>(family), *target);
  }
  return status;
}

}  // namespace
}  // namespace respool::test

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: respool_bits TARGET\ntargets:", stderr);
    for (const auto target : respool::targets()) std::fprintf(stderr, " %s", respool::name(target));
    std::fputs("\n", stderr);
    return 2;
  }
  const respool::Status status = respool::test::print_all(argv[1]);
  if (!status) std::fprintf(stderr, "respool_bits: %s\n", status.message());
  return status ? 0 : 1;
}
