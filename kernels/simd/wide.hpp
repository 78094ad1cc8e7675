// Lanes of 8 bytes: float64, and 64-bit integers for maxima.
#pragma once

#include <cstring>

#include "kernels/simd/folds.hpp"
#include "kernels/simd/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

using DoubleVector = hn::Vec<Doubles>;

// Adds up the blocks of a long sum. float64 has no wider type to add in, so this keeps what each
// addition drops, as in Neumaier's summation.
struct WideTotal {
  DoubleVector sum;
  DoubleVector dropped;

  static HWY_INLINE WideTotal zero() { return {hn::Zero(Doubles{}), hn::Zero(Doubles{})}; }
  HWY_INLINE void add(DoubleVector block) {
    const DoubleVector next = hn::Add(sum, block);
    const auto leads = hn::Ge(hn::Abs(sum), hn::Abs(block));
    const DoubleVector lost = hn::Add(hn::Sub(hn::IfThenElse(leads, sum, block), next),
                                      hn::IfThenElse(leads, block, sum));
    dropped = hn::Add(dropped, hn::IfThenElseZero(hn::IsFinite(next), lost));
    sum = next;
  }
  [[nodiscard]] HWY_INLINE DoubleVector value() const { return hn::Add(sum, dropped); }
};

// sums[i] = the sum over t of terms(t)(i), in blocks of kSumBlock terms. `terms(t)` is called once
// for each t, in order.
template <int kVectors, class Terms>
HWY_INLINE void sum_in_blocks(std::int64_t count, Terms terms, DoubleVector (&sums)[kVectors]) {
  WideTotal totals[kVectors];
  unrolled<kVectors>([&](int i) RESPOOL_BODY { totals[i] = WideTotal::zero(); });
  for (std::int64_t begin = 0;; begin += kSumBlock) {
    unrolled<kVectors>([&](int i) RESPOOL_BODY { sums[i] = hn::Zero(Doubles{}); });
    const std::int64_t end = std::min(begin + kSumBlock, count);
    HWY_UNROLL(1)
    for (std::int64_t t = begin; t < end; ++t) {
      const auto term = terms(t);
      unrolled<kVectors>([&](int i) RESPOOL_BODY { sums[i] = hn::Add(sums[i], term(i)); });
    }
    if (count <= kSumBlock) return;
    unrolled<kVectors>([&](int i) RESPOOL_BODY { totals[i].add(sums[i]); });
    if (end == count) break;
  }
  unrolled<kVectors>([&](int i) RESPOOL_BODY { sums[i] = totals[i].value(); });
}

// Stores `function(the stored lanes, their column)` for each vector of the block.
template <class In, class Out, class Function>
HWY_INLINE void map_wide(const Block& given, const Function& function) {
  constexpr std::int64_t kCount = kLanes<Doubles>;
  const hn::Rebind<In, Doubles> in;
  const Block block = given;
  const std::int64_t length = block.columns.count;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* src = block.src + y * block.rows.src_stride;
    std::byte* dst = block.dst + y * block.rows.dst_stride;
    const auto store_whole = [&](auto results, std::int64_t x) RESPOOL_BODY {
      hn::StoreU(results, hn::Rebind<Out, Doubles>{}, reinterpret_cast<Out*>(dst) + x);
    };
    // It stops a vector early, since qemu 7.2 reads a whole one where a conversion takes half.
    std::int64_t x = 0;
    for (; x + 2 * kCount <= length; x += kCount) {
      store_whole(function(hn::LoadU(in, reinterpret_cast<const In*>(src) + x), x), x);
    }
    for (; x < length; x += kCount) {
      const std::int64_t count = std::min(kCount, length - x);
      HWY_ALIGN In last[2 * kCount] = {};
      std::memcpy(last, src + x * sizeof(In), count * sizeof(In));
      const auto results = function(hn::Load(in, last), x);
      if (count == kCount) {
        store_whole(results, x);
      } else {
        store_bytes(results, dst + x * sizeof(Out), count * sizeof(Out));
      }
    }
  }
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
