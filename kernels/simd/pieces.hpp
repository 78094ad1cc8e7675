// How a kernel covers a row with vectors, without ever reading or writing outside it.
//
// A piece is a few neighbouring vectors that are loaded, computed and stored together. Several in
// flight hide the latency of the arithmetic. Where a row is not a whole number of vectors, the last
// one is moved back to overlap its neighbour, which is quicker than a partial store. Only a row
// that is shorter than one vector takes a partial one. A kernel writes its body once, for a piece
// of any sort, and the functions here call it for each piece of a row.
#pragma once

#include <utility>

#include "kernels/simd/convert.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

template <class T>
HWY_INLINE const Stored<T>* elements(const std::byte* row) {
  return reinterpret_cast<const Stored<T>*>(row);
}

template <class T>
HWY_INLINE Stored<T>* elements(std::byte* row) {
  return reinterpret_cast<Stored<T>*>(row);
}

// Calls `body(i)` for each constant i below `kCount`. Unlike a loop, this lets GCC keep an array
// that it indexes in registers.
template <int kCount, class Body>
HWY_INLINE void unrolled(const Body& body) {
  if constexpr (kCount > 0) {
    unrolled<kCount - 1>(body);
    body(kCount - 1);
  }
}

// AVX-512 masks its loads and stores. Elsewhere a partial vector is built in steps.
inline constexpr bool kPartsAreCheap = kTarget.masks;

// Parts move as bytes, which need no alignment.
template <class D>
HWY_INLINE hn::Vec<D> load_bytes(D d, const std::byte* from, std::int64_t bytes) {
  return hn::BitCast(
      d, hn::LoadN(hn::Repartition<std::uint8_t, D>{}, elements<std::uint8_t>(from), bytes));
}

// For fewer bytes than the vector holds. AVX2's masked store is very slow on AMD, so there the
// vector is halved down to what is left.
template <class V>
HWY_INLINE void store_bytes(V v, std::byte* to, std::int64_t bytes) {
  using D = hn::Repartition<std::uint8_t, hn::DFromV<V>>;
  const auto all = hn::BitCast(D{}, v);
  if constexpr (kPartsAreCheap) {
    hn::StoreN(all, D{}, elements<std::uint8_t>(to), bytes);
  } else if constexpr (kLanes<D> > 1) {
    const hn::Half<D> half;
    auto rest = hn::LowerHalf(half, all);
    if ((bytes & kLanes<D> / 2) != 0) {
      hn::StoreU(rest, half, elements<std::uint8_t>(to));
      rest = hn::UpperHalf(half, all);
      to += kLanes<D> / 2;
    }
    if ((bytes & (kLanes<D> / 2 - 1)) != 0) store_bytes(rest, to, bytes);
  }
}

// Keeps an address in one register, so that several vectors use constant offsets from it. Left to
// itself, a compiler gives each vector an index register. x86 then runs out of registers, and NEON
// cannot move two vectors in one instruction.
template <int kVectors, class T>
HWY_INLINE T* as_base(T* address) {
  return kVectors > 1 ? opaque(address) : address;
}

// Vector i of four in a row. NEON loads them all in one instruction, which the calls share.
template <class D>
HWY_INLINE hn::Vec<D> load_one_of_four(D d, const std::byte* from, int i) {
#if HWY_ARCH_ARM_A64
  return hn::BitCast(d, hn::Vec<Bytes>(vld1q_u8_x4(elements<std::uint8_t>(from)).val[i]));
#else
  return hn::LoadU(d, elements<hn::TFromD<D>>(from) + i * kLanes<D>);
#endif
}

// The most vectors in a piece. NEON's are so narrow that a loop over four is a third overhead.
inline constexpr int kMostVectors = kIsNeon ? 8 : 4;

// `kCount` whole vectors from x. If `kOverlaps`, the last may lie closer, at `to_last` from x.
template <class D, int kCount, bool kOverlaps = kCount == 2 || kCount == 3>
struct Whole {
  static constexpr int kVectors = kCount;
  std::int64_t x;
  std::int64_t to_last = (kCount - 1) * kLanes<D>;

