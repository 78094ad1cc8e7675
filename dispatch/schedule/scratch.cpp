#include "dispatch/schedule/scratch.hpp"

#include <cmath>

#include "tables/errors.hpp"
#include "tables/types.hpp"

namespace respool {

Storage tensor_storage(const Axes& axes, Place place) {
  Storage storage{place};
  for (int axis = 0; axis < axes.rank; ++axis) {
    storage.strides[axis] = tensor_stride(axes[axis], place);
  }
  return storage;
}

Status place_source(const Job& job, const Tiling& tiling, const Pass& reader, std::int64_t& used,
                    Storage& storage) {
  constexpr int kLimitBits = addressable_bits(40);
  const Buffer& buffer = reader.src;
  const Needs needs = needs_of(job, reader);
  storage = {};
  std::int64_t size = bytes_of(buffer.type);
  std::int64_t margin = 0;
  for (int i = job.axes.last(); i >= 0; --i) {
    const int axis = buffer.order[i];
    const std::int64_t length = buffer.folded[axis] ? tiling[axis].outputs : tiling[axis].inputs;
    if (static_cast<double>(size) * static_cast<double>(length) > std::ldexp(1.0, kLimitBits)) {
      return unsupported("input shape and window need more scratch than the limit of 2^%d bytes",
                         kLimitBits);
    }
    if (axis == needs.aligned_axis && size > job.vectors.bytes) {
      size = round_up(size, job.vectors.bytes);
    }
    storage.strides[axis] = size;
    if (axis == needs.padded_axis) {
      const std::int64_t padding = 2 * job.axes[axis].windows->span() * size;
      margin = round_up(padding / 2, job.vectors.bytes);
      // The room after one row runs on into that before the next.
      storage.pitch = size = round_up(size * length + padding, job.vectors.bytes);
    } else {
      size *= length;
    }
  }
  if (storage.pitch > 0) storage.rows = size / storage.pitch;
  storage.offset = used + margin;
  storage.size = round_up(margin + size + kScratchSlack, kAlignment);
  used += storage.size * (buffer.positions ? 2 : 1);
  return {};
}

}  // namespace respool
