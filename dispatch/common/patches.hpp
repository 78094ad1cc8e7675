// Cutting rows into Patches, for every kind of pass that permutes within a row.
// kernels/common/patches.hpp explains the nouns.
#pragma once

#include "dispatch/program/builder.hpp"
#include "kernels/common/patches.hpp"

namespace respool {

// On x86, the quickest permute of bytes works within blocks of this size.
inline constexpr std::int64_t kPermuteBlockBytes = 16;

// Where outputs lie less than this many sources apart, one block holds most of the sources of
// AVX2's whole vector.
inline constexpr double kStepOfSharedBlock = 0.63;

// The Patches that a kernel expects. Lengths count lanes, which are usually elements.
struct PatchFormat {
  std::int64_t pixel = 1;   // The lanes in one step of the axis.
  std::int64_t lanes = 1;   // The outputs that a Patch stores.
  std::int64_t window = 1;  // The sources that one load holds.
  std::int64_t span = 1;    // The pixels that one output needs from one load.
  std::int64_t loads = 1;   // Each serves an equal share of the taps.
  std::int64_t beyond = 0;  // How far past the end of its window the kernel reads.
  std::int64_t lane_bytes = 4;
  bool places_bytes = false;  // Whether the permute moves single bytes, rather than four at once.
  bool masks = false;         // Whether the kernel can load a row that is shorter than a window.
  bool repeats = false;       // Whether the kernel follows Patch::repeats.
};

// For float32 lanes, and a window of `vectors` whole vectors that serves all the taps.
PatchFormat float_patches(const Job& job, const Buffer& src, int axis, std::int64_t vectors);

// Whether the axis is a dense row that can be cut into such Patches.
bool can_patch(const Job& job, const Buffer& src, int index, const PatchFormat& format);

// How many lanes an average Patch computes.
double patch_yield(const Axis& axis, const PatchFormat& format);

// For a pass that folds only within rows, with a load for each tap, at `cycles` for each Patch.
double permuting_cost(const Job& job, const Pass& pass, const PatchFormat& format, double cycles);

// The axis along which a fold within rows steps from row to row, or kNoAxis.
int rows_axis(const Job& job, const Buffer& src);

// Whole pixels, and at least `least` rows in groups of `together`, which share their loads of the
// table.
Needs needs_rows(const Job& job, const Pass& pass, std::int64_t least, std::int64_t together);

// The entries are, for each tap, a vector of places and then one of weights. Nearest has no
// weights. A window has bit masks in their place, and one more vector at the end with its scales.
Status pack_patches(const Builder& builder, int axis, const PatchFormat& format, Patches& patches);

// Cuts rows greedily: each Patch takes as many outputs as its loads can feed. A subclass says what
// an output needs from a load, and how the entries are laid out.
class PatchPacker {
 public:
  PatchPacker(const Builder& builder, int axis, const PatchFormat& format);

  Status pack(std::int64_t entry_bytes, Patches& patches) const;

 protected:
  ~PatchPacker() = default;

  // Where each load of a Patch starts in the whole row, in lanes.
  using Starts = std::array<std::int64_t, kMostUniformTaps>;

  // The first and the last source pixel that an output needs from one of the loads.
  [[nodiscard]] virtual std::array<std::int64_t, 2> reach(std::int64_t output, int load) const = 0;
  // Fills in one lane of a Patch's entries, which were zeroed.
  virtual void write(std::byte* entries, std::int64_t lane, std::int64_t output,
                     std::int64_t channel, const Starts& starts) const = 0;

  const Builder& builder_;
  const Axis& axis_;
  const PatchFormat format_;

 private:
  struct Cut;

  [[nodiscard]] Cut fit(std::int64_t x, std::int64_t most) const;
  [[nodiscard]] Cut cut(std::int64_t x, std::int64_t begin, std::int64_t end) const;
  void repeat(Cut& cut, std::int64_t end) const;

  int index_;
  std::int64_t last_start_;  // A load that starts later would leave the source's row.
};

}  // namespace respool
