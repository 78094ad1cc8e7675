// Rules of thumb that choose between kernels which give the same bits.
#pragma once

#include <cstdint>

#include "dispatch/job.hpp"

namespace respool {

// `pixel` is the number of elements inside one step of the axis, and `rows` the length of the
// best axis to put in lanes instead.
bool along_pays(const Job& job, const Axis& axis, std::int64_t pixel, std::int64_t rows);
bool stepped_pays(const Job& job, const Axis& axis, std::int64_t pixel, std::int64_t rows);
bool shuffle_pays(const Job& job, const Axis& axis, std::int64_t pixel);
bool pairs_pay(const Job& job);
bool sliding_pays(const Axis& axis);
bool nan_search_pays(const Job& job);

// The untouched axis to put in lanes for all folds at once, or kNoAxis.
int planes_to_put_in_lanes(const Job& job);

StepFormat step_format(const KernelSet& kernels, const Axis& axis, std::int64_t pixel_bytes);

}  // namespace respool
