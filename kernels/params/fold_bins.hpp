// One axis of a RoiAlign: the rows are bins, and each folds whole source rows. The planes repeat
// that. A sum of more than kSumBlock taps is the sum of its halves.
#pragma once

#include "kernels/kernel.hpp"
#include "tables/bins.hpp"

namespace respool {

struct FoldBins : Conversion {
  bool takes_max = false;
  const Bin* bins = nullptr;
};

}  // namespace respool
