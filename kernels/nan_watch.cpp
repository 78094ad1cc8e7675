#include "kernels/nan_watch.hpp"

#if defined(__x86_64__) || defined(_M_X64)

#include <xmmintrin.h>

#include <limits>

namespace respool {

bool NanWatch::take() {
  const unsigned state = _mm_getcsr();
  if ((state & _MM_EXCEPT_INVALID) == 0) return false;
  _mm_setcsr(state & ~_MM_EXCEPT_INVALID);
  return true;
}

NanWatch::~NanWatch() {
  if (was_raised_) _mm_setcsr(_mm_getcsr() | _MM_EXCEPT_INVALID);
}

bool NanWatch::works() {
  static const bool kWorks = [] {
    const unsigned state = _mm_getcsr();
    // A host that traps invalid operations must not trap on this one.
    _mm_setcsr((state | _MM_MASK_INVALID) & ~_MM_EXCEPT_INVALID);
    const volatile float nan = std::numeric_limits<float>::quiet_NaN();
    [[maybe_unused]] const volatile float maximum =
        _mm_cvtss_f32(_mm_max_ps(_mm_set1_ps(nan), _mm_setzero_ps()));
    const bool raised = take();
    _mm_setcsr(state);
    return raised;
  }();
  return kWorks;
}

}  // namespace respool

#else

namespace respool {

bool NanWatch::take() { return false; }
NanWatch::~NanWatch() { (void)was_raised_; }
bool NanWatch::works() { return false; }

}  // namespace respool

#endif
