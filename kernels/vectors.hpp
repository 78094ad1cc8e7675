// What each target's vectors can do. These facts decide which passes are legal there, whereas the
// target's Tuning decides only which of them is quickest.
#pragma once

#include <cstdint>

namespace respool {

struct Vectors {
  std::int64_t bytes = 0;  // Zero for the scalar fallback.
  // How far apart the sources of one vector of shuffled bytes may lie.
  std::int64_t byte_window = 0;
  // Whether a partial vector loads and stores in one instruction.
  bool masks = false;
  // Whether the plain maximum of floats returns a NaN. If not, see FloatFlag::invalid.
  bool max_keeps_nan = true;
  // Whether it has the kernels that are only quicker ways to do what the general ones can. Few CPUs
  // stop at SSE4, so that target gives them up for a smaller library.
  bool specialised = true;
  // Whether the kernels that fold two axes at once take 16-bit floats too.
  bool narrow_floats = true;
  // Whether one instruction adds the products of neighbouring 16-bit lanes. NEON's add each
  // product to a sum of its own.
  bool adds_pairs = true;
  // Whether one shuffle of bytes can also pick from two windows in a row.
  bool joins_windows = false;

  friend constexpr bool operator==(const Vectors&, const Vectors&) = default;
};

inline constexpr Vectors kSse4Vectors{.bytes = 16,
                                      .byte_window = 16,
                                      .max_keeps_nan = false,
                                      .specialised = false,
                                      .narrow_floats = false};
inline constexpr Vectors kAvx2Vectors{.bytes = 32, .byte_window = 16, .max_keeps_nan = false};
inline constexpr Vectors kAvx512Vectors{
    .bytes = 64, .byte_window = 16, .masks = true, .max_keeps_nan = false};
inline constexpr Vectors kAvx512VbmiVectors{
    .bytes = 64, .byte_window = 64, .masks = true, .max_keeps_nan = false, .joins_windows = true};
inline constexpr Vectors kNeonVectors{
    .bytes = 16, .byte_window = 16, .adds_pairs = false, .joins_windows = true};
inline constexpr Vectors kWasmVectors{.bytes = 16, .byte_window = 16, .narrow_floats = false};

}  // namespace respool
