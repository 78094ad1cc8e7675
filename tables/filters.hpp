// Builds the tables of a resized axis. Each builder returns null when memory runs out.
#pragma once

#include <cstdint>

#include "respool/operators.hpp"
#include "tables/arena.hpp"
#include "tables/coordinates.hpp"
#include "tables/curves.hpp"
#include "tables/table.hpp"

namespace respool {

// The input that each output copies.
const std::int32_t* build_picks(NearestMode mode, const ResizeAxis& axis,
                                const Coordinates& coordinates, Arena& arena);

// Whether exact arithmetic on the filter's reach fits 128 bits.
bool filter_fits(const Curve& curve, const Coordinates& coordinates);

// Over an input of this length.
const Filter* build_filter(const Curve& curve, std::int64_t length, const Coordinates& coordinates,
                           bool precise, Arena& arena);

// Splits the first tap into halves, quarters and so on until there are `wanted` taps. Added in
// this order they double exactly, so the result is that of the one tap.
template <class Weight>
void pad_taps(std::int32_t count, std::int32_t wanted, std::int32_t* sources, Weight* weights) {
  const std::int32_t extra = wanted - count;
  for (std::int32_t t = count - 1; t > 0; --t) {
    sources[t + extra] = sources[t];
    weights[t + extra] = weights[t];
  }
  for (std::int32_t t = extra; t > 0; --t) {
    weights[0] /= 2;
    weights[t] = weights[0];
    sources[t] = sources[0];
  }
}

}  // namespace respool
