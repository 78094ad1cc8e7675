// What decides only speed, for each target. A wrong figure here can only make a plan slow.
#pragma once

#include <limits>

#include "kernels/vectors.hpp"
#include "respool/target.hpp"

namespace respool {

struct Tuning {
  // Rough cycles for a whole vector.
  double load = 0;  // From any address.
  double store = 0;
  double convert = 0;       // Between float32 and a narrower type.
  double permute = 0;       // A load and a table lookup.
  double permute_pair = 0;  // A lookup in two vectors that are at hand.
  double transpose = 0;     // For 4-byte elements, with its loads and stores.
  double part = 0;          // More for each load or store of a partial vector.
  // The most taps of which a walk can hold four vectors each.
  double taps_in_registers = 3;
  // Whether one loop enlarges wide planes sooner than two passes do, even beyond the caches.
  bool hides_work_behind_stores = false;
  // Whether loads slow down when they follow more than eight rows at once, even in cache.
  bool few_streams = false;
  // Whether wide pixels are pooled sooner through a ring in memory than by a walk in registers.
  bool has_cheap_ring = false;
  // Whether loads and stores compete for the same units, so that each load saved is time saved.
  bool loads_delay_stores = false;

  // A tile's buffers in scratch should fit the first-level cache. Rather than cut rows short, they
  // may grow to a few times that in the second.
  double scratch_bytes = 32 * 1024;
  double second_level = 4;
  // Of the caller's tensors, since a tile is also the least work that a thread takes.
  double tensor_bytes = 256 * 1024;
  // In bytes. Shorter runs of memory lose the prefetcher, and smaller tiles are mostly overhead.
  double shortest_run = 4096;
  // A walk takes its rows whole up to this many elements.
  double longest_whole_row = 16384;
  // Tensors larger than this are not expected in the second-level cache.
  double cached_bytes = 1 << 20;
  // How fast those that are, and those that are not, can be read or written.
  double cached_bytes_per_cycle = 40;
  double distant_bytes_per_cycle = 14;
  // Kernels prefetch the lines that they will write in an output larger than this.
  double unfetched_output_bytes = 1 << 20;
  // The same for a plain copy, whose stores have no work between them.
  double unfetched_copy_bytes = 1 << 20;
  // Those that write whole lines store past the caches if the tensors are larger than this.
  double uncached_bytes = std::numeric_limits<double>::infinity();
};

// All that planning knows of a target. It needs neither that CPU nor its kernels.
struct Machine {
  Vectors vectors{};
  Tuning tuning{};
};

const Machine& machine_of(Target target);

// The same on AMD's cores. Their stores find the last-level cache unaided, so a prefetch only
// gets in the way, and there is less waiting for work to hide behind. They also fill main memory
// soonest by passing the caches.
Machine on_amd(Machine machine);

}  // namespace respool
