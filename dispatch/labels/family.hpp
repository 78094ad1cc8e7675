// The labels family ends a resize whose values are only scores. The other families resize a tile of
// those into scratch, and one of these kinds turns it into labels while it is still in cache.
//
// argmax: out[y][x] = the c whose score[c][y][x] is greatest
//   Columns lie in lanes, so interleaved classes are transposed first, while they are still small.
//   A last fold of two taps, as in a linear enlargement, is done in the same loop.
// threshold: out[c][y][x] = score[c][y][x] > t
//   Any layout.
#pragma once

#include "dispatch/schedule/pass.hpp"

namespace respool::labels {

extern const PassKind kArgmax, kThreshold;

inline constexpr std::array kKinds{&kArgmax, &kThreshold};

// PassKind::has_kernel, where the rule depends only on the type of the scores.
template <class Params>
bool takes_scores(const Job& job, const Pass& pass, const Vectors& vectors) {
  return !job.precise(pass.src) && Params::takes(vectors, pass.src.type);
}

}  // namespace respool::labels
