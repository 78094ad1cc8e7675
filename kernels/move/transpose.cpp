// Row y of the source becomes column y of the destination. Every target shuffles quickly within
// 16-byte blocks, so a patch is a stack of squares that are one block wide, and each is transposed
// within its block. A side of two to four elements is too short for that, and uses Highway's
// interleaved loads and stores instead.
#include "kernels/common/moves.hpp"
#include "kernels/simd/blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::move::RESPOOL_TARGET {
namespace {

template <class T>
inline constexpr int kSide = kBlockBytes / sizeof(T);

// `kVectors` vectors' worth of rows by as many blocks' worth of columns.
template <int kVectors, class D>
HWY_INLINE void transpose_patch(D d, const std::byte* src, std::int64_t src_stride, std::byte* dst,
                                std::int64_t dst_stride) {
  using T = hn::TFromD<D>;
  constexpr int kCount = kSide<T>;
  hn::Vec<D> v[kVectors][kVectors][kCount];
  unrolled<kVectors * kCount>([&](int y) RESPOOL_BODY {
    unrolled<kVectors>([&](int x) RESPOOL_BODY {
      v[y / kCount][x][y % kCount] = load_parts(d, [&](int block) RESPOOL_BODY {
        return as_base<kVectors>(src + (block * kCount + y) * src_stride) + x * kBlockBytes;
      });
    });
  });
  unrolled<kVectors * kVectors>(
      [&](int i) RESPOOL_BODY { transpose_blocks(v[i % kVectors][i / kVectors]); });
  unrolled<kVectors * kCount>([&](int x) RESPOOL_BODY {
    T* row = as_base<kVectors>(elements<T>(dst + x * dst_stride));
    unrolled<kVectors>([&](int y) RESPOOL_BODY {
      hn::StoreU(v[y][x / kCount][x % kCount], d, row + y * kLanes<D>);
    });
  });
}

// The last patch on either side overlaps its neighbour. The longer side is walked in order.
template <int kVectors = 1, class D>
HWY_INLINE void transpose_patches(D d, const Block& block) {
  using T = hn::TFromD<D>;
  const std::int64_t rows = block.rows.count;
  const std::int64_t columns = block.columns.count;
  if constexpr (kSide<T> < kLanes<D>) {
    if (rows < kLanes<D>) return transpose_patches(hn::Half<D>{}, block);
  }
  if constexpr (kIsNeon && kVectors == 1 && sizeof(T) == 4) {
    // NEON loads and stores two vectors in one instruction. A patch of twice the side repays that,
    // unless most of its last repeat would be overlap.
    const auto suits = [](std::int64_t side) {
      return side >= 32 || side % 8 == 0 || (side > 8 && side % 8 > 4);
    };
    if (suits(rows) && suits(columns)) return transpose_patches<2>(d, block);
  }
  struct Side {
    std::int64_t length;
    std::int64_t patch;
    std::int64_t src_stride;
    std::int64_t dst_stride;
  };
  Side outer{rows, kVectors * kLanes<D>, block.rows.src_stride, sizeof(T)};
  Side inner{columns, kVectors * kSide<T>, sizeof(T), block.columns.dst_stride};
  if (rows > columns) std::swap(outer, inner);
  for (std::int64_t next = 0; next < outer.length; next += outer.patch) {
    const std::int64_t y = std::min(next, outer.length - outer.patch);
    const std::byte* src = block.src + y * outer.src_stride;
    std::byte* dst = block.dst + y * outer.dst_stride;
    for (std::int64_t left = inner.length - inner.patch;;) {
      transpose_patch<kVectors>(d, src, block.rows.src_stride, dst, block.columns.dst_stride);
      if (left == 0) break;
      const std::int64_t advance = std::min(left, inner.patch);
      left -= advance;
      src += advance * inner.src_stride;
      dst += advance * inner.dst_stride;
    }
  }
}

// Dense pixels of two to four channels, to planes or from them.
template <class T, int kChannels, bool kToPlanes>
void convert_pixels(const Block& block, std::int64_t pixels) {
  using D = hn::CappedTag<T, 16>;
  const D d;
  for (std::int64_t next = 0; next < pixels; next += kLanes<D>) {
    const std::int64_t x = std::min(next, pixels - kLanes<D>);
    hn::Vec<D> v[kChannels];
    if constexpr (kToPlanes) {
      const T* src = elements<T>(block.src) + x * kChannels;
      if constexpr (kChannels == 2) hn::LoadInterleaved2(d, src, v[0], v[1]);
      if constexpr (kChannels == 3) hn::LoadInterleaved3(d, src, v[0], v[1], v[2]);
      if constexpr (kChannels == 4) hn::LoadInterleaved4(d, src, v[0], v[1], v[2], v[3]);
      for (int c = 0; c < kChannels; ++c) {
        hn::StoreU(v[c], d, elements<T>(block.dst + c * block.columns.dst_stride) + x);
      }
    } else {
      for (int c = 0; c < kChannels; ++c) {
        v[c] = hn::LoadU(d, elements<T>(block.src + c * block.rows.src_stride) + x);
      }
      T* dst = elements<T>(block.dst) + x * kChannels;
      if constexpr (kChannels == 2) hn::StoreInterleaved2(v[0], v[1], d, dst);
      if constexpr (kChannels == 3) hn::StoreInterleaved3(v[0], v[1], v[2], d, dst);
      if constexpr (kChannels == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, dst);
    }
  }
}

template <class T, bool kToPlanes>
bool try_pixels(const Block& block) {
  const std::int64_t pixels = kToPlanes ? block.rows.count : block.columns.count;
  const std::int64_t channels = kToPlanes ? block.columns.count : block.rows.count;
  const std::int64_t stride = kToPlanes ? block.rows.src_stride : block.columns.dst_stride;
  if (pixels < 16 || stride != channels * static_cast<std::int64_t>(sizeof(T))) return false;
  if (channels == 2) convert_pixels<T, 2, kToPlanes>(block, pixels);
  if (channels == 3) convert_pixels<T, 3, kToPlanes>(block, pixels);
  if (channels == 4) convert_pixels<T, 4, kToPlanes>(block, pixels);
  return 2 <= channels && channels <= 4;
}

template <class T>
void transpose(const Block& given, const Transpose& /*params*/) {
  const Block block = given;
  if (block.rows.count >= kSide<T> && block.columns.count >= kSide<T>) {
    return transpose_patches(hn::ScalableTag<T>{}, block);
  }
  if (try_pixels<T, true>(block) || try_pixels<T, false>(block)) return;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    for (std::int64_t x = 0; x < block.columns.count; ++x) {
      hwy::CopyBytes<sizeof(T)>(block.src + y * block.rows.src_stride + x * sizeof(T),
                                block.dst + x * block.columns.dst_stride + y * sizeof(T));
    }
  }
}

}  // namespace

Kernel<Transpose> find(const Transpose& params) {
  if (params.element_bytes == 1) return transpose<std::uint8_t>;
  if (params.element_bytes == 8) return transpose<std::uint64_t>;
  return params.element_bytes == 2 ? transpose<std::uint16_t> : transpose<std::uint32_t>;
}

}  // namespace respool::move::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
