// Along one axis, RoiAlign cuts a box into bins, and each bin folds a few inputs. Both its average
// and its maximum are separable, so a box is two such tables.
#pragma once

#include <cstdint>
#include <type_traits>

#include "respool/operators.hpp"

namespace respool {

// Its weight is never zero.
struct BinTap {
  std::int32_t position;
  float narrow_weight;
  double wide_weight;

  template <class Work>
  [[nodiscard]] Work weight() const {
    if constexpr (std::is_same_v<Work, float>) return narrow_weight;
    if constexpr (std::is_same_v<Work, double>) return wide_weight;
  }
};

struct Bin {
  BinTap* taps;
  std::int32_t count;
  // Whether a maximum starts from zero, for the terms that have no weight.
  bool has_zero;
};

// One axis of the input, and room for the table of any box.
struct BinAxis {
  std::int64_t length = 0;
  std::int64_t bin_count = 0;
  Bin* bins = nullptr;
  BinTap* taps = nullptr;

  [[nodiscard]] std::int64_t most_taps(const RoiAlign& op) const;

  // Fills in the table for a box from `begin` to `end`, as its roi gives them, and returns the
  // count of taps. They lie in a row. `Work` is float or double.
  template <class Work>
  std::int64_t cut(const RoiAlign& op, Work begin, Work end) const;
};

}  // namespace respool
