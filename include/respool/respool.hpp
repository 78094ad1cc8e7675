// The C++20 interface of respool: tensor resize and pooling.
#pragma once

#include "respool/list.hpp"       // IWYU pragma: export
#include "respool/operators.hpp"  // IWYU pragma: export
#include "respool/plan.hpp"       // IWYU pragma: export
#include "respool/status.hpp"     // IWYU pragma: export
#include "respool/target.hpp"     // IWYU pragma: export
#include "respool/tensor.hpp"     // IWYU pragma: export
#include "respool/version.h"      // IWYU pragma: export
