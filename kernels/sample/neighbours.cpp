// Points lie in lanes. Each step matches one in grid_scalar.cpp, which is the easier to read first.
#include "kernels/sample/neighbours.hpp"

#include "kernels/common/elements.hpp"
#include "kernels/simd/pieces.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::sample::RESPOOL_TARGET {
namespace {

// Splits a row of points into a row for each axis. False unless the grid is dense by points or by
// axes, and fills a vector.
template <class D, class T>
bool split_dense_points(const Neighbours& params, const Loop& points, const std::byte* row,
                        hn::TFromD<D>* to) {
  const D d;
  const hn::Rebind<Stored<T>, D> stored;
  constexpr std::int64_t kSize = sizeof(T);
  const int rank = params.rank;
  const bool planar = points.src_stride == kSize;
  const bool interleaved = params.axis_stride == kSize && points.src_stride == rank * kSize;
  if (points.count < kLanes<D> || !(planar || interleaved)) return false;
  const std::int64_t capacity = params.table.capacity;
  for (std::int64_t next = 0; next < points.count; next += kLanes<D>) {
    const std::int64_t x = std::min(next, points.count - kLanes<D>);
    const auto put = [&](int axis, auto values) RESPOOL_BODY {
      hn::StoreU(widen<T>(d, values), d, to + axis * capacity + x);
    };
    hn::Vec<decltype(stored)> v[3];
    if (planar) {
      for (int a = 0; a < rank; ++a) {
        put(a, hn::LoadU(stored, elements<T>(row + a * params.axis_stride) + x));
      }
      continue;
    }
    if (rank == 2) {
      hn::LoadInterleaved2(stored, elements<T>(row) + 2 * x, v[0], v[1]);
    } else {
      hn::LoadInterleaved3(stored, elements<T>(row) + 3 * x, v[0], v[1], v[2]);
      put(2, v[2]);
    }
    put(0, v[0]);
    put(1, v[1]);
  }
  return true;
}

template <class D>
void split_points(const Neighbours& params, const Loop& points, const std::byte* row,
                  hn::TFromD<D>* to) {
  using Work = hn::TFromD<D>;
  const std::int64_t capacity = params.table.capacity;
  for (int a = 0; a < params.rank; ++a) {
    const std::int64_t last_group = PointTable::row_length(points.count) - PointTable::kGroup;
    std::fill_n(to + a * capacity + last_group, PointTable::kGroup, Work{0});
  }
  bool is_split = false;
  const auto try_dense = [&]<class T, DataType kType>() {
    if constexpr (has_kernels_for(kType) && std::is_same_v<FloatLanesFor<T>, D>) {
      if (params.grid_type == kType) is_split = split_dense_points<D, T>(params, points, row, to);
    }
  };
  try_dense.template operator()<float, DataType::float32>();
  try_dense.template operator()<double, DataType::float64>();
  try_dense.template operator()<hwy::float16_t, DataType::float16>();
  try_dense.template operator()<hwy::bfloat16_t, DataType::bfloat16>();
  if (is_split) return;
  for (int a = 0; a < params.rank; ++a) {
    for (std::int64_t x = 0; x < points.count; ++x) {
      to[a * capacity + x] = scalar::load<Work>(
          params.grid_type, row + x * points.src_stride + a * params.axis_stride);
    }
  }
}

template <class D, class Work = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> clamp_between(D d, hn::Vec<D> x, std::type_identity_t<Work> least,
                                    Work most) {
  return hn::Min(hn::Max(x, hn::Set(d, least)), hn::Set(d, most));
}

template <class D>
HWY_INLINE hn::Vec<D> pad_position(D d, hn::Vec<D> x, PaddingMode mode,
                                   const GridScale<hn::TFromD<D>>& scale) {
  if (mode == PaddingMode::zeros) return x;
  if (mode == PaddingMode::reflection) {
    const auto low = hn::Set(d, scale.low);
    const auto period = hn::Set(d, scale.period);
    const auto distance = hn::Abs(hn::Sub(x, low));
    const auto rest = hn::Sub(distance, hn::Mul(hn::Floor(hn::Div(distance, period)), period));
    x = hn::Add(hn::Min(rest, hn::Sub(period, rest)), low);
  }
  return clamp_between(d, x, 0, scale.last);
}

// Returns where each point's window starts on one axis, and sets the weights of its `kTaps` inputs.
template <int kTaps, class D>
HWY_INLINE hn::Vec<D> windows_at(D d, hn::Vec<D> coordinate, PaddingMode padding,
                                 const GridScale<hn::TFromD<D>>& scale,
                                 hn::Vec<D> (&window)[kTaps]) {
  using Work = hn::TFromD<D>;
  constexpr auto kFar = static_cast<Work>(kFarthestCoordinate);
  const auto constant = [&](double value)
                            RESPOOL_BODY { return hn::Set(d, static_cast<Work>(value)); };
  auto x = hn::Mul(hn::Add(coordinate, constant(1)), hn::Set(d, scale.half_span));
  x = hn::Add(hn::IfThenZeroElse(hn::IsNaN(x), x), hn::Set(d, scale.low));
  // A linear or nearest point that is not reflected needs no such limit: the clamps below give
  // every far point the same window.
  if (kTaps == 4 || padding == PaddingMode::reflection) x = clamp_between(d, x, -kFar, kFar);
  if constexpr (kTaps < 4) x = pad_position(d, x, padding, scale);
  const auto whole = kTaps == 1 ? hn::Round(x) : hn::Floor(x);
  const auto t = hn::Sub(x, whole);
  const auto s = hn::Sub(constant(1), t);
  if constexpr (kTaps < 4) {
    const auto start = clamp_between(d, whole, 0, scale.last_start);
    const auto shift = hn::Sub(whole, start);
    const auto inside = hn::Eq(shift, constant(0));
    if constexpr (kTaps == 1) {
      window[0] = hn::IfThenElseZero(inside, constant(1));
    } else {
      window[0] = hn::IfThenElse(inside, s, hn::IfThenElseZero(hn::Eq(shift, constant(-1)), t));
      window[1] = hn::IfThenElse(inside, t, hn::IfThenElseZero(hn::Eq(shift, constant(1)), s));
    }
    return start;
  } else {
    const auto inner = [&](auto u) RESPOOL_BODY {
      const auto slope = hn::Sub(constant(1.5), hn::Mul(constant(1.25), u));
      return hn::Mul(u, hn::Add(hn::Mul(slope, u), constant(0.75)));
    };
    const auto outer = hn::Mul(hn::Mul(constant(-0.75), t), s);
    const hn::Vec<D> weights[4] = {hn::Mul(outer, s), inner(s), inner(t), hn::Mul(outer, t)};
    hn::Vec<D> positions[4];
    auto lowest = whole;
    unrolled<4>([&](int j) RESPOOL_BODY {
      positions[j] = pad_position(d, hn::Add(whole, constant(j - 1)), padding, scale);
      lowest = j == 0 ? positions[0] : hn::Min(lowest, positions[j]);
    });
    const auto start = clamp_between(d, lowest, 0, scale.last_start);
    unrolled<4>([&](int i) RESPOOL_BODY {
      const auto place = hn::Add(start, constant(i));
      unrolled<4>([&](int j) RESPOOL_BODY {
        const auto weight = hn::IfThenElseZero(hn::Eq(positions[j], place), weights[j]);
        window[i] = j == 0 ? weight : hn::Add(window[i], weight);
      });
    });
    return start;
  }
}

// The offsets fit 32 bits.
template <class D>
HWY_INLINE auto offsets_of(D d, hn::Vec<D> start, std::int64_t stride) {
  const hn::Rebind<std::int32_t, D> ints;
  const auto strides = hn::Set(ints, static_cast<std::int32_t>(stride));
  if constexpr (std::is_same_v<D, Floats>) {
    return hn::Mul(round_to_ints(d, start), strides);
  } else {
    return hn::Mul(hn::DemoteTo(ints, start), strides);
  }
}

template <class V>
HWY_INLINE void store_offsets(V offsets, std::int64_t* to) {
  const hn::ScalableTag<std::int64_t> wide;
  if constexpr (kLanes<hn::DFromV<V>> == kLanes<Doubles>) {
    hn::Store(hn::PromoteTo(wide, offsets), wide, to);
  } else {
    hn::Store(hn::PromoteLowerTo(wide, offsets), wide, to);
    hn::Store(hn::PromoteUpperTo(wide, offsets), wide, to + kLanes<Doubles>);
  }
}

template <class D, int kTaps>
void list_neighbours(const Block& block, const Neighbours& params) {
  using Work = hn::TFromD<D>;
  const D d;
  const PointTable table = params.table;
  const PaddingMode padding = params.op.padding_mode;
  auto* coordinates = static_cast<Work*>(table.coordinates);
  const std::int64_t length = PointTable::row_length(block.columns.count);
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    split_points<D>(params, block.columns, block.src + y * block.rows.src_stride,
                    coordinates + y * length);
  }
  const std::int64_t entries = block.rows.count * length;
  const bool has_depth = params.rank == 3;
  const std::array axes = params.axes;
  const GridScale<Work> scales[3] = {{axes[0], params.op.align_corners},
                                     {axes[1], params.op.align_corners},
                                     {axes[2], params.op.align_corners}};
  for (std::int64_t x = 0; x < entries; x += kLanes<D>) {
    const auto place = [&](int a, hn::Vec<D>(&window)[kTaps]) RESPOOL_BODY {
      const auto coordinate = hn::Load(d, coordinates + a * table.capacity + x);
      return offsets_of(d, windows_at(d, coordinate, padding, scales[a], window), axes[a].stride);
    };
    hn::Vec<D> width[kTaps];
    hn::Vec<D> height[kTaps];
    const auto offsets = hn::Add(place(0, width), place(1, height));
    Work* weights = static_cast<Work*>(table.weights) + x;
    const auto put_plane = [&](const auto& scaled) RESPOOL_BODY {
      unrolled<kTaps * kTaps>([&](int tap) RESPOOL_BODY {
        const int i = tap % kTaps;
        const int j = tap / kTaps;
        if (i >= axes[0].window || j >= axes[1].window) return;
        hn::Store(scaled(hn::Mul(width[i], height[j])), d, weights);
        weights += table.capacity;
      });
    };
    if (!has_depth) {
      store_offsets(offsets, table.offsets + x);
      put_plane([](auto weight) RESPOOL_BODY { return weight; });
      continue;
    }
    hn::Vec<D> depth[kTaps];
    store_offsets(hn::Add(offsets, place(2, depth)), table.offsets + x);
    for (std::int64_t k = 0; k < axes[2].window; ++k) {
      put_plane([&](auto weight) RESPOOL_BODY { return hn::Mul(weight, depth[k]); });
    }
  }
}

template <class D>
Kernel<Neighbours> find_neighbours(GridMode mode) {
  if (mode == GridMode::nearest) return list_neighbours<D, 1>;
  return mode == GridMode::linear ? list_neighbours<D, 2> : list_neighbours<D, 4>;
}

}  // namespace

Kernel<Neighbours> find(const Neighbours& params) {
  if constexpr (has_kernels_for(DataType::float64)) {
    if (params.precise) return find_neighbours<Doubles>(params.op.mode);
  }
  return find_neighbours<Floats>(params.op.mode);
}

}  // namespace respool::sample::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
