// A host that uses Highway itself keeps the target that it chose.
#include <hwy/targets.h>

#include <cstddef>

#include "tests/suite.hpp"
#include "tests/support/process.hpp"

namespace respool::test {
namespace {

// The entry of its function tables that the host's HWY_DYNAMIC_DISPATCH calls.
std::size_t dispatch_index() { return hwy::GetChosenTarget().GetIndex(); }

// `choose` sets the host's target. Either way into respool's detection must then leave it alone.
void expect_choice_kept(void (*choose)()) {
  in_child([&] {
    choose();
    const std::size_t chosen = dispatch_index();
    EXPECT_FALSE(targets().empty());
    EXPECT_EQ(dispatch_index(), chosen);
  });
  in_child([&] {
    choose();
    const std::size_t chosen = dispatch_index();
    const Layout point{DataType::float32, {1, 1, 1}};
    EXPECT_TRUE(Plan::create(GlobalMaxPool{}, {point, point}));
    EXPECT_EQ(dispatch_index(), chosen);
  });
}

TEST(HostsHighway, KeepsATargetDisabledBeforeItsFirstDispatch) {
  expect_choice_kept([] { hwy::DisableTargets(~HWY_STATIC_TARGET); });
}

TEST(HostsHighway, KeepsATargetDisabledAfterItsFirstDispatch) {
  expect_choice_kept([] {
    hwy::DisableTargets(~HWY_STATIC_TARGET);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
  });
}

TEST(HostsHighway, KeepsATargetThatWasSetDirectly) {
  expect_choice_kept([] { hwy::GetChosenTarget().Update(HWY_STATIC_TARGET); });
}

}  // namespace
}  // namespace respool::test
