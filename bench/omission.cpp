#include "omission.hpp"

#include <array>
#include <cstddef>
#include <memory>

#include "dispatch/compile.hpp"
#include "dispatch/families.hpp"
#include "dispatch/run/execute.hpp"
#include "dispatch/targets.hpp"
#include "layer.hpp"
#include "tables/checks.hpp"
#include "tables/float_guard.hpp"

namespace respool::bench {
namespace {

std::string name_of(const PassKind& kind, const Variant& variant) {
  return std::string(kind.name) + ":" + variant.name;
}

// A workload on its way to a plan, with all that the plan will refer to.
class Planning {
 public:
  explicit Planning(const Workload& workload) : layouts_(workload.layouts) {
    require(complete_layouts(layouts_));
    require(pose(workload.op, layouts_, arena_, problem_));
  }

  [[nodiscard]] const Family& family() const { return family_of(problem_); }

  // Null if there is no route.
  const Program* compile_without(const std::string& omitted, Target target) {
    for (const PassKind* kind : family().kinds) {
      if (kind->name != omitted) kinds_.push_back(without_variant(*kind, omitted));
    }
    Family reduced = family();
    reduced.kinds = kinds_;
    require(choose_target(target, choice_));
    const Compiler compiler{choice_.machine, choice_.target, arena_};
    const Program* programs = nullptr;
    const Status status = compiler.add_problem(reduced, problem_, layouts_, programs);
    if (status.code() == StatusCode::unsupported) return nullptr;
    require(status);
    return programs;
  }

 private:
  const PassKind* without_variant(const PassKind& kind, const std::string& omitted) {
    if (!omitted.starts_with(std::string(kind.name) + ":")) return &kind;
    for (const Variant* variant : kind.variants) {
      if (name_of(kind, *variant) != omitted) variants_.push_back(variant);
    }
    reduced_kind_ = kind;
    reduced_kind_.variants = variants_;
    return &reduced_kind_;
  }

  Layouts layouts_;
  Arena arena_;
  Problem problem_;
  TargetChoice choice_;
  std::vector<const PassKind*> kinds_;
  PassKind reduced_kind_{};
  std::vector<const Variant*> variants_;
};

}  // namespace

std::vector<std::string> omissions_for(const Workload& workload) {
  const Planning planning(workload);
  std::vector<std::string> names;
  for (const PassKind* kind : planning.family().kinds) {
    names.emplace_back(kind->name);
    for (const Variant* variant : kind->variants) {
      if (!variant->required) names.push_back(name_of(*kind, *variant));
    }
  }
  return names;
}

std::optional<Attempt> plan_without(const std::string& omitted, const Workload& workload,
                                    Target target) {
  const auto planning = std::make_shared<Planning>(workload);
  const Program* programs = planning->compile_without(omitted, target);
  if (programs == nullptr) return std::nullopt;
  const Executor executor(programs);
  std::array<char, 512> description{};
  Writer writer(description);
  executor.describe(writer);
  const auto run = [planning, executor,
                    scratch = std::vector<std::byte>(executor.scratch_size + kAlignment)](
                       const Buffers& buffers) mutable {
    const FloatGuard guard;
    require(executor.run(0, executor.task_count, buffers, align_up(scratch.data())));
  };
  return Attempt{description.data(), executor.vectorized, run};
}

}  // namespace respool::bench
