// A row is covered by pieces: runs of whole vectors, the last of which may overlap its neighbour,
// or one partial vector if the row is shorter than that. A kernel writes its body once, for a
// piece of any kind, and never reads or writes outside the row.
#pragma once

#include "kernels/vector/convert.hpp"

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

template <class D, int kCount>
struct Whole {
  static constexpr int kVectors = kCount;
  std::int64_t x;

  template <class T>
  HWY_INLINE hn::Vec<D> load(const std::byte* row, int i) const {
    const hn::Rebind<Stored<T>, D> stored;
    return widen<T>(D{}, hn::LoadU(stored, elements<T>(row) + x + i * kLanes<D>));
  }

  template <class T>
  HWY_INLINE void store(const hn::Vec<D> (&v)[kCount], std::byte* row) const {
    const D d;
    constexpr bool kPacks =
        kCount == 4 && sizeof(T) < sizeof(hn::TFromD<D>) && !kConvertsNatively<T>;
    Stored<T>* to = elements<T>(row) + x;
    if constexpr (kPacks && sizeof(T) == 1) {
      hn::StoreU(pack_bytes<T>(round_to<T>(d, v[0]), round_to<T>(d, v[1]), round_to<T>(d, v[2]),
                               round_to<T>(d, v[3])),
                 hn::Repartition<T, D>{}, to);
    } else if constexpr (kPacks) {
      const hn::Repartition<std::int16_t, D> shorts;
      for (int i = 0; i < kCount; i += 2) {
        hn::StoreU(hn::OrderedDemote2To(shorts, round_to<T>(d, v[i]), round_to<T>(d, v[i + 1])),
                   shorts, reinterpret_cast<std::int16_t*>(to + i * kLanes<D>));
      }
    } else {
      for (int i = 0; i < kCount; ++i) {
        hn::StoreU(narrow<T>(d, v[i]), hn::Rebind<Stored<T>, D>{}, to + i * kLanes<D>);
      }
    }
  }
};

template <class D>
struct Part {
  static constexpr int kVectors = 1;
  static constexpr std::int64_t x = 0;
  std::int64_t count;

  template <class T>
  HWY_INLINE hn::Vec<D> load(const std::byte* row, int /*i*/) const {
    return widen<T>(D{}, hn::LoadN(hn::Rebind<Stored<T>, D>{}, elements<T>(row), count));
  }

  template <class T>
  HWY_INLINE void store(const hn::Vec<D> (&v)[1], std::byte* row) const {
    hn::StoreN(narrow<T>(D{}, v[0]), hn::Rebind<Stored<T>, D>{}, elements<T>(row), count);
  }
};

// For a row of at least one vector.
template <class D, class Body>
HWY_INLINE void for_each_whole(D /*d*/, std::int64_t length, const Body& body) {
  std::int64_t x = 0;
  for (; x + 4 * kLanes<D> <= length; x += 4 * kLanes<D>) body(Whole<D, 4>{x});
  for (; x < length; x += kLanes<D>) body(Whole<D, 1>{std::min(x, length - kLanes<D>)});
}

template <class D, class Body>
HWY_INLINE void for_each_piece(D d, std::int64_t length, const Body& body) {
  if (length < kLanes<D>) return body(Part<D>{length});
  for_each_whole(d, length, body);
}

// Calls `body(d)` with a vector of bytes halved to fit the row, where partial ones are slow.
template <class D, class Body>
HWY_INLINE void with_fitting_vector(D d, std::int64_t length, const Body& body) {
  if constexpr (sizeof(hn::TFromD<D>) == 1 && kLanes < D >> 8 && kLanes<D> < 64) {
    if (length < kLanes<D>) return with_fitting_vector(hn::Half<D>{}, length, body);
  }
  body(d);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
