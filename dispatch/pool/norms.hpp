// Lp pooling adds up |x|^p and takes a root. That is quick, but a power can overflow or underflow
// where the norm would not. The kernels then write a zero and raise the underflow flag, as
// TrustedSums says, and the zeros of that tile are computed again here, by a slower sum that
// cannot.
//
// A true zero stays zero, so an output does not depend on what else its tile held. And since true
// zeros raise no flag, the empty windows after a ReLU cost nothing.
#pragma once

#include "dispatch/program/tile.hpp"

namespace respool::pool {

// Replaces each zero among a tile's outputs by the norm of its window.
struct RecomputeZeroNorms : Repair {
  RecomputeZeroNorms(double own_p, DataType own_type) : p(own_p), type(own_type) {}

  void run(const Tile& tile) const override;

  double p;
  DataType type;  // Of both tensors.
};

}  // namespace respool::pool
