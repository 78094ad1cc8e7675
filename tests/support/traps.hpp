// A host that traps floating-point exceptions, and minds its flags.
#pragma once

#include <cfenv>
#include <functional>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace respool::test {

// Runs `call` with the flags in `raised` up, the others down, and every trap on that this platform
// has. Returns whether the traps and the flags were the same afterwards.
inline bool runs_under_traps(const std::function<void()>& call, int raised = 0) {
  std::fenv_t usual;
  std::fegetenv(&usual);
  std::feclearexcept(FE_ALL_EXCEPT);
  std::feraiseexcept(raised);
#ifdef __SSE__
  const unsigned usual_mxcsr = _mm_getcsr();
  _MM_SET_EXCEPTION_MASK(0);
  const auto traps = [] { return _mm_getcsr(); };
#elif defined(__GLIBC__)
  feenableexcept(FE_ALL_EXCEPT);
  const auto traps = [] { return fegetexcept(); };
#else
  const auto traps = [] { return 0; };
#endif
  const auto traps_before = traps();
  const int flags_before = std::fetestexcept(FE_ALL_EXCEPT);
  call();
  const bool same = traps() == traps_before && std::fetestexcept(FE_ALL_EXCEPT) == flags_before;
#ifdef __SSE__
  _mm_setcsr(usual_mxcsr);
#endif
  std::fesetenv(&usual);
  return same;
}

}  // namespace respool::test
