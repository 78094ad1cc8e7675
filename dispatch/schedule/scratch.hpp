// Gives each Buffer of a route its place in memory.
#pragma once

#include <cstddef>

#include "dispatch/schedule/tiling.hpp"

namespace respool {

struct Storage {
  Place place = Place::scratch;
  std::int64_t offset = 0;  // Of a tile's first element in scratch.
  PerAxis<std::int64_t> strides{};
  std::int64_t size = 0;  // Of the values in scratch; any positions follow.
  // If its rows are padded: their distance and their number.
  std::int64_t pitch = 0;
  std::int64_t rows = 0;

  [[nodiscard]] Storage positions() const {
    Storage twin = *this;
    twin.offset += size;
    return twin;
  }
};

Storage tensor_storage(const Axes& axes, Place place);

// Appends one tile of the source of `reader` to the `used` bytes of scratch.
Status place_source(const Job& job, const Tiling& tiling, const Pass& reader, std::int64_t& used,
                    Storage& storage);

}  // namespace respool
