#pragma once

#include <string>

#include "respool/respool.hpp"

namespace respool::test {

// Resizes a row between every pair of lengths from 1 to 128, or a part of them if
// RESPOOL_TEST_SCALE is below one. Returns the first wrong index, or an empty string.
std::string sweep_nearest(Resize op, DataType type, Target target);

}  // namespace respool::test
