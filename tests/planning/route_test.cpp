// The route's search, over made-up kinds of pass.
#include <array>
#include <vector>

#include "tests/planning/planned.hpp"
#include "tests/suite.hpp"

namespace respool::test {
namespace {

using enum DataType;
using Names = std::vector<std::string>;

// Takes the next `kFoldings`, and writes the output if they were the last.
template <int kFoldings>
void offer_foldings(const Job& job, const Buffer& src, Offers& offers) {
  if (job.next(src, kFoldings - 1) == nullptr) return;
  const Buffer dst = job.after(src, kFoldings);
  offers.add(job.complete(dst) ? job.output : dst);
}

// Turns float32 into float16 and back, for ever.
void offer_other_type(const Job& /*job*/, const Buffer& src, Offers& offers) {
  offers.add(src.in_scratch(src.type == float32 ? float16 : float32));
}

template <int kCycles>
double costing(const Job& /*job*/, const Pass& /*pass*/) {
  return kCycles;
}

double cheap_from_float16(const Job& /*job*/, const Pass& pass) {
  return pass.src.type == float16 ? 10 : 1000;
}

const PassKind kOne{.name = "one", .offer = offer_foldings<1>, .cost = costing<1000>};
const PassKind kCheapTwo{.name = "two", .offer = offer_foldings<2>, .cost = costing<1500>};
const PassKind kDearTwo{.name = "two", .offer = offer_foldings<2>, .cost = costing<2100>};
const PassKind kSlowOne{.name = "one", .offer = offer_foldings<1>, .cost = costing<700'000>};
const PassKind kSlowerTwo{.name = "two", .offer = offer_foldings<2>, .cost = costing<1'500'000>};
const PassKind kRetype{.name = "retype", .offer = offer_other_type, .cost = costing<10>};
const PassKind kPicky{.name = "picky", .offer = offer_foldings<1>, .cost = cheap_from_float16};

// For a linear resize of a square plane, which has two Foldings.
Names route_through(const std::vector<const PassKind*>& kinds, std::int64_t side = 4) {
  const Dims sizes{2 * side, 2 * side};
  Planned planned(Resize{.sizes = sizes, .mode = ResizeMode::linear},
                  {{float32, {side, side}}, {float32, sizes}}, machine_of(Target::avx2));
  const Job& job = planned.job();
  Route route;
  if (const Status status = choose_route(job, kinds, planned.arena(), route); !status) {
    return {status.message()};
  }
  Names names;
  Buffer reached = job.input;
  for (const Pass& pass : route) {
    EXPECT_EQ(pass.src, reached);
    reached = pass.dst;
    names.emplace_back(pass.kind->name);
  }
  EXPECT_EQ(reached, job.output);
  return names;
}

TEST(Route, IsTheCheapestChain) {
  EXPECT_EQ(route_through({&kOne}), (Names{"one", "one"}));
  EXPECT_EQ(route_through({&kOne, &kCheapTwo}), Names{"two"});
  EXPECT_EQ(route_through({&kDearTwo, &kOne}), (Names{"one", "one"}));
}

TEST(Route, TakesADetourOnlyIfThatPays) {
  EXPECT_EQ(route_through({&kRetype, &kOne}), (Names{"one", "one"}));
  EXPECT_EQ(route_through({&kRetype, &kPicky}), (Names{"retype", "picky", "retype", "picky"}));
}

// Between the caller's tensors, a loop's arithmetic mostly hides behind its memory traffic.
TEST(Route, PrefersOneDearerLoopWhereMemoryIsTheBound) {
  EXPECT_EQ(route_through({&kSlowOne, &kSlowerTwo}), (Names{"one", "one"}));
  EXPECT_EQ(route_through({&kSlowOne, &kSlowerTwo}, 1000), Names{"two"});
}

TEST(Route, IsRefusedIfNoChainReachesTheOutput) {
  EXPECT_EQ(route_through({&kRetype}), Names{"no chain of passes computes this operator"});
}

}  // namespace
}  // namespace respool::test
