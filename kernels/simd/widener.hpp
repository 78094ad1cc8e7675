// Kernels with lanes of a rare type are not compiled for each type of source. Usually an earlier
// pass converts their source in scratch. Where a window is too long for that, they call move's
// Convert kernel themselves through a Widener, for up to `kRoom` elements at a time.
#pragma once

#include <utility>

#include "kernels/common/moves.hpp"
#include "kernels/simd/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

template <class T, std::int64_t kRoom = 4 * kLanes<hn::ScalableTag<T>>>
class Widener {
 public:
  // The destination has the lanes' type.
  explicit Widener(const Conversion& types)
      : params_{types},
        kernel_(types.src_type == types.dst_type ? nullptr : move::RESPOOL_TARGET::find(params_)),
        src_bytes_(bytes_of(types.src_type)) {
    block_.dst = reinterpret_cast<std::byte*>(room_);
  }
  Widener(const Widener&) = delete;
  Widener& operator=(const Widener&) = delete;

  // `count` elements of the row from x, as T. They last until the next call.
  HWY_INLINE const std::byte* operator()(const std::byte* row, std::int64_t x, std::int64_t count) {
    if (HWY_LIKELY(kernel_ == nullptr)) return row + x * sizeof(T);
    block_.src = row + x * src_bytes_;
    block_.columns.count = count;
    kernel_(block_, params_);
    return block_.dst;
  }

  // Converts a piece of the row, whose vectors are adjacent. Returns a function that loads each.
  template <class Piece>
  HWY_INLINE auto vectors(const std::byte* row, Piece piece) {
    std::int64_t count = Piece::kVectors * kLanes<hn::ScalableTag<T>>;
    if constexpr (requires { piece.count; }) count = piece.count;
    const std::byte* first = (*this)(row, std::exchange(piece.x, 0), count);
    return [first, piece](int i) RESPOOL_BODY { return piece.template load<T>(first, i); };
  }

 private:
  move::Convert params_;
  Kernel<move::Convert> kernel_;
  std::int64_t src_bytes_;
  Block block_{};
  HWY_ALIGN T room_[kRoom];
};

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
