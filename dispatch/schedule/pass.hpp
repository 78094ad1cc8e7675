// A Pass takes a tile from one Buffer to the next. All that planning knows about a kind of pass is
// in its PassKind, which has a file and a namespace of its own in dispatch/passes/.
#pragma once

#include <array>
#include <span>

#include "dispatch/schedule/job.hpp"

namespace respool {

struct PassKind;
class Builder;

struct Pass {
  const PassKind* kind = nullptr;
  Buffer src{};
  Buffer dst{};
  bool vectorized = true;
};

// The passes that a kind can run from one Buffer.
class Offers {
 public:
  Offers(const PassKind& kind, const Buffer& src) : kind_(kind), src_(src) {}

  void add(const Buffer& dst, bool vectorized = true) {
    new (&room_.passes[count_++]) Pass{&kind_, src_, dst, vectorized};
  }
  [[nodiscard]] std::span<const Pass> passes() const { return {room_.passes.data(), count_}; }

 private:
  const PassKind& kind_;
  const Buffer& src_;
  // Left uninitialised, since most kinds offer nothing.
  union Room {
    Room() {}
    std::array<Pass, 4> passes;
  } room_;
  std::size_t count_ = 0;
};

// What a pass asks of the tiling, and of its source if that is in scratch.
struct Needs {
  // A tile has at least this many outputs on each axis, and a multiple of that many, unless the
  // axis ends first.
  PerAxis<double> least{};
  PerAxis<std::int64_t> multiple{};
  // It has this many too, unless its scratch is then very large.
  PerAxis<double> liked{};
  // Rows along this axis have room for a window's span on either side.
  int padded_axis = kNoAxis;
  // Steps of this axis start on a vector.
  int aligned_axis = kNoAxis;

  void whole(const Axes& axes, int axis) {
    least[axis] = static_cast<double>(axes[axis].out_length);
  }
  // Makes the axis, as long as it is in `buffer`, at least `count` long.
  void in(const Axes& axes, const Buffer& buffer, int axis, std::int64_t count, std::int64_t unit);
};

struct PassKind {
  const char* name;
  // Legality. Whatever it offers must give the right result, however slowly.
  void (*offer)(const Job& job, const Buffer& src, Offers& offers);
  // Rough cycles for the whole tensor, if the caller's tensors were in the first-level cache.
  double (*cost)(const Job& job, const Pass& pass);
  // Null if any tile will do.
  Needs (*needs)(const Job& job, const Pass& pass);
  // Adds the pass to the program, with its loops, parameters and kernel.
  Status (*prepare)(Builder& builder);
};

#define RESPOOL_DECLARE_KIND(Name) extern const PassKind k##Name;
RESPOOL_KINDS(RESPOOL_DECLARE_KIND)
#undef RESPOOL_DECLARE_KIND

#define RESPOOL_KIND_ADDRESS(Name) &k##Name,
inline constexpr std::array kKinds{RESPOOL_KINDS(RESPOOL_KIND_ADDRESS)};
#undef RESPOOL_KIND_ADDRESS

}  // namespace respool
