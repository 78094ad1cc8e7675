#include "dispatch/schedule/tuning.hpp"

namespace respool {
namespace {

constexpr Tuning kSse4{.load = 0.6,
                       .store = 1,
                       .convert = 0.8,
                       .permute = 1.1,
                       .permute_pair = 1.5,
                       .transpose = 2,
                       .part = 3};
constexpr Tuning kAvx2{.load = 0.7,
                       .store = 1,
                       .convert = 0.8,
                       .permute = 1.3,
                       .permute_pair = 1.8,
                       .transpose = 2.8,
                       .part = 4,
                       .hides_work_behind_stores = true};
constexpr Tuning kAvx512{.load = 0.9,
                         .store = 1.5,
                         .convert = 1,
                         .permute = 1.5,
                         .permute_pair = 1.1,
                         .transpose = 4.5,
                         .part = 1,
                         .hides_work_behind_stores = true};
constexpr Tuning kNeon{.load = 0.6,
                       .store = 1,
                       .convert = 1,
                       .permute = 1.1,
                       .permute_pair = 1.5,
                       .transpose = 2,
                       .part = 3,
                       .taps_in_registers = 5,
                       .loads_delay_stores = true};

}  // namespace

const Machine& machine_of(Target target) {
  static constexpr Machine kScalar{};
  static constexpr Machine kOnSse4{kSse4Vectors, kSse4};
  static constexpr Machine kOnAvx2{kAvx2Vectors, kAvx2};
  static constexpr Machine kOnAvx512{kAvx512Vectors, kAvx512};
  static constexpr Machine kOnAvx512Vbmi{kAvx512VbmiVectors, kAvx512};
  static constexpr Machine kOnNeon{kNeonVectors, kNeon};
  // Engines compile it to the 16-byte vectors of either kind of CPU.
  static constexpr Machine kOnWasm{kWasmVectors, kSse4};
  switch (target) {
    case Target::sse4:
      return kOnSse4;
    case Target::avx2:
      return kOnAvx2;
    case Target::avx512:
      return kOnAvx512;
    case Target::avx512vbmi:
      return kOnAvx512Vbmi;
    case Target::neon:
      return kOnNeon;
    case Target::wasm:
      return kOnWasm;
    case Target::automatic:
    case Target::scalar:
      break;
  }
  return kScalar;
}

Machine on_amd(Machine machine) {
  machine.tuning.unfetched_output_bytes = 12 << 20;
  machine.tuning.unfetched_copy_bytes = 15 << 20;
  machine.tuning.uncached_bytes = 16 << 20;
  machine.tuning.hides_work_behind_stores = false;
  machine.tuning.few_streams = true;
  machine.tuning.has_cheap_ring = true;
  return machine;
}

}  // namespace respool
