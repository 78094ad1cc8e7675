// With points in lanes, each lane is filled by a plain load. Gathers are slow on many cores, absent
// on Arm, and could fetch only one tap at a time.
#include "kernels/sample/blend.hpp"

#include "kernels/simd/blocks.hpp"
#include "kernels/simd/folds.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::sample::RESPOOL_TARGET {
namespace {

// A vector of points, whose entries start at `offsets` and `weights`. Its taps are read `kTogether`
// at a time: singly, in pairs, or as the two pairs that are all of them.
template <class D, class T, int kTogether>
HWY_INLINE hn::Vec<D> blend_vector(const Blend& params, const std::byte* plane,
                                   const std::int64_t* offsets, const hn::TFromD<D>* weights) {
  const D d;
  const hn::Rebind<Stored<T>, D> stored;
  auto sum = hn::Zero(d);
  const auto add = [&](auto values, std::int64_t tap) RESPOOL_BODY {
    const auto weight = hn::Load(d, weights + tap * params.table.capacity);
    const auto value = hn::IfThenZeroElse(hn::Eq(weight, hn::Zero(d)), widen<T>(d, values));
    sum = add_product(sum, value, weight);
  };
  const auto load = [&](std::int64_t tap, int first_point) RESPOOL_BODY {
    const Stored<T>* first = elements<T>(plane + params.taps[tap]);
    const auto address = [&](int i) RESPOOL_BODY {
      return reinterpret_cast<const std::byte*>(first + offsets[i]);
    };
    return load_parts<std::min(kTogether, 2) * sizeof(T)>(stored, address, first_point);
  };
  const auto add_pairs = [&](auto low, auto high, std::int64_t tap) RESPOOL_BODY {
    add(hn::ConcatEven(stored, high, low), tap);
    add(hn::ConcatOdd(stored, high, low), tap + 1);
  };
  constexpr int kHalf = kLanes<D> / 2;
  if constexpr (kTogether == 4) {
    // In this order, only half of the offsets need registers at a time.
    const auto top_low = load(0, 0);
    const auto bottom_low = load(2, 0);
    add_pairs(top_low, load(0, kHalf), 0);
    add_pairs(bottom_low, load(2, kHalf), 2);
  } else {
    for (std::int64_t tap = 0; tap < std::ssize(params.taps); tap += kTogether) {
      if constexpr (kTogether == 2) {
        add_pairs(load(tap, 0), load(tap, kHalf), tap);
      } else {
        add(load(tap, 0), tap);
      }
    }
  }
  return sum;
}

template <class D, class T, int kTogether>
void blend_points(const Block& given, const Blend& given_params) {
  const Block block = given;
  const Blend params = given_params;
  const std::int64_t points = block.columns.count;
  const std::int64_t length = PointTable::row_length(points);
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::int64_t* offsets = params.table.offsets + y * length;
    const auto* weights = static_cast<const hn::TFromD<D>*>(params.table.weights) + y * length;
    if (block.rows.src_stride != 0 && y + 1 < block.rows.count) {
      // The next row reads another image, at places that no hardware can guess. Points that are
      // listed together tend to share lines, so a sample of them will do.
      for (std::int64_t x = 0; x < points; x += 4) {
        prefetch(block.src, (y + 1) * block.rows.src_stride + offsets[length + x] * sizeof(T));
      }
    }
    for (std::int64_t c = 0; c < block.planes.count; ++c) {
      const std::byte* src = block.src + y * block.rows.src_stride + c * block.planes.src_stride;
      std::byte* dst = block.dst + y * block.rows.dst_stride + c * block.planes.dst_stride;
      for (std::int64_t x = 0; x < points; x += kLanes<D>) {
        const hn::Vec<D> sum[1] = {
            blend_vector<D, T, kTogether>(params, src, offsets + x, weights + x)};
        if (x + kLanes<D> <= points) {
          Whole<D, 1>{x}.template store<T>(sum, dst);
        } else {
          Partial<D>{points - x, x}.template store<T>(sum, dst);
        }
      }
    }
  }
}

template <class D, class T>
void blend_channels(const Block& given, const Blend& given_params) {
  const D d;
  const Block block = given;
  const Blend params = given_params;
  const auto* weights = static_cast<const hn::TFromD<D>*>(params.table.weights);
  const std::int64_t length = PointTable::row_length(block.columns.count);
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    const std::byte* image = block.src + y * block.rows.src_stride;
    for (std::int64_t x = 0; x < block.columns.count; ++x) {
      const std::int64_t entry = y * length + x;
      const std::byte* first = image + params.table.offsets[entry] * std::int64_t{sizeof(T)};
      std::byte* dst = block.dst + y * block.rows.dst_stride + x * block.columns.dst_stride;
      for_each_piece<true, !std::is_same_v<T, float>>(
          d, block.planes.count, [&]<class Piece>(const Piece& piece) RESPOOL_BODY {
            hn::Vec<D> sums[Piece::kVectors];
            for (auto& sum : sums) sum = hn::Zero(d);
            std::int64_t at = entry;
            for (const std::int64_t tap : params.taps) {
              const auto weight = weights[at];
              at += params.table.capacity;
              if (weight == 0) continue;
              unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
                sums[i] = add_product(sums[i], piece.template load<T>(first + tap, i),
                                      hn::Set(d, weight));
              });
            }
            piece.template store<T>(sums, dst);
          });
    }
  }
}

}  // namespace

Kernel<Blend> find(const Blend& params) {
  return find_typed<Blend>({params.type, params.type}, [&]<class T, class>() -> Kernel<Blend> {
    using D = FloatLanesFor<T>;
    if (params.lanes == Blend::Lanes::channels) return blend_channels<D, T>;
    if (params.lanes == Blend::Lanes::points) return blend_points<D, T, 1>;
    return params.taps.size() == 4 ? blend_points<D, T, 4> : blend_points<D, T, 2>;
  });
}

}  // namespace respool::sample::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
