// The nouns of planning.
//
// A Pass takes a tile from one Buffer to the next, by one kernel. A PassKind holds all that
// planning knows about passes of one sort: when they are legal, what they cost, and how to set them
// up. Some kinds have further kernels for the same work, and each of those is a Variant. A Family
// is the kinds that serve one sort of operator, together with the rules for its arithmetic.
#pragma once

#include <array>
#include <span>

#include "dispatch/schedule/job.hpp"
#include "kernels/finders.hpp"

namespace respool {

struct Pass;
struct PassKind;
class Builder;

struct Variant {
  const char* name;
  // Whether this kernel is legal for the pass, and quicker than the kind's usual one.
  bool (*suits)(const Job& job, const Pass& pass);
  // Whether it is AVX2's kernel, which AVX-512 borrows where its own vectors would be half empty.
  bool half_width = false;
  // Whether the passes that it suits need it, because the usual kernel cannot do them.
  bool required = false;
};

struct Pass {
  const PassKind* kind = nullptr;
  const Variant* variant = nullptr;  // Null for the kind's usual kernel.
  Buffer src{};
  Buffer dst{};
  bool vectorized = true;

  [[nodiscard]] bool is(const Variant& wanted) const { return variant == &wanted; }
  [[nodiscard]] bool is_half_width() const { return variant != nullptr && variant->half_width; }
  // Those that its kernel runs on.
  [[nodiscard]] const Vectors& vectors(const Job& job) const {
    return is_half_width() ? kAvx2Vectors : job.vectors;
  }
};

// The passes that a kind can run from one Buffer.
class Offers {
 public:
  Offers(const Job& job, const PassKind& kind, const Buffer& src)
      : job_(job), kind_(kind), src_(src) {}

  // Offers a vector pass to `dst`. False, and nothing is offered, if the target has no such kernel.
  bool add(const Buffer& dst);
  // For a kind that has scalar kernels, which take any types and any layout.
  void add_scalar(const Buffer& dst);
  void add_or_scalar(const Buffer& dst, bool suits_vectors = true) {
    if (!suits_vectors || !add(dst)) add_scalar(dst);
  }

  [[nodiscard]] std::span<const Pass> passes() const { return {room_.passes.data(), count_}; }

 private:
  const Job& job_;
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
  // Offers each pass that is legal for the layout. It must give the right result, however slowly.
  void (*offer)(const Job& job, const Buffer& src, Offers& offers);
  // Whether these vectors have a kernel for the pass's types. Null if they have one for any type.
  bool (*has_kernel)(const Job& job, const Pass& pass, const Vectors& vectors) = nullptr;
  // A vector pass takes the first that suits it.
  std::span<const Variant* const> variants{};
  // Rough cycles for the whole tensor, if the caller's tensors were in the first-level cache.
  double (*cost)(const Job& job, const Pass& pass);
  // Null if any tile will do.
  Needs (*needs)(const Job& job, const Pass& pass) = nullptr;
  // Adds the pass to the program, with its loops, parameters and kernel.
  Status (*prepare)(Builder& builder) = nullptr;
};

// PassKind::has_kernel for parameters whose rule `takes` needs only the two types.
template <class Params>
bool takes_types(const Job& /*job*/, const Pass& pass, const Vectors& vectors) {
  return has_typed_kernel<Params::takes>(vectors, pass.src.type, pass.dst.type);
}

struct Family {
  // Where two cost the same, the route takes the earlier.
  std::span<const PassKind* const> kinds;
  SettleArithmetic* settle_arithmetic;
};

}  // namespace respool
