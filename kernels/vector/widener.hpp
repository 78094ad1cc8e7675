// Converts a source to the lanes' type a little at a time, for folds whose windows are too long to
// be converted in scratch.
#pragma once

#include <utility>

#include "kernels/params/convert.hpp"
#include "kernels/vector/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {

template <class T, std::int64_t kRoom = 4 * kLanes<hn::ScalableTag<T>>>
class Widener {
 public:
  // The destination has the lanes' type.
  explicit Widener(const Conversion& types)
      : params_{types},
        kernel_(types.src_type == types.dst_type ? nullptr : find(params_)),
        src_bytes_(bytes_of(types.src_type)) {
    block_.dst = reinterpret_cast<std::byte*>(room_);
  }
  Widener(const Widener&) = delete;
  Widener& operator=(const Widener&) = delete;

  [[nodiscard]] HWY_INLINE std::int64_t src_bytes() const { return src_bytes_; }

  // `count` elements of the row from x, as T. They last until the next call.
  HWY_INLINE const std::byte* operator()(const std::byte* row, std::int64_t x, std::int64_t count) {
    if (HWY_LIKELY(kernel_ == nullptr)) return row + x * sizeof(T);
    block_.src = row + x * src_bytes_;
    block_.columns.count = count;
    kernel_(block_, params_);
    return block_.dst;
  }

  // What gives vector i of a plain piece of the row.
  template <class Piece>
  HWY_INLINE auto vectors(const std::byte* row, Piece piece) {
    std::int64_t count = Piece::kVectors * kLanes<hn::ScalableTag<T>>;
    if constexpr (requires { piece.count; }) count = piece.count;
    const std::byte* first = (*this)(row, std::exchange(piece.x, 0), count);
    return [first, piece](int i) RESPOOL_BODY { return piece.template load<T>(first, i); };
  }

 private:
  Convert params_;
  Kernel<Convert> kernel_;
  std::int64_t src_bytes_;
  Block block_{};
  HWY_ALIGN T room_[kRoom];
};

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
