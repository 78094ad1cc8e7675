#include "dispatch/families.hpp"

#include <algorithm>

#include "dispatch/filter/family.hpp"
#include "dispatch/labels/family.hpp"
#include "dispatch/move/family.hpp"
#include "dispatch/nearest/family.hpp"
#include "dispatch/pool/family.hpp"
#include "tables/built_operators.hpp"

namespace respool {
namespace {

template <std::size_t... kCounts>
constexpr auto with_moves(const std::array<const PassKind*, kCounts>&... lists) {
  std::array<const PassKind*, (kCounts + ... + move::kKinds.size())> kinds{};
  auto rest = kinds.begin();
  ((rest = std::copy(lists.begin(), lists.end(), rest)), ...);
  std::copy(move::kKinds.begin(), move::kKinds.end(), rest);
  return kinds;
}

Status fold_nothing(const Problem& /*problem*/, const Layouts& /*layouts*/, Axes& /*axes*/,
                    Arena& /*arena*/, Arithmetic& /*arithmetic*/) {
  return {};
}

}  // namespace

const Family& family_of(const Problem& problem) {
  [[maybe_unused]] const Fold fold = problem.fold;
  if constexpr (is_built(OperatorGroup::labels)) {
    static constexpr auto kNearestKinds = with_moves(nearest::kKinds, labels::kKinds);
    static constexpr Family kNearest{kNearestKinds, nearest::settle_arithmetic};
    static constexpr auto kFilterKinds = with_moves(filter::kKinds, labels::kKinds);
    static constexpr Family kFilter{kFilterKinds, filter::settle_arithmetic};
    if (problem.gives_labels()) return fold == Fold::pick ? kNearest : kFilter;
  }
  if constexpr (is_built(OperatorGroup::resize)) {
    static constexpr auto kNearestKinds = with_moves(nearest::kKinds);
    static constexpr Family kNearest{kNearestKinds, nearest::settle_arithmetic};
    static constexpr auto kFilterKinds = with_moves(filter::kKinds);
    static constexpr Family kFilter{kFilterKinds, filter::settle_arithmetic};
    if (fold == Fold::pick) return kNearest;
    if (fold == Fold::weigh) return kFilter;
  }
  if constexpr (is_built(OperatorGroup::pool)) {
    static constexpr auto kPoolKinds = with_moves(pool::kKinds);
    static constexpr Family kPool{kPoolKinds, pool::settle_arithmetic};
    if (fold == Fold::max || fold == Fold::sum) return kPool;
  }
  return moves_alone();
}

const Family& moves_alone() {
  static constexpr Family kMoves{move::kKinds, fold_nothing};
  return kMoves;
}

}  // namespace respool