  [[nodiscard]] HWY_INLINE std::int64_t offset(int i) const {
    return kOverlaps && i == kCount - 1 ? to_last : i * kLanes<D>;
  }
  [[nodiscard]] HWY_INLINE std::int64_t at(int i) const { return x + offset(i); }

  template <class T, class Byte>
  HWY_INLINE auto* start(Byte* row) const {
    return as_base < kOverlaps ? kCount - 1 : kCount > (elements<T>(row) + x);
  }

  template <class T>
  HWY_INLINE hn::Vec<D> load(const std::byte* row, int i) const {
    if constexpr (kIsNeon && kCount % 4 == 0 && !kOverlaps &&
                  std::is_same_v<D, hn::ScalableTag<T>>) {
      return load_one_of_four(D{}, row + at(i & -4) * sizeof(T), i % 4);
    }
    return widen<T>(D{}, hn::LoadU(hn::Rebind<Stored<T>, D>{}, start<T>(row) + offset(i)));
  }

  template <class T>
  HWY_INLINE void store(const hn::Vec<D> (&v)[kCount], std::byte* row) const {
    const D d;
    // Narrow types are packed into whole vectors.
    constexpr bool kPacks =
        kCount % 4 == 0 && !kOverlaps && sizeof(T) < sizeof(hn::TFromD<D>) && !kConvertsNatively<T>;
    Stored<T>* to = start<T>(row);
    if constexpr (kPacks && sizeof(T) == 1) {
      for (int i = 0; i < kCount; i += 4) {
        hn::StoreU(pack_bytes<T>(round_to<T>(d, v[i]), round_to<T>(d, v[i + 1]),
                                 round_to<T>(d, v[i + 2]), round_to<T>(d, v[i + 3])),
                   hn::Repartition<T, D>{}, to + offset(i));
      }
    } else if constexpr (kPacks && kIsNeon && std::is_same_v<T, hwy::bfloat16_t>) {
      for (int i = 0; i < kCount; i += 2) {
        hn::StoreU(pack_bfloat16(d, v[i], v[i + 1]), hn::Repartition<Stored<T>, D>{},
                   to + offset(i));
      }
    } else if constexpr (kPacks) {
      using Short = std::conditional_t<std::is_integral_v<T>, T, std::int16_t>;
      const hn::Repartition<Short, D> shorts;
      for (int i = 0; i < kCount; i += 2) {
        hn::StoreU(hn::OrderedDemote2To(shorts, round_to<T>(d, v[i]), round_to<T>(d, v[i + 1])),
                   shorts, reinterpret_cast<Short*>(to + offset(i)));
      }
    } else {
      for (int i = 0; i < kCount; ++i) {
        hn::StoreU(narrow<T>(d, v[i]), hn::Rebind<Stored<T>, D>{}, to + offset(i));
      }
    }
  }
};

// `count` lanes from x.
template <class D>
struct Partial {
  static constexpr int kVectors = 1;
  std::int64_t count;
  std::int64_t x = 0;

  [[nodiscard]] static HWY_INLINE std::int64_t offset(int /*i*/) { return 0; }
  [[nodiscard]] HWY_INLINE std::int64_t at(int /*i*/) const { return x; }

  template <class T>
  HWY_INLINE hn::Vec<D> load(const std::byte* row, int /*i*/) const {
    const hn::Rebind<Stored<T>, D> stored;
    return widen<T>(D{}, load_bytes(stored, row + x * sizeof(T), count * sizeof(T)));
  }

  template <class T>
  HWY_INLINE void store(const hn::Vec<D> (&v)[1], std::byte* row) const {
    store_bytes(narrow<T>(D{}, v[0]), row + x * sizeof(T), count * sizeof(T));
  }
};

// The end of a row, less than four vectors from x. Without `kParts`, the row has at least one.
template <bool kParts, class D, class Body>
HWY_INLINE void for_each_remaining(D /*d*/, std::int64_t x, std::int64_t length, const Body& body) {
  if constexpr (kParts) {
    if (length < kLanes<D>) return body(Partial<D>{length});
  }
  const std::int64_t left = length - x;
  const std::int64_t last = length - kLanes<D>;
  if (left <= kLanes<D> || left > 3 * kLanes<D>) {
    body(Whole<D, 1>{std::min(x, last)});
    x += kLanes<D>;
  }
  if (left > 2 * kLanes<D>) {
    body(Whole<D, 3>{x, last - x});
  } else if (left > kLanes<D>) {
    body(Whole<D, 2>{x, last - x});
  }
}

