#include "tables/float_guard.hpp"

#include <limits>

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace respool {

#ifdef RESPOOL_GUARDS_MXCSR

// On x86 <cfenv> also saves and loads the x87 unit, which takes as long as a small call. Only
// MinGW's C library computes there. The SSE register is quick to read, and is written only when it
// must change.

namespace {

unsigned bit_of(FloatFlag flag) {
  return flag == FloatFlag::invalid ? _MM_EXCEPT_INVALID : _MM_EXCEPT_UNDERFLOW;
}

}  // namespace

FloatGuard::FloatGuard() : mxcsr_(_mm_getcsr()) {
  if ((mxcsr_ & _MM_MASK_MASK) != _MM_MASK_MASK) _mm_setcsr(mxcsr_ | _MM_MASK_MASK);
#ifdef __MINGW32__
  asm volatile("fnstenv %0" : "=m"(x87_));  // It masks all traps too.
#endif
}

FloatGuard::~FloatGuard() {
#ifdef __MINGW32__
  asm volatile("fldenv %0" : : "m"(x87_));
#endif
  if (_mm_getcsr() != mxcsr_) _mm_setcsr(mxcsr_);
}

bool FloatGuard::take(FloatFlag flag) {
  const unsigned state = _mm_getcsr();
  if ((state & bit_of(flag)) == 0) return false;
  _mm_setcsr(state & ~bit_of(flag));
  return true;
}

void FloatGuard::raise(FloatFlag flag) { _mm_setcsr(_mm_getcsr() | bit_of(flag)); }

#else

FloatGuard::FloatGuard() { std::feholdexcept(&environment_); }

FloatGuard::~FloatGuard() { std::fesetenv(&environment_); }

#if defined(FE_INVALID) && defined(FE_UNDERFLOW)

namespace {

int bit_of(FloatFlag flag) { return flag == FloatFlag::invalid ? FE_INVALID : FE_UNDERFLOW; }

}  // namespace

bool FloatGuard::take(FloatFlag flag) {
  if (std::fetestexcept(bit_of(flag)) == 0) return false;
  std::feclearexcept(bit_of(flag));
  return true;
}

void FloatGuard::raise(FloatFlag flag) { std::feraiseexcept(bit_of(flag)); }

#else

bool FloatGuard::take(FloatFlag /*flag*/) { return false; }

void FloatGuard::raise(FloatFlag /*flag*/) {}

#endif
#endif

namespace {

bool is_raised_by_trial(FloatFlag flag) {
  const FloatGuard guard;
  FloatGuard::take(flag);
  if (flag == FloatFlag::underflow) {
    const volatile float tiny = std::numeric_limits<float>::min();
    [[maybe_unused]] const volatile float square = tiny * tiny;
  } else {
#if defined(__x86_64__) || defined(_M_X64)
    const volatile float nan = std::numeric_limits<float>::quiet_NaN();
    [[maybe_unused]] const volatile float maximum =
        _mm_cvtss_f32(_mm_max_ps(_mm_set1_ps(nan), _mm_setzero_ps()));
#endif
  }
  return FloatGuard::take(flag);
}

}  // namespace

bool FloatGuard::reports(FloatFlag flag) {
  static const bool kInvalid = is_raised_by_trial(FloatFlag::invalid);
  static const bool kUnderflow = is_raised_by_trial(FloatFlag::underflow);
  return flag == FloatFlag::invalid ? kInvalid : kUnderflow;
}

}  // namespace respool
