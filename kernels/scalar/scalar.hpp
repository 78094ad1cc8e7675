// The plain C++ kernels. They take any type and any strides, and define the bits that the vector
// kernels reproduce. The kinds of pass that are only quicker ways to the same result have none.
#pragma once

#include "kernels/kinds.hpp"

namespace respool::scalar {

Kernel<Weigh> find(const Weigh& params);
Kernel<WeighBytes> find(const WeighBytes& params);
Kernel<Pool> find(const Pool& params);
Kernel<Sliding> find(const Sliding& params);
Kernel<Reduce> find(const Reduce& params);
Kernel<Argmax> find(const Argmax& params);
Kernel<Indices> find(const Indices& params);
Kernel<Copy> find(const Copy& params);
Kernel<Convert> find(const Convert& params);
Kernel<Finishing> find(const Finishing& params);
Kernel<FoldBins> find(const FoldBins& params);
Kernel<Neighbours> find(const Neighbours& params);
Kernel<Blend> find(const Blend& params);

}  // namespace respool::scalar
