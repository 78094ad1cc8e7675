// Seeded layers as models hold them: dense, in either layout, with the usual windows and ratios.
#pragma once

#include <cstdint>

#include "tests/support/case.hpp"

namespace respool::test {

// A case without data. Neither of its tensors has more than `most_elements`.
Case random_layer(std::int64_t index, std::int64_t most_elements);

}  // namespace respool::test
