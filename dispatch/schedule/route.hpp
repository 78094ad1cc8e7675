// A route is the chain of passes that takes a tile from input to output, before any size is fixed.
// It may depend on the target, since no choice made here changes a bit of the result.
#pragma once

#include <span>

#include "dispatch/schedule/pass.hpp"

namespace respool {

using Route = std::span<const Pass>;

// The cheapest chain of the passes that `kinds` offer.
Status choose_route(const Job& job, std::span<const PassKind* const> kinds, Arena& arena,
                    Route& route);

}  // namespace respool