// Covers a row with pieces of only four vectors or one. That compiles the body fewer times than
// for_each_piece(), and loses a little time at the end of each row.
template <bool kParts = true, class D, class Body>
HWY_INLINE void for_each_plain_piece(D /*d*/, std::int64_t length, const Body& body) {
  if constexpr (kParts) {
    if (length < kLanes<D>) return body(Partial<D>{length});
  }
  std::int64_t x = 0;
  // A halved vector serves only short rows, and 64-bit integers are rare, so neither gets pieces of
  // four.
  using T = hn::TFromD<D>;
  if constexpr (kLanes<D> == kLanes<hn::ScalableTag<T>> &&
                !(std::is_integral_v<T> && sizeof(T) == 8)) {
    for (; x <= length - 4 * kLanes<D>; x += 4 * kLanes<D>) body(Whole<D, 4>{x});
  }
  for (; x < length; x += kLanes<D>) body(Whole<D, 1>{std::min(x, length - kLanes<D>)});
}

// Covers what pieces of `kMost` vectors and of four can, and returns where the rest begins.
template <int kMost, class D, class Body>
HWY_INLINE std::int64_t for_each_wide_piece(D /*d*/, std::int64_t length, const Body& body) {
  std::int64_t x = 0;
  for (; x <= length - kMost * kLanes<D>; x += kMost * kLanes<D>) body(Whole<D, kMost>{x});
  if constexpr (kMost > 4) {
    if (x <= length - 4 * kLanes<D>) {
      body(Whole<D, 4>{x});
      x += 4 * kLanes<D>;
    }
  }
  return x;
}

// Covers a row with the largest pieces that fit. Without `kParts`, it has at least one vector.
template <bool kParts = true, bool kPlain = false, int kMost = 4, class D, class Body>
HWY_INLINE void for_each_piece(D d, std::int64_t length, const Body& body) {
  if constexpr (kPlain || kIsBasic || kLanes<D> < kLanes<hn::ScalableTag<hn::TFromD<D>>>) {
    for_each_plain_piece<kParts>(d, length, body);
  } else {
    const std::int64_t x = for_each_wide_piece<kMost>(d, length, body);
    if (x != length) for_each_remaining<kParts>(d, x, length, body);
  }
}

// For many rows of at least one vector, which all end alike. Calls `body(pieces)`, where
// `pieces(visit)` covers one of them.
template <class D, class Body>
HWY_INLINE void with_row_pieces(D d, std::int64_t length, const Body& body) {
  const std::int64_t left = length % (4 * kLanes<D>);
  const std::int64_t fours = length - left;
  const auto ending_with = [&](const auto... end) RESPOOL_BODY {
    body([&](const auto& visit) RESPOOL_BODY {
      for_each_wide_piece<kMostVectors>(d, fours, visit);
      (visit(end), ...);
    });
  };
  const std::int64_t to_last = left - kLanes<D>;
  if (left == 0) return ending_with();
  if (left <= kLanes<D>) return ending_with(Whole<D, 1>{fours + to_last});
  if (left <= 2 * kLanes<D>) return ending_with(Whole<D, 2>{fours, to_last});
  if (left <= 3 * kLanes<D>) return ending_with(Whole<D, 3>{fours, to_last});
  ending_with(Whole<D, 4, true>{fours, to_last});
}

// Calls `body(d)` with a vector of narrow lanes halved to fit the row. Masks make a partial vector
// cheap, but even a masked access pays for each cache line under it, so one halving still gains.
template <class D, class Body>
HWY_INLINE void with_fitting_vector(D d, std::int64_t length, const Body& body) {
  constexpr std::int64_t kSize = sizeof(hn::TFromD<D>);
  if constexpr (kSize <= 2 && (kLanes<D>) > (kPartsAreCheap ? 32 / kSize : 8)) {
    if (kPartsAreCheap ? length <= kLanes<D> / 2 : length < kLanes<D>) {
      return with_fitting_vector(hn::Half<D>{}, length, body);
    }
  }
  body(d);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
