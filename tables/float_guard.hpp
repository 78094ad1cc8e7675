// A thread's floating-point traps and flags belong to the host. But kernels compute on whatever a
// spare lane of scratch holds, and some learn about their data from a flag. So every way into the
// library that computes in floats holds a FloatGuard.
#pragma once

#include <array>
#include <cfenv>

#if (defined(__x86_64__) || defined(_M_X64)) && !defined(RESPOOL_PORTABLE)
#define RESPOOL_GUARDS_MXCSR
#endif

namespace respool {

enum class FloatFlag {
  // x86's plain maximum drops a NaN, and keeping it takes three instructions instead of one. But it
  // raises this flag when it meets one.
  invalid,
  // A result was too small for its type.
  underflow,
};

// Masks the calling thread's traps while it lives, and then gives the masks and the flags their
// earlier state. It leaves rounding and the flushing of subnormal numbers as the host set them.
class FloatGuard {
 public:
  FloatGuard();
  FloatGuard(const FloatGuard&) = delete;
  FloatGuard& operator=(const FloatGuard&) = delete;
  ~FloatGuard();

  // Whether this machine raises the flag as described. WebAssembly and some emulators have none.
  static bool reports(FloatFlag flag);

  // These two are for a thread that holds a guard. take() says whether the flag was up, and
  // lowers it.
  static bool take(FloatFlag flag);
  static void raise(FloatFlag flag);

 private:
#ifdef RESPOOL_GUARDS_MXCSR
  unsigned mxcsr_;
#ifdef __MINGW32__
  std::array<unsigned, 7> x87_{};
#endif
#else
  std::fenv_t environment_{};
#endif
};

}  // namespace respool
